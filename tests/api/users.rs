//! Users as a whole: the list, copies and the history.

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::App,
    schedule::{diary_and_lesson, set_zone},
};

#[test]
fn the_list_has_each_user_with_anything_stored_once() {
    let app = App::start();
    set_zone(&app, "qa-%22a", "UTC");
    freeze(&app, "qa-b", "2027-03-01");
    for path in ["qa-b/timelines/t", "qa-c/timelines/t", "qa-c/timelines/u", "real/timelines/t"] {
        app.put(path, "{}").ok();
    }
    let ids = ["qa-\"a", "qa-b", "qa-c"].map(|id| json!({"userId": id}));
    assert_eq!(app.all("/v1/users?prefix=qa-&limit=1"), ids);
    app.delete("real").no_content();
    assert_eq!(app.all("/v1/users?limit=2"), ids);
    app.get("real").problem(404, "not_found", "nothing is stored");
}

#[test]
fn a_twin_reads_as_the_original_does() {
    let app = App::start();
    app.put("/v1/templates/t", json!({"schedule": diary_and_lesson()})).ok();
    set_zone(&app, "u", "Asia/Seoul");
    freeze(&app, "u", "2027-03-09 08:00");
    let series = json!({"id": "e", "at": "2027-03-01 12:00", "rrule": "FREQ=DAILY", "exdates": ["2027-03-02"]});
    app.put(
        "u/timelines/p",
        json!({"template": "t", "startDate": "2027-03-01", "entries": [series]}),
    )
    .ok();
    set_zone(&app, "u", "America/Los_Angeles");
    app.put("/v1/templates/t", json!({"schedule": []})).ok();
    app.put("twin/timelines/old", json!({"entries": [{"at": "2027-03-01"}]})).ok();
    app.hit("twin/timelines/old");
    app.hit("twin/due?to=2027-04-01");

    let original = app.get("u");
    assert_eq!(original.ok()["heldDate"]["date"], "2027-03-09");
    assert_eq!(app.put("twin", &original.text).ok(), app.get("twin").ok());
    for path in ["timelines/p/day", "due?to=2027-04-01", "timelines/old/entries"] {
        assert_eq!(
            app.get(&format!("twin/{path}")).text,
            app.get(&format!("u/{path}")).text,
            "{path}"
        );
    }
    let now = |user| {
        ["now", "date", "dateHeld", "rate"]
            .map(|it| app.get(&format!("{user}/now")).ok()[it].clone())
    };
    assert_eq!(now("twin"), now("u"));

    let before = app.get("twin").text;
    for (body, field) in [
        (
            json!({"timelines": [{"refType": "a"}, {"refType": "b", "entries": [{"at": "x"}]}]}),
            "timelines[1].entries[0].at",
        ),
        (
            json!({"timelines": [{"refType": "a"}, {"refType": "b", "schedule": [{"id": "a"}]}]}),
            "timelines[1].startDate",
        ),
        (json!({"timelines": [{"refType": "a"}, {"refType": "a"}]}), "timelines[1].refType"),
        (json!({"timelines": [{}]}), "timelines[0].refType"),
        (
            json!({"timelines": [{"refType": "a", "template": "t", "templateVersions": [{"fromDay": 1, "version": 0}]}]}),
            "timelines[0].templateVersions",
        ),
        (json!({"context": {}}), "context.timeZone"),
        (
            json!({"heldDate": {"date": "2030-01-01", "startsAt": "2027-01-01T00:00:00Z"}}),
            "heldDate.startsAt",
        ),
    ] {
        app.put("twin", body).invalid(field, "");
    }
    assert_eq!(app.get("twin").text, before);
    assert_eq!(app.put("twin", "{}").ok()["timelines"], json!([]));
    assert_eq!(app.get("twin").status, 404);
}

