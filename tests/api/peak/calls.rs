//! What a call carries, for whom it is made, and how it gets to the receiver.

use std::{
    io::{BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};

use super::queue;
use crate::{
    clock::freeze,
    deliveries::{put_entry, sent},
    harness::{Answer, App, Receiver, command, eventually, read_call},
};

const TOKEN: &str = "s3cretive/t0ken";

#[test]
fn headers_are_sent_kept_and_never_shown() {
    let app = App::with(&[("RUST_LOG", "trace")]);
    let receiver = Receiver::start(|call| match call.field("id") {
        "echoed" => {
            let escaped = call.headers["authorization"].replace('/', "\\/");
            // The last begins just before the end of what is kept.
            let body = format!("{:1020}{TOKEN}", format!("{TOKEN} is wrong in {escaped}"));
            Answer { body, ..401.into() }
        }
        _ => 200.into(),
    });
    let headers = json!({" Authorization": format!("Bearer {TOKEN}\n"), "User-Agent": "ours"});
    let made = app.put("/v1/webhooks/w", json!({"url": receiver.url, "headers": headers}));
    let shown = app.get("/v1/webhooks/w").ok();
    assert_eq!(shown["headerNames"], json!(["authorization", "user-agent"]));
    app.put("/v1/webhooks/w", &shown).ok();
    queue(&app, "u", 1);
    let headers = &receiver.await_calls(1)[0].headers;
    assert_eq!(
        [&headers["authorization"], &headers["user-agent"]],
        [&format!("Bearer {TOKEN}"), "ours"]
    );

    put_entry(&app, "u", "echoed", "2027-03-02");
    let refused = app.post("u/offset/advance", json!({"by": "P1D", "deliver": "step"}));
    refused.problem(424, "delivery_failed", "*************** is wrong");
    let reads =
        ["", "/w", "/w/deliveries", "/w/health"].map(|it| app.get(&format!("/v1/webhooks{it}")));
    let replies =
        reads.into_iter().chain([made, refused, app.get("u/history"), app.get("/metrics")]);
    assert!(replies.map(|it| it.text).chain([app.log()]).all(|text| !text.contains("s3c")));

    let cleared = app.put("/v1/webhooks/w", json!({"url": receiver.url, "headers": {}})).ok();
    assert_eq!(cleared["headerNames"], Value::Null);
    queue(&app, "later", 1);
    sent(&app, "later");
    assert!(!receiver.calls().pop().unwrap().headers.contains_key("authorization"));
}

#[test]
fn bad_input_names_its_field_and_leaves_the_webhook_as_it_was() {
    let app = App::start();
    let fields = json!({"concurrency": 1024, "exceptUsers": "qa-*", "headers": {"a": "b"}});
    let receiver = Receiver::accepting().subscribe(&app, "w", fields);
    let before = app.get("/v1/webhooks/w").text;
    let too_many: serde_json::Map<_, _> = (0..17).map(|n| (format!("h{n}"), json!("v"))).collect();
    for (field, value, named, words) in [
        ("concurrency", json!(0), "concurrency", "1 to 1024"),
        ("concurrency", json!(1025), "concurrency", "1 to 1024"),
        ("concurrency", json!("64"), "concurrency", "whole number"),
        ("exceptUsers", json!(["qa-*"]), "exceptUsers", "string"),
        ("headers", json!(too_many), "headers", "16"),
        ("headers", json!(format!("Authorization: {TOKEN}")), "headers", "object"),
        ("headers", json!({format!("Authorization: {TOKEN}"): ""}), "headers", "colon"),
        ("headers", json!({"X-Key": TOKEN, "x-key": TOKEN}), "headers", "twice"),
        ("headers", json!({"Webhook-Signature": TOKEN}), "headers", "cannot be set"),
        ("headers", json!({"content-LENGTH": "0"}), "headers", "cannot be set"),
        ("headers", json!({"Host": "elsewhere"}), "headers", "cannot be set"),
        ("headers", json!({"X-Key": format!("{TOKEN}\r\nHost: x")}), "headers.X-Key", "one line"),
        ("headers", json!({"X-Key": format!("{TOKEN}é")}), "headers.X-Key", "ASCII"),
        ("headers", json!({"X-Key": TOKEN.repeat(400)}), "headers.X-Key", "4096"),
        ("headers", json!({"X-Key": [TOKEN]}), "headers.X-Key", "string"),
    ] {
        let refused = app.put("/v1/webhooks/w", json!({"url": receiver.url, field: value}));
        refused.invalid(named, words);
        assert!(!refused.text.contains(TOKEN), "{}", refused.text);
    }
    assert_eq!(app.get("/v1/webhooks/w").text, before);
}

#[test]
fn except_users_leaves_users_out_until_it_is_taken_away() {
    let app = App::start();
    let receiver = Receiver::accepting().subscribe(
        &app,
        "w",
        json!({"exceptUsers": " qa-* ,\r\nunused\ndemo"}),
    );
    assert_eq!(app.get("/v1/webhooks/w").ok()["exceptUsers"], "qa-*,unused,demo");
    for user in ["qa-1", "demo", "real"] {
        queue(&app, user, 1);
    }
    assert_eq!(["qa-1", "demo", "real"].map(|user| sent(&app, user).len()), [0, 0, 1]);

    app.delete("qa-1/offset").no_content();
    put_entry(&app, "qa-1", "soon", crate::deliveries::soon(2000));
    let receiver = receiver.subscribe(&app, "w", json!({"exceptUsers": ""}));
    assert_eq!(receiver.await_calls(2)[1].field("id"), "soon");
}

/// Answers the first `answered` calls of each connection, and hangs up on the next. Gives each call's id.
fn hanging_up(app: &App, answered: usize) -> Arc<Mutex<Vec<String>>> {
    let (listener, ids) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
    app.put("/v1/webhooks/w", json!({"url": format!("http://{}", listener.local_addr().unwrap())}))
        .ok();
    let seen = ids.clone();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let seen = seen.clone();
            thread::spawn(move || {
                let mut reader = BufReader::new(&stream);
                for (number, call) in std::iter::from_fn(|| read_call(&mut reader)).enumerate() {
                    seen.lock().unwrap().push(call.id().to_owned());
                    if number == answered {
                        return;
                    }
                    (&stream).write_all(b"HTTP/1.1 204 \r\n\r\n").unwrap();
                }
            });
        }
    });
    ids
}

