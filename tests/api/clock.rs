//! Moving a user's clock, and reading their time and programme day.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::harness::{App, Client, HIT, concurrently, eventually};

pub fn freeze(client: &Client, user: &str, at: &str) {
    client.put(&format!("{user}/offset"), json!({"at": at, "rate": 0})).ok();
}

pub fn pick<const N: usize>(json: &Value, fields: [&str; N]) -> Value {
    fields.iter().map(|field| json[field].clone()).collect()
}

#[test]
fn now_puts_the_context_and_the_offset_together() {
    let app = App::start();
    let unknown = app.get("u/now").ok();
    assert_eq!(
        pick(&unknown, ["timeZone", "offsetMs", "rate", "now"]),
        json!(["UTC", 0, 1, unknown["realNow"]])
    );
    assert_eq!(pick(&app.get("u/offset").ok(), ["offsetMs", "rate", "version"]), json!([0, 1, 0]));

    app.put("u/context", json!({"timeZone": "Asia/Seoul", "locale": "ko-KR", "dayStart": "04:00"}))
        .ok();
    freeze(&app, "u", "2027-03-30 03:00");
    let now = app.hit("u/now").ok();
    let expected = json!({
        "userId": "u", "now": "2027-03-29T18:00:00.000Z", "epochMs": 1_806_343_200_000_i64,
        "local": "2027-03-30T03:00:00.000+09:00", "timeZone": "Asia/Seoul", "locale": "ko-KR",
        "date": "2027-03-29", "dayStartsAt": "2027-03-28T19:00:00.000Z", "dayEndsAt": "2027-03-29T19:00:00.000Z",
        "offsetMs": now["offsetMs"], "rate": 0, "realNow": now["realNow"],
    });
    assert_eq!(now, expected);
    assert_eq!(
        app.get("u/now?at=2027-03-01T09:00:00+09:00").ok()["now"],
        "2027-03-01T00:00:00.000Z"
    );

    app.delete("u/offset").no_content();
    assert_eq!(app.get("u/now").ok()["offsetMs"], 0);
}

#[test]
fn a_thousand_users_are_answered_in_order_from_one_redis_command() {
    let app = App::start();
    freeze(&app, "u7", "2027-03-01");
    let users: Vec<_> =
        (0..999).rev().map(|number| format!("u{number}")).chain(["u7".into()]).collect();
    let ask = || app.post("/v1/now", json!({"userIds": users}));
    eventually("all are cached", || ask().source() == HIT);

    app.servers.redis::<()>(&["CONFIG", "RESETSTAT"]);
    let reply = ask();
    assert_eq!(reply.each("userId"), users);
    assert_eq!(reply.each("now")[999], "2027-03-01T00:00:00.000Z");
    assert!(
        app.servers.redis::<String>(&["INFO", "commandstats"]).contains("cmdstat_mget:calls=1,")
    );

    app.post("/v1/now", json!({"userIds": vec!["u"; 1001]})).invalid("userIds", "1000");
    assert_eq!(app.post("/v1/now", json!({"userIds": []})).ok(), json!({"items": []}));
}

#[test]
fn a_bad_move_names_the_format_or_the_range_and_leaves_the_clock() {
    let app = App::start();
    let stored = app.put("u/offset", json!({"offsetMs": 86_400_000.0})).text;
    for (body, field, words) in [
        (json!({"at": 1_803_859_200}), "at", "RFC 3339"),
        (json!({"at": "2400-01-01"}), "at", "100 years"),
        (json!({"offsetMs": 1_803_859_200_000_000_i64}), "offsetMs", "range"),
        (json!({"offsetMs": 1e300}), "offsetMs", "range"),
        (json!({"offsetMs": 1, "at": "2027-03-01"}), "", "exactly one"),
        (json!({"offsetMs": 1, "rate": 86_401}), "rate", "0 to 86400"),
        (json!({"offsetMs": 1, "expiry": {"idleSeconds": 0}}), "expiry.idleSeconds", "range"),
    ] {
        app.put("u/offset", body).invalid(field, words);
    }
    for (body, field, words) in [
        (json!({"by": "P101Y"}), "by", "100 years"),
        (json!({"by": "-P19000Y"}), "by", "range"),
        (json!({"by": 86_400}), "by", "P1D"),
        (json!({"by": "P1D", "timeline": "t", "day": 1}), "", "send `by`"),
        (json!({"timeline": "t", "day": 1}), "timeline", "startDate"),
        (json!({"timeline": "t", "next": true}), "next", "no entry"),
    ] {
        app.post("u/offset/advance", body).invalid(field, words);
    }
    assert_eq!(app.uncached().get("u/offset").text, stored);
}

