//! Sizes, slow clients, overload and rate limits.

use std::{
    io::{Read, Write},
    net::TcpStream,
    thread,
};

use serde_json::json;

use crate::{
    harness::{App, Client, Link, Servers, Towards, concurrently},
    timeline::with_entries,
};

const PUT: &str = "PUT /v1/users/u/context HTTP/1.1\r\nHost: localhost\r\n";

fn read_all(mut stream: TcpStream) -> String {
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn a_large_body_is_refused_without_waiting_for_it() {
    let app = App::start();
    let padded = |length: usize| format!("{:length$}", r#"{"timeZone": "UTC"}"#);
    app.put("u/context", padded(65_535) + " ").ok();
    app.put("u/context", padded(65_535) + "  ").problem(413, "body_too_large", "64 KiB");
    app.put("u/timelines/t", " ".repeat((16 << 20) + 1)).problem(413, "body_too_large", "16 MiB");

    let declared = app.raw(&format!("{PUT}Content-Length: 99999999999\r\n\r\n"));
    assert!(read_all(declared).starts_with("HTTP/1.1 413"));
    let mut endless = app.raw(&format!("{PUT}Transfer-Encoding: chunked\r\n\r\n"));
    for _ in 0..17 {
        write!(endless, "1000\r\n{}\r\n", " ".repeat(0x1000)).unwrap();
    }
    assert!(read_all(endless).starts_with("HTTP/1.1 413"));
}

#[test]
fn a_stranger_is_refused_before_the_body_is_read() {
    let app = App::with(&[("TIMEMACHINE_API_KEYS", "ci:write:0123456789abcdef")]);
    assert!(
        read_all(app.raw(&format!("{PUT}Content-Length: 100\r\n\r\n"))).starts_with("HTTP/1.1 401")
    );
}

#[test]
fn free_json_and_text_have_limits() {
    let app = App::start();
    let with_data = |data: &str| {
        app.put(
            "u/timelines/t",
            format!(r#"{{"entries": [{{"at": "2027-03-01", "data": {data}}}]}}"#),
        )
    };
    with_data(&json!({"text": "x".repeat(8192)}).to_string()).invalid("entries[0].data", "8 KiB");
    let deep = format!("{{\"a\":{}{}}}", "[".repeat(500_000), "]".repeat(500_000));
    with_data(&deep).invalid("entries[0].data", "32 deep");
    app.put("u/timelines/t", json!({"title": "x".repeat(1025)})).invalid("title", "1,024");

    app.put("u/context", json!({"timeZone": "UTC", "metadata": {"a": "x".repeat(5000)}})).ok();
    app.patch("u/context", json!({"metadata": {"b": "x".repeat(5000)}}))
        .invalid("metadata", "8 KiB");
    let echoed = app.put("u/timelines/t", json!({"x".repeat(100_000): 1}));
    assert!(
        echoed.status == 422 && echoed.text.len() < 2000,
        "a refusal does not repeat its input"
    );
}

#[test]
fn timelines_have_limits_however_they_grow() {
    let app = App::start();
    app.put("u/timelines/t", with_entries(20_001)).invalid("entries", "20000");
    app.put("u/timelines/t", with_entries(20_000)).ok();
    app.put("u/timelines/t/entries/new", json!({"at": "2027-03-01"})).invalid("entries", "20,000");
    app.put("u/timelines/t/entries/e0", json!({"at": "2030-01-01"})).ok();
    assert_eq!(app.hit("u/timelines/t/entries?order=desc&limit=2").each("id"), ["e0", "e19999"]);

    app.servers.sql("UPDATE timelines SET entry_bytes = 16 * 1024 * 1024 - 1000");
    let large = json!({"at": "2030-01-01", "title": "x".repeat(1000)});
    app.put("u/timelines/t/entries/e0", large).invalid("entries", "16 MiB");

    concurrently(5, |thread| {
        for number in 0..51 {
            app.put(&format!("u/timelines/{thread}-{number}"), "{}").ok();
        }
    });
    app.put("u/timelines/more", "{}").invalid("refType", "256");
    app.put("u/timelines/more/entries/e", json!({"at": "2027-03-01"})).invalid("refType", "256");
    app.put("u/timelines/t", "{}").ok();
}

#[test]
fn slow_and_idle_clients_time_out() {
    let app = App::with(&[("TIMEMACHINE_CLIENT_TIMEOUT_SECONDS", "1")]);
    let (silent, slow_head) = (app.raw(""), app.raw(PUT));
    let idle = app.raw("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let slow_body = read_all(app.raw(&format!("{PUT}Content-Length: 100\r\n\r\n{{")));
    assert!(slow_body.starts_with("HTTP/1.1 408") && slow_body.contains("request_timeout"));
    assert_eq!([read_all(silent), read_all(slow_head)], ["", ""]);
    assert!(read_all(idle).starts_with("HTTP/1.1 200"));
}

#[test]
fn overload_is_refused_and_passes() {
    let servers = Servers::start();
    let node = servers.node(&[("TIMEMACHINE_MAX_REQUESTS", "1")]);
    node.postgres.hold(Towards::Server, "slow-user");
    thread::scope(|scope| {
        scope.spawn(|| node.uncached().get("slow-user/offset").ok());
        node.postgres.await_held();
        let refused = node.get("u/now");
        refused.problem(503, "overloaded", "try again");
        assert_eq!((refused.header("retry-after"), node.get("/readyz").status), ("1", 200));
        node.postgres.release();
    });
    node.get("u/now").ok();
}

#[test]
fn rate_limits_are_shared_by_instances_and_slide() {
    let settings = [
        ("TIMEMACHINE_API_KEYS", "a:write:aaaaaaaaaaaaaaaa,b:write:bbbbbbbbbbbbbbbb"),
        ("TIMEMACHINE_WRITES_PER_MINUTE", "5"),
        ("TIMEMACHINE_READS_PER_MINUTE", "1"),
    ];
    let servers = Servers::start();
    let nodes = [servers.node(&settings), servers.node(&settings)];
    let callers = nodes.each_ref().map(|node| {
        node.await_trust();
        node.bearer("aaaaaaaaaaaaaaaa")
    });
    let replies = concurrently(20, |index| callers[index % 2].delete("u/context"));
    let refused: Vec<_> = replies.iter().filter(|reply| reply.status != 204).collect();
    assert_eq!(refused.len(), 15);
    refused[0].problem(429, "rate_limited", "5 writes a minute");
    assert!((1..=60).contains(&refused[0].header("retry-after").parse::<u8>().unwrap()));

    // When the oldest request leaves the window, there is room for one more and no burst.
    let age_oldest = "redis.call('LSET', KEYS[1], -1, redis.call('LINDEX', KEYS[1], -1) - 60000)";
    servers.redis::<()>(&["EVAL", age_oldest, "1", &servers.keys("time:rate:*")[0]]);
    // On an instance that remembers none of them itself.
    let third = servers.instance(&settings);
    third.await_trust();
    let caller = third.bearer("aaaaaaaaaaaaaaaa");
    assert_eq!([(); 2].map(|()| caller.delete("u/context").status), [204, 429]);

    callers[0].delete("another-user/context").no_content();
    nodes[0].bearer("bbbbbbbbbbbbbbbb").delete("u/context").no_content();
    assert_eq!([0, 1].map(|index| callers[index].get("u/now").status), [200, 429]);
}

#[test]
fn rows_that_are_past_todays_limits_still_open() {
    let app = App::start();
    app.put("u/context", json!({"timeZone": "UTC", "metadata": {"a": "LONG"}})).ok();
    app.put("u/offset", json!({"at": "2027-03-01", "rate": 0, "expiry": {"idleSeconds": 77_777}}))
        .ok();
    let entries = json!([
        {"id": "plain-LONG", "at": "2027-03-01"},
        {"id": "series", "at": "2027-03-01", "title": "LONG", "data": {"a": "LONG"}, "rrule": "FREQ=DAILY;COUNT=5"},
    ]);
    app.put(
        "u/timelines/t",
        json!({"title": "LONG", "startDate": "2027-03-01", "entries": entries}),
    )
    .ok();
    for table in ["contexts", "offsets", "timelines", "entries"] {
        app.servers.sql(&format!(
            "UPDATE {table} SET document = replace(replace(replace(document,
                 'LONG', repeat('x', 9000)), 'COUNT=5', 'COUNT=100001'), ':77777,', ':9999999999,')"
        ));
    }
    app.servers.redis::<()>(&["FLUSHALL"]);
    for path in ["now", "offset", "timelines", "timelines/t/day", "timelines/t/entries", "due"] {
        app.get(&format!("u/{path}")).ok();
    }
    assert_eq!(app.get("u/timelines/t/calendar.ics").status, 200);
    assert_eq!(
        app.patch("u/context", json!({"locale": "de"})).ok()["metadata"]["a"],
        "x".repeat(9000)
    );
    app.post("u/timelines/t/entries/series/shift", json!({"by": "P1D"})).ok();
    app.post("u/offset/advance", json!({"timeline": "t", "next": true})).ok();
}

#[test]
fn with_redis_down_full_or_absent_an_instance_limits_by_itself() {
    let limit = ("TIMEMACHINE_READS_PER_MINUTE", "50");
    let passed = |client: &Client, user: &str, count: usize| {
        (0..count).filter(|_| client.get(&format!("{user}/now")).status == 200).count()
    };
    let servers = Servers::start();
    let node = servers.node(&[limit]);
    servers.redis::<()>(&["CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1"]);
    assert_eq!(passed(&node, "full", 80), 50);
    servers.redis::<()>(&["CONFIG", "SET", "maxmemory", "0"]);
    assert_eq!(passed(&node, "down", 30), 30);
    node.redis.set(Link::Cut);
    assert_eq!(passed(&node, "down", 50), 20, "what passed before the outage counts");
    assert!(node.get("down/now").header("retry-after").parse::<u8>().unwrap() <= 60);
    assert_eq!(passed(&servers.instance(&[limit, ("REDIS_URL", "")]), "absent", 80), 50);
}

#[test]
fn a_large_reply_keeps_its_status_whatever_encodings_are_accepted() {
    let app = App::start();
    let fussy = app.header("accept-encoding", "br, identity;q=0");
    let written = fussy.put("u/timelines/t", with_entries(2000));
    assert!(written.text.len() > 32 * 1024);
    assert_eq!(written.ok(), fussy.get("u/timelines/t").ok());
}
