//! Managing webhooks, and receivers that misbehave.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU16, Ordering::SeqCst},
    },
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    deliveries::{frozen, put_entry, sent},
    harness::{Answer, App, Client, Receiver, eventually},
};

const SECRET: &str = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
const NOON: &str = "2027-03-01 12:00";

/// The newest delivery of a webhook, once it has been dealt with `attempts` times.
fn after_attempts(client: &Client, webhook: &str, attempts: i64) -> Value {
    let newest =
        || client.get(&format!("/v1/webhooks/{webhook}/deliveries")).ok()["items"][0].clone();
    eventually("it is tried", || {
        newest()["attempts"] == attempts && !newest()["latenessMs"].is_null()
    });
    newest()
}

#[test]
fn only_a_put_shows_the_secret_and_the_old_one_signs_too() {
    let app = App::with(&[("RUST_LOG", "trace")]);
    let receiver = Receiver::accepting();
    let made = app.put("/v1/webhooks/w", json!({"url": receiver.url})).ok();
    let shown = app.get("/v1/webhooks/w").ok();
    assert_eq!(
        [&shown["users"], &shown["maxLateSeconds"], &shown["secret"]],
        [&json!("*"), &json!(86_400), &Value::Null]
    );
    assert_eq!(app.put("/v1/webhooks/w", &shown).ok()["secret"], made["secret"]);
    assert_eq!(
        app.put("/v1/webhooks/w", json!({"url": receiver.url, "secret": SECRET})).ok()["secret"],
        SECRET
    );
    freeze(&app, "u", NOON);
    put_entry(&app, "u", "e", NOON);
    assert_eq!(receiver.await_calls(1)[0].headers["webhook-signature"].split(' ').count(), 2);
    for text in [app.log(), app.get("/v1/webhooks").text, app.get("/v1/webhooks/w/deliveries").text]
    {
        assert!(
            !text.contains(&SECRET[6..]) && !text.contains(&made["secret"].as_str().unwrap()[6..])
        );
    }
    app.delete("/v1/webhooks/w").no_content();
    assert_eq!(
        (app.get("/v1/webhooks/w").status, app.get("u/deliveries").each("id").len()),
        (404, 0)
    );
}

#[test]
fn bad_webhooks_are_refused_and_only_listed_hosts_are_called() {
    let (mut app, receiver) = frozen();
    let url = &receiver.url;
    for (body, field, words) in [
        (json!({}), "url", "required"),
        (json!({"url": "localhost:3000"}), "url", "http://"),
        (json!({"url": url.replace("127.0.0.1", "localhost")}), "url", "TIMEMACHINE_WEBHOOK_HOSTS"),
        (json!({"url": url.replace("//", "//me:hunter2@")}), "url", "password"),
        (json!({"url": url, "secret": "hunter2"}), "secret", "base64"),
        (json!({"url": url, "timelines": []}), "timelines", "at least one"),
        (json!({"url": url, "users": " , "}), "users", "at least one"),
        (json!({"url": url, "maxLateSeconds": 0}), "maxLateSeconds", "604800"),
    ] {
        let refused = app.put("/v1/webhooks/bad", body);
        refused.invalid(field, words);
        assert!(!refused.text.contains("hunter2"));
    }
    for number in 1..32 {
        app.put(&format!("/v1/webhooks/n{number}"), json!({"url": url, "users": "nobody"})).ok();
    }
    app.put("/v1/webhooks/n32", json!({"url": url})).invalid("name", "32");

    app.instance = app.servers.instance(&[("TIMEMACHINE_WEBHOOK_HOSTS", "")]);
    put_entry(&app, "u", "e", NOON);
    assert!(
        after_attempts(&app, "w", 1)["lastError"]
            .as_str()
            .unwrap()
            .contains("TIMEMACHINE_WEBHOOK_HOSTS")
    );
    assert!(receiver.calls().is_empty());
}

#[test]
fn a_webhook_gets_only_its_users_and_timelines() {
    let app = App::start();
    let receiver = Receiver::accepting().subscribe(
        &app,
        "w",
        json!({"users": "qa-*, demo", "timelines": ["t"]}),
    );
    for user in ["qa-1", "real"] {
        freeze(&app, user, NOON);
        put_entry(&app, user, "e", "2027-03-02");
        app.put(&format!("{user}/timelines/other/entries/o"), json!({"at": "2027-03-02"})).ok();
    }
    let deliveries = |user: &str| {
        app.post(&format!("{user}/offset/advance"), json!({"by": "P1D"})).ok()["deliveries"].clone()
    };
    assert_eq!([deliveries("qa-1"), deliveries("real")], [json!(1), Value::Null]);
    assert_eq!((sent(&app, "qa-1"), receiver.calls().len()), (vec!["e".to_owned()], 1));
    assert_eq!(app.servers.count("watermarks"), 1);
}

