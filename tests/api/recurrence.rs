//! Recurring entries.

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{App, Client, MISS, eventually},
};

/// The first occurrences of `entry` in a Berlin timeline, in UTC.
fn first(client: &Client, count: usize, entry: Value) -> Vec<String> {
    client.put("u/timelines/t", json!({"timeZone": "Europe/Berlin", "entries": [entry]})).ok();
    starts(client, &format!("limit={count}"))
}

fn starts(client: &Client, query: &str) -> Vec<String> {
    let path = format!("u/timelines/t/entries?{query}");
    let cached = client.get(&path);
    assert_eq!(cached.text, client.uncached().get(&path).text);
    cached.each("at").iter().map(|at| at[5..16].to_owned()).collect()
}

#[test]
fn a_reminder_keeps_its_wall_time_moves_in_a_gap_and_fires_once_in_a_fold() {
    let app = App::start();
    let daily = |at: &str| first(&app, 3, json!({"at": at, "rrule": "FREQ=DAILY"}));
    assert_eq!(daily("2027-03-27 02:30"), ["03-27T01:30", "03-28T01:30", "03-29T00:30"]);
    assert_eq!(daily("2027-10-30 02:30"), ["10-30T00:30", "10-31T00:30", "11-01T01:30"]);

    let from_the_gap = daily("2027-03-28 02:30");
    assert_eq!(from_the_gap, ["03-28T01:30", "03-29T00:30", "03-30T00:30"]);
    app.put("u/timelines/t", app.get("u/timelines/t").ok()).ok();
    assert_eq!(starts(&app, "limit=3"), from_the_gap);

    let hourly = json!({"at": "2027-03-28 01:00", "rrule": "FREQ=HOURLY"});
    assert_eq!(first(&app, 3, hourly), ["03-28T00:00", "03-28T01:00", "03-28T02:00"]);
}

#[test]
fn rules_and_exceptions_follow_rfc_5545() {
    let app = App::start();
    for (entry, expected) in [
        (
            json!({"at": "2027-03-22T08:00Z", "rrule": "FREQ=MONTHLY;BYDAY=MO,-1FR"}),
            &["03-22T08:00", "03-26T08:00", "03-29T07:00", "04-05T07:00"][..],
        ),
        (
            json!({"at": "2029-12-24T08:00Z", "rrule": "FREQ=YEARLY;BYDAY=MO,1FR"}),
            &["12-24T08:00", "12-31T08:00", "01-04T08:00", "01-07T08:00"],
        ),
        (
            json!({"at": "2027-01-31 13:00", "rrule": "rrule:freq=monthly;"}),
            &["01-31T12:00", "03-31T11:00", "05-31T11:00", "07-31T11:00"],
        ),
        (
            json!({"at": "2027-03-01 09:00", "timeZone": "Asia/Seoul", "rrule": "FREQ=WEEKLY;UNTIL=20270315T000000Z"}),
            &["03-01T00:00", "03-08T00:00", "03-15T00:00"],
        ),
        (
            json!({"at": "2027-03-03 19:00", "timeZone": "America/Chicago", "rrule": "FREQ=WEEKLY;COUNT=4",
                "exdates": ["2027-03-11T01:00Z", "2027-03-17"]}),
            &["03-04T01:00", "03-25T00:00"],
        ),
        (
            json!({"at": "2027-03-01 09:00", "rrule": "FREQ=DAILY;BYHOUR=9,21;UNTIL=20270303", "exdates": ["2027-03-01", "2027-03-02"]}),
            &["03-03T08:00", "03-03T20:00"],
        ),
        (
            json!({"at": "2027-03-02 09:00", "rrule": "FREQ=WEEKLY;BYDAY=MO;COUNT=2"}),
            &["03-02T08:00", "03-08T08:00"],
        ),
        (
            json!({"at": "2027-03-27", "allDay": true, "rrule": "FREQ=DAILY;COUNT=3"}),
            &["03-26T23:00", "03-27T23:00", "03-28T22:00"],
        ),
        (
            json!({"at": "2027-06-07 14:00", "rrule": "FREQ=DAILY;COUNT=3", "rdates": ["2027-07-01"],
                "overrides": [{"recurrenceId": "2027-06-09 14:00", "at": "2027-06-01 16:00"}]}),
            &["06-01T14:00", "06-07T12:00", "06-08T12:00", "07-01T12:00"],
        ),
    ] {
        assert_eq!(first(&app, 4, entry.clone()), expected, "{entry}");
    }
}

