//! Instances whose system clock is wrong go by Postgres's.

use std::{thread, time::Duration};

use jiff::{SignedDuration, Timestamp, fmt::rfc2822};
use serde_json::{Value, json};

use crate::{
    deliveries::{put_entry, sent, soon},
    harness::{Client, HIT, Instance, Link, Receiver, Servers, Towards, WrongClock, eventually},
    jwt::{SECRET, hs256, in_seconds},
};

/// `read` must give a time of this machine's from while it ran. The slack allows for one that is cut to seconds.
#[track_caller]
fn is_real_time(read: impl FnOnce() -> Timestamp) {
    let (before, time, after) = (Timestamp::now(), read(), Timestamp::now());
    let slack = SignedDuration::from_secs(2);
    assert!(before - slack <= time && time <= after + slack, "{time} at {after}");
}

fn time(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

fn reads_and_writes_real_time(client: &Client) {
    is_real_time(|| time(&client.get("u/now").ok()["now"]));
    is_real_time(|| time(&client.put("u/context", json!({"timeZone": "UTC"})).ok()["updatedAt"]));
}

fn dates_replies_by_real_time(client: &Client) {
    is_real_time(|| rfc2822::parse(client.get("u/now").header("date")).unwrap().timestamp());
}

fn says_so(instance: &Instance, words: &str) {
    eventually("it says so", || {
        let problem = &instance.get("/readyz").ok()["clockProblem"];
        problem.as_str().is_some_and(|it| it.contains(words)) && instance.log().contains(words)
    });
    assert_eq!(instance.metric("clock_corrected"), 1);
}

#[test]
fn a_fast_or_slow_clock_sends_nothing_early_and_loses_nothing() {
    for (offset, words, skew) in [("+1h", "ahead of", 3600.0), ("-1h", "behind", -3600.0)] {
        let (servers, clock) = (Servers::start(), WrongClock::new(offset));
        let wrong = servers.instance(&clock.settings());
        reads_and_writes_real_time(&wrong);
        dates_replies_by_real_time(&wrong);
        says_so(&wrong, words);
        let metrics = wrong.get("/metrics").text;
        let line =
            metrics.lines().find_map(|it| it.strip_prefix("timemachine_clock_skew_seconds "));
        assert!((line.unwrap().parse::<f64>().unwrap() - skew).abs() < 2.0, "{line:?}");

        let receiver = Receiver::accepting().subscribe(&wrong, "w", json!({}));
        put_entry(&wrong, "u", "in-half-an-hour", soon(1_800_000));
        let due = soon(1500);
        put_entry(&wrong, "u", "soon", due);
        let call = receiver.await_calls(1).remove(0);
        assert!(call.arrived.as_second() >= due.as_second());
        let signed: i64 = call.headers["webhook-timestamp"].parse().unwrap();
        assert!((due.as_second() - 1..=call.arrived.as_second()).contains(&signed));

        // A user whom it has written to gets their next reminder from another instance.
        put_entry(&wrong, "u", "next", soon(1500));
        assert_eq!(sent(&wrong, "u")[0], "soon");
        drop(wrong);
        let right = servers.instance(&[]);
        eventually("it comes", || sent(&right, "u") == ["soon", "next"]);
        assert!(right.get("/readyz").ok()["clockProblem"].is_null());
    }
}

#[test]
fn a_step_of_the_clock_never_shows_and_costs_a_hit_no_sql() {
    let (servers, clock) = (Servers::start(), WrongClock::new("+0"));
    let node = servers.node(&clock.settings());
    let receiver = Receiver::accepting().subscribe(&node, "w", json!({}));
    put_entry(&node, "u", "in-half-an-hour", soon(1_800_000));
    assert_eq!(node.metric("clock_corrected"), 0);
    for (offset, words) in [("+1h", "ahead of"), ("-2d", "behind")] {
        clock.step_to(offset);
        reads_and_writes_real_time(&node);
        says_so(&node, words);
        node.hit("u/now");
        let queries = node.metric("postgres_queries_total");
        assert_eq!(node.get("u/now").source(), HIT);
        assert_eq!(node.metric("postgres_queries_total"), queries);

        clock.step_to("+0");
        reads_and_writes_real_time(&node);
        eventually("it is over", || node.get("/readyz").ok()["clockProblem"].is_null());
        dates_replies_by_real_time(&node);
    }
    assert!(node.log().contains("agrees with Postgres's again") && receiver.calls().is_empty());
}

#[test]
fn slow_replies_from_postgres_move_no_clock() {
    let servers = Servers::start();
    let node = servers.node(&[]);
    node.postgres.hold(Towards::Server, "clock_timestamp");
    node.postgres.await_held();
    node.postgres.set(Link::Delayed(Duration::from_millis(150)));
    thread::sleep(Duration::from_millis(1500));
    node.postgres.release();
    node.postgres.set(Link::Open);
    eventually("it is ready", || node.get("/readyz").status == 200);
    assert!(!node.log().contains("the system's clock"), "{}", node.log());
}

#[test]
fn tokens_begin_and_expire_by_postgress_clock() {
    let servers = Servers::start();
    for offset in ["+1h", "-1h"] {
        let clock = WrongClock::new(offset);
        let settings = [&clock.settings()[..], &[("TIMEMACHINE_JWT_SECRET", SECRET)]].concat();
        let wrong = servers.instance(&settings);
        let read = |from, to| {
            let claims = json!({"sub": "u", "nbf": in_seconds(from), "exp": in_seconds(to)});
            wrong.bearer(&hs256(claims, SECRET)).get("u/now")
        };
        read(-60, 600).ok();
        read(-600, -60).problem(401, "unauthenticated", "expired");
        read(600, 7200).problem(401, "unauthenticated", "nbf");
    }
}