#[test]
fn advances_follow_the_users_calendar_and_enter_the_history() {
    let app = App::start();
    app.put("u/context", json!({"timeZone": "Europe/Berlin"})).ok();
    freeze(&app, "u", "2027-03-27 08:00");
    let advanced =
        app.post("u/offset/advance", json!({"by": "P1D", "reason": "over DST\n\0"})).ok();
    assert_eq!(
        pick(&advanced, ["from", "to", "rate"]),
        json!(["2027-03-27T07:00:00.000Z", "2027-03-28T06:00:00.000Z", 0])
    );
    app.post("u/offset/advance", json!({"by": "-PT24H"})).ok();
    assert_eq!(app.get("u/now").ok()["local"], "2027-03-27T07:00:00.000+01:00");
    app.patch("u/offset", json!({"rate": 2})).ok();
    app.delete("u/offset?reason=done").no_content();

    let history = app.all("u/offset/history?limit=2");
    let actions: Vec<_> = history.iter().map(|change| &change["action"]).collect();
    assert_eq!(actions, ["reset", "adjust", "advance", "advance", "set"]);
    assert_eq!(history[0]["reason"], "done");
    assert_eq!(history[1]["from"], history[1]["to"]);
    assert_eq!(
        pick(&history[3], ["at", "caller", "reason", "from", "to"]),
        json!([
            advanced["updatedAt"],
            "anonymous",
            "over DST\n\0",
            advanced["from"],
            advanced["to"]
        ])
    );
}

#[test]
fn the_clocks_history_has_only_the_writes_that_changed_it() {
    let app = App::start();
    let ahead = json!({"offsetMs": 5000, "expiry": {"idleSeconds": 600}});
    app.put("u", json!({"offset": ahead})).ok();
    app.post("u/offset/touch", "").ok();
    app.put("u/context", json!({"timeZone": "UTC"})).ok();
    app.put("u", json!({"context": {"timeZone": "UTC"}})).ok();
    app.put("u", json!({"context": {"timeZone": "Asia/Seoul"}})).ok();
    app.put("/v1/clocks/c", json!({"userIds": ["u", "v"]})).ok();
    app.delete("/v1/clocks/c").no_content();

    let writes = ["leave", "join", "set", "set", "set", "touch", "set"];
    assert_eq!(app.get("u/history").each("action"), writes);
    let changes = app.all("u/offset/history?limit=1");
    let offset_ms = |change: &serde_json::Value, end: &str| {
        let ms = |field: &str| change[field].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
        ms(end).as_millisecond() - ms("at").as_millisecond()
    };
    let shown =
        changes.iter().map(|it| json!([it["action"], offset_ms(it, "from"), offset_ms(it, "to")]));
    assert_eq!(
        shown.collect::<Vec<_>>(),
        [json!(["set", 0, 0]), json!(["reset", 5000, 0]), json!(["set", 0, 5000])]
    );
}