#[test]
fn a_call_that_dies_on_a_reused_connection_is_sent_once_more_and_no_other_is() {
    let app = App::start();
    let ids = hanging_up(&app, 1);
    freeze(&app, "u", "2027-03-01");
    app.put("u/timelines/t/entries/e", json!({"at": "2027-03-01 09:00", "rrule": "FREQ=DAILY"}))
        .ok();
    let step = || app.post("u/offset/advance", json!({"by": "P10D", "deliver": "step"}));
    assert_eq!(step().ok()["deliveries"], 10);
    assert!((11..=20).contains(&ids.lock().unwrap().len()));
    assert_eq!(app.servers.count("deliveries WHERE attempts = 1"), 10);

    let ids = hanging_up(&app, 0);
    step().problem(424, "delivery_failed", "could not be reached");
    assert_eq!(ids.lock().unwrap().len(), 1);
}

#[test]
fn connecting_has_a_time_out_of_its_own() {
    let app = App::start();
    // It never begins its side of TLS.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    app.put("/v1/webhooks/w", json!({"url": format!("https://{}", silent.local_addr().unwrap())}))
        .ok();
    queue(&app, "u", 1);
    eventually("it fails", || {
        app.get("u/deliveries").text.contains("no connection within 5 seconds")
    });
}

#[test]
fn a_proxy_that_is_no_url_stops_the_service_and_is_not_repeated() {
    for proxy in ["socks5://me:hunter2@127.0.0.1:1", "me:hunter2@127.0.0.1:1"] {
        let settings = [("DATABASE_URL", "unused"), ("TIMEMACHINE_WEBHOOK_PROXY", proxy)];
        let log =
            String::from_utf8(command(&["serve"], &settings).output().unwrap().stderr).unwrap();
        assert!(
            log.contains("TIMEMACHINE_WEBHOOK_PROXY must look") && !log.contains("hunter2"),
            "{log}"
        );
    }
}
