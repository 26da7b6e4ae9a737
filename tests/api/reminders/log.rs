//! The log's times, its filters, and how long it is kept.

use jiff::Timestamp;
use serde_json::json;

use super::{Scene, in_seoul};
use crate::harness::{App, command, eventually};

#[test]
fn a_row_says_when_it_was_sent_and_both_logs_take_a_span_of_real_time() {
    let scene = Scene::enrolled(json!({}));
    scene.step("01 07:00");
    let diary = scene.log().remove(0);
    scene.refuse("dose", "01 08:00");
    let dose = scene.log().remove(1);
    let [reached, sent]: [Timestamp; 2] =
        ["reachedAt", "sentAt"].map(|it| diary[it].as_str().unwrap().parse().unwrap());
    assert!(reached <= sent && in_seoul(&diary["until"]) == "01 12:00");
    assert_eq!([diary.get("reason"), diary.get("plannedAt"), dose.get("sentAt")], [None; 3]);

    let between = dose["reachedAt"].as_str().unwrap();
    for log in ["u/deliveries", "/v1/webhooks/w/deliveries"] {
        let ids = |query: &str| scene.app.get(&format!("{log}?{query}")).each("entryId");
        assert_eq!(
            [ids(&format!("from={between}")), ids(&format!("to={between}"))],
            [["dose"], ["diary"]]
        );
        assert_eq!(ids("from=now-1h&to=2100-01-01&status=pending"), ["dose"]);
        assert_eq!(ids("to=now-1h"), [""; 0]);
        assert_eq!(scene.app.get(&format!("{log}?from=soon")).json()["field"], "from");
    }
}

#[test]
fn rows_are_kept_for_the_set_days_and_while_their_window_is_open() {
    let scene = Scene::new(json!({}), "01 00:00");
    scene.set_items(json!([{"id": "old", "time": "01:00"}, {"id": "open", "time": "02:00", "openDays": 9}, {"id": "new", "time": "03:00"}]));
    scene.step("01 04:00");
    scene.app.servers.sql(
        "UPDATE deliveries SET reached_ms = reached_ms - days * 86400000, tried_ms = tried_ms - days * 86400000,
             closes_ms = CASE WHEN entry_id = 'open' THEN reached_ms END
         FROM (VALUES ('old', 4::bigint), ('open', 4), ('new', 2)) AS ages (entry, days) WHERE entry_id = entry",
    );
    assert_eq!(scene.log().len(), 3);
    let _other = scene.app.servers.instance(&[("TIMEMACHINE_DELIVERY_DAYS", "3")]);
    eventually("the old row goes", || {
        scene.app.get("u/deliveries").each("entryId") == ["new", "open"]
    });

    for days in ["2", "401"] {
        let refusal = command(&["serve"], &[("TIMEMACHINE_DELIVERY_DAYS", days)]).output().unwrap();
        assert!(String::from_utf8_lossy(&refusal.stderr).contains("3..=400"), "{refusal:?}");
    }
}

#[test]
fn a_row_has_its_items_date_and_tells_a_window_from_any_other_end() {
    let scene = Scene::new(json!({}), "01 00:00");
    let schedule = json!([
        {"id": "dose", "time": "08:00", "openFor": "PT1H"},
        {"id": "renew", "time": "09:00", "everyMonths": 1},
    ]);
    scene.app.put("u/timelines/t", json!({"startDate": "2027-03-01", "schedule": schedule})).ok();
    scene.put_entry("01 10:00", json!({"until": "2027-03-01 11:00"}));
    scene.step("01 12:00");
    let windows: Vec<_> = scene.log().iter().map(|row| row["hasWindow"].as_bool()).collect();
    assert_eq!(windows, [Some(true), None, None]);
    let dates: Vec<_> = scene.log().iter().map(|row| row["date"] == "2027-03-01").collect();
    assert_eq!(dates, [true, true, false]);
    let until_next = |id| scene.due(id)[0]["untilNext"].as_bool();
    assert_eq!(["dose", "renew", "e"].map(until_next), [None, Some(true), None]);
}

#[test]
fn a_user_is_told_which_webhooks_are_for_them() {
    let app = App::start();
    assert_eq!(app.get("u/webhooks").ok(), json!({"items": [], "others": 0}));
    app.put("u", json!({"timelines": [{"refType": "diary"}, {"refType": "plan"}]})).ok();
    for (name, field, value) in [
        ("plans", "timelines", json!(["plan", "another-users"])),
        ("all", "users", json!("*")),
        ("not-u", "exceptUsers", json!("u")),
    ] {
        let webhook = json!({"url": "http://127.0.0.1:9/secret", field: value});
        app.put(&format!("/v1/webhooks/{name}"), webhook).ok();
    }
    let items = json!([
        {"name": "all", "timelines": ["diary", "plan"], "disabled": false},
        {"name": "plans", "timelines": ["plan"], "disabled": false},
    ]);
    assert_eq!(app.get("u/webhooks").ok(), json!({"items": items, "others": 1}));
}
