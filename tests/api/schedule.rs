//! Schedule items through pauses, flights and clock changes, and queries for what is open.

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{App, BYPASS, Client, Instance, eventually},
};

pub fn diary_and_lesson() -> Value {
    json!([
        {"id": "diary", "time": "07:30", "everyDays": 1},
        {"id": "lesson", "time": "09:00", "everyDays": 7},
    ])
}

pub fn set_zone(client: &Client, user: &str, zone: &str) {
    client.patch(&format!("{user}/context"), json!({"timeZone": zone})).ok();
}

/// `u`, in `zone` at `at`, on a programme from 1 March.
fn enrolled(zone: &str, at: &str) -> App {
    let app = App::start();
    set_zone(&app, "u", zone);
    freeze(&app, "u", at);
    app.put(
        "u/timelines/p",
        json!({"startDate": "2027-03-01", "days": 42, "schedule": diary_and_lesson()}),
    )
    .ok();
    app
}

/// A page's items, which Redis and Postgres must give alike.
#[track_caller]
fn items(app: &Instance, path: &str) -> Vec<Value> {
    let (first, bypass) = (app.get(path), app.uncached().get(path));
    assert_eq!(bypass.source(), BYPASS);
    assert_eq!([&first.text, &app.hit(path).text], [&bypass.text; 2]);
    bypass.ok()["items"].as_array().unwrap().clone()
}

/// When an item happens on some days, as `MM-DDTHH:MM` in UTC.
#[track_caller]
pub fn times<const N: usize>(app: &Instance, user: &str, id: &str, days: [i64; N]) -> [String; N] {
    let all = items(app, &format!("{user}/timelines/p/entries?limit=1000"));
    days.map(|day| {
        let found = all.iter().filter(|item| item["id"] == id && item["day"] == day);
        found.map(|item| &item["at"].as_str().unwrap()[5..16]).collect()
    })
}

#[test]
fn a_pause_moves_items_and_leaves_entries() {
    let app = enrolled("Asia/Seoul", "2027-03-03 12:00");
    app.put("u/timelines/p/entries/visit", json!({"at": "2027-03-08 10:00"})).ok();
    let paused = app.post("u/timelines/p/pause", "").ok();
    assert_eq!(paused["pauses"], json!([{"from": "2027-03-04", "through": null}]));
    assert_eq!(times(&app, "u", "diary", [3, 4]), ["03-02T22:30", ""]);
    app.post("u/offset/advance", json!({"timeline": "p", "day": 8})).invalid("day", "open pause");

    app.post("u/offset/advance", json!({"to": "2027-03-07 06:00"})).ok();
    assert_eq!(app.post("u/timelines/p/pause", "{}").ok(), paused, "a repeat changes nothing");
    assert_eq!(app.get("u/timelines/p/day").ok()["status"], "paused");
    let resumed = app.post("u/timelines/p/resume", "").ok();
    assert_eq!(resumed["pauses"], json!([{"from": "2027-03-04", "through": "2027-03-06"}]));
    assert_eq!(app.post("u/timelines/p/resume", "").ok(), resumed);
    assert_eq!(times(&app, "u", "diary", [3, 4]), ["03-02T22:30", "03-06T22:30"]);
    assert_eq!(times(&app, "u", "lesson", [8]), ["03-11T00:00"]);
    assert_eq!(app.get("u/timelines/p/entries/visit").ok()["at"], "2027-03-08T01:00:00.000Z");
    let next = app.post("u/offset/advance", json!({"timeline": "p", "next": true})).ok();
    assert_eq!(next["to"], "2027-03-06T22:30:00.000Z");

    app.post("u/timelines/p/pause", json!({"from": "Today"})).ok();
    assert_eq!(app.get("u/timelines/p/day").ok()["dayIndex"], 3);
    assert_eq!(
        app.post("u/timelines/p/resume", "").ok()["pauses"],
        resumed["pauses"],
        "an empty pause goes"
    );
    app.post("u/timelines/none/pause", "").problem(404, "not_found", "none");
}

