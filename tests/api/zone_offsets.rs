//! The tables of UTC offsets that a frontend shows times by.

use serde_json::{Value, json};

use crate::{clock::freeze, harness::App};

#[test]
fn each_offset_is_the_one_that_now_gives_on_both_sides_of_its_start() {
    let app = App::start();
    assert_eq!(app.get("u/zones").ok()["present"]["offsets"][0]["seconds"], 0);
    app.put("u/context", json!({"timeZone": "America/Havana"})).ok();
    let zones = app.get("u/zones").ok();
    let offsets = zones["present"]["offsets"].as_array().unwrap();
    let start =
        |offset: &Value| offset["from"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let is_in_force = |offset: &Value, at: jiff::Timestamp| {
        let hours = offset["seconds"].as_i64().unwrap() / 3600;
        let now = app.get(&format!("u/now?at={at}")).ok();
        now["local"].as_str().unwrap().ends_with(&format!("{hours:+03}:00"))
    };
    assert!(offsets.len() > 50);
    for pair in offsets.windows(2) {
        let (change, moment) = (start(&pair[1]), jiff::SignedDuration::from_millis(1));
        assert!(
            is_in_force(&pair[0], change - moment) && is_in_force(&pair[1], change),
            "{change}"
        );
    }
}

#[test]
fn each_stay_in_an_earlier_zone_is_listed_until_the_clock_goes_back() {
    let app = App::start();
    app.put("u/context", json!({"timeZone": "Europe/Berlin"})).ok();
    freeze(&app, "u", "2027-03-01T00:00Z");
    for change in [
        json!({"times": {"wake": "07:00"}}),
        json!({"timeZone": "America/New_York"}),
        json!({"timeZone": "Asia/Seoul"}),
        json!({"dayStart": "04:00"}),
    ] {
        app.post("u/offset/advance", json!({"by": "PT120H"})).ok();
        app.patch("u/context", change).ok();
    }
    let earlier = app.get("u/zones").ok()["earlier"].clone();
    assert_eq!(earlier.as_array().unwrap().len(), 2);
    assert_eq!(earlier[0]["until"], "2027-03-11T00:00:00.000Z");
    let offsets = json!([
        {"from": "2027-03-11T00:00:00.000Z", "seconds": -18_000},
        {"from": "2027-03-14T07:00:00.000Z", "seconds": -14_400},
    ]);
    let until = "2027-03-16T00:00:00.000Z";
    assert_eq!(
        earlier[1],
        json!({"timeZone": "America/New_York", "offsets": offsets, "until": until})
    );
    app.post("u/offset/advance", json!({"by": "-PT1H"})).ok();
    assert_eq!(app.get("u/zones").ok()["earlier"], json!([]));
}
