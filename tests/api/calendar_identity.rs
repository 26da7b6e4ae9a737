//! How a calendar program knows an exported event again: by its UID, SEQUENCE and DTSTAMP.

use std::collections::HashSet;

use serde_json::json;

use crate::{
    clock::freeze,
    harness::{App, Client},
};

fn programme() -> serde_json::Value {
    json!({"refType": "t", "startDate": "2027-03-01", "days": 2, "entries": [{"id": "visit", "at": "2027-03-05 10:00"}],
           "schedule": [{"id": "diary", "time": "09:00", "everyDays": 1}]})
}

fn export(client: &Client, timeline: &str) -> String {
    client.get(&format!("{timeline}/calendar.ics")).text.replace("\r\n ", "")
}

fn values(file: &str, name: &str) -> Vec<String> {
    file.lines().filter_map(|line| line.strip_prefix(name)).map(str::to_owned).collect()
}

fn imported_ids(client: &Client, timeline: &str, file: &str) -> Vec<String> {
    let timeline = client.put(&format!("{timeline}/calendar.ics"), file).ok();
    let entries = timeline["entries"].as_array().unwrap().iter();
    entries.map(|entry| entry["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn uids_are_unique_stable_and_free_of_the_users_id() {
    let app = App::start();
    let timelines = ["alice/timelines/a", "alice/timelines/b", "bob/timelines/a"];
    let mut timeline = programme();
    timeline["entries"] = json!([{"id": "diary/day-1", "at": "2027-03-05"}]);
    let uids = || {
        let of_timeline = |path| {
            app.put(path, &timeline).ok();
            values(&export(&app, path), "UID:")
        };
        timelines.map(of_timeline).concat()
    };
    let first = uids();
    assert_eq!(first.iter().collect::<HashSet<_>>().len(), 9, "{first:?}");
    assert!(!first.concat().contains("alice"));
    app.delete("alice").no_content();
    assert_eq!(uids(), first);
    assert_eq!(imported_ids(&app, timelines[0], &export(&app, timelines[0])), ["diary/day-1"]);
}

#[test]
fn an_export_is_known_on_import_and_so_is_one_from_before_uids_had_an_origin() {
    let app = App::start();
    let files = ["u/timelines/t", "v/timelines/t"].map(|path| {
        app.put(path, programme()).ok();
        export(&app, path)
    });
    let without_origin = |line: &str| line.split('@').next().unwrap().to_owned() + "\n";
    let older: String = files[0].lines().map(without_origin).collect();
    assert_eq!(values(&older, "UID:"), ["visit", "diary/day-1", "diary/day-2"]);
    for file in [&files[0], &files[1], &older] {
        assert_eq!(imported_ids(&app, "u/timelines/t", file), ["visit"]);
        assert_eq!(
            imported_ids(&app, "u/timelines/copy", file),
            ["diary/day-1", "diary/day-2", "visit"]
        );
    }
    assert_eq!(imported_ids(&app, "u/timelines/both", &files.concat()).len(), 6);
}

#[test]
fn sequence_and_dtstamp_rise_with_each_change_however_soon_it_follows() {
    let app = App::start();
    freeze(&app, "u", "2027-03-01 12:00");
    app.put("u/timelines/t", programme()).ok();
    let revision = || {
        app.hit("u/timelines/t/calendar.ics");
        let file = export(&app, "u/timelines/t");
        assert_eq!(file, export(&app.uncached(), "u/timelines/t"));
        let sequences = values(&file, "SEQUENCE:");
        assert_eq!(sequences.len(), 3);
        (sequences[0].parse::<i32>().unwrap(), values(&file, "DTSTAMP:").remove(0))
    };
    let mut before = revision();
    for (method, path, body) in [
        ("POST", "u/timelines/t/entries/visit/shift", json!({"by": "PT1H"})),
        ("POST", "u/timelines/t/entries/visit/shift", json!({"by": "-PT1H"})),
        ("PUT", "u/context", json!({"timeZone": "Asia/Seoul"})),
        ("PATCH", "u/context", json!({"timeZone": "Europe/Berlin"})),
        // The zone before is forgotten, which moves day 1.
        ("POST", "u/offset/advance", json!({"by": "-PT1H"})),
        ("PATCH", "u/context?correction=true", json!({"timeZone": "Asia/Tokyo"})),
        ("DELETE", "u/context", json!({})),
        ("PUT", "u", json!({"timelines": [programme()]})),
    ] {
        assert!(app.send(method, path, body).status < 300);
        let after = revision();
        assert!(after.0 > before.0 && after.1 > before.1, "{method} {path}: {before:?}, {after:?}");
        before = after;
    }
    app.delete("u/timelines/t").no_content();
    app.put("u/timelines/t", programme()).ok();
    let (deleted, before) = (before, revision());
    assert!(before.0 > deleted.0 && before.1 > deleted.1, "made again");
    app.put("u/context", json!({"timeZone": "UTC", "locale": "de"})).ok();
    assert_eq!(revision(), before, "nothing has moved");
}