#[test]
fn a_resume_can_be_seen_first_and_can_leave_a_later_pause() {
    let app = enrolled("Asia/Seoul", "2027-03-04 12:00");
    let later = json!({"from": "2027-03-15", "through": null});
    let pauses = json!([{"from": "2027-03-03", "through": "2027-03-06"}, later]);
    app.patch("u/timelines/p", json!({"pauses": pauses})).ok();
    let today = "u/timelines/p/entries?from=2027-03-04&to=2027-03-05";
    let foreseen = app.all(&format!("{today}&ifResumed=true"));
    assert_eq!((foreseen[0]["day"].as_i64(), app.all(today).len()), (Some(3), 0));
    for _ in 0..2 {
        let resumed = app.post("u/timelines/p/resume", json!({"keepLater": true})).ok();
        assert_eq!(
            resumed["pauses"],
            json!([{"from": "2027-03-03", "through": "2027-03-03"}, later])
        );
    }
    assert_eq!(app.all(today), foreseen);
    assert_eq!(app.post("u/timelines/p/resume", "").ok()["pauses"].as_array().unwrap().len(), 1);
}

#[test]
fn after_a_flight_west_nothing_happens_twice() {
    let app = enrolled("Asia/Seoul", "2027-03-09T00:00Z");
    assert_eq!(times(&app, "u", "diary", [10]), ["03-09T22:30"]);
    set_zone(&app, "u", "Europe/Berlin");
    assert_eq!(times(&app, "u", "diary", [9, 10]), ["03-08T22:30", "03-10T06:30"]);
    app.post("u/offset/advance", json!({"by": "-PT1S"})).ok();
    assert_eq!(times(&app, "u", "diary", [9]), ["03-09T06:30"], "moving back forgets the flight");
}

#[test]
fn what_a_flight_east_skips_happens_at_the_change() {
    let app = enrolled("Europe/Berlin", "2027-03-09T05:00Z");
    set_zone(&app, "u", "Asia/Seoul");
    assert_eq!(
        times(&app, "u", "diary", [8, 9, 10]),
        ["03-08T06:30", "03-09T05:00", "03-09T22:30"]
    );
}

