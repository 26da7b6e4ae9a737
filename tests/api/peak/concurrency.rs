//! How many calls a webhook has in flight, and who goes first.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use serde_json::json;

use super::{gated, health, queue};
use crate::{
    clock::freeze,
    deliveries::put_entry,
    harness::{App, Receiver, eventually},
};

#[test]
fn concurrency_bounds_first_attempts_and_retries_together() {
    let app = App::start();
    let counts = Arc::new([0, 0].map(AtomicUsize::new));
    let inner = counts.clone();
    let receiver = Receiver::start(move |call| {
        let [in_flight, most] = &*inner;
        most.fetch_max(in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
        thread::sleep(Duration::from_millis(100));
        in_flight.fetch_sub(1, SeqCst);
        if call.field("userId").starts_with("refused") { 500 } else { 200 }
    });
    let receiver = receiver.subscribe(&app, "w", json!({"concurrency": 3}));
    for number in 0..9 {
        queue(&app, &format!("refused{number}"), 2);
    }
    eventually("all have failed", || app.servers.count("deliveries WHERE retry_ms > 0") == 18);
    assert_eq!(app.post("/v1/webhooks/w/retry", "").ok()["deliveries"], 18);
    for number in 0..9 {
        queue(&app, &format!("u{number}"), 2);
    }
    receiver.await_calls(54);
    assert_eq!(counts[1].load(SeqCst), 3);
}

#[test]
fn a_put_raises_it_for_those_who_are_waiting() {
    let app = App::start();
    let (receiver, gate) = gated(&app, json!({"concurrency": 1}), |_| true);
    let closed = gate.write().unwrap();
    for number in 0..110 {
        put_entry(&app, &format!("u{number}"), "e", jiff::Timestamp::now());
    }
    assert_eq!(receiver.await_calls(1).len(), 1);
    let receiver = receiver.subscribe(&app, "w", json!({"concurrency": 100}));
    assert_eq!(receiver.await_calls(100).len(), 100);
    drop(closed);
    eventually("all are sent", || health(&app)["pending"] == 0);
    assert_eq!(receiver.calls().len(), 110);
}

#[test]
fn a_stepping_advance_goes_ahead_of_a_backlog() {
    let app = App::start();
    let receiver = Receiver::start(|call| {
        thread::sleep(Duration::from_millis(if call.field("userId") == "tester" {
            0
        } else {
            1000
        }));
        200
    });
    let receiver = receiver.subscribe(&app, "w", json!({"concurrency": 2}));
    freeze(&app, "tester", "2027-03-01");
    let daily = json!({"at": "2027-03-01 09:00", "rrule": "FREQ=DAILY"});
    app.put("tester/timelines/t/entries/e", daily).ok();
    for number in 0..60 {
        put_entry(&app, &format!("u{number}"), "e", jiff::Timestamp::now());
    }
    let before = receiver.calls().len();
    let done = app.post("tester/offset/advance", json!({"by": "P30D", "deliver": "step"})).ok();
    assert_eq!(done["deliveries"], 30);
    let others = receiver.calls().len() - before - 30;
    assert!(others < 20 && health(&app)["pending"] != 0, "{others} went in between");
}