#[test]
fn advances_are_atomic_across_instances_and_safe_to_retry() {
    let app = App::start();
    let other = app.servers.instance(&[]);
    freeze(&app, "u", "2027-03-01");
    // Twenty keys, each sent through both instances at once.
    let replies = concurrently(40, |index| {
        let (client, body) =
            [(&app.instance, r#"{"by":"P1D"}"#), (&other, "{ \"by\": \"P1D\" }")][index % 2];
        client.header("idempotency-key", index / 2).post("u/offset/advance", body).ok()
    });
    assert!(replies.chunks(2).all(|pair| pair[0] == pair[1]));
    assert_eq!(other.get("u/now").ok()["date"], "2027-03-21");

    let reuse = app.header("idempotency-key", 0);
    reuse.post("u/offset/advance", json!({"by": "P2D"})).problem(
        422,
        "idempotency_key_reused",
        "new key",
    );
    reuse.post("someone-else/offset/advance", json!({"by": "P2D"})).ok();
    app.servers.sql("UPDATE idempotency SET created_ms = created_ms - 86400000");
    assert_eq!(
        reuse.post("u/offset/advance", json!({"by": "P2D"})).ok()["to"],
        "2027-03-23T00:00:00.000Z"
    );
}

#[test]
fn an_expired_clock_is_real_time_whatever_the_cache_holds() {
    let app = App::start();
    let set = app.put("u/offset", json!({"offsetMs": 5000, "expiry": {"idleSeconds": 600}})).ok();
    assert_eq!(app.get("u/offset").ok(), set, "a read does not extend the window");
    let touched = app.post("u/offset/touch", "").ok();
    let ms = |field: &str| {
        touched[field].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_millisecond()
    };
    assert_eq!(ms("expiresAt") - ms("updatedAt"), 600_000);
    assert_eq!(app.get("/v1/offsets").each("userId"), ["u"]);

    let last = app.patch("u/offset", json!({"expiry": {"maxSeconds": 1}}));
    eventually("the clock expires", || app.get("u/now").ok()["offsetMs"] == 0);
    assert_eq!(app.hit("u/offset").ok()["version"], 0);
    assert_eq!(app.header("if-none-match", last.header("etag")).get("u/offset").status, 200);
    assert_eq!(app.post("u/offset/touch", "").ok()["offsetMs"], 0);
    assert_eq!(app.get("/v1/offsets").each("userId"), [""; 0]);
}

#[test]
fn old_rows_are_cleared_in_the_background() {
    let mut app = App::start();
    for user in ["old", "new"] {
        app.put(&format!("{user}/offset"), json!({"offsetMs": 1, "expiry": {"maxSeconds": 600}}))
            .ok();
        app.header("idempotency-key", "k").post(&format!("{user}/offset/touch"), "").ok();
    }
    app.instance.stop(Signal::SIGTERM);
    let tables = [
        ("history", "created_ms", 91),
        ("idempotency", "created_ms", 2),
        ("offsets", "expires_ms", 1),
    ];
    for (table, column, days) in tables {
        app.servers.sql(&format!("UPDATE {table} SET {column} = {column} - {days} * 86400000::bigint WHERE user_id = 'old'"));
    }
    let _restarted = app.servers.instance(&[]);
    for (table, ..) in tables {
        eventually(table, || app.servers.count(table) == 1);
        assert_eq!(app.servers.count(&format!("{table} WHERE user_id = 'new'")), 1);
    }
}

#[test]
fn forgotten_clocks_are_found_by_prefix() {
    let app = App::start();
    for user in ["qa-2", "qa-1", "qa_1", "qb", "qa%25"] {
        freeze(&app, user, "2027-03-01");
    }
    app.put("qa-real/offset", json!({"offsetMs": 0})).ok();
    let users = |prefix: &str| {
        app.all(&format!("/v1/offsets?limit=1&prefix={prefix}"))
            .iter()
            .map(|it| it["userId"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(users("qa-"), ["qa-1", "qa-2"]);
    assert_eq!(users("qa%25"), ["qa%"]);
    assert_eq!(users("").len(), 5);
}

#[test]
fn a_tester_goes_to_a_day_or_an_entry_and_learns_what_was_passed() {
    let app = App::start();
    app.put("u/context", json!({"timeZone": "America/New_York"})).ok();
    app.get("u/timelines/trial/day").problem(404, "not_found", "startDate");
    let entries = json!([{"id": "week", "at": "2027-03-23 09:00"}, {"id": "day", "at": "2027-03-29 09:00"}, {"id": "end", "at": "2027-03-31"}]);
    app.put(
        "u/timelines/trial",
        json!({"startDate": "2027-03-01", "days": 30, "entries": entries}),
    )
    .ok();
    freeze(&app, "u", "2027-02-01");
    let day = || {
        pick(
            &app.get("u/timelines/trial/day").ok(),
            ["dayIndex", "status", "remainingDays", "date"],
        )
    };
    assert_eq!(day(), json!([0, "upcoming", 30, "2027-02-01"]));

    let jump =
        app.post("u/offset/advance", json!({"timeline": "trial", "day": 29, "time": "09:00"})).ok();
    assert_eq!(jump["to"], "2027-03-29T13:00:00.000Z");
    assert_eq!(day(), json!([29, "active", 1, "2027-03-29"]));
    let (from, to) = (jump["from"].as_str().unwrap(), jump["to"].as_str().unwrap());
    assert_eq!(app.get(&format!("u/due?after={from}&through={to}")).each("id"), ["week", "day"]);

    app.post("u/offset/advance", json!({"timeline": "trial", "next": true})).ok();
    assert_eq!(day(), json!([31, "ended", 0, "2027-03-31"]));

    let back = app.post("u/offset/advance", json!({"to": "2027-03-02 09:00"})).ok();
    assert_eq!(pick(&back, ["to", "rate"]), json!(["2027-03-02T14:00:00.000Z", 0]));
}

#[test]
fn flying_west_never_takes_the_day_back_but_moving_the_clock_does() {
    let app = App::start();
    let fly_west = |user: &str, at: &str| {
        app.put(&format!("{user}/context"), json!({"timeZone": "Asia/Seoul", "dayStart": "04:00"}))
            .ok();
        app.put(&format!("{user}/timelines/p"), json!({"startDate": "2027-03-08"})).ok();
        freeze(&app, user, at);
        app.patch(&format!("{user}/context"), json!({"timeZone": "Europe/Berlin"})).ok();
    };
    let day = |user: &str, at: &str| {
        app.get(&format!("{user}/timelines/p/day?at={at}")).ok()["dayIndex"].clone()
    };

    fly_west("early", "2027-03-27T17:00Z");
    assert_eq!([day("early", ""), day("early", "2027-03-28T02:00Z")], [20, 21]);

    fly_west("late", "2027-03-27T20:00Z");
    app.servers.redis::<()>(&["FLUSHALL"]);
    app.post("late/offset/advance", json!({"by": "PT2H"})).ok();
    assert_eq!(
        ["", "2027-03-29T01:59:59Z", "2027-03-29T02:00Z"].map(|at| day("late", at)),
        [21, 21, 22]
    );
    app.post("late/offset/advance", json!({"by": "-PT1H"})).ok();
    assert_eq!(day("late", ""), 20);

    fly_west("jumper", "2027-03-27T20:00Z");
    app.post("jumper/offset/advance", json!({"timeline": "p", "day": 20, "time": "23:00"})).ok();
    assert_eq!(day("jumper", ""), 20);
}

#[test]
fn a_clock_that_expires_backwards_takes_its_held_date_with_it() {
    let app = App::start();
    let date = |user: &str, year: u16| {
        app.get(&format!("{user}/now?at={year}-01-10T20:00Z")).ok()["date"].clone()
    };
    for (user, year) in [("ahead", 2090), ("behind", 2001)] {
        app.put(&format!("{user}/context"), json!({"timeZone": "Asia/Seoul"})).ok();
        freeze(&app, user, &format!("{year}-01-10T20:00Z"));
        app.patch(&format!("{user}/offset"), json!({"expiry": {"idleSeconds": 600}})).ok();
        app.patch(&format!("{user}/context"), json!({"timeZone": "Europe/Berlin"})).ok();
        app.post(&format!("{user}/offset/touch"), "").ok();
        assert_eq!(date(user, year), format!("{year}-01-11"));

        app.patch(&format!("{user}/offset"), json!({"expiry": {"maxSeconds": 1}})).ok();
        eventually("the clock expires", || app.get(&format!("{user}/now")).ok()["rate"] == 1);
    }
    assert_eq!(date("ahead", 2090), "2090-01-10");
    assert_eq!(date("behind", 2001), "2001-01-11");

    freeze(&app, "ahead", "2090-01-10T20:00Z");
    assert_eq!(date("ahead", 2090), "2090-01-10", "a new clock does not bring it back");
}
