//! Backing off from a receiver that is down as a whole.

use std::{
    collections::HashSet,
    net::TcpListener,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use serde_json::json;

use super::{Switched, health, queue};
use crate::{
    clock::freeze,
    deliveries::{put_entry, sent},
    harness::{App, Client, Receiver, eventually},
};

fn await_backing_off(client: &Client) {
    eventually("it backs off", || health(client)["backingOff"] == true);
}

/// Five users in a row fail, which begins the backing off.
fn begin(client: &Client) {
    for number in 0..5 {
        queue(client, &format!("first{number}"), 1);
    }
    await_backing_off(client);
}

#[test]
fn what_is_held_back_uses_no_attempts_and_goes_in_order_when_the_receiver_is_back() {
    let app = App::start();
    let switched = Switched::start(&app, json!({}), 503, "");
    begin(&app);
    let mut users: Vec<_> = (0..40).map(|number| format!("u{number}")).collect();
    for user in &users {
        queue(&app, user, 3);
    }
    users.extend((0..5).map(|number| format!("first{number}")));
    for user in &users {
        put_entry(&app, user, "later", "2027-03-01");
    }
    let before = switched.receiver.calls().len();
    let calls = switched.receiver.await_calls(before + 2);
    for pair in calls[4..].windows(2) {
        assert!(pair[1].arrived.duration_since(pair[0].arrived).as_millis() >= 1000);
    }
    assert!(app.servers.count("deliveries WHERE attempts = 0") > 130);
    assert_eq!(app.servers.count("deliveries WHERE attempts > 1"), 0);
    assert_eq!(app.servers.count("deliveries WHERE retry_ms > 0"), 0);
    eventually("it is reported", || app.metric(r#"webhook_backing_off{webhook="w"}"#) == 1);

    switched.answer(200);
    eventually("all are sent", || health(&app)["pending"] == 0);
    for user in &users {
        let expected: &[&str] =
            if user.starts_with('u') { &["e00", "e01", "e02", "later"] } else { &["e00", "later"] };
        assert_eq!(switched.accepted(user), expected, "{user}");
    }
    assert_eq!(health(&app)["backingOff"], false);
}

#[test]
fn probes_obey_retry_after_and_the_first_failures_keep_their_place() {
    let app = App::start();
    let switched = Switched::start(&app, json!({}), 429, "Retry-After: 8\r\n");
    begin(&app);
    switched.answer(200);
    for number in 0..5 {
        put_entry(&app, &format!("first{number}"), "later", "2027-03-01");
    }
    let calls = switched.receiver.await_calls(15);
    assert!(calls[5].arrived.duration_since(calls[4].arrived).as_secs() >= 8);
    eventually("all are sent", || health(&app)["pending"] == 0);
    for number in 0..5 {
        assert_eq!(switched.accepted(&format!("first{number}")), ["e00", "later"]);
    }
}

#[test]
fn a_step_gets_its_own_attempt_and_retry_or_a_put_ends_the_wait() {
    let app = App::start();
    let switched = Switched::start(&app, json!({}), 503, "Retry-After: 600\r\n");
    begin(&app);
    freeze(&app, "tester", "2027-03-01");
    put_entry(&app, "tester", "held", "2027-03-01");
    put_entry(&app, "tester", "stepped", "2027-03-02");
    let refused = app.post("tester/offset/advance", json!({"by": "P2D", "deliver": "step"}));
    refused.problem(424, "delivery_failed", "`stepped`");
    refused.problem(424, "delivery_failed", "answered 503");
    assert_eq!(switched.receiver.entries()[5..], ["held", "stepped"]);

    switched.answer(200);
    app.post("/v1/webhooks/w/retry", "").ok();
    eventually("all are sent", || health(&app)["pending"] == 0);
    assert_eq!(switched.accepted("tester"), ["held", "stepped"]);

    switched.answer(503);
    for number in 0..5 {
        queue(&app, &format!("second{number}"), 1);
    }
    await_backing_off(&app);
    queue(&app, "held", 1);
    let _moved = Receiver::accepting().subscribe(&app, "w", json!({}));
    assert_eq!(sent(&app, "held"), ["e00"]);
}

#[test]
fn a_receiver_that_cannot_be_reached_is_backed_off_from_and_what_gets_too_late_says_so() {
    let app = App::start();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    app.put("/v1/webhooks/w", json!({"url": format!("http://{closed}"), "maxLateSeconds": 7})).ok();
    begin(&app);
    for number in 0..30 {
        queue(&app, &format!("u{number}"), 1);
    }
    assert!(health(&app)["lastError"].as_str().unwrap().contains("could not be reached"));
    eventually("none is pending", || health(&app)["pending"] == 0);
    let log = app.all("/v1/webhooks/w/deliveries?reason=too_late");
    let untried = log.iter().filter(|row| row["status"] == "skipped" && row["attempts"] == 0);
    assert!(log.len() == 35 && untried.count() > 15);
}

#[test]
fn users_own_failures_slow_nobody_else() {
    let app = App::start();
    let receiver = Receiver::start(|call| match call.field("userId") {
        "busy" => 503,
        "ordinary" => 200,
        _ => 500,
    });
    let receiver = receiver.subscribe(&app, "w", json!({}));
    queue(&app, "busy", 30);
    for number in 0..10 {
        queue(&app, &format!("broken{number}"), 3);
    }
    receiver.await_calls(60);
    queue(&app, "ordinary", 20);
    assert_eq!(sent(&app, "ordinary").len(), 20);
    assert!(!app.log().contains("backing off") && health(&app)["backingOff"] == false);
}

#[test]
fn a_user_whom_the_receiver_can_serve_gets_past_those_whom_it_cannot() {
    let app = App::start();
    Receiver::start(|call| if call.field("userId") == "ordinary" { 200 } else { 503 }).subscribe(
        &app,
        "w",
        json!({}),
    );
    begin(&app);
    for number in 0..100 {
        put_entry(&app, &format!("u{number}"), "e", jiff::Timestamp::now());
    }
    queue(&app, "ordinary", 1);
    assert_eq!(sent(&app, "ordinary"), ["e00"]);
}

#[test]
fn probes_go_round_the_users_who_have_failed() {
    let (app, is_back) = (App::start(), Arc::new(AtomicBool::new(false)));
    let inner = is_back.clone();
    Receiver::start(
        move |call| if inner.load(SeqCst) && call.field("userId") != "first4" { 200 } else { 503 },
    )
    .subscribe(&app, "w", json!({}));
    begin(&app);
    eventually("all are held back", || app.servers.count("deliveries WHERE retry_ms = 0") == 5);
    is_back.store(true, SeqCst);
    eventually("the others are sent", || health(&app)["pending"] == 1);
}

#[test]
fn retry_ends_it_on_every_instance() {
    let app = App::start();
    let switched = Switched::start(&app, json!({}), 503, "Retry-After: 600\r\n");
    begin(&app);
    switched.answer(200);
    let other = app.servers.instance(&[]);
    other.post("/v1/webhooks/w/retry", "").ok();
    drop(other);
    queue(&app, "later", 1);
    assert_eq!(sent(&app, "later"), ["e00"]);
    assert_eq!(health(&app)["backingOff"], false);
}

#[test]
fn a_repeated_step_sends_what_was_held_back_first() {
    let app = App::start();
    let switched = Switched::start(&app, json!({}), 503, "Retry-After: 600\r\n");
    begin(&app);
    queue(&app, "tester", 2);
    put_entry(&app, "tester", "stepped", "2027-03-02");
    let keyed = app.header("idempotency-key", "k");
    let step = || keyed.post("tester/offset/advance", json!({"by": "P2D", "deliver": "step"}));
    step().problem(424, "delivery_failed", "`stepped`");
    switched.answer(200);
    step().ok();
    assert_eq!(switched.accepted("tester"), ["e00", "e01", "stepped"]);
}

#[test]
fn a_receiver_that_is_short_of_room_after_an_outage_still_gets_each_users_in_order() {
    let (app, is_back) = (App::start(), Arc::new(AtomicBool::new(false)));
    let (inner, seen) = (is_back.clone(), Mutex::new(HashSet::new()));
    // Once it is back, it refuses each user's first call.
    let receiver = Receiver::start(move |call| {
        let is_new = || seen.lock().unwrap().insert(call.field("userId").to_owned());
        if !inner.load(SeqCst) || (call.field("userId").starts_with('u') && is_new()) {
            429
        } else {
            200
        }
    });
    let receiver = receiver.subscribe(&app, "w", json!({}));
    begin(&app);
    is_back.store(true, SeqCst);
    sent(&app, "first0");
    queue(&app, "u", 3);
    sent(&app, "u");
    let calls = receiver.calls().into_iter().filter(|call| call.field("userId") == "u");
    assert_eq!(
        calls.map(|call| call.field("id").to_owned()).collect::<Vec<_>>(),
        ["e00", "e00", "e01", "e02"]
    );
}
