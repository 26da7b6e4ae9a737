//! What is sent and what is not, as a clock runs, jumps and is written under.

use std::{collections::HashSet, time::Duration};

use jiff::Timestamp;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{App, Client, Receiver, Servers, Towards, eventually},
    schedule::{diary_and_lesson, set_zone},
};

/// A webhook for everyone, and `u` frozen at noon on 1 March.
pub fn frozen() -> (App, Receiver) {
    let app = App::start();
    let receiver = Receiver::accepting().subscribe(&app, "w", json!({}));
    freeze(&app, "u", "2027-03-01 12:00");
    (app, receiver)
}

pub fn put_entry(client: &Client, user: &str, id: &str, at: impl ToString) {
    client.put(&format!("{user}/timelines/t/entries/{id}"), json!({"at": at.to_string()})).ok();
}

fn advance(client: &Client, body: Value) -> Value {
    client.post("u/offset/advance", body).ok()
}

pub fn soon(ms: u64) -> Timestamp {
    Timestamp::now() + Duration::from_millis(ms)
}

/// Until [`let_collect`], no collector gets to see that anyone who is written is due.
pub fn stop_collecting(servers: &Servers) {
    eventually("the walk has ended", || servers.count("webhooks WHERE walk_after IS NULL") == 1);
    servers.sql(
        "CREATE FUNCTION never() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.wake_ms = NULL; RETURN NEW; END';
         CREATE TRIGGER never BEFORE INSERT OR UPDATE ON watermarks FOR EACH ROW EXECUTE FUNCTION never()",
    );
}

/// Makes everyone due at once, in the order in which they were last written.
pub fn let_collect(servers: &Servers) {
    servers.sql("DROP TRIGGER never ON watermarks; UPDATE watermarks SET wake_ms = collected_ms");
}

/// The entries of all of a user's deliveries, oldest first, once none is pending. A write makes its
/// deliveries before it is answered, so this also shows what it did not send.
#[track_caller]
pub fn sent(client: &Client, user: &str) -> Vec<String> {
    let log = |query| client.get(&format!("{user}/deliveries?limit=1000&{query}")).each("entryId");
    eventually("none is pending", || log("status=pending").is_empty());
    log("status=delivered").into_iter().rev().collect()
}

#[test]
fn every_kind_of_occurrence_is_sent_in_order_as_due_gives_it() {
    let (app, receiver) = frozen();
    let entries = json!([
        {"id": "visit", "at": "2027-03-02 07:30", "title": "Visit", "data": {"room": 1}},
        {"id": "pill", "at": "2027-03-01 20:00", "rrule": "FREQ=DAILY", "exdates": ["2027-03-02"]},
    ]);
    app.put("u/timelines/a", json!({"entries": entries})).ok();
    app.put("u/timelines/b", json!({"startDate": "today", "schedule": diary_and_lesson()})).ok();
    let jump = advance(&app, json!({"by": "P30D"}));
    let (from, to) = (jump["from"].as_str().unwrap(), jump["to"].as_str().unwrap());
    let mut due = app.all(&format!("u/due?after={from}&through={to}"));
    assert_eq!((due.len(), &jump["deliveries"]), (64, &json!(64)));
    for item in &mut due {
        (item["userId"], item["shifted"]) = (json!("u"), json!(true));
    }
    let calls = receiver.await_calls(64);
    assert_eq!(calls.iter().map(|call| call.body["data"].clone()).collect::<Vec<_>>(), due);
    assert_eq!(calls[0].body["type"], "entry.due");
    let stamped: i64 = calls[0].headers["webhook-timestamp"].parse().unwrap();
    assert!((calls[0].arrived.as_second() - stamped).abs() < 60, "it is signed by real time");
}

#[test]
fn a_running_clock_sends_at_any_rate_never_early_and_without_redis() {
    let mut servers = Servers::start();
    let instances = [servers.instance(&[]), servers.instance(&[])];
    let receiver = Receiver::accepting().subscribe(&instances[0], "w", json!({}));
    servers.redis.stop();
    put_entry(&instances[1], "real", "e", soon(1500));
    instances[0].put("fast/offset", json!({"at": "2027-03-01", "rate": 0})).ok();
    instances[1]
        .put(
            "fast/timelines/t/entries/e",
            json!({"at": "2027-03-01 01:00", "rrule": "FREQ=HOURLY;COUNT=40"}),
        )
        .ok();
    instances[0].patch("fast/offset", json!({"rate": 86_400})).ok();

    let calls = receiver.await_calls(41);
    let (real, fast): (Vec<_>, Vec<_>) =
        calls.iter().partition(|call| call.field("userId") == "real");
    assert!(
        real[0].arrived >= real[0].field("at").parse().unwrap()
            && real[0].body["data"]["shifted"].is_null()
    );
    assert!(fast.is_sorted_by(|a, b| a.field("at") < b.field("at")));
    assert!(
        calls
            .iter()
            .all(|call| call.arrived >= call.body["timestamp"].as_str().unwrap().parse().unwrap())
    );
    assert_eq!((sent(&instances[0], "fast").len(), receiver.calls().len()), (40, 41));
}

