//! Requests in progress, places in a user's line of writes, and connections.

use std::{thread, time::Duration};

use serde_json::json;

use super::{ACCESS, KEY, assert_past_share, large_entries, status, token, unfinished};
use crate::{
    harness::{App, Client, Instance, Servers, Towards, concurrently, eventually},
    jwt::{SECRET, hs256},
};

#[test]
fn a_user_has_64_requests_and_a_backend_four_fifths() {
    let app = App::with(&[ACCESS[0], ACCESS[1], ("TIMEMACHINE_MAX_REQUESTS", "100")]);
    let (user, backend) = (token(&app, "u"), app.bearer(KEY));
    let same_user = app.bearer(&hs256(json!({"sub": "u"}), SECRET));
    for (caller, asker, share, other) in
        [(&user, &same_user, 64, &backend), (&backend, &backend, 80, &user)]
    {
        let held = (0..share).map(|_| unfinished(caller, "u/context", 100)).collect::<Vec<_>>();
        other.put("u/context", json!({"timeZone": "UTC"})).ok();
        assert_past_share(&asker.get("u/now"), &format!("{share} requests at a time"));

        let mut waiting = asker.begin("GET", "u/now", "");
        drop(held);
        assert_eq!(status(&mut waiting), 200);
        eventually("all have ended", || app.metric("http_requests_total{method=\"PUT\"") > share);
    }
}

#[test]
fn a_pages_burst_of_50_requests_never_notices() {
    let app = App::with(&ACCESS);
    let user = token(&app, "u");
    user.put("u/timelines/t", large_entries(20)).ok();
    user.put("u/timelines/t/entries/series", json!({"at": "2027-03-01", "rrule": "FREQ=DAILY"}))
        .ok();
    let paths = [
        "",
        "/history",
        "/now",
        "/timelines/t",
        "/timelines/t/entries?limit=1000",
        "/timelines/t/calendar.ics",
    ];
    let statuses = concurrently(50, |index| match paths.get(index % 8) {
        Some(path) => user.get(&format!("u{path}")).status,
        None => {
            user.put(&format!("u/timelines/t/entries/new{index}"), json!({"at": "2027-03-01"}))
                .status
        }
    });
    assert_eq!(statuses, [200; 50]);
}

#[test]
fn a_write_waits_for_only_one_of_another_callers_writes_to_its_user() {
    let servers = Servers::start();
    let node = servers.node(&ACCESS);
    let write = |caller: &Client| caller.begin("PUT", "greedy/context", r#"{"timeZone": "UTC"}"#);
    let (user, backend) = (token(&node, "greedy"), node.bearer(KEY));
    node.postgres.hold(Towards::Server, "greedy");
    let mut writes = (0..20).map(|_| write(&user)).collect::<Vec<_>>();
    node.postgres.await_held();
    for callers_last in [&user, &backend] {
        writes.push(write(callers_last));
        // For it to reach the lock.
        thread::sleep(Duration::from_millis(300));
    }
    node.postgres.release();
    assert!(writes.iter_mut().all(|write| status(write) == 200));
    let newest_first = backend.get("greedy/history").each("caller");
    assert_eq!(newest_first.iter().rev().position(|it| it == "backend"), Some(1));
}

#[test]
fn streams_leave_files_for_the_rest() {
    let servers = Servers::start();
    let url = servers.postgres.url();
    let instance = Instance::start_with_files(200, &[ACCESS[0], ACCESS[1], ("DATABASE_URL", &url)]);
    assert!(instance.log().contains("connections=100 streams=75"), "{}", instance.log());
    let mut open = Vec::new();
    // A user may use a quarter of the connections, and one of those is for the request that opens a stream.
    for (user, allowed, refusal) in [("a", 24, 429), ("b", 24, 429), ("c", 24, 429), ("d", 3, 503)]
    {
        let mut listen = || {
            open.push(token(&instance, user).begin("GET", &format!("{user}/events"), ""));
            status(open.last_mut().unwrap())
        };
        assert!((0..allowed).all(|_| listen() == 200));
        assert_eq!(listen(), refusal);
    }
    instance.get("/healthz").ok();
    instance.bearer(KEY).put("a/context", json!({"timeZone": "UTC"})).ok();
}

#[test]
fn large_heads_stay_out_of_the_cached_catalog_and_are_served_all_the_same() {
    let app = App::start();
    let head = |n| {
        json!({"startDate": "2020-01-01", "timeZone": "Asia/Seoul", "metadata": super::noise(n, 8000),
                          "entries": [{"id": "e", "at": "2021-03-01 08:00"}]})
    };
    let mut listed =
        (0..10).map(|n| app.put(&format!("u/timelines/t{n}"), head(n)).ok()).collect::<Vec<_>>();
    for timeline in &mut listed {
        timeline.as_object_mut().unwrap().remove("entries");
        timeline["entryCount"] = json!(1);
    }
    assert_eq!(app.all("u/timelines?limit=4"), listed);
    assert_eq!(app.get("u/timelines/t3/day?at=2020-01-05").ok()["dayIndex"], 5);
    assert_eq!(
        app.get("u/timelines/t3/entries?from=2021-03-01T08:00&to=2021-03-02").each("id"),
        ["e"]
    );
    assert_eq!(app.hit("u/due").each("refType").len(), 10);
    let cached: usize = app.servers.redis(&["STRLEN", "time:catalog:u"]);
    assert!((1..2000).contains(&cached), "{cached} bytes");
}
