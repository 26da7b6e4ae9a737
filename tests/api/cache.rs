//! The cache when nothing is broken: its keys, their TTLs, and what a hit costs.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    harness::{App, BYPASS, HIT, MISS, concurrently, eventually},
    timeline::with_entries,
};

/// A path, a body for it, its key and its TTL.
fn resources() -> [(&'static str, Value, &'static str, i64); 3] {
    [
        ("u/context", json!({"timeZone": "Asia/Seoul"}), "time:context:u", 86_400),
        ("u/offset", json!({"offsetMs": 2_419_200_000_i64}), "time:offset:u", 43_200),
        ("u/timelines/trial", with_entries(2000), "time:references:u:trial", 3600),
    ]
}

#[test]
fn a_write_overwrites_its_key_a_read_leaves_its_ttl_and_a_delete_removes_it() {
    let app = App::start();
    for (path, body, key, ttl) in resources() {
        let ttl_now = || app.servers.redis::<i64>(&["TTL", key]);
        assert_eq!(app.get(path).source(), MISS);
        let said_by = if key.contains("references") { "time:catalog:u" } else { key };
        let empty_ttl: i64 = app.servers.redis(&["TTL", said_by]);
        assert!((1..=60).contains(&empty_ttl), "nothing stored is cached briefly");

        // A sweep may evict a value that was just written, if the machine stalls.
        eventually("the key holds what was written", || {
            let (written, read) = (app.put(path, &body), app.get(path));
            assert_eq!(read.text, written.text);
            read.source() == HIT
        });
        eventually("the outbox is empty", || app.servers.count("outbox") == 0);
        app.hit(path);
        assert!((ttl - 60..=ttl).contains(&ttl_now()));

        app.servers.redis::<()>(&["EXPIRE", key, "100"]);
        app.hit(path);
        assert!(ttl_now() <= 100);

        app.delete(path).no_content();
        assert_eq!(ttl_now(), -2);
    }
}

#[test]
fn losing_redis_and_restarting_lose_nothing() {
    let mut app = App::start();
    let written = resources().map(|(path, body, ..)| (path, app.put(path, body).text));
    for (path, text) in &written {
        assert!(app.hit(path).text == *text);
    }
    assert_eq!(app.get("u/offset").ok()["offsetMs"], 2_419_200_000_i64);
    let cached: usize = app.servers.redis(&["STRLEN", "time:references:u:trial"]);
    assert!(cached < written[2].1.len() / 2, "a large timeline is compressed");

    app.servers.redis::<()>(&["FLUSHALL"]);
    for (path, text) in &written {
        let (miss, bypass) = (app.get(path), app.uncached().get(path));
        assert_eq!((miss.source(), bypass.source()), (MISS, BYPASS));
        assert!(miss.text == *text && bypass.text == *text && app.hit(path).text == *text);
    }
    assert_eq!(
        app.servers.keys("*"),
        ["time:context:u", "time:offset:u", "time:references:u:trial"]
    );

    assert!(app.instance.stop(Signal::SIGTERM).success());
    app.servers.redis::<()>(&["FLUSHALL"]);
    let restarted = app.servers.instance(&[]);
    assert!(written.iter().all(|(path, text)| restarted.get(path).text == *text));
}

#[test]
fn a_hit_runs_no_sql() {
    let app = App::start();
    app.put(
        "u/timelines/t",
        json!({"startDate": "2027-03-01", "entries": [{"id": "e", "at": "2027-03-01"}]}),
    )
    .ok();
    eventually("the outbox is empty", || app.servers.count("outbox") == 0);
    let paths = [
        "context",
        "offset",
        "now",
        "timelines",
        "timelines/t",
        "timelines/t/day",
        "timelines/t/entries?from=now",
        "timelines/t/entries/e",
        "due",
    ];
    let paths = paths.map(|path| format!("u/{path}"));
    for path in &paths {
        app.hit(path);
    }
    // Any query for these would now fail.
    for table in ["contexts", "offsets", "timelines", "entries"] {
        app.servers.sql(&format!("ALTER TABLE {table} RENAME document TO hidden"));
    }
    for path in &paths {
        assert_eq!(app.get(path).source(), HIT, "{path}");
    }
    assert!(app.metric(r#"cache_reads_total{resource="context",result="hit"}"#) > 0);
    let failed = app.uncached().get("u/context");
    failed.problem(500, "internal", "X-Request-Id");
    assert!(
        !failed.text.contains("document") && app.log().contains("document"),
        "the cause is only logged"
    );
}

#[test]
fn five_hundred_readers_of_a_cold_key_cost_a_handful_of_queries() {
    let app = App::start();
    app.put("u/timelines/t", with_entries(200)).ok();
    for path in ["u/context", "u/timelines/t", "u/timelines/t/entries?limit=2"] {
        // An instance that is starved of CPU bypasses the cache, and such a burst shows nothing.
        let queries = (0..5).find_map(|_| {
            app.hit(path);
            app.servers.redis::<()>(&["FLUSHALL"]);
            let before = app.metric("postgres_queries_total");
            let replies = concurrently(500, |_| app.get(path));
            assert!(replies.iter().all(|reply| reply.text == replies[0].text));
            let used_the_cache = replies.iter().all(|reply| reply.source() != BYPASS);
            used_the_cache.then(|| app.metric("postgres_queries_total") - before)
        });
        let queries = queries.expect("every burst bypassed the cache");
        assert!((1..=10).contains(&queries), "{path}: {queries} queries");
    }
}

#[test]
fn the_prefix_and_the_ttls_are_settings() {
    let app = App::with(&[
        ("TIMEMACHINE_KEY_PREFIX", "app:"),
        ("TIMEMACHINE_CONTEXT_TTL_SECONDS", "500"),
    ]);
    app.put("u/context", json!({"timeZone": "UTC"})).ok();
    app.hit("u/context");
    assert!((400..=500).contains(&app.servers.redis::<i64>(&["TTL", "app:context:u"])));
    assert_eq!(app.servers.keys("time:*"), [""; 0]);
}

#[test]
fn what_an_uncached_run_wrote_is_not_hidden_by_the_old_cache() {
    let mut app = App::start();
    app.put("u/context", json!({"timeZone": "UTC"})).ok();
    app.hit("u/context");
    app.instance.stop(Signal::SIGTERM);

    let uncached = app.servers.instance(&[("REDIS_URL", "")]);
    let written = uncached.put("u/context", json!({"timeZone": "Asia/Seoul"})).text;
    assert_eq!(uncached.get("u/context").source(), BYPASS);
    assert_eq!(uncached.get("/readyz").ok()["redis"], "off");
    assert!(uncached.log().contains("uncached"));
    drop(uncached);

    assert_eq!(app.servers.instance(&[]).hit("u/context").text, written);
}
