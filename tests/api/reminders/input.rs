//! The fields of reminders as people type them, and their refusals.

use serde_json::{Value, json};

use super::sleep_template;
use crate::harness::App;

#[test]
fn times_are_merged_by_name_and_left_out_while_there_are_none() {
    let app = App::start();
    let times = |body: Value| app.patch("u/context", body).ok().get("times").cloned();
    assert_eq!(times(json!({"timeZone": "UTC", "times": {}})), None);
    times(json!({"times": {"wake": " 6:30", "bed": "23:00:00"}}));
    assert_eq!(
        times(json!({"times": {"bed": null, "meal_2": "12:00"}})),
        Some(json!({"meal_2": "12:00", "wake": "06:30"}))
    );

    let stored = app.get("u/context").text;
    let many: Value = (0..15).map(|n| (format!("t{n}"), json!("12:00"))).collect();
    for (times, field, words) in [
        (many, "times", "16"),
        (json!({"Wake up": "07:00"}), "times", "a-z"),
        (json!({"": "07:00"}), "times", "a-z"),
        (json!({"wake": "7"}), "times.wake", "04:00"),
        (json!({"wake": 7}), "times.wake", "04:00"),
        (json!(["07:00"]), "times", "expected"),
    ] {
        app.patch("u/context", json!({"times": times})).invalid(field, words);
    }
    let change = json!({"timeZone": "UTC", "dayStart": "00:00", "times": {"É": "07:00"}, "until": "2020-01-01T00:00:00Z"});
    app.put("u", json!({"zoneChanges": [change]})).invalid("zoneChanges[0].times", "a-z");
    assert_eq!(app.get("u/context").text, stored);
    assert_eq!(times(json!({"times": null})), None);
}

#[test]
fn a_user_with_all_the_changes_that_are_remembered_can_be_copied() {
    let app = App::start();
    let times: Value = (0..16).map(|n| (format!("{n:064}"), json!("12:00:01"))).collect();
    app.put("u/context", json!({"timeZone": "America/Argentina/ComodRivadavia", "times": times}))
        .ok();
    for minutes in 1..=130 {
        app.patch(
            "u/context",
            json!({"times": {"0".repeat(64): format!("{}:{:02}", minutes / 60, minutes % 60)}}),
        )
        .ok();
    }
    let whole = app.get("u").ok();
    assert_eq!(whole["zoneChanges"].as_array().unwrap().len(), 128);
    assert_eq!(app.put("twin", &whole).ok()["zoneChanges"], whole["zoneChanges"]);
}

#[test]
fn items_are_read_as_typed_and_refused_by_field() {
    let app = App::start();
    let put = |item: &Value| app.put("/v1/templates/t", json!({"schedule": [item]}));
    assert_eq!(
        app.put("/v1/templates/t", sleep_template()).ok()["schedule"],
        sleep_template()["schedule"]
    );
    let typed = json!({"id": "a", "time": "6:30", "follows": "wake + 2h", "randomWithin": "90 min", "openFor": "30m"});
    let clean = json!({"id": "a", "time": "06:30", "follows": "wake+2h", "randomWithin": "PT1H30M", "openFor": "PT30M"});
    assert_eq!(put(&typed).ok()["schedule"][0], clean);

    for (mut item, field, words) in [
        (json!({"follows": "wake+13h"}), "follows", "12 hours"),
        (json!({"follows": "wake 2h"}), "follows", "wake+2h"),
        (json!({"follows": 7}), "follows", "wake+2h"),
        (json!({"randomWithin": "PT12H1S"}), "randomWithin", "12 hours"),
        (json!({"randomWithin": "0s"}), "randomWithin", "1 second"),
        (json!({"openFor": "P8D"}), "openFor", "7 days"),
        (json!({"openFor": 30}), "openFor", "30m"),
        (json!({"openUntil": "24:00"}), "openUntil", "23:59"),
        (json!({"openFor": "1h", "openUntil": "12:00"}), "openUntil", "`openFor`"),
        (json!({"openFor": "1h", "openDays": 1}), "openFor", "`openDays`"),
    ] {
        item["id"] = json!("a");
        put(&item).invalid(&format!("schedule[0].{field}"), words);
    }
    assert_eq!(app.get("/v1/templates/t").ok()["schedule"][0], clean);
}

#[test]
fn an_entrys_window_is_in_place_of_its_end_and_stays_exact() {
    let (app, path) = (App::start(), "u/timelines/t/entries/e");
    let entry = json!({"at": "2027-03-26 12:00", "timeZone": "Europe/Berlin", "openFor": "1d"});
    let stored = app.put(path, entry).ok();
    assert_eq!([&stored["until"], &stored["openFor"]], ["2027-03-27T11:00:00.000Z", "PT24H"]);
    assert_eq!(app.put(path, &stored).ok()["until"], stored["until"]);
    let shifted = app.post(&format!("{path}/shift"), json!({"by": "P1D"})).ok();
    assert_eq!(shifted["until"], "2027-03-28T11:00:00.000Z");
    for (other, value) in [("until", json!("2027-03-02")), ("allDay", json!(true))] {
        app.put(path, json!({"at": "2027-03-01", "openFor": "1h", other: value}))
            .invalid("openFor", other);
    }
}
