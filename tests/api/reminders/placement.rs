//! Where `follows`, `randomWithin` and windows put an occurrence.

use serde_json::{Value, json};

use super::{Scene, in_seoul, sleep_template};
use crate::{clock::freeze, harness::eventually};

#[test]
fn a_later_bedtime_leaves_what_has_happened_and_moves_the_next_day() {
    let scene = Scene::enrolled(json!({"times": {"bed": "23:00"}}));
    scene.step("02 22:10");
    scene.set_times(json!({"bed": "23:30"}));
    scene.step("03 23:59");
    let expected = ["01 22:00", "02 22:00", "03 22:30"];
    assert_eq!(scene.calls("wind"), expected);
    assert_eq!(
        scene.due("wind").iter().map(|it| in_seoul(&it["at"])).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn what_an_earlier_bedtime_jumps_over_happens_at_the_change() {
    let scene = Scene::enrolled(json!({"times": {"bed": "23:45"}}));
    scene.step("01 22:10");
    scene.set_times(json!({"bed": "23:00"}));
    assert_eq!(scene.calls("wind"), ["01 22:10"]);
    let sent = scene.receiver.calls().pop().unwrap().body["data"].take();
    for wind in [sent, scene.due("wind").remove(0), scene.log().pop().unwrap()] {
        assert_eq!(
            ["at", "plannedAt", "until"].map(|it| in_seoul(&wind[it])),
            ["01 22:10", "01 22:00", "01 23:00"]
        );
    }
    assert_eq!(scene.due("dose")[0].get("plannedAt"), None);
}

#[test]
fn a_bedtime_after_midnight_belongs_to_the_evening_before() {
    for day_start in ["00:00", "04:00"] {
        let scene = Scene::enrolled(json!({"times": {"bed": "00:30"}, "dayStart": day_start}));
        scene.set_items(json!([{"id": "lights", "time": "23:00", "follows": "bed"}]));
        scene.step("02 23:45");
        assert_eq!(scene.calls("wind"), ["01 23:30", "02 23:30"]);
        assert_eq!(scene.calls("lights"), ["02 00:30"]);
        assert_eq!([&scene.due("wind")[0]["day"], &scene.due("lights")[0]["day"]], [1, 1]);
    }
}

#[test]
fn a_late_riser_gets_the_diary_and_no_nudge_and_the_advance_goes_on() {
    let scene = Scene::enrolled(json!({"times": {"wake": "11:00"}}));
    assert_eq!(scene.step("01 23:00")["deliveries"], 4);
    assert_eq!(scene.rows("diary"), ["01 11:00 delivered"]);
    assert_eq!(scene.rows("nudge"), ["01 13:00 skipped closed"]);
    assert_eq!(scene.due("nudge")[0]["until"], scene.due("nudge")[0]["at"]);
}

#[test]
fn a_flight_east_sends_neither_of_the_doses_that_it_jumps_over() {
    let scene = Scene::new(json!({"timeZone": "America/Los_Angeles"}), "01 00:00");
    scene.set_items(json!([
        {"id": "am", "time": "08:00", "openFor": "PT1H"}, {"id": "pm", "time": "20:00", "openFor": "PT1H"},
        {"id": "z-first", "time": "21:00"}, {"id": "a-second", "time": "06:00"},
    ]));
    scene.step("01 19:00");
    scene.app.patch("u/context", json!({"timeZone": "Asia/Seoul"})).ok();
    assert_eq!(scene.rows("am"), ["02 01:00 delivered", "02 12:00 skipped closed"]);
    assert_eq!(scene.rows("pm"), ["02 12:00 skipped closed"]);
    assert_eq!(scene.receiver.entries()[2..], ["z-first", "a-second"], "as they were planned");
    assert_eq!([scene.count("skipped"), scene.count("passed")], [2, 0]);
}

#[test]
fn a_rollout_reaches_each_patient_from_their_next_day_at_their_own_time() {
    let scene = Scene::enrolled(json!({"times": {"wake": "06:30"}}));
    let (app, mut copy) = (&scene.app, scene.app.get("u").ok());
    copy["context"]["times"]["wake"] = json!("10:00");
    app.put("v", copy).ok();
    app.put("/v1/clocks/ward", json!({"userIds": ["u", "v"]})).ok();
    scene.step("01 09:00");
    let mut template = sleep_template();
    template["schedule"][0]["title"] = json!("New");
    app.put("/v1/templates/sleep", template).ok();
    app.post("/v1/templates/sleep/rollout", "");
    eventually("it ends", || app.get("/v1/templates/sleep/rollout").ok()["done"] == 2);
    scene.step("02 12:00");
    let diaries = scene.receiver.calls().into_iter().filter(|call| call.field("id") == "diary");
    let shown =
        |data: &Value| format!("{} {} {}", data["userId"], in_seoul(&data["at"]), data["title"]);
    assert_eq!(
        diaries.map(|call| shown(&call.body["data"]).replace('"', "")).collect::<Vec<_>>(),
        ["u 01 06:30 null", "v 01 10:00 null", "u 02 06:30 New", "v 02 10:00 New"]
    );
}

#[test]
fn a_draw_goes_by_the_seed_which_a_twin_takes_along() {
    let scene = Scene::enrolled(json!({"times": {"bed": "23:00"}}));
    scene.step("01 22:10");
    scene.set_times(json!({"bed": "23:30"}));
    let app = &scene.app;
    app.put("u/timelines/plain", json!({})).ok();
    let whole = app.get("u").ok();
    assert_eq!(
        [whole["timelines"][0].get("seed"), whole["timelines"][1].get("seed")],
        [None, Some(&json!("u"))]
    );
    assert_eq!(app.get("u/timelines/t").ok().get("seed"), None);
    app.put("twin", &whole).ok();
    let all = |user: &str| app.all(&format!("{user}/timelines/t/entries?limit=1000"));
    assert_eq!(all("twin"), all("u"));

    app.patch("twin/timelines/t", json!({"seed": null})).ok();
    let surveys = |user| {
        all(user)
            .into_iter()
            .filter(|it| it["id"] == "survey")
            .map(|it| in_seoul(&it["at"])[3..].to_owned())
    };
    assert!(
        surveys("u").chain(surveys("twin")).all(|time| ("13:00".."16:00").contains(&time.as_str()))
    );
    assert!(surveys("u").zip(surveys("twin")).filter(|(a, b)| a != b).count() > 35);
}

#[test]
fn what_is_open_is_found_and_exported_by_the_users_times() {
    let scene = Scene::enrolled(json!({}));
    let app = &scene.app;
    scene.put_entry("01 07:45", json!({"openFor": "P1D", "rrule": "FREQ=WEEKLY"}));
    freeze(app, "u", "2027-03-01 08:30");
    let open = app.get("u/due?from=now&overlapping=true").each("id");
    assert_eq!(open, ["diary", "e", "dose"]);

    let before = app.get("u/timelines/t/calendar.ics");
    scene.set_times(json!({"wake": "06:30"}));
    let after =
        app.header("if-none-match", before.header("etag")).get("u/timelines/t/calendar.ics");
    assert!(
        after.text.contains("DTSTART:20270301T213000Z\r\nDTEND:20270302T030000Z"),
        "{}",
        after.text
    );
    assert!(after.text.contains("DTSTART:20270228T220000Z"), "what has happened stays");
    let sequence = |file: &str| {
        file.split("SEQUENCE:").nth(1).unwrap().lines().next().unwrap().parse::<u64>().unwrap()
    };
    assert!(sequence(&after.text) > sequence(&before.text));

    let entry = app.get("u/timelines/t/entries/e").ok();
    app.put("u/timelines/t/calendar.ics", after.text).ok();
    let imported = app.get("u/timelines/t/entries/e").ok();
    assert_eq!([&imported["openFor"], &imported["until"]], [&json!("PT24H"), &entry["until"]]);
}

#[test]
fn a_corrected_time_was_never_otherwise_and_sends_nothing_twice() {
    let scene = Scene::enrolled(json!({"times": {"wake": "06:00"}}));
    scene.step("02 06:30");
    scene.app.patch("u/context?correction=true", json!({"times": {"wake": "07:15"}})).ok();
    scene.step("03 07:30");
    assert_eq!(scene.calls("diary"), ["01 06:00", "02 06:00", "03 07:15"]);
    assert_eq!(in_seoul(&scene.due("diary")[0]["at"]), "01 07:15");
}
