//! What the log says about requests and outages.

use serde_json::{Value, json};

use crate::{
    clock::{freeze, pick},
    deliveries::put_entry,
    harness::{App, Instance, Link, Receiver, Servers, Towards, eventually},
};

const JSON: (&str, &str) = ("TIMEMACHINE_LOG_FORMAT", "json");
const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";

/// The lines whose message has these words.
fn lines(instance: &Instance, words: &str) -> Vec<Value> {
    let log = instance.log();
    let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    lines.filter(|line| line["message"].as_str().unwrap().contains(words)).collect()
}

#[test]
fn requests_are_logged_under_their_id_and_without_their_user() {
    let app = App::with(&[JSON]);
    let reply = app
        .header("x-request-id", "trace-1")
        .put("secret-user/context", json!({"timeZone": "UTC"}));
    assert_eq!(reply.header("x-request-id"), "trace-1");
    let made = app.header("x-request-id", "a\" forged=1").get("/healthz");
    assert_eq!(made.header("x-request-id").len(), 16);

    let lines: Vec<serde_json::Value> =
        app.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = lines.iter().find(|line| line["id"] == "trace-1").unwrap();
    assert_eq!(
        (&line["route"], &line["status"]),
        (&json!("/v1/users/{userId}/context"), &json!(200))
    );
    assert!(
        !app.log().contains("secret-user") && !app.get("/metrics").text.contains("secret-user")
    );
    let series =
        r#"http_requests_total{method="PUT",route="/v1/users/{userId}/context",status="200"}"#;
    assert_eq!(app.metric(series), 1);
}

#[test]
fn a_line_has_the_fields_of_its_request_its_write_and_its_attempt() {
    let app = App::with(&[JSON, ("RUST_LOG", "timemachine=debug")]);
    let receiver = Receiver::accepting().subscribe(&app, "app", json!({}));
    freeze(&app, "secret-user", "2027-03-01");
    put_entry(&app, "secret-user", "e", "2027-03-02");
    let client = app.header("x-request-id", "r1");
    client.post("secret-user/offset/advance", json!({"by": "P2D", "deliver": "step"})).ok();
    app.header("x-request-id", "r2").get("secret-user/now").ok();

    let committed = lines(&app, "committed").pop().unwrap();
    assert_eq!(pick(&committed, ["id", "write"]), json!(["r1", "clock"]));
    let [attempted] = &lines(&app, "attempted")[..] else { panic!("{}", app.log()) };
    assert_eq!(
        pick(attempted, ["webhook", "delivery", "attempt", "id"]),
        json!(["app", receiver.calls()[0].id(), 1, null])
    );
    let read = lines(&app, "request").pop().unwrap();
    assert_eq!(pick(&read, ["id", "route"]), json!(["r2", "/v1/users/{userId}/now"]));
    assert!(!app.log().contains("secret-user"));
}

#[test]
fn a_text_line_has_the_trace_id_only_if_it_is_one() {
    let app = App::start();
    for (id, trace) in [("good", TRACE), ("bad", "\" forged=\"1")] {
        let client = app
            .header("x-request-id", id)
            .header("traceparent", format!("00-{trace}-00f067aa0ba902b7-01"));
        client.delete("u/context").no_content();
    }
    assert!(app.log().contains(&format!(" id=\"good\" trace_id=\"{TRACE}\"\n")));
    assert!(app.log().contains(" id=\"bad\"\n"));
}

#[test]
fn a_failing_redis_command_is_told_once_under_the_request_that_met_it() {
    let app = App::with(&[JSON, ("RUST_LOG", "warn,timemachine::serve=info")]);
    app.servers.redis::<()>(&["CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1"]);
    let client = app
        .header("x-request-id", "r1")
        .header("traceparent", format!("00-{TRACE}-00f067aa0ba902b7-01"));
    for _ in 0..3 {
        client.put("u/context", json!({"timeZone": "UTC"})).ok();
    }
    let [line] = &lines(&app, "a Redis command failed")[..] else { panic!("{}", app.log()) };
    assert_eq!([&line["level"], &line["id"], &line["trace_id"]], ["WARN", "r1", TRACE]);
    assert!(line["cause"].as_str().unwrap().contains("maxmemory"));
}

#[test]
fn each_outage_of_a_server_is_told_once_with_its_cause() {
    let servers = Servers::start();
    let node = servers.node(&[JSON]);
    let messages =
        ["Postgres is unreachable", "cannot sweep", "not listening", "Redis is unusable"];
    for outage in 1..=2 {
        node.await_trust();
        eventually("it listens", || {
            servers.count("pg_stat_activity WHERE query LIKE 'LISTEN%'") == 1
        });
        node.postgres.set(Link::Cut);
        node.redis.set(Link::Cut);
        eventually("all are told", || messages.iter().all(|it| lines(&node, it).len() >= outage));
        // Each loop fails several more times.
        std::thread::sleep(std::time::Duration::from_millis(600));
        for message in messages {
            let told = lines(&node, message);
            assert_eq!(told.len(), outage, "{message}");
            assert!(told.iter().all(|line| line["level"] == "WARN" && line["cause"].is_string()));
        }
        node.postgres.set(Link::Open);
        node.redis.set(Link::Open);
        eventually("it is ready", || node.get("/readyz").status == 200);
    }
}

#[test]
fn the_time_out_behind_an_overload_is_named_once() {
    let servers = Servers::start();
    let secret = |caller: usize| format!("secret-of-the-caller-{caller}");
    let keys = [0, 1, 2].map(|it| format!("caller-{it}:write:{}", secret(it))).join(",");
    let holder = servers.node(&[]);
    let waiter = servers.instance(&[JSON, ("TIMEMACHINE_API_KEYS", &keys)]);
    holder.postgres.hold(Towards::Server, "Asia/Seoul");
    std::thread::scope(|scope| {
        scope.spawn(|| holder.put("u/context", json!({"timeZone": "Asia/Seoul"})));
        holder.postgres.await_held();
        crate::harness::concurrently(3, |caller| {
            waiter.bearer(&secret(caller)).delete("u/context").problem(503, "overloaded", "busy");
        });
        holder.postgres.release();
    });
    let [line] = &lines(&waiter, "overloaded")[..] else { panic!("{}", waiter.log()) };
    assert!(line["level"] == "WARN" && line["cause"].as_str().unwrap().contains("user's lock"));
}
