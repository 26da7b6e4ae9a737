//! The end of a programme, and the items that follow it.

use serde_json::{Value, json};

use super::{Scene, TIMELINE, trial};
use crate::clock::pick;

fn end(scene: &Scene) -> Value {
    pick(&scene.app.get(&format!("{TIMELINE}/day")).ok(), ["lastDate", "endsAt"])
}

#[test]
fn an_extension_moves_the_warning_and_the_bill_and_warns_again() {
    let scene = Scene::new(trial(), "03-01");
    scene.step("03-05");
    scene.patch(json!({"days": 21}));
    scene.step("03-20");
    scene.patch(json!({"days": 28}));
    scene.step("04-30");
    assert_eq!(scene.rows("warn"), ["03-18 sent", "03-25 sent"]);
    assert_eq!(scene.rows("renew"), ["03-29 sent", "04-29 sent"]);
}

#[test]
fn an_extension_that_is_taken_back_sends_nothing_twice() {
    let scene = Scene::new(trial(), "03-01");
    scene.step("03-11 12:00");
    scene.patch(json!({"days": 21}));
    scene.patch(json!({"days": 14}));
    scene.step("03-31");
    assert_eq!(scene.rows("warn"), ["03-11 sent"]);
}

#[test]
fn a_shortening_leaves_a_row_for_all_that_it_puts_behind_the_clock() {
    let scene = Scene::new(trial(), "03-01");
    scene.patch(json!({"schedule": [
        {"id": "open", "fromEnd": -1, "openFor": "7d"}, {"id": "shut", "fromEnd": -1, "openFor": "1h"},
        {"id": "count", "fromEnd": -1, "everyDays": 1}, {"id": "early", "fromEnd": -4, "openDays": 30},
    ]}));
    scene.step("03-09 12:00");
    scene.patch(json!({"days": 4}));
    assert_eq!(scene.rows("warn"), ["03-01 passed"]);
    assert_eq!(scene.rows("renew"), ["03-05 passed"]);
    assert_eq!(scene.rows("open"), ["03-03 sent"]);
    assert_eq!(scene.rows("shut"), ["03-03 closed"]);
    assert_eq!(scene.rows("count"), ["03-03 passed", "03-04 passed"]);
    assert_eq!(scene.rows("early"), ["02-28 closed"], "it would lie before day 1");
    assert!(!scene.app.get("u/due").each("id").contains(&"early".to_owned()));

    let log = scene.app.all("u/deliveries?limit=100");
    scene.patch(json!({"title": "Renamed"}));
    assert_eq!(scene.app.all("u/deliveries?limit=100"), log);
}

#[test]
fn a_shortening_during_a_pause_or_by_a_rollout_leaves_a_row_too() {
    for is_paused in [true, false] {
        let scene = Scene::new(trial(), "03-01");
        scene.step("03-08 12:00");
        if is_paused {
            scene.app.post(&format!("{TIMELINE}/pause"), "").ok();
        }
        let mut shorter = trial();
        shorter["days"] = 9.into();
        scene.roll_out(shorter);
        assert_eq!(scene.rows("warn"), ["03-06 passed"]);
    }
}

#[test]
fn the_end_follows_pauses_and_is_unknown_during_an_open_one() {
    let scene = Scene::new(trial(), "03-01");
    assert_eq!(end(&scene), json!(["2027-03-14", "2027-03-15T00:00:00.000Z"]));
    scene.app.post(&format!("{TIMELINE}/pause"), "").ok();
    assert_eq!(end(&scene), json!([null, null]));
    scene.step("03-22");
    scene.app.post(&format!("{TIMELINE}/resume"), "").ok();
    assert_eq!(end(&scene), json!(["2027-04-03", "2027-04-04T00:00:00.000Z"]));
    scene.step("04-05");
    assert_eq!([scene.rows("warn"), scene.rows("renew")], [["03-31 sent"], ["04-04 sent"]]);

    scene.app.put(TIMELINE, json!({"startDate": "today"})).ok();
    assert_eq!(end(&scene), json!([null, null]));
}

#[test]
fn the_status_becomes_ended_at_ends_at_whatever_the_zone_does() {
    let scene = Scene::new(trial(), "03-01");
    let status = || scene.app.get(&format!("{TIMELINE}/day")).ok()["status"].clone();
    let fly =
        |zone| scene.app.patch("u/context", json!({"timeZone": zone, "dayStart": "04:00"})).ok();
    scene.step("03-02 12:00");
    fly("America/New_York");
    assert_eq!(end(&scene), json!(["2027-03-14", "2027-03-15T08:00:00.000Z"]));
    scene.step("03-15T07:59:59.999Z");
    assert_eq!(status(), "active");
    for zone in ["Asia/Seoul", "America/Los_Angeles"] {
        fly(zone);
        assert_eq!([status(), end(&scene)[1].clone()], ["ended", "2027-03-15T07:59:59.999Z"]);
    }
}