#[test]
fn setting_up_and_cleaning_up_send_nothing() {
    let (app, _receiver) = frozen();
    app.put(
        "u/timelines/t/entries/daily",
        json!({"at": "2027-03-02 12:00", "rrule": "FREQ=DAILY"}),
    )
    .ok();
    freeze(&app, "u", "2027-03-05 12:00");
    set_zone(&app, "u", "UTC");
    assert_eq!(advance(&app, json!({"by": "P2D", "deliver": "none"}))["deliveries"], 0);
    let mut copy = app.get("u").ok();
    copy["offset"] = json!({"at": "2027-03-09 12:00", "rate": 0});
    app.put("u", &copy).ok();
    assert_eq!(sent(&app, "u"), [""; 0]);

    for user in ["reset", "expiring"] {
        app.put(&format!("{user}/offset"), json!({"at": "2020-01-01", "rate": 0})).ok();
        put_entry(&app, user, "jumped", "2021-01-01");
    }
    app.delete("reset/offset").no_content();
    put_entry(&app, "expiring", "after", soon(3000));
    app.patch("expiring/offset", json!({"expiry": {"maxSeconds": 1}})).ok();
    eventually("real time goes on", || sent(&app, "expiring") == ["after"]);
    assert_eq!(sent(&app, "reset"), [""; 0]);
}

#[test]
fn going_back_a_snooze_and_an_erase_each_send_again_under_a_new_id() {
    let (app, receiver) = frozen();
    put_entry(&app, "u", "e", "2027-03-01 13:00");
    for by in ["PT1H", "PT1H", "-PT2H", "PT1H"] {
        advance(&app, json!({"by": by}));
    }
    assert_eq!(sent(&app, "u").len(), 2);
    app.post("u/timelines/t/entries/e/shift", json!({"by": "PT10M"})).ok();
    advance(&app, json!({"by": "PT10M"}));
    assert_eq!(sent(&app, "u").len(), 3);
    app.delete("u").no_content();
    assert_eq!(
        ["deliveries", "watermarks", "queues"].map(|table| app.servers.count(table)),
        [0; 3]
    );
    freeze(&app, "u", "2027-03-01 13:10");
    put_entry(&app, "u", "e", "2027-03-01 13:10");
    let calls = receiver.await_calls(4);
    assert_eq!(calls.iter().map(crate::harness::Call::id).collect::<HashSet<_>>().len(), 4);
}

#[test]
fn a_write_sends_what_it_puts_on_the_clock_or_just_behind_it_once() {
    let (app, _receiver) = frozen();
    for _ in 0..2 {
        put_entry(&app, "u", "on", "2027-03-01 12:00");
        put_entry(&app, "u", "behind", "2027-03-01 11:59");
        put_entry(&app, "u", "old", "2027-03-01 11:58:59.999");
        assert_eq!(sent(&app, "u"), ["on", "behind"]);
        app.delete("u/timelines/t/entries/on").no_content();
    }

    freeze(&app, "flyer", "2027-03-09T05:00Z");
    set_zone(&app, "flyer", "Europe/Berlin");
    app.put(
        "flyer/timelines/p",
        json!({"startDate": "2027-03-01", "schedule": diary_and_lesson()}),
    )
    .ok();
    set_zone(&app, "flyer", "Asia/Seoul");
    assert_eq!(sent(&app, "flyer"), ["diary"], "what a flight east skips");
}

#[test]
fn a_write_collects_what_had_been_reached_before_it_changes_that() {
    let app = App::start();
    let receiver = Receiver::accepting().subscribe(&app, "w", json!({}));
    stop_collecting(&app.servers);
    app.put("u/offset", json!({"at": "2027-03-01", "rate": 0})).ok();
    put_entry(&app, "u", "e", "2027-03-01 00:00:00.001");
    put_entry(&app, "u", "deleted", "2027-03-01 00:00:00.001");
    app.patch("u/offset", json!({"rate": 1000})).ok();
    assert_eq!(sent(&app, "u"), [""; 0]);
    app.delete("u/timelines/t/entries/deleted").no_content();
    assert_eq!(receiver.await_calls(1)[0].field("id"), "e");
    assert_eq!(app.get("u/deliveries?status=skipped").each("reason"), ["withdrawn"]);
}

