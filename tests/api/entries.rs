//! Range queries, single entries and `due`.

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{App, HIT, concurrently, eventually},
    timeline::with_entries,
};

#[test]
fn bounds_are_inclusive_or_exclusive_and_may_follow_the_clock() {
    let app = App::start();
    let entries: Vec<_> = (1..=5)
        .map(|day| json!({"id": day.to_string(), "at": format!("2027-03-0{day}")}))
        .collect();
    app.put("u/timelines/t", json!({"timeZone": "Asia/Seoul", "entries": entries})).ok();
    freeze(&app, "u", "2027-03-03T00:00+09:00");
    for (query, ids) in [
        ("", "12345"),
        ("from=2027-03-02&to=2027-03-04", "23"),
        ("after=2027-03-02&through=2027-03-04", "34"),
        ("from=2027-03-02T00:00+09:00&order=DESC", "5432"),
        ("from=now", "345"),
        ("after=now-P1D&through=now+P1D", "34"),
        ("from=2027-03-04&to=2027-03-02", ""),
        ("from=&to=now&limit=1&order=desc", "2"),
    ] {
        let path = format!("u/timelines/t/entries?{query}");
        assert_eq!(app.hit(&path).each("id").concat(), ids, "{query}");
        assert_eq!(app.uncached().get(&path).each("id").concat(), ids, "{query}");
    }
    app.get("u/timelines/t/entries?to=now+P9000Y").problem(
        400,
        "invalid_query",
        "to: out of range",
    );
    assert_eq!(app.get("u/due").each("id").concat(), "123");
    assert_eq!(app.get("u/timelines/none/entries").ok(), json!({"items": [], "nextCursor": null}));
}

#[test]
fn one_entry_is_written_in_place() {
    let app = App::start();
    app.put("u/context", json!({"timeZone": "Europe/Berlin"})).ok();
    let path = "u/timelines/t/entries/a%2Fb";
    app.get(path).problem(404, "not_found", "a/b");
    app.post(&format!("{path}/shift"), json!({"by": "P1D"})).problem(404, "not_found", "a/b");
    app.put(path, json!({"id": "other", "at": "2027-03-27"})).invalid("id", "path");
    let put = app.put(path, json!({"at": "2027-03-27 08:00", "until": "2027-03-27 09:00"}));
    assert_eq!(app.hit(path).text, put.text);
    app.put(path, put.ok()).ok();
    for key in ["time:index:u:t", "time:entries:u:t"] {
        app.hit(path);
        assert!((3500..=3600).contains(&app.servers.redis::<i64>(&["TTL", key])));
    }

    let shifted = app.post(&format!("{path}/shift"), json!({"by": "P1D"})).ok();
    assert_eq!(
        [&shifted["at"], &shifted["until"]],
        ["2027-03-28T06:00:00.000Z", "2027-03-28T07:00:00.000Z"]
    );
    concurrently(10, |_| app.post(&format!("{path}/shift"), json!({"by": "PT1M"})).ok());
    assert_eq!(app.get("u/timelines/t").ok()["entries"][0]["at"], "2027-03-28T06:10:00.000Z");

    eventually("the index survives a delete and a put", || {
        app.hit(path);
        app.delete(path).no_content();
        let gone = app.get(path);
        assert_eq!(gone.status, 404);
        app.put(path, json!({"at": "2027-03-01"})).ok();
        gone.source() == HIT && app.get(path).source() == HIT
    });
    app.delete("u/timelines/none/entries/e").no_content();
    assert_eq!(app.get("u/timelines").each("refType"), ["t"]);
}

#[test]
fn a_cursor_holds_while_the_timeline_changes() {
    let app = App::start();
    app.put("u/timelines/t", with_entries(6)).ok();
    let first = app.get("u/timelines/t/entries?limit=3");
    assert_eq!(first.each("id"), ["e0", "e1", "e2"]);
    for id in ["e0", "e2", "e4"] {
        app.delete(&format!("u/timelines/t/entries/{id}")).no_content();
    }
    app.put("u/timelines/t/entries/before", json!({"at": "2027-01-01"})).ok();
    app.put("u/timelines/t/entries/tied", json!({"at": "2027-03-01T00:02Z"})).ok();
    let rest = app.get(&format!(
        "u/timelines/t/entries?cursor={}",
        first.ok()["nextCursor"].as_str().unwrap()
    ));
    assert_eq!(rest.each("id"), ["tied", "e3", "e5"]);
}

/// Random writes and ranges, with many ties, against a plain sorted list.
#[test]
fn redis_and_postgres_answer_any_range_alike() {
    let app = App::start();
    let mut random = fastrand::Rng::with_seed(3);
    let instants =
        [-62_104_060_800_000, -1, 0, 1, 1_803_859_200_000, 1_803_859_200_001, 253_370_764_799_999];
    let ids = ["a", "B", "a-", "a_b", "ab", "é", "z", "10", "9", "😀", "\u{ff5e}", "A b"];
    let text = |ms: i64| format!("{:.3}", jiff::Timestamp::from_millisecond(ms).unwrap());
    let mut model: Vec<(i64, &str, &str)> = Vec::new();
    for _ in 0..150 {
        let (timeline, id) = (random.choice(["s", "t", "T"]).unwrap(), random.choice(ids).unwrap());
        let encoded = percent_encoding::utf8_percent_encode(id, percent_encoding::NON_ALPHANUMERIC);
        let path = format!("u/timelines/{timeline}/entries/{encoded}");
        model.retain(|entry| (entry.1, entry.2) != (timeline, id));
        if random.u8(..5) == 0 {
            app.delete(&path).no_content();
        } else {
            model.push((random.choice(instants).unwrap(), timeline, id));
            app.put(&path, json!({"at": text(model.last().unwrap().0)})).ok();
        }
        model.sort_unstable();

        let (low, high) = (instants[random.usize(..4)], instants[random.usize(2..7)]);
        let (lower, upper) =
            (random.choice(["from", "after"]).unwrap(), random.choice(["to", "through"]).unwrap());
        let (order, across) = (random.choice(["asc", "desc"]).unwrap(), random.bool());
        let mut expected: Vec<_> = model
            .iter()
            .filter(|entry| across || entry.1 == timeline)
            .filter(|entry| entry.0 > low || (entry.0 == low && lower == "from"))
            .filter(|entry| entry.0 < high || (entry.0 == high && upper == "through"))
            .map(|entry| json!([text(entry.0), across.then_some(entry.1), entry.2]))
            .collect();
        if order == "desc" {
            expected.reverse();
        }
        let list = if across { "due".to_owned() } else { format!("timelines/{timeline}/entries") };
        let (low, high, limit) = (text(low), text(high), random.u8(1..8));
        let query = format!("u/{list}?{lower}={low}&{upper}={high}&order={order}&limit={limit}");
        app.hit(&query);
        let (cached, stored) = (app.all(&query), app.uncached().all(&query));
        assert_eq!(cached, stored, "{query}");
        let found: Vec<Value> =
            cached.iter().map(|item| json!([item["at"], item["refType"], item["id"]])).collect();
        assert_eq!(found, expected, "{query}");
    }
}