#[test]
fn occurrences_page_in_order_among_plain_entries() {
    let app = App::start();
    app.put("u/timelines/t", include_str!("../calendars/awkward.json")).ok();
    app.put("u/timelines/t/entries/tied", json!({"at": "2027-06-09 14:00"})).ok();
    app.put(
        "u/timelines/other/entries/monthly",
        json!({"at": "2027-01-09T12:00Z", "rrule": "FREQ=MONTHLY"}),
    )
    .ok();
    for (list, count) in [("timelines/t/entries", 23), ("due", 35)] {
        let path = format!("u/{list}?from=2027-01-01&to=2028-01-01");
        let mut whole = app.all(&path);
        assert_eq!(whole.len(), count);
        assert!(whole.is_sorted_by_key(|item| {
            ["at", "refType", "id", "recurrenceId"].map(|it| item[it].as_str())
        }));
        for order in ["asc", "desc"] {
            for (client, limit) in [(&**app, 1), (&app.uncached(), 2), (&**app, 7)] {
                assert_eq!(client.all(&format!("{path}&order={order}&limit={limit}")), whole);
            }
            whole.reverse();
        }
    }
    let moved = app.get("u/timelines/t/entries?from=2027-06-09&limit=1").ok();
    let expected = json!({"id": "moved", "at": "2027-06-09T12:00:00.000Z", "until": "2027-06-09T13:00:00.000Z", "title": "Session",
        "data": {"k": 1}, "timeZone": "Europe/Berlin", "recurrenceId": "2027-06-08T12:00:00.000Z"});
    assert_eq!(moved["items"][0], expected);
}

#[test]
fn the_clock_jumps_to_the_next_occurrence_of_an_old_endless_rule() {
    let app = App::start();
    first(&app, 1, json!({"id": "diary", "at": "1990-01-01 21:00", "rrule": "FREQ=DAILY"}));
    app.put("u/context", json!({"timeZone": "Europe/Berlin"})).ok();
    freeze(&app, "u", "2027-03-27T20:00Z");
    assert_eq!(
        app.post("u/offset/advance", json!({"timeline": "t", "next": true})).ok()["to"],
        "2027-03-28T19:00:00.000Z"
    );
    assert_eq!(app.get("u/due?after=now-P2D").each("id"), ["diary", "diary"]);
    assert_eq!(starts(&app, "to=now&order=desc&limit=2"), ["03-27T20:00", "03-26T20:00"]);
    assert_eq!(
        app.get("u/timelines/t/entries?order=desc&limit=1").each("at"),
        ["9998-12-31T20:00:00.000Z"]
    );
}

#[test]
fn a_shift_moves_a_series_with_its_exceptions_and_its_end() {
    let app = App::start();
    let shift = |by: &str| app.post("u/timelines/t/entries/e/shift", json!({"by": by}));
    first(
        &app,
        9,
        json!({"id": "e", "at": "2027-03-26 09:00", "rrule": "FREQ=DAILY;UNTIL=20270328T070000Z", "exdates": ["2027-03-27"]}),
    );
    shift("1d 10m").ok();
    assert_eq!(starts(&app, ""), ["03-27T08:10", "03-29T07:10"]);

    first(&app, 9, json!({"id": "e", "at": "2027-03-01 09:00", "rrule": "FREQ=WEEKLY;BYDAY=MO"}));
    shift("PT1H").ok();
    shift("P1W").ok();
    shift("P1D").invalid("by", "new rule");
    first(
        &app,
        9,
        json!({"id": "e", "at": "2027-01-01 09:00", "rrule": "FREQ=MONTHLY;BYMONTHDAY=1;COUNT=3", "exdates": ["2027-02-01"]}),
    );
    shift("P1M").ok();
    assert_eq!(starts(&app, ""), ["02-01T08:00", "04-01T07:00"]);
    first(&app, 9, json!({"id": "e", "at": "2027-03-28", "allDay": true}));
    shift("PT1H").invalid("by", "whole days");
    assert_eq!(shift("P1D").ok()["until"], "2027-03-29T22:00:00.000Z");
}

