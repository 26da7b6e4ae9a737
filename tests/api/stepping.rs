//! An advance that stops at each occurrence.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    clock::freeze,
    deliveries::{put_entry, sent},
    harness::{Answer, App, Client, Link, Receiver, Reply, Servers, eventually},
};

fn enrol(client: &Client) {
    freeze(client, "u", "2027-03-01");
    let schedule = json!([{"id": "diary", "time": "07:30", "everyDays": 1}, {"id": "pill", "day": 2, "time": "07:30"}]);
    client.put("u/timelines/p", json!({"startDate": "today", "schedule": schedule})).ok();
}

fn step(client: &Client, mut body: Value) -> Reply {
    body["deliver"] = json!("step");
    client.post("u/offset/advance", body)
}

#[test]
fn each_handler_reads_its_own_moment_and_what_it_writes_is_passed_too() {
    let servers = Servers::start();
    let (app, other) =
        (servers.instance(&[("TIMEMACHINE_DATABASE_CONNECTIONS", "1")]), servers.instance(&[]));
    let (seen, clients) =
        (Arc::new(Mutex::new(Vec::new())), [Client::clone(&app), Client::clone(&other)]);
    let readings = seen.clone();
    let receiver = Receiver::start(move |call| {
        for client in &clients {
            readings.lock().unwrap().push(client.get("u/now").ok()["now"] == call.field("at"));
        }
        if call.field("id") == "pill" {
            put_entry(&clients[0], "u", "at-once", call.field("at"));
            put_entry(&clients[1], "u", "later", "2027-03-02 20:00");
        }
        200
    });
    let receiver = receiver.subscribe(&app, "w", json!({}));
    enrol(&app);
    app.patch("u/offset", json!({"rate": 60})).ok();
    let done = step(&app, json!({"to": "2027-03-03 07:30", "reason": "week one"})).ok();
    assert_eq!(receiver.entries(), ["diary", "diary", "pill", "at-once", "later", "diary"]);
    assert_eq!(*seen.lock().unwrap(), [true; 12]);
    assert_eq!(
        [&done["to"], &done["rate"], &done["deliveries"]],
        [&json!("2027-03-03T07:30:00.000Z"), &json!(60), &json!(6)]
    );

    let moves = app.get("u/offset/history").ok()["items"].clone();
    assert_eq!(
        [&moves[0]["from"], &moves[0]["to"], &moves[1]["action"]],
        [&done["from"], &done["to"], &json!("adjust")]
    );
    assert_eq!(app.get("u/history").each("action").iter().filter(|it| *it == "advance").count(), 1);
}

#[test]
fn no_handler_is_called_before_the_cache_shows_its_step() {
    let servers = Servers::start();
    let (cut_off, other) = (servers.node(&[]), servers.instance(&[]));
    let (reader, is_right) = (Client::clone(&other), Arc::new(AtomicBool::new(true)));
    let all_right = is_right.clone();
    let receiver = Receiver::start(move |call| {
        all_right.fetch_and(reader.get("u/now").ok()["now"] == call.field("at"), SeqCst);
        200
    });
    receiver.subscribe(&other, "w", json!({"users": "u"}));
    enrol(&other);
    cut_off.redis.set(Link::Cut);
    // The other instance's sender is kept busy, so that it would claim a step at once.
    let quiet = Receiver::accepting().subscribe(&other, "busy", json!({"users": "busy"}));
    other.put("busy/offset", json!({"at": "2027-03-01", "rate": 3000})).ok();
    other
        .put("busy/timelines/t/entries/e", json!({"at": "2027-03-01", "rrule": "FREQ=MINUTELY"}))
        .ok();
    other.hit("u/now");
    assert_eq!(step(&cut_off, json!({"by": "P2D"})).ok()["deliveries"], 3);
    assert!(is_right.load(SeqCst) && !quiet.calls().is_empty());
}

#[test]
fn a_failed_step_says_where_and_why_and_its_key_goes_on_from_there() {
    let (app, is_broken) = (App::start(), Arc::new(AtomicBool::new(true)));
    let fails = is_broken.clone();
    let receiver = Receiver::start(move |call| match call.field("id") {
        "pill" if fails.load(SeqCst) => Answer { body: "no such\npill".into(), ..500.into() },
        _ => 200.into(),
    });
    let receiver = receiver.subscribe(&app, "w", json!({}));
    enrol(&app);
    let keyed = app.header("idempotency-key", "k");
    for _ in 0..2 {
        let refused = step(&keyed, json!({"by": "P3D"}));
        refused.problem(424, "delivery_failed", "`pill` of `p` at 2027-03-02T07:30:00.000Z");
        refused.problem(424, "delivery_failed", "answered 500: no such pill");
        assert_eq!(app.get("u/now").ok()["now"], "2027-03-02T07:30:00.000Z");
    }
    is_broken.store(false, SeqCst);
    let done = step(&keyed, json!({"by": "P3D"}));
    assert_eq!(
        [&done.ok()["to"], &done.ok()["deliveries"]],
        [&json!("2027-03-04T00:00:00.000Z"), &json!(4)]
    );
    assert_eq!(step(&keyed, json!({"by": "P3D"})).text, done.text);
    assert_eq!(sent(&app, "u"), ["diary", "diary", "pill", "diary"]);
    let pills: Vec<_> =
        receiver.calls().into_iter().filter(|call| call.field("id") == "pill").collect();
    assert!(pills.len() >= 3 && pills.iter().all(|call| call.id() == pills[0].id()));
}