#[test]
fn two_days_that_one_flight_passes_are_both_paged() {
    let app = enrolled("Etc/GMT+12", "2027-03-09 07:00");
    set_zone(&app, "u", "Pacific/Kiritimati");
    for (order, expected) in [("asc", [9, 10]), ("desc", [10, 9])] {
        let due = app.all(&format!("u/due?from=now&limit=1&order={order}"));
        assert_eq!(due.iter().map(|item| item["day"].clone()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_first_context_a_day_start_and_clock_changes_place_items() {
    let app = App::start();
    freeze(&app, "u", "2027-03-05");
    let mut schedule = diary_and_lesson();
    schedule.as_array_mut().unwrap().extend([
        json!({"id": "night", "day": 3, "time": "01:00"}),
        json!({"id": "odd", "time": "02:30", "everyDays": 1}),
        json!({"id": "walk", "everyDays": 1, "lastDay": 8, "weekdays": ["Monday", "thursday"]}),
        json!({"id": "never", "everyDays": 7, "weekdays": ["friday"]}),
    ]);
    app.put("u/timelines/p", json!({"startDate": "2027-03-01", "days": 250, "schedule": schedule}))
        .ok();
    set_zone(&app, "u", "Asia/Seoul");
    assert_eq!(times(&app, "u", "diary", [1]), ["02-28T22:30"]);
    assert_eq!(
        times(&app, "u", "walk", [1, 2, 4, 8, 11]),
        ["02-28T15:00", "", "03-03T15:00", "03-07T15:00", ""]
    );
    assert_eq!(times(&app, "u", "never", [1, 8]), ["", ""]);

    app.put("u/context?correction=true", json!({"timeZone": "UTC", "dayStart": "04:00"})).ok();
    assert_eq!(times(&app, "u", "night", [3]), ["03-04T01:00"]);
    app.put("u/context?correction=true", json!({"timeZone": "Europe/Berlin"})).ok();
    assert_eq!(times(&app, "u", "odd", [28, 245]), ["03-28T01:30", "10-31T00:30"]);
}

#[test]
fn a_correction_gives_back_the_day_that_a_wrong_zone_took() {
    let app = enrolled("America/Los_Angeles", "2027-03-13 23:09");
    let day = || {
        (
            app.get("u/timelines/p/day").ok()["dayIndex"].clone(),
            app.get("u/now").ok()["dateHeld"].clone(),
        )
    };
    let before = times(&app, "u", "diary", [13, 14]);
    set_zone(&app, "u", "Asia/Seoul");
    app.patch("u/context?correction=true", json!({"timeZone": "America/Los_Angeles"})).ok();
    assert_eq!(day(), (json!(13), Value::Null));
    assert_eq!(times(&app, "u", "diary", [13, 14]), before);

    set_zone(&app, "u", "Asia/Seoul");
    set_zone(&app, "u", "America/Los_Angeles");
    assert_eq!(day(), (json!(14), json!(true)));
    app.patch("u/context?correction=maybe", "{}").problem(400, "invalid_query", "correction");
}

#[test]
fn overlapping_gives_what_is_still_open() {
    let app = App::start();
    freeze(&app, "u", "2027-03-15 12:00");
    let entries = json!([
        {"id": "ended,\"until\":", "at": "2027-03-15 10:00", "until": "2027-03-15 12:00"},
        {"id": "point", "at": "2027-03-15 11:00", "data": {"until": "2030"}},
        {"id": "exact", "at": "2027-03-15 12:00"},
        {"id": "stay", "at": "2027-03-01", "until": "2027-03-11", "allDay": true, "rrule": "FREQ=WEEKLY;COUNT=2"},
    ]);
    let schedule = json!([{"id": "survey", "day": 14, "time": "09:00", "openDays": 3}]);
    app.put(
        "u/timelines/p",
        json!({"startDate": "2027-03-01", "entries": entries, "schedule": schedule}),
    )
    .ok();
    let open = |order: &str| {
        let path = format!("u/due?from=now&through=now&overlapping=true&order={order}");
        let found = items(&app, &path);
        assert_eq!(app.all(&format!("{path}&limit=1")), found);
        assert_eq!(app.uncached().all(&format!("{path}&limit=1")), found);
        found.iter().map(|item| item["id"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(open("asc"), ["stay", "survey", "exact"]);
    app.put("u/timelines/p/entries/long", json!({"at": "2020-01-01", "until": "2030-01-01"})).ok();
    assert_eq!(open("desc"), ["exact", "survey", "stay", "long"]);
    assert_eq!(app.get("u/timelines/p/entries?from=now&through=now").each("id"), ["exact"]);

    let survey =
        || items(&app, "u/timelines/p/entries?from=2027-03-14&to=2027-03-15")[0]["until"].clone();
    assert_eq!(survey(), "2027-03-17T00:00:00.000Z");
    app.post("u/timelines/p/pause", "").ok();
    app.post("u/offset/advance", json!({"by": "P1Y"})).ok();
    assert_eq!((survey(), open("asc")), (Value::Null, vec!["long".into(), "survey".into()]));
}

#[test]
fn patch_changes_all_but_the_entries() {
    let app = enrolled("UTC", "2027-03-09");
    app.put("u/timelines/p/entries/e", json!({"at": "2027-03-01"})).ok();
    app.patch("u/timelines/p", json!({"metadata": {"arm": "a", "site": 1}})).ok();
    let patched = app.patch(
        "u/timelines/p",
        json!({"startDate": "today", "days": null, "metadata": {"site": null}}),
    );
    let timeline = patched.ok();
    assert_eq!(
        [&timeline["startDate"], &timeline["days"], &timeline["metadata"]],
        [&json!("2027-03-09"), &Value::Null, &json!({"arm": "a"})]
    );
    assert_eq!(
        (&timeline["schedule"], &timeline["entries"][0]["id"]),
        (&diary_and_lesson(), &json!("e"))
    );
    assert_eq!(app.hit("u/timelines/p").text, patched.text);
    assert_eq!(app.put("u/timelines/p", &patched.text).ok()["metadata"], timeline["metadata"]);
    let listed = &app.get("u/timelines").ok()["items"][0];
    assert_eq!([&listed["hasSchedule"], &listed["schedule"]], [&json!(true), &Value::Null]);
    assert_eq!(
        app.get("u/timelines/p/entries?order=desc&limit=1").each("at"),
        ["9998-12-31T07:30:00.000Z"]
    );
}

#[test]
fn bad_input_names_its_field_and_changes_nothing() {
    let app = enrolled("UTC", "2027-03-09");
    app.put("u/timelines/p/entries/e", json!({"at": "2027-03-01"})).ok();
    let before = app.get("u").text;
    let many: Vec<_> = (0..501).map(|id| json!({"id": id.to_string()})).collect();
    for (body, field, words) in [
        (json!({"startDate": null}), "startDate", "needs one"),
        (json!({"startDate": "yesterday"}), "startDate", "today"),
        (json!({"entries": []}), "entries", "PUT"),
        (json!({"template": "none"}), "template", "no template"),
        (json!({"schedule": [{}]}), "schedule[0].id", "required"),
        (json!({"schedule": [{"id": "a"}, {"id": "a"}]}), "schedule[1].id", "twice"),
        (json!({"schedule": [{"id": "e"}]}), "schedule[0].id", "twice"),
        (json!({"schedule": [{"id": "a", "day": 0}]}), "schedule[0].day", "1 to 36525"),
        (json!({"schedule": [{"id": "a", "time": "25:00"}]}), "schedule[0].time", "23:59"),
        (
            json!({"schedule": [{"id": "a", "day": 5, "lastDay": 4}]}),
            "schedule[0].lastDay",
            "before",
        ),
        (
            json!({"schedule": [{"id": "a", "weekdays": ["monday"]}]}),
            "schedule[0].weekdays",
            "everyDays",
        ),
        (
            json!({"schedule": [{"id": "a", "weekdays": ["mon"]}]}),
            "schedule[0].weekdays[0]",
            "monday",
        ),
        (json!({"schedule": many}), "schedule", "500"),
    ] {
        app.patch("u/timelines/p", body).invalid(field, words);
    }
    app.put("u/timelines/p/entries/diary", json!({"at": "2027-03-01"})).invalid("id", "twice");
    let clash = json!({"startDate": "today", "schedule": [{"id": "a"}], "entries": [{"id": "a", "at": "2027-03-01"}]});
    app.put("u/timelines/p", clash).invalid("entries[0].id", "twice");
    app.post("u/timelines/p/pause", json!({"from": "soon"})).invalid("from", "date");
    assert_eq!(app.get("u").text, before);
}

#[test]
fn the_export_has_two_years_of_items_and_its_tag_follows_the_zone() {
    let app = enrolled("Asia/Seoul", "2027-03-01 00:00");
    app.patch("u/timelines/p", json!({"days": null})).ok();
    let path = "u/timelines/p/calendar.ics";
    let file = app.get(path);
    assert_eq!(file.text.matches("UID:diary/day-").count(), 730);
    assert!(file.text.contains("DTSTART:20270301T223000Z"));
    let known = app.header("if-none-match", file.header("etag"));
    assert_eq!(known.get(path).status, 304);
    set_zone(&app, "u", "Europe/Berlin");
    assert!(known.get(path).text.contains("DTSTART:20270302T063000Z"));
    let imported = app.header("if-match", file.header("etag")).put(path, &file.text).ok();
    assert_eq!((&imported["entries"], &imported["schedule"]), (&json!([]), &diary_and_lesson()));
}

#[test]
fn a_hit_on_a_template_runs_no_sql() {
    let app = App::start();
    app.put("/v1/templates/t", json!({"schedule": diary_and_lesson()})).ok();
    app.put("u/timelines/p", json!({"template": "t", "startDate": "2020-01-01"})).ok();
    eventually("the outbox is empty", || app.servers.count("outbox") == 0);
    let hit = app.hit("u/due?limit=3");
    let queries = app.metric("postgres_queries_total");
    assert_eq!(app.get("u/due?limit=3").each("id"), ["diary", "lesson", "diary"]);
    assert_eq!(app.metric("postgres_queries_total"), queries);
    assert_eq!(app.servers.instance(&[]).get("u/due?limit=3").text, hit.text);
}