#[test]
fn a_shift_takes_along_an_occurrence_that_was_changed_but_not_moved() {
    let app = App::start();
    let shift = |by: &str| app.post("u/timelines/t/entries/e/shift", json!({"by": by})).ok();
    let overrides = json!([
        {"recurrenceId": "2027-03-02", "until": "2027-03-02 09:30", "title": "Short"},
        {"recurrenceId": "2027-03-03", "at": "2027-03-03 18:00"},
    ]);
    let (at, rrule) = ("2027-03-01 09:00", "FREQ=DAILY;COUNT=3");
    first(&app, 9, json!({"id": "e", "at": at, "rrule": rrule, "overrides": overrides}));
    assert_eq!(shift("PT1H")["overrides"][0]["until"], "2027-03-02T09:30:00.000Z");
    assert_eq!(starts(&app, ""), ["03-01T09:00", "03-02T09:00", "03-03T17:00"]);

    // Onto the day that has 23 hours.
    let (at, overrides) = ("2027-03-26", json!([{"recurrenceId": "2027-03-27", "title": "Other"}]));
    let days = json!({"id": "e", "at": at, "allDay": true, "rrule": rrule, "overrides": overrides});
    first(&app, 9, days);
    assert_eq!(shift("P1D")["overrides"][0]["until"], "2027-03-28T22:00:00.000Z");
    assert_eq!(starts(&app, ""), ["03-26T23:00", "03-27T23:00", "03-28T22:00"]);
}

#[test]
fn rules_that_would_explode_or_never_match_are_refused() {
    let app = App::start();
    let sixty = (0..60).map(|number| number.to_string()).collect::<Vec<_>>().join(",");
    for (rule, words) in [
        ("daily", "FREQ=WEEKLY"),
        ("COUNT=3", "FREQ"),
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        ("FREQ=DAILY;COUNT=0", "COUNT"),
        ("FREQ=DAILY;UNTIL=2027-03-15", "UNTIL"),
        ("FREQ=DAILY;BYMONTH=13", "13"),
        ("FREQ=DAILY\nEXDATE:20270301", "malformed"),
        ("FREQ=WEEKLY;BYDAY=2TU", "INTERVAL=2"),
        ("FREQ=MONTHLY;BYDAY=0MO", "from 1"),
        ("FREQ=MONTHLY;BYMONTHDAY=0", "from 1"),
        ("FREQ=DAILY;UNTIL=20270201", "before"),
        ("FREQ=SECONDLY", "once a minute"),
        (&format!("FREQ=YEARLY;BYHOUR=1,2;BYMINUTE={sixty}"), "96 times a day"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "never matches"),
        ("FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30", "never matches"),
        ("FREQ=HOURLY;INTERVAL=2;BYHOUR=10", "never matches"),
    ] {
        app.put("u/timelines/t/entries/e", json!({"at": "2027-03-01 09:00", "rrule": rule}))
            .invalid("rrule", words);
    }
    let all_day = json!({"at": "2027-03-01T09:00Z", "allDay": true});
    app.put("u/timelines/t/entries/e", all_day).invalid("at", "takes a date");

    // Each of these scans 28 years between occurrences.
    let sparse = json!({"at": "2027-03-01", "rrule": "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO;COUNT=200"});
    assert_eq!(app.get("u/timelines").each("refType"), [""; 0]);
    app.put("u/timelines/t", json!({"entries": vec![sparse; 20]})).ok();
    app.get("u/timelines/t/entries?order=desc").problem(400, "invalid_query", "2,000,000 steps");
}

#[test]
fn more_series_than_one_script_may_return_come_from_postgres() {
    let app = App::start();
    let entries: Vec<_> = (0..1001)
        .map(|id| json!({"id": format!("{id:04}"), "at": "2027-03-01", "rrule": "FREQ=DAILY"}))
        .collect();
    app.put("u/timelines/t", json!({"entries": entries})).ok();
    // One entry is a hit, so the index is whole.
    app.hit("u/timelines/t/entries/0000");
    let queries = app.metric("postgres_queries_total");
    let page = app.get("u/timelines/t/entries?through=2027-03-02T00:00Z&order=desc&limit=2");
    assert_eq!(page.each("id"), ["1000", "0999"]);
    assert_eq!(page.source(), MISS);
    assert!(app.metric("postgres_queries_total") > queries);
}

fn dates(client: &Client) -> Vec<String> {
    client
        .get("u/timelines/t/entries?limit=4")
        .each("at")
        .iter()
        .map(|at| at[..10].into())
        .collect()
}