#[test]
fn a_new_webhook_finds_existing_users_and_even_a_write_that_did_not_see_it() {
    let servers = Servers::start();
    let (node, other) = (servers.node(&[]), servers.instance(&[]));
    put_entry(&node, "old", "reached", Timestamp::now());
    put_entry(&node, "old", "ahead", soon(2500));
    node.postgres.hold(Towards::Server, "COMMIT\0");
    let receiver = std::thread::scope(|scope| {
        scope.spawn(|| put_entry(&node, "late", "ahead", soon(2500)));
        node.postgres.await_held();
        let receiver = Receiver::accepting().subscribe(&other, "w", json!({}));
        std::thread::sleep(Duration::from_millis(300));
        assert_eq!(
            servers.count("webhooks WHERE walk_after = ''"),
            1,
            "the walk waits for the write"
        );
        node.postgres.release();
        receiver
    });
    receiver.await_calls(2);
    put_entry(&node, "old", "far", "2090-01-01");
    assert_eq!([sent(&node, "old"), sent(&node, "late")], [["ahead"], ["ahead"]]);
}

#[test]
fn after_an_outage_what_is_too_late_is_skipped_and_the_rest_is_sent() {
    let servers = Servers::start();
    let mut instance = servers.instance(&[]);
    let strict = Receiver::accepting().subscribe(&instance, "strict", json!({"maxLateSeconds": 1}));
    let patient = Receiver::accepting().subscribe(&instance, "patient", json!({}));
    put_entry(&instance, "u", "e", soon(1500));
    instance.stop(Signal::SIGKILL);
    std::thread::sleep(Duration::from_millis(2600));
    let instance = servers.instance(&[]);
    patient.await_calls(1);
    eventually("it is logged", || {
        instance.get("u/deliveries?status=skipped").each("webhook") == ["strict"]
    });
    assert_eq!(instance.get("u/deliveries?status=skipped").each("reason"), ["too_late"]);
    assert!(strict.calls().is_empty());
    assert_eq!(instance.metric(r#"deliveries_total{result="skipped"}"#), 1);
}

#[test]
fn a_delivery_whose_instance_dies_is_repeated_under_its_id() {
    let servers = Servers::start();
    let mut first = servers.instance(&[]);
    let receiver = Receiver::start(|_| {
        std::thread::sleep(Duration::from_secs(1));
        200
    });
    let receiver = receiver.subscribe(&first, "w", json!({}));
    put_entry(&first, "u", "e", Timestamp::now());
    receiver.await_calls(1);
    first.stop(Signal::SIGKILL);
    let _second = servers.instance(&[]);
    let calls = receiver.await_calls(2);
    assert_eq!((calls[0].id(), &calls[0].body), (calls[1].id(), &calls[1].body));
}

#[test]
fn a_fast_clock_has_a_bounded_backlog_and_an_advance_a_limit() {
    let app = App::start();
    let stuck = Receiver::start(|_| {
        std::thread::sleep(Duration::from_secs(10));
        200
    });
    stuck.subscribe(&app, "w", json!({}));
    freeze(&app, "u", "2027-03-01");
    app.put("u/timelines/t/entries/e", json!({"at": "2027-03-01 00:01", "rrule": "FREQ=MINUTELY"}))
        .ok();
    for deliver in ["after", "step"] {
        app.post("u/offset/advance", json!({"by": "PT10001M", "deliver": deliver}))
            .invalid("deliver", "\"none\"");
    }
    assert_eq!(advance(&app, json!({"by": "PT9990M"}))["deliveries"], 9990);
    app.patch("u/offset", json!({"rate": 86_400})).ok();
    eventually("some are skipped", || app.metric(r#"deliveries_total{result="skipped"}"#) > 1000);
    assert!(app.servers.count("deliveries WHERE status = 'pending'") <= 10_000);
    assert!(app.get("u/deliveries?status=skipped").each("lastError")[0].contains("backlog"));
    assert_eq!(app.get("u/deliveries?status=skipped").each("reason")[0], "backlog_full");
    eventually("the backlog is reported", || {
        app.metric("deliveries_pending") > 9000 && app.metric("delivery_wait_seconds") > 0
    });
}
