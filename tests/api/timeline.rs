//! Whole timelines.

use serde_json::{Value, json};

use crate::harness::App;

/// A timeline with an entry a minute from 2027-03-01.
pub fn with_entries(count: i64) -> Value {
    let entry = |minute: i64| {
        let at = jiff::Timestamp::from_second(1_803_859_200 + minute * 60).unwrap();
        json!({"id": format!("e{minute}"), "at": at, "title": format!("Reminder {minute}")})
    };
    json!({"entries": (0..count).map(entry).collect::<Vec<_>>()})
}

#[test]
fn a_timeline_is_stored_in_order_and_can_be_sent_back() {
    let app = App::start();
    let empty = json!({
        "userId": "u", "refType": "trial", "title": null, "timeZone": null, "startDate": null,
        "days": null, "pauses": [], "entries": [], "version": 0, "updatedAt": null,
    });
    assert_eq!(app.get("u/timelines/trial").ok(), empty);

    app.put("u/context", json!({"timeZone": "America/New_York"})).ok();
    let stored = app.put(
        "u/timelines/trial",
        json!({"title": "Trial", "startDate": "2027-03-01", "days": 30,
            "pauses": [{"from": "2027-03-10", "through": "2027-03-12"}],
            "entries": [
                {"id": "é", "at": "2027-03-23 09:00"},
                {"id": "a", "at": "2027-03-23T13:00Z", "until": "2027-03-24", "title": "7 days left", "data": {"k": 1}},
                {"id": "Z", "at": "2027-03-23T22:00+09:00"},
                {"at": "2027-03-02"},
            ]}),
    );
    let timeline = stored.ok();
    assert_eq!(timeline["timeZone"], "America/New_York");
    let entries = timeline["entries"].as_array().unwrap();
    assert_eq!(entries[0]["at"], "2027-03-02T05:00:00.000Z");
    assert_eq!(entries[1..].iter().map(|entry| &entry["id"]).collect::<Vec<_>>(), ["Z", "a", "é"]);
    assert_eq!(
        entries[2],
        json!({"id": "a", "at": "2027-03-23T13:00:00.000Z", "until": "2027-03-24T04:00:00.000Z",
            "title": "7 days left", "data": {"k": 1}})
    );
    assert_eq!(app.get("u/timelines/trial").text, stored.text);
    assert_eq!(app.put("u/timelines/copy", &timeline).ok()["entries"], timeline["entries"]);

    let listed = app.all("u/timelines?limit=1");
    assert_eq!(listed.iter().map(|it| &it["refType"]).collect::<Vec<_>>(), ["copy", "trial"]);
    assert_eq!((&listed[1]["entryCount"], &listed[1]["days"]), (&json!(4), &json!(30)));

    app.delete("u/timelines/trial").no_content();
    assert_eq!(app.get("u/timelines/trial").ok(), empty);
    assert_eq!(app.get("u/timelines").each("refType"), ["copy"]);
}

#[test]
fn one_bad_entry_refuses_the_whole_timeline() {
    let app = App::start();
    let stored = app.put("u/timelines/t", with_entries(2)).text;
    let good = json!({"id": "a", "at": "2027-03-01"});
    for (body, field, words) in [
        (json!({"entries": [good, {}]}), "entries[1].at", "required"),
        (json!({"entries": [good, {"at": 1_803_859_200}]}), "entries[1].at", "RFC 3339"),
        (json!({"entries": [good, {"at": "9999-12-31T23:59:59"}]}), "entries[1].at", "range"),
        (json!({"entries": [good, good]}), "entries[1].id", "twice"),
        (
            json!({"entries": [{"at": "2027-03-02", "until": "2027-03-01"}]}),
            "entries[0].until",
            "before",
        ),
        (json!({"entries": [{"at": "2027-03-02", "note": 1}]}), "entries[0].note", "unknown field"),
        (json!({"entries": [["a", "2027-03-02"]]}), "entries[0]", "JSON object"),
        (
            json!({"pauses": [{"from": "2027-03-02", "through": "2027-03-01"}]}),
            "pauses[0].through",
            "before",
        ),
        (json!({"days": 0}), "days", "1 to 36525"),
        (json!([]), "", "JSON object"),
    ] {
        app.put("u/timelines/t", body).invalid(field, words);
    }
    assert_eq!(app.uncached().get("u/timelines/t").text, stored);
}