#[test]
fn a_time_out_or_another_move_ends_it_and_gives_the_clock_its_rate_back() {
    let app = App::start();
    let client = Client::clone(&app);
    let receiver = Receiver::start(move |call| {
        match call.body["data"]["day"].as_i64() {
            Some(1) => std::thread::sleep(std::time::Duration::from_secs(2)),
            _ => _ = client.post("u/offset/advance", json!({"by": "PT1S"})).ok(),
        }
        200
    });
    receiver.subscribe(&app, "w", json!({}));
    enrol(&app);
    app.patch("u/offset", json!({"rate": 0.5})).ok();
    step(&app, json!({"by": "P9D", "timeoutSeconds": 1})).problem(
        424,
        "delivery_failed",
        "in time",
    );
    assert_eq!(app.get("u/offset").ok()["rate"], 0.5);
    step(&app, json!({"by": "P9D"})).problem(409, "clock_moved", "moved");
    let now = app.get("u/now").ok();
    assert_eq!([&now["date"], &now["rate"]], [&json!("2027-03-02"), &json!(0.5)]);
}

#[test]
fn after_a_crash_its_key_goes_on_to_the_same_target() {
    let servers = Servers::start();
    let mut first = servers.instance(&[]);
    let is_slow = Arc::new(AtomicBool::new(true));
    let slow = is_slow.clone();
    let receiver = Receiver::start(move |_| {
        eventually("the instance is gone", || !slow.load(SeqCst));
        200
    });
    let receiver = receiver.subscribe(&first, "w", json!({}));
    enrol(&first);
    first.patch("u/offset", json!({"rate": 2})).ok();
    let (body, keyed) =
        (json!({"to": "2027-03-03", "deliver": "step"}), first.header("idempotency-key", "k"));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            keyed.try_send("POST", "u/offset/advance", body.to_string().as_bytes()).unwrap_err()
        });
        receiver.await_calls(1);
        first.stop(Signal::SIGKILL);
    });
    is_slow.store(false, SeqCst);
    let second = servers.instance(&[]);
    let done = second.header("idempotency-key", "k").post("u/offset/advance", &body).ok();
    assert_eq!([&done["to"], &done["rate"]], [&json!("2027-03-03T00:00:00.000Z"), &json!(2)]);
    assert_eq!(receiver.entries(), ["diary", "diary", "diary", "pill"]);
}

#[test]
fn after_a_crash_its_clocks_run_again_by_themselves() {
    let servers = Servers::start();
    let (mut first, second) = (servers.instance(&[]), servers.instance(&[]));
    let reader = Client::clone(&second);
    let receiver = Receiver::start(move |_| {
        eventually("the clock runs", || reader.get("u/offset").ok()["rate"] == 2);
        200
    });
    let receiver = receiver.subscribe(&first, "w", json!({}));
    enrol(&first);
    first.put("/v1/clocks/ward", json!({"userIds": ["u", "carer"]})).ok();
    put_entry(&first, "u", "next", "2027-03-01 07:30:01");
    first.patch("u/offset", json!({"rate": 2})).ok();
    let body = json!({"by": "P9D", "deliver": "step", "timeoutSeconds": 3}).to_string();
    let client = Client::clone(&first);
    std::thread::scope(|scope| {
        scope.spawn(|| client.try_send("POST", "u/offset/advance", body.as_bytes()).unwrap_err());
        receiver.await_calls(1);
        first.stop(Signal::SIGKILL);
    });
    eventually("it runs up to the next entry", || receiver.entries().contains(&"next".into()));
    assert_eq!(second.get("carer/offset").ok()["rate"], 2);
    assert_eq!(second.get("u/offset/history").each("caller")[..2], ["timemachine", "anonymous"]);
}

#[test]
fn an_instance_that_stops_says_so_and_another_goes_on() {
    let servers = Servers::start();
    let (first, gate) = (servers.instance(&[]), std::sync::Arc::new(std::sync::RwLock::new(())));
    let (closed, inner) = (gate.write().unwrap(), gate.clone());
    let receiver = Receiver::start(move |_| inner.read().map_or(500, |_| 200));
    let receiver = receiver.subscribe(&first, "w", json!({}));
    enrol(&first);
    let body = json!({"by": "P2D", "deliver": "step"});
    let advance = |to: &Client| to.header("idempotency-key", "k").post("u/offset/advance", &body);
    std::thread::scope(|scope| {
        scope.spawn(|| advance(&first).problem(503, "unavailable", "the instance is stopping"));
        receiver.await_calls(1);
        first.signal(Signal::SIGTERM);
    });
    drop(closed);
    advance(&servers.instance(&[])).ok();
    assert_eq!(receiver.entries(), ["diary", "diary", "pill"]);
}

#[test]
fn a_clock_that_an_older_release_left_held_is_let_go() {
    let app = App::start();
    freeze(&app, "u", "2027-03-01");
    app.servers.sql(
        r#"UPDATE offsets SET stepping = '{"advance":1,"rate":1}',
           document = regexp_replace(document, '"updatedAt":"\d{4}', '"updatedAt":"2020')"#,
    );
    eventually("it runs", || app.get("u/offset").ok()["rate"] == 1);
    assert_eq!(app.get("u/now").ok()["date"], "2027-03-01");
}

#[test]
fn with_no_webhook_or_backwards_it_is_a_plain_advance() {
    let app = App::start();
    enrol(&app);
    let plain = step(&app, json!({"by": "P3D"})).ok();
    assert_eq!(
        [&plain["to"], &plain["deliveries"]],
        [&json!("2027-03-04T00:00:00.000Z"), &Value::Null]
    );
    Receiver::accepting().subscribe(&app, "w", json!({}));
    assert_eq!(step(&app, json!({"by": "-P1D"})).ok()["deliveries"], 0);
    assert_eq!(step(&app, json!({"by": "P1D"})).ok()["deliveries"], 1);
    step(&app, json!({"by": "P1D", "timeoutSeconds": 301})).invalid("timeoutSeconds", "300");
}
