//! Contexts, and erasing a user.

use serde_json::json;

use crate::harness::App;

#[test]
fn a_context_is_stored_with_its_defaults_and_can_be_sent_back() {
    let app = App::start();
    app.get("u1/context").problem(404, "not_found", "timeZone");

    let stored = app.put("u1/context", json!({"timeZone": "asia/seoul"})).ok();
    let expected = json!({
        "userId": "u1", "timeZone": "Asia/Seoul", "locale": null, "weekStart": "monday",
        "dayStart": "00:00", "hourCycle": null, "metadata": {},
        "version": stored["version"], "updatedAt": stored["updatedAt"],
    });
    assert_eq!(stored, expected);
    assert_eq!(app.get("u1/context").ok(), expected);

    let copy = app.put("u2/context", &stored).ok();
    assert_eq!((&copy["userId"], &copy["timeZone"]), (&json!("u2"), &json!("Asia/Seoul")));

    app.delete("u1/context").no_content();
    app.delete("u1/context").no_content();
    assert_eq!(app.get("u1/context").status, 404);
    assert!(app.put("u1/context", &stored).ok()["version"].as_i64() > copy["version"].as_i64());
}

#[test]
fn patch_merges_and_put_replaces() {
    let app = App::start();
    app.patch("u/context", json!({"locale": "de"})).invalid("timeZone", "required");
    let full = json!({
        "timeZone": "W. Europe Standard Time", "locale": "ko_KR.UTF-8", "weekStart": "Sunday",
        "dayStart": "4:00", "hourCycle": "h12", "metadata": {"plan": {"tier": 1, "trial": true}},
    });
    app.put("u/context", full).ok();

    let patched = app
        .patch("u/context", json!({"hourCycle": null, "metadata": {"plan": {"trial": null}}}))
        .ok();
    let fields = ["timeZone", "locale", "weekStart", "dayStart", "hourCycle", "metadata"];
    assert_eq!(
        json!(fields.map(|field| &patched[field])),
        json!(["Europe/Berlin", "ko-KR", "sunday", "04:00", null, {"plan": {"tier": 1}}])
    );

    let replaced = app.put("u/context", json!({"timeZone": "Europe/Kiev"})).ok();
    assert_eq!(
        json!(fields.map(|field| &replaced[field])),
        json!(["Europe/Kiev", null, "monday", "00:00", null, {}])
    );
}

#[test]
fn bad_input_names_its_field_and_changes_nothing() {
    let app = App::start();
    let stored = app.put("u/context", json!({"timeZone": "UTC"})).text;
    for (body, field, words) in [
        (json!({"timeZone": null}), "timeZone", "IANA"),
        (json!({"timeZone": "Seoul"}), "timeZone", "Asia/Seoul"),
        (json!({"timeZone": 9}), "timeZone", "IANA"),
        (json!({"timezone": "UTC"}), "timezone", "`timeZone`"),
        (json!({"timeZone": "UTC", "locale": "C"}), "locale", "BCP 47"),
        (json!({"timeZone": "UTC", "weekStart": "someday"}), "weekStart", "monday"),
        (json!({"timeZone": "UTC", "dayStart": "24:00"}), "dayStart", "04:00"),
        (json!({"timeZone": "UTC", "metadata": [1]}), "metadata", "object"),
        (json!(["UTC"]), "", "JSON object"),
    ] {
        app.put("u/context", &body).invalid(field, words);
        app.patch("u/context", &body).invalid(field, words);
    }
    assert_eq!(app.uncached().get("u/context").text, stored);
}

#[test]
fn metadata_comes_back_as_it_was_written() {
    let app = App::start();
    let metadata = r#"{"z":1e100000,"a":"\u0000 <b>'; DROP TABLE contexts; --\n","n":12345678901234567890123}"#;
    app.put(
        "u/context",
        format!("\u{feff}{{\r\n \"timeZone\": \"UTC\", \"metadata\": {metadata}\r\n}}\r\n"),
    );
    app.patch("u/context", json!({"metadata": {"gone": null}}));
    assert!(app.hit("u/context").text.contains(metadata));
    assert!(app.uncached().get("u/context").text.contains(metadata));
}

#[test]
fn erasing_leaves_nothing_of_that_user_and_all_of_the_others() {
    let app = App::start();
    let reads =
        ["context", "offset", "timelines", "timelines/t", "timelines/t/entries", "offset/history"];
    for user in ["gone", "kept"] {
        app.put(&format!("{user}/context"), json!({"timeZone": "UTC"})).ok();
        app.header("idempotency-key", "k")
            .post(&format!("{user}/offset/advance"), json!({"by": "P1D"}))
            .ok();
        let timeline = json!({"startDate": "2020-01-01", "metadata": {"text": "x".repeat(3000)},
                              "entries": [{"id": "e", "at": "2027-03-01"}]});
        app.put(&format!("{user}/timelines/t"), timeline).ok();
    }
    app.header("idempotency-key", "pause").post("gone/timelines/t/pause", "").ok();
    app.put("gone/timelines/t/entries/e", json!({"at": "2027-03-02"})).ok();
    let read_all =
        |user: &str| reads.map(|path| app.get(&format!("{user}/{path}")).text.replace(user, ""));
    let kept = read_all("kept");
    read_all("gone");

    app.delete("gone").no_content();
    assert_eq!(app.servers.keys("*gone*"), [""; 0]);
    let moves = "history WHERE changes_clock";
    for table in ["contexts", "offsets", moves, "timelines", "entries", "idempotency", "chunks"] {
        assert_eq!(app.servers.count(table), 1, "{table}");
    }
    assert_eq!(["deleted_timelines", "earlier_entries"].map(|it| app.servers.count(it)), [0, 0]);
    assert_eq!(read_all("gone"), read_all("never-seen"));
    assert_eq!(read_all("kept"), kept);
}
