//! The sender, when it is stopped, loses a queue, meets a write or has long queues.

use std::{collections::HashSet, thread};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::{
    deliveries::sent,
    harness::{App, Call, eventually},
    peak::{gated, queue},
};

#[test]
fn a_stopping_instance_begins_nothing_records_its_answers_and_gives_its_queues_back() {
    let mut app = App::start();
    let (receiver, gate) = gated(&app, json!({}), |_| true);
    let closed = gate.write().unwrap();
    for number in 0..70 {
        queue(&app, &format!("u{number}"), 3);
    }
    receiver.await_calls(64);
    app.signal(Signal::SIGTERM);
    eventually("those that had not begun are given back", || {
        app.log().contains("stopping") && app.servers.count("queues WHERE holder IS NULL") == 6
    });
    drop(closed);
    assert!(app.instance.stop(Signal::SIGTERM).success());
    assert_eq!(receiver.calls().len(), 64);
    assert_eq!(app.servers.count("deliveries WHERE status = 'delivered'"), 64);
    let ready = "queues WHERE holder IS NULL AND ready_ms <= date_part('epoch', now()) * 1000";
    assert_eq!(app.servers.count(ready), 70);

    let _next = app.servers.instance(&[]);
    eventually("all are sent", || {
        app.servers.count("deliveries WHERE status = 'delivered'") == 210
    });
    let calls = receiver.calls();
    assert_eq!((calls.len(), calls.iter().map(Call::id).collect::<HashSet<_>>().len()), (210, 210));
}

#[test]
fn an_attempt_that_outlasts_the_grace_time_is_given_back_with_those_before_it_recorded() {
    let mut app = App::start();
    let (receiver, gate) = gated(&app, json!({}), |call| call.field("id") == "e01");
    let _closed = gate.write().unwrap();
    queue(&app, "u", 3);
    receiver.await_calls(2);
    assert!(app.instance.stop(Signal::SIGTERM).success());
    assert_eq!(app.servers.count("deliveries WHERE status = 'delivered'"), 1);
    assert_eq!(app.servers.count("queues WHERE holder IS NULL"), 1);
}

#[test]
fn work_stops_on_a_queue_whose_claim_is_gone() {
    let app = App::start();
    let (receiver, gate) = gated(&app, json!({}), |_| true);
    let closed = gate.write().unwrap();
    for number in 0..64 {
        queue(&app, &format!("u{number}"), 1);
    }
    receiver.await_calls(64);
    queue(&app, "taken", 1);
    eventually("it waits for a connection", || {
        app.servers.count("queues WHERE holder IS NOT NULL") == 65
    });
    app.servers
        .sql("UPDATE queues SET holder = 1, ready_ms = 4000000000000 WHERE user_id = 'taken'");
    // The first may have begun before that.
    for _ in 0..2 {
        let renewed_until = || app.servers.sql("SELECT min(ready_ms) FROM queues");
        let before = renewed_until();
        eventually("the claims are renewed", || renewed_until() > before);
    }
    drop(closed);
    queue(&app, "later", 1);
    eventually("the others are done", || app.servers.count("queues") == 1);
    assert!(receiver.calls().iter().all(|call| call.field("userId") != "taken"));
    assert_eq!(app.servers.count("queues WHERE holder = 1"), 1);
}

#[test]
fn a_long_write_holds_back_the_results_of_its_own_user_alone() {
    let app = App::start();
    let (receiver, gate) = gated(&app, json!({}), |call| call.field("userId") == "written");
    let closed = gate.write().unwrap();
    queue(&app, "written", 1);
    receiver.await_calls(1);
    app.servers.sql("CREATE TABLE hold AS SELECT 1");
    thread::scope(|scope| {
        scope.spawn(|| {
            app.servers.sql(
                "SELECT pg_advisory_xact_lock(('x' || left(encode(sha256('written'), 'hex'), 16))::bit(64)::bigint >> 1);
                 UPDATE deliveries SET attempts = 0;
                 DO 'BEGIN FOR n IN 1..2000 LOOP EXIT WHEN NOT EXISTS (TABLE hold); PERFORM pg_sleep(0.02); END LOOP; END'",
            )
        });
        eventually("it holds the row", || {
            app.servers.count("pg_stat_activity WHERE wait_event = 'PgSleep'") == 1
        });
        drop(closed);
        queue(&app, "other", 40);
        assert_eq!(sent(&app, "other").len(), 40);
        assert_eq!(app.servers.count("deliveries WHERE status = 'pending'"), 1);
        app.servers.sql("DELETE FROM hold");
    });
    assert_eq!((sent(&app, "written").len(), receiver.calls().len()), (1, 41));
}

#[test]
fn long_queues_leave_connections_for_a_user_with_one_reminder() {
    let app = App::start();
    let (receiver, gate) = gated(&app, json!({}), |call| call.field("id") == "e16");
    let _closed = gate.write().unwrap();
    for number in 0..70 {
        queue(&app, &format!("u{number}"), 17);
    }
    eventually("all are long", || app.servers.count("queues WHERE is_long") == 70);
    queue(&app, "ordinary", 1);
    assert_eq!(sent(&app, "ordinary"), ["e00"]);
    assert_eq!(app.servers.count("queues WHERE is_long AND holder IS NOT NULL"), 48);
    assert!(receiver.calls().iter().any(|call| call.field("id") == "e16"));
}