#[test]
fn a_failure_is_retried_by_itself_and_holds_up_nothing() {
    let (app, status) = (App::start(), Arc::new(AtomicU16::new(500)));
    let first_status = status.clone();
    let receiver = Receiver::start(move |call| match call.field("id") {
        "first" => Answer { body: "x".repeat(5 << 20), ..first_status.load(SeqCst).into() },
        _ => 200.into(),
    });
    let receiver = receiver.subscribe(&app, "w", json!({}));
    freeze(&app, "u", NOON);
    put_entry(&app, "u", "first", NOON);
    let failed = after_attempts(&app, "w", 1);
    assert_eq!([&failed["status"], &failed["lastStatus"]], [&json!("pending"), &json!(500)]);
    assert_eq!(failed["lastReply"].as_str().unwrap().len(), 1024);
    assert!(!app.get("u/deliveries").text.contains("lastReply"));
    put_entry(&app, "u", "second", NOON);
    receiver.await_calls(2);
    status.store(200, SeqCst);
    assert_eq!(sent(&app, "u"), ["first", "second"]);
    let calls = receiver.calls();
    assert_eq!(
        (receiver.entries(), calls[0].id()),
        (["first", "second", "first"].map(String::from).to_vec(), calls[2].id())
    );
    assert!(calls[2].arrived.duration_since(calls[0].arrived).as_secs() >= 4);
    assert_eq!(app.metric(r#"deliveries_total{result="retrying"}"#), 1);
}

#[test]
fn a_429_is_waited_for_a_redirect_is_not_followed_and_a_retry_sends_now() {
    let (app, elsewhere) = (App::start(), Receiver::accepting());
    let location = format!("Location: {}\r\n", elsewhere.url);
    Receiver::start(move |_| Answer { headers: location.clone(), ..307.into() }).subscribe(
        &app,
        "moved",
        json!({"maxLateSeconds": 4}),
    );
    Receiver::start(|_| Answer { headers: "Retry-After: 3600\r\n".into(), ..429.into() })
        .subscribe(&app, "busy", json!({}));
    freeze(&app, "u", NOON);
    put_entry(&app, "u", "e", NOON);
    let (moved, busy) = (after_attempts(&app, "moved", 1), after_attempts(&app, "busy", 1));
    assert!(
        moved["status"] == "failed" && moved["lastError"].as_str().unwrap().contains("redirects")
    );
    let retry_at: jiff::Timestamp = busy["retryAt"].as_str().unwrap().parse().unwrap();
    assert!(retry_at.duration_since(jiff::Timestamp::now()).as_secs() > 3500);

    assert_eq!(
        app.post("/v1/webhooks/busy/retry", json!({"since": "2090-01-01"})).ok()["deliveries"],
        0
    );
    assert_eq!(app.post("/v1/webhooks/busy/retry", json!({"userId": "v"})).ok()["deliveries"], 0);
    for (webhook, body) in [("moved", json!({})), ("busy", json!({"userId": "u"}))] {
        assert_eq!(app.post(&format!("/v1/webhooks/{webhook}/retry"), body).ok()["deliveries"], 1);
        after_attempts(&app, webhook, 2);
    }
    assert!(elsewhere.calls().is_empty());
}

#[test]
fn a_410_disables_the_webhook_until_its_next_put() {
    let (app, status) = (App::start(), Arc::new(AtomicU16::new(410)));
    let answered = status.clone();
    let receiver = Receiver::start(move |_| answered.load(SeqCst)).subscribe(&app, "w", json!({}));
    freeze(&app, "u", NOON);
    put_entry(&app, "u", "a", NOON);
    eventually("it is disabled", || app.get("/v1/webhooks/w").ok()["disabled"] == true);
    put_entry(&app, "u", "b", NOON);
    eventually("both are logged", || {
        app.get("u/deliveries?status=failed").each("entryId") == ["b", "a"]
    });
    assert_eq!(receiver.entries(), ["a"]);
    app.post("/v1/webhooks/w/retry", "").problem(409, "conflict", "PUT");

    status.store(200, SeqCst);
    let _receiver = receiver.subscribe(&app, "w", json!({}));
    put_entry(&app, "u", "c", NOON);
    assert_eq!(sent(&app, "u"), ["c"]);
    app.post("/v1/webhooks/w/retry", "").ok();
    assert_eq!(sent(&app, "u"), ["a", "b", "c"]);
}

#[test]
fn a_silent_receiver_has_a_bounded_share_and_delays_no_other() {
    let app = App::start();
    let silent = Receiver::start(|_| {
        std::thread::sleep(Duration::from_mins(1));
        200
    });
    let silent = silent.subscribe(&app, "silent", json!({}));
    let slow = Receiver::start(|_| {
        std::thread::sleep(Duration::from_millis(200));
        200
    });
    let slow = slow.subscribe(&app, "slow", json!({}));
    for user in 0..70 {
        put_entry(&app, &user.to_string(), "e", jiff::Timestamp::now());
    }
    slow.await_calls(70);
    let timed_out = || app.get("/v1/webhooks/silent/deliveries").text.contains("within 15 seconds");
    assert!(silent.calls().len() <= 64 || timed_out());
    eventually("it is given up on", timed_out);
    assert_eq!(slow.calls().len(), 70, "leases were renewed, so nothing came twice");
}
