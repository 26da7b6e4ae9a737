//! One user's retries go in order.

use serde_json::json;

use super::{Switched, gated, queue};
use crate::{
    deliveries::{put_entry, sent},
    harness::{App, Servers, eventually},
};

fn await_waiting(servers: &Servers, count: i64) {
    eventually("they have failed", || servers.count("deliveries WHERE retry_ms > 0") == count);
}

#[test]
fn by_time_and_by_retry_on_any_instance() {
    let app = App::start();
    let _other = app.servers.instance(&[]);
    let switched = Switched::start(&app, json!({}), 500, "");
    queue(&app, "timed", 40);
    await_waiting(&app.servers, 40);
    switched.answer(200);
    let in_order = sent(&app, "timed");
    assert_eq!((switched.accepted("timed"), in_order.len()), (in_order, 40));

    switched.answer(410);
    queue(&app, "asked", 300);
    eventually("all have failed", || {
        app.servers.count("deliveries WHERE status = 'failed'") == 300
    });
    switched.answer(200);
    app.put("/v1/webhooks/w", app.get("/v1/webhooks/w").ok()).ok();
    assert_eq!(app.post("/v1/webhooks/w/retry", "").ok()["deliveries"], 300);
    let in_order = sent(&app, "asked");
    assert_eq!((switched.accepted("asked"), in_order.len()), (in_order, 300));
}

#[test]
fn a_repeat_under_one_idempotency_key_sends_nothing_again() {
    let app = App::start();
    let keyed = app.header("idempotency-key", "k");
    let retry = |body: &str| keyed.post("/v1/webhooks/w/retry", body);
    retry("").problem(404, "not_found", "");
    let switched = Switched::start(&app, json!({}), 500, "Retry-After: 3600\r\n");
    queue(&app, "u", 1);
    await_waiting(&app.servers, 1);
    let first = retry("{ }");
    assert_eq!(first.ok()["deliveries"], 1, "a refusal uses up no key");
    eventually("it has failed again", || app.servers.count("deliveries WHERE attempts = 2") == 1);

    assert_eq!(retry("").text, first.text);
    retry(r#"{"userId": "u"}"#).problem(422, "idempotency_key_reused", "");
    // As if the first had died before its reply.
    app.servers.sql("UPDATE idempotency SET document = NULL");
    assert_eq!(retry("").ok()["deliveries"], 0);
    assert_eq!(app.servers.count("deliveries WHERE attempts = 2 AND retry_ms > 0"), 1);

    app.servers.sql("UPDATE idempotency SET created_ms = created_ms - 86400000");
    assert_eq!(retry("").ok()["deliveries"], 1);
    switched.receiver.await_calls(3);
}

#[test]
fn a_due_retry_takes_earlier_ones_along_unless_the_receiver_has_put_them_off() {
    let app = App::start();
    let switched = Switched::start(&app, json!({}), 500, "");
    queue(&app, "u", 4);
    await_waiting(&app.servers, 4);
    switched.answer(200);
    app.servers.sql(
        "UPDATE deliveries SET retry_ms = CASE WHEN entry_id = 'e02' THEN 1 ELSE 4000000000000 END,
             not_before_ms = CASE WHEN entry_id = 'e00' THEN 4000000000000 END",
    );
    eventually("two are sent", || app.servers.count("deliveries WHERE status = 'delivered'") == 2);
    assert_eq!(switched.accepted("u"), ["e01", "e02"]);
    assert_eq!(switched.receiver.calls().len(), 6);
}

#[test]
fn one_that_falls_due_while_its_queue_is_being_sent_is_not_lost() {
    let app = App::start();
    let (receiver, gate) = gated(&app, json!({}), |call| call.field("id") == "slow");
    queue(&app, "u", 1);
    assert_eq!(sent(&app, "u"), ["e00"]);
    let closed = gate.write().unwrap();
    put_entry(&app, "u", "slow", "2027-03-01");
    receiver.await_calls(2);
    app.servers
        .sql("UPDATE deliveries SET status = 'pending', retry_ms = 1 WHERE entry_id = 'e00'");
    eventually("it is queued", || app.servers.count("deliveries WHERE retry_ms = 0") == 1);
    drop(closed);
    receiver.await_calls(3);
    assert_eq!(receiver.entries(), ["e00", "slow", "e00"]);

    // As when an instance of 0.2 has deleted its queue.
    eventually("all is recorded", || app.servers.count("queues") == 0);
    app.servers
        .sql("UPDATE deliveries SET status = 'pending', retry_ms = 0 WHERE entry_id = 'slow'");
    assert_eq!(receiver.await_calls(4)[3].field("id"), "slow");
}

#[test]
fn one_users_retries_take_one_call_at_a_time() {
    let app = App::start();
    let switched = Switched::start(&app, json!({}), 500, "");
    queue(&app, "heavy", 300);
    queue(&app, "ordinary", 1);
    await_waiting(&app.servers, 301);
    let (receiver, gate) = gated(&app, json!({}), |call| call.field("userId") == "heavy");
    let _closed = gate.write().unwrap();
    app.post("/v1/webhooks/w/retry", "").ok();
    assert_eq!(sent(&app, "ordinary"), ["e00"]);
    assert_eq!((receiver.await_calls(2).len(), switched.accepted("heavy").len()), (2, 0));
}
