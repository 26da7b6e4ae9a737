//! Whatever is edited, an item goes out at most once for a date, and what a write passes leaves a row.

use serde_json::{Value, json};

use super::Scene;

#[test]
fn resuming_at_eleven_sends_what_is_open_before_the_clock_steps_on() {
    let scene = Scene::enrolled(json!({}));
    scene.app.post("u/timelines/t/pause", json!({"from": "today"})).ok();
    scene.step("02 11:00");
    scene.app.post("u/timelines/t/resume", "").ok();
    scene.step("02 12:30");
    assert_eq!(scene.receiver.entries(), ["diary", "nudge"]);
    assert_eq!(scene.rows("dose"), ["02 08:00 skipped closed"]);
}

#[test]
fn enrolling_late_sends_what_is_open_logs_the_rest_of_today_and_raises_no_alert() {
    let scene = Scene::new(json!({}), "05 15:00");
    scene.set_items(json!([
        {"id": "plain", "time": "09:00"}, {"id": "dose", "time": "08:00", "openFor": "1h"},
        {"id": "form", "time": "09:00", "openDays": 2},
    ]));
    assert_eq!(scene.rows("plain"), ["05 09:00 skipped passed"]);
    assert_eq!(scene.rows("dose"), ["05 08:00 skipped closed"]);
    assert_eq!(scene.calls("form"), ["04 09:00", "05 09:00"]);
    assert_eq!([scene.count("skipped"), scene.count("passed")], [0, 2]);

    let rows = scene.log();
    scene.app.patch("u/timelines/t", json!({"title": "Renamed"})).ok();
    scene.app.put("u/timelines/t", scene.app.get("u/timelines/t").ok()).ok();
    assert_eq!(scene.log(), rows, "a write that moves nothing leaves no trace");
}

#[test]
fn an_item_that_is_edited_to_later_does_not_come_again() {
    let scene = Scene::new(json!({}), "01 12:00");
    scene.set_items(json!([{"id": "own", "time": "16:00"}]));
    scene.step("01 16:30");
    scene.set_items(json!([{"id": "own", "time": "17:50"}]));
    assert_eq!(scene.step("01 23:00")["deliveries"], 0);
    scene.app.delete("u/timelines/t").no_content();
    scene.set_items(json!([{"id": "own", "time": "23:00", "openFor": "1h"}]));
    scene.step("02 23:00");
    assert_eq!(scene.calls("own"), ["01 16:00", "02 23:00"]);

    scene.advance("02 22:00", "none");
    scene.step("02 23:00");
    assert_eq!(scene.calls("own").len(), 3, "until a tester turns the clock back");
}

#[test]
fn an_item_that_is_edited_behind_the_clock_and_then_ahead_has_one_row() {
    let scene = Scene::new(json!({}), "01 10:00");
    scene.set_items(json!([{"id": "own", "time": "16:00"}]));
    scene.set_items(json!([{"id": "own", "time": "08:00"}]));
    assert_eq!(scene.rows("own"), ["01 08:00 skipped passed"]);
    let id = scene.log()[0]["id"].clone();
    scene.step("01 11:00");
    scene.set_items(json!([{"id": "own", "time": "18:00"}]));
    scene.step("01 23:00");
    assert_eq!(scene.rows("own"), ["01 18:00 delivered"]);
    assert_eq!(
        scene.receiver.calls().iter().map(|call| call.id().to_owned()).collect::<Vec<_>>(),
        [id]
    );
}

#[test]
fn an_item_that_happens_once_leaves_a_row_on_whichever_past_date_it_is_put() {
    let scene = Scene::new(json!({}), "20 05:00");
    let schedule = json!([{"id": "bloods", "day": 3, "time": "09:00"}, {"id": "daily", "everyDays": 1, "time": "09:00"}]);
    scene.app.put("u/timelines/t", json!({"startDate": "today", "schedule": schedule})).ok();
    for start in ["2027-03-05", "2027-03-01"] {
        scene.app.patch("u/timelines/t", json!({"startDate": start})).ok();
    }
    assert_eq!(
        (scene.rows("bloods"), scene.log().len()),
        (vec!["07 09:00 skipped passed".into()], 1)
    );
}