#[test]
fn a_copy_that_is_off_real_time_needs_the_right_to_travel() {
    let keys = "backend:write:write-secret-0123456789,qa:travel:travel-secret-0123456789";
    let app = App::with(&[("TIMEMACHINE_API_KEYS", keys), ("TIMEMACHINE_TRAVEL_USERS", "qa-*")]);
    let (backend, qa) =
        (app.bearer("write-secret-0123456789"), app.bearer("travel-secret-0123456789"));
    let frozen = json!({"offset": {"offsetMs": 0, "rate": 0}});
    backend.put("qa-1", &frozen).problem(403, "forbidden", "travel");
    qa.put("real", &frozen).problem(403, "travel_not_allowed", "TRAVEL_USERS");
    backend.put("real", json!({"offset": {"offsetMs": 0, "rate": 1}})).ok();
    assert_eq!(qa.put("qa-1", &frozen).ok()["offset"]["rate"], 0);
}

#[test]
fn every_write_enters_the_history_until_an_erase() {
    let app = App::start();
    let calendar = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nDTSTART:20270301T090000\nEND:VEVENT\nEND:VCALENDAR\n";
    let writes = [
        ("put", "", r#"{"timelines": [{"refType": "other"}]}"#),
        ("put", "/context", r#"{"timeZone": "UTC"}"#),
        ("patch", "/context", r#"{"locale": "de"}"#),
        ("delete", "/context", ""),
        ("put", "/offset", r#"{"offsetMs": 1, "expiry": {"idleSeconds": 999}}"#),
        ("patch", "/offset", r#"{"rate": 0}"#),
        ("post", "/offset/advance", r#"{"by": "P1D"}"#),
        ("post", "/offset/touch", ""),
        ("delete", "/offset", ""),
        ("put", "/timelines/{refType}", "{}"),
        ("patch", "/timelines/{refType}", r#"{"startDate": "today"}"#),
        ("post", "/timelines/{refType}/pause", ""),
        ("post", "/timelines/{refType}/resume", ""),
        ("put", "/timelines/{refType}/entries/{id}", r#"{"at": "2027-03-01"}"#),
        ("post", "/timelines/{refType}/entries/{id}/shift", r#"{"by": "P1D"}"#),
        ("delete", "/timelines/{refType}/entries/{id}", ""),
        ("put", "/timelines/{refType}/calendar.ics", calendar),
        ("delete", "/timelines/{refType}", ""),
    ];
    let spec: Value = yaml_serde::from_str(include_str!("../../openapi.yaml")).unwrap();
    let paths =
        spec["paths"].as_object().unwrap().iter().filter(|it| it.0.starts_with("/v1/users/"));
    let methods = paths.flat_map(|(_, methods)| methods.as_object().unwrap().keys());
    assert_eq!(
        methods.filter(|method| *method != "get").count(),
        writes.len() + 1,
        "all but the erase"
    );

    for (index, (method, path, body)) in writes.into_iter().enumerate() {
        let path = path.replace("{refType}", "t").replace("{id}", "e");
        let reply =
            app.send(&method.to_uppercase(), &format!("u{path}?reason=why+{index}%00"), body);
        assert!(reply.status < 300, "{}", reply.text);
        let last = &app.get("u/history?limit=1").ok()["items"][0];
        assert_eq!(
            [&last["reason"], &last["caller"]],
            [&format!("why {index}\0"), "anonymous"],
            "{path}"
        );
        assert!(format!("{path}/user").contains(last["resource"].as_str().unwrap()));
    }
    app.delete("u/context").no_content();
    let history = app.all("u/history?limit=5");
    assert_eq!(history.len(), writes.len(), "a write that changes nothing leaves no row");
    assert_eq!([&history[1]["before"]["entryCount"], &history[1]["after"]["entryCount"]], [0, 1]);
    assert_eq!(
        [&history[15]["before"]["locale"], &history[15]["after"]["locale"]],
        [&Value::Null, &json!("de")]
    );
    app.delete("u").no_content();
    assert_eq!(app.servers.count("history"), 0);
}

#[test]
fn a_page_of_large_history_items_ends_early() {
    let app = App::start();
    let items: Vec<_> =
        (0..200).map(|id| json!({"id": id.to_string(), "data": {"a": "x".repeat(8000)}})).collect();
    for _ in 0..4 {
        app.put("u/timelines/t", json!({"startDate": "today", "schedule": items})).ok();
    }
    assert_eq!(app.get("u/history").each("action").len(), 2);
    assert_eq!(app.all("u/history?limit=100").len(), 4);
}