#[test]
fn a_week_belongs_to_its_own_year() {
    let app = App::start();
    for (at, parts, expected) in [
        ("2027-01-04", "INTERVAL=2;BYWEEKNO=1;BYDAY=MO", "2029-01-01 2030-12-30 2033-01-03"),
        ("2030-12-30", "INTERVAL=2;BYWEEKNO=1;BYDAY=MO", "2033-01-03 2035-01-01 2036-12-29"),
        ("2027-01-03", "INTERVAL=2;BYWEEKNO=-1;BYDAY=SU", "2028-12-31 2030-12-29 2033-01-02"),
        ("2029-01-01", "BYWEEKNO=1;BYDAY=MO,FR;BYSETPOS=1", "2029-12-31 2030-12-30 2031-12-29"),
        (
            "2027-01-03",
            "INTERVAL=2;BYWEEKNO=1;BYDAY=SU;WKST=SU",
            "2028-12-31 2030-12-29 2033-01-02",
        ),
        // A start outside the rule's weeks is in its date's year.
        ("2027-01-01", "INTERVAL=2;BYWEEKNO=20;BYDAY=MO", "2027-05-17 2029-05-14 2031-05-12"),
    ] {
        app.put(
            "u/timelines/t/entries/e",
            json!({"at": at, "rrule": format!("FREQ=YEARLY;{parts}")}),
        )
        .ok();
        assert_eq!(dates(&app).join(" "), format!("{at} {expected}"), "{parts}");
    }
}

#[test]
fn a_stored_series_by_week_numbers_gets_its_new_end() {
    let app = App::start();
    let entry =
        json!({"at": "2027-01-04", "rrule": "FREQ=YEARLY;INTERVAL=2;BYWEEKNO=1;BYDAY=MO;COUNT=3"});
    app.put("u/timelines/t/entries/e", entry).ok();
    let last = || app.get("u/timelines/t/entries?from=2030-06-01").each("at");
    // Earlier releases had it end on 2029-12-31.
    app.servers.sql("UPDATE entries SET score = score - 364 * 86400000::bigint");
    assert!(last().is_empty());
    app.servers.sql("DELETE FROM _sqlx_migrations WHERE version = 31");
    let _upgraded = app.servers.instance(&[]);
    eventually("it is placed again", || last() == ["2030-12-30T00:00:00.000Z"]);
}

#[test]
fn seconds_that_make_whole_minutes_are_read_as_minutes() {
    let app = App::start();
    let entry = |parts| json!({"id": "e", "at": "2027-03-01T09:00Z", "rrule": format!("FREQ=SECONDLY;{parts}")});
    assert_eq!(
        first(&app, 3, entry("INTERVAL=3600")),
        ["03-01T09:00", "03-01T10:00", "03-01T11:00"]
    );
    assert_eq!(first(&app, 2, entry("INTERVAL=86400")), ["03-01T09:00", "03-02T09:00"]);
    for (parts, words) in [
        ("INTERVAL=59", "once a minute"),
        ("INTERVAL=90", "whole minutes"),
        ("INTERVAL=60;BYSECOND=0", "no BYSECOND"),
        ("INTERVAL=3932160", "65535"),
    ] {
        app.put("u/timelines/t/entries/e", entry(parts)).invalid("rrule", words);
    }
}

#[test]
fn parts_that_rfc_5545_keeps_apart_all_apply() {
    let app = App::start();
    for (rule, expected) in [
        ("FREQ=DAILY;COUNT=2;UNTIL=20270310", "03-01 03-02"),
        ("FREQ=DAILY;COUNT=9;UNTIL=20270302", "03-01 03-02"),
        ("FREQ=WEEKLY;BYMONTHDAY=1,15;COUNT=3", "03-01 03-15 04-01"),
        ("FREQ=MONTHLY;BYYEARDAY=60,100;COUNT=2", "03-01 04-10"),
        ("FREQ=DAILY;BYWEEKNO=9,11;BYDAY=MO,TU;COUNT=3", "03-01 03-02 03-15"),
        ("FREQ=WEEKLY;BYSETPOS=1;COUNT=2", "03-01 03-08"),
    ] {
        app.put("u/timelines/t/entries/e", json!({"at": "2027-03-01", "rrule": rule})).ok();
        assert_eq!(dates(&app).join(" ").replace("2027-", ""), expected, "{rule}");
    }
}