#[test]
fn correcting_the_day_start_twice_sends_day_one_once() {
    for enrolled_at in ["01 00:00", "01 12:00"] {
        let scene = Scene::new(json!({}), enrolled_at);
        scene.set_items(json!([{"id": "own"}]));
        scene.step("01 12:00");
        for day_start in ["12:00", "11:59"] {
            scene.app.patch("u/context?correction=true", json!({"dayStart": day_start})).ok();
        }
        scene.step("01 23:00");
        assert_eq!(scene.calls("own").len(), 1, "enrolled at {enrolled_at}");
    }
}

#[test]
fn an_edit_sends_nothing_again_that_the_log_has_forgotten() {
    let scene = Scene::new(json!({}), "01 00:00");
    scene.set_items(json!([{"id": "own", "time": "09:00"}]));
    scene.step("10 12:00");
    scene.app.servers.sql("DELETE FROM deliveries WHERE date < '2027-03-08'");
    scene.set_items(json!([{"id": "own", "time": "10:00", "openDays": 30}]));
    assert_eq!(scene.calls("own").len(), 10);
}

#[test]
fn an_entry_that_is_put_behind_the_clock_is_sent_only_in_its_window() {
    let scene = Scene::new(json!({}), "03 15:00");
    scene.put_entry("03 14:00", json!({"until": "2027-03-03 16:00"}));
    scene.put_entry("03 13:00", json!({"openFor": "2h"}));
    assert_eq!(scene.rows("e"), [""; 0]);
    for _ in 0..2 {
        scene.put_entry("01 09:00", json!({"openFor": "36h", "rrule": "FREQ=DAILY"}));
    }
    assert_eq!(scene.calls("e"), ["02 09:00", "03 09:00"]);
}

#[test]
fn after_shows_what_an_outage_does_and_a_jump_leaves_no_row() {
    let scene = Scene::enrolled(json!({}));
    assert_eq!(scene.advance("02 08:30", "after")["deliveries"], 2);
    assert_eq!(scene.rows("dose"), ["01 08:00 skipped closed", "02 08:00 delivered"]);
    let rows = scene.log();
    scene.advance("03 08:30", "none");
    scene.app.put("u/offset", json!({"at": "2027-03-04 08:30", "rate": 0})).ok();
    let mut whole = scene.app.get("u").ok();
    whole["timelines"][0]["schedule"] = json!([{"id": "new", "day": 4, "openDays": 1}]);
    scene.app.put("u", whole).ok();
    scene.step("04 08:31");
    scene.app.patch("u/offset", json!({"rate": 0})).ok();
    assert_eq!(scene.log(), rows);
    for history in ["u/offset/history", "u/history"] {
        let items = scene.app.all(&format!("{history}?limit=6"));
        let delivered: Vec<_> = items[..6].iter().map(|it| it["deliver"].as_str()).collect();
        assert_eq!(
            delivered,
            [None, Some("step"), Some("none"), Some("none"), Some("none"), Some("after")]
        );
    }
}

#[test]
fn a_correction_after_the_change_does_what_one_with_the_change_does() {
    let outcome = |writes: &[(&str, Value)]| {
        let scene = Scene::new(json!({}), "03 01:00");
        scene.set_items(json!([{"id": "dose", "time": "09:00"}]));
        for (query, body) in writes {
            scene.app.patch(&format!("u/context{query}"), body.clone()).ok();
        }
        scene.step("02 12:00");
        (scene.calls("dose"), scene.due("dose"), scene.app.get("u/zones").ok()["earlier"].clone())
    };
    let (zone, correction) = (json!({"timeZone": "America/Los_Angeles"}), "?correction=true");
    let at_once = outcome(&[(correction, zone.clone())]);
    assert_eq!(at_once.0, ["03 02:00"]);
    assert_eq!(outcome(&[("", zone.clone()), (correction, json!({}))]), at_once);
    let by_way_of = json!({"timeZone": "America/Denver"});
    assert_eq!(outcome(&[("", by_way_of), ("", zone.clone()), (correction, zone)]), at_once);
}

#[test]
fn a_correction_after_a_new_day_start_keeps_the_flight_before_it() {
    let scene = Scene::new(json!({"timeZone": "Pacific/Auckland"}), "03 04:30");
    scene.app.patch("u/context", json!({"timeZone": "Asia/Seoul"})).ok();
    scene.step("03 01:00");
    scene.app.patch("u/context", json!({"dayStart": "04:00"})).ok();
    scene.app.patch("u/context?correction=true", "{}").ok();
    assert_eq!(scene.app.get("u/now").ok()["date"], "2027-03-02");
    assert_eq!(scene.app.get("u/zones").ok()["earlier"][0]["timeZone"], "Pacific/Auckland");
}
