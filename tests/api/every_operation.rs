//! What must hold for each operation in `openapi.yaml`, including any that is added later.

use std::io::Read;

use serde_json::{Value, json};

use crate::harness::{App, Client, Operation, operations};

/// A body with which the write succeeds. One that is not listed fails the tests.
fn body(operation: &Operation) -> String {
    let body = match operation.id.as_str() {
        _ if operation.method == "GET" || operation.method == "DELETE" => json!({}),
        "putCalendar" => return "BEGIN:VCALENDAR\nEND:VCALENDAR\n".into(),
        "putContext" | "patchContext" => json!({"timeZone": "Europe/Berlin"}),
        "putOffset" => json!({"offsetMs": 2}),
        "advanceOffset" | "shiftEntry" => json!({"by": "PT1H"}),
        "putClock" => json!({"userIds": ["a", "b"]}),
        "putEntry" => json!({"at": "2027-03-02"}),
        "putWebhook" => json!({"url": "http://127.0.0.1:9/", "users": "nobody"}),
        "putTemplateCopies" => json!({"versions": [{"days": 4}]}),
        "getNowForUsers" => json!({"userIds": ["u"]}),
        "putUser" | "putTimeline" | "patchTimeline" | "putTemplate" | "patchOffset"
        | "touchOffset" | "pauseTimeline" | "resumeTimeline" | "startRollout"
        | "retryDeliveries" => json!({}),
        other => panic!("give {other} a body here"),
    };
    body.to_string()
}

fn store_everything(client: &Client) {
    let timeline = json!({"refType": "t", "startDate": "2027-03-01", "entries": [{"id": "e", "at": "2027-03-01"}]});
    let user =
        json!({"context": {"timeZone": "UTC"}, "offset": {"offsetMs": 1}, "timelines": [timeline]});
    client.put("u", user).ok();
    client.put("/v1/templates/n", json!({"days": 3})).ok();
    client.put("/v1/clocks/n", json!({"userIds": ["c", "d"]})).ok();
    client.put("/v1/webhooks/n", json!({"url": "http://127.0.0.1:9/", "users": "no one"})).ok();
}

const ALL: [&str; 4] = ["u", "/v1/templates/n", "/v1/clocks/n", "/v1/webhooks/n"];

fn delete_everything(client: &Client) {
    for path in ALL {
        client.delete(path).no_content();
    }
}

fn everything(client: &Client) -> Vec<String> {
    let paths = ALL.into_iter().chain(["u/history", "/v1/templates/n/rollout"]);
    paths.map(|path| client.get(path).text).collect()
}

fn status(client: &Client, operation: &Operation, query: &str) -> u16 {
    let (client, path) = (client.header("connection", "close"), operation.path.clone() + query);
    client.open(&operation.method, &path, body(operation).as_bytes()).unwrap().status().as_u16()
}

fn of_the_api() -> impl Iterator<Item = Operation> {
    operations().into_iter().filter(|it| it.path.starts_with("/v1/"))
}

#[test]
fn an_unknown_query_parameter_is_refused_before_anything_changes() {
    let app = App::start();
    store_everything(&app);
    let before = everything(&app);
    for operation in of_the_api() {
        for query in ["pretend=true", "pretend", "pretend=", "_=1&pre%74end=true"] {
            let path = format!("{}?{query}", operation.path);
            let refused =
                app.header("connection", "close").send(&operation.method, &path, body(&operation));
            refused.problem(400, "invalid_query", "pretend: unknown query parameter");
        }
        if !operation.takes("reason") {
            assert_eq!(status(&app, &operation, "?reason=why"), 400, "{}", operation.id);
        }
    }
    assert_eq!(app.send("HEAD", "u/context?pretend=true", "").status, 400);
    assert_eq!(everything(&app), before);
}

#[test]
fn a_delete_whose_body_says_anything_is_refused() {
    let app = App::start();
    store_everything(&app);
    let before = everything(&app);
    for Operation { path, .. } in of_the_api().filter(|it| it.method == "DELETE") {
        let delete = |path: &str, body: &str| {
            let (length, mut reply) = (body.len(), String::new());
            let head = format!("Host: localhost\r\nConnection: close\r\nContent-Length: {length}");
            let mut stream = app.raw(&format!("DELETE {path} HTTP/1.1\r\n{head}\r\n\r\n{body}"));
            stream.read_to_string(&mut reply).unwrap();
            reply
        };
        assert!(delete(&path, r#"{"dryRun": true}"#).contains("takes no body"), "{path}");
        assert!(delete("/v1/users/other", "{}").starts_with("HTTP/1.1 204"));
    }
    assert_eq!(everything(&app), before);
}

#[test]
fn a_cache_buster_passes_and_so_does_the_reason_of_a_write() {
    let app = App::start();
    for operation in of_the_api() {
        store_everything(&app);
        let query = if operation.takes("If-Match") { "?_=17&reason=why" } else { "?_=17" };
        let status = status(&app, &operation, query);
        assert!(status < 300 || operation.id == "getRollout", "{}: {status}", operation.id);
    }
}

#[test]
fn a_field_of_the_body_in_the_query_is_told_where_it_belongs() {
    let app = App::start();
    for (method, path) in [
        ("POST", "u/timelines/t/pause?from=today"),
        ("POST", "u/offset/advance?deliver=none"),
        ("POST", "/v1/webhooks/n/retry?userId=u"),
        ("PUT", "u/context?timeZone=UTC"),
    ] {
        app.send(method, path, "{}").problem(400, "invalid_query", "belongs in the JSON body");
    }
}

/// The version of what the operation changes. A user as a whole has none.
fn version(client: &Client, operation: &Operation) -> Value {
    let is_action = operation.method == "POST"
        || ["putCalendar", "putTemplateCopies"].contains(&&*operation.id);
    let path = if is_action { operation.path.rsplit_once('/').unwrap().0 } else { &operation.path };
    client.get(path).ok()["version"].clone()
}

#[test]
fn every_write_obeys_every_precondition() {
    let app = App::with(&[("TIMEMACHINE_WRITES_PER_MINUTE", "0")]);
    // Whether each holds with something stored, and with nothing. `V` is the current version.
    let cases = [
        ("if-match", "\"V\"", true, false),
        ("if-match", "\"0\"", false, true),
        ("if-match", "\"999999\"", false, false),
        ("if-match", "nonsense", false, false),
        ("if-match", "*", true, false),
        ("if-none-match", "\"V\"", false, true),
        ("if-none-match", "\"0\"", true, false),
        ("if-none-match", "*", false, true),
        ("if-none-match", "\"*\"", false, true),
    ];
    for operation in of_the_api().filter(|it| it.takes("If-Match")) {
        for (header, tag, if_stored, if_not) in cases {
            store_everything(&app);
            let version = version(&app, &operation);
            if version.is_null() && tag.contains('V') {
                continue;
            }
            let client = app.header(header, tag.replace('V', &version.to_string()));
            let check = |holds: bool, is_stored: bool| {
                let (before, status) = (everything(&app), status(&client, &operation, ""));
                let case =
                    format!("{} with {header}: {tag}, stored {is_stored}: {status}", operation.id);
                // An action on something that does not exist is refused either way.
                let is_missing = status == 404 && !is_stored && operation.method == "POST";
                assert!(is_missing || if holds { status < 300 } else { status == 412 }, "{case}");
                assert!(holds || everything(&app) == before, "{case}");
            };
            check(if_stored, true);
            delete_everything(&app);
            check(if_not, false);
        }
    }
}
