//! Who may do what.

use serde_json::json;

use crate::{
    harness::{App, Operation, command, operations},
    jwt::{SECRET, hs256},
};

const KEYS: &str = "dashboard:read:read-secret-0123456789, backend:write:write-secret-0123456789,\
                    qa:travel:travel-secret-0123456789,qa:travel:rotated:secret-0123456789,\
                    ops:admin:admin-secret-0123456789";

/// What each operation asks of its caller. An operation that is not listed fails the test.
fn requirement(operation: &str) -> &'static str {
    match operation {
        "getHealth" | "getReadiness" => "nothing",
        "getNow" | "getContext" | "getOffset" | "listOffsetHistory" | "listTimelines"
        | "getTimeline" | "getDay" | "listEntries" | "getEntry" | "listDue" | "streamEvents"
        | "getCalendar" | "getUser" | "listHistory" | "listUserDeliveries" | "getZones"
        | "getRights" | "listUserWebhooks" => "read",
        "getNowForUsers"
        | "listOffsets"
        | "listUsers"
        | "listTemplates"
        | "getTemplate"
        | "getRollout"
        | "listTemplateUsers"
        | "listTemplateVersions" => "all",
        "putTemplate" | "putTemplateCopies" | "deleteTemplate" | "startRollout" => "shared",
        "putContext" | "patchContext" | "deleteContext" => "context",
        "putTimeline" | "deleteTimeline" | "putEntry" | "deleteEntry" | "shiftEntry"
        | "eraseUser" | "putCalendar" | "patchTimeline" | "pauseTimeline" | "resumeTimeline"
        | "putUser" => "write",
        "putOffset" | "patchOffset" | "deleteOffset" | "advanceOffset" | "touchOffset" => "travel",
        "listWebhooks"
        | "getWebhook"
        | "getWebhookHealth"
        | "putWebhook"
        | "deleteWebhook"
        | "listWebhookDeliveries"
        | "retryDeliveries" => "admin",
        "listClocks" | "getClock" | "putClock" | "deleteClock" => "clocks",
        other => panic!("say here who may call {other}"),
    }
}

#[test]
fn every_operation_admits_exactly_the_callers_it_should() {
    let app = App::with(&[("TIMEMACHINE_API_KEYS", KEYS), ("TIMEMACHINE_JWT_SECRET", SECRET)]);
    let token = |subject: &str, scope: &str| hs256(json!({"sub": subject, "scope": scope}), SECRET);
    // A credential, the status of its refusals, and what it may do to the user `u`.
    let callers = [
        (String::new(), 401, ""),
        ("not-a-key-0123456789".into(), 401, ""),
        (hs256(json!({"sub": "u"}), "another secret, just as long as ours"), 401, ""),
        ("read-secret-0123456789".into(), 403, "read all"),
        ("write-secret-0123456789".into(), 403, "read all shared context write"),
        ("travel-secret-0123456789".into(), 403, "read all shared context write travel clocks"),
        ("rotated:secret-0123456789".into(), 403, "read all shared context write travel clocks"),
        (
            "admin-secret-0123456789".into(),
            403,
            "read all shared context write travel clocks admin",
        ),
        (token("u", "time:admin"), 403, "read context"),
        (token("other", "time:admin time:all-users"), 403, "read all context admin"),
        (token("u", "openid"), 403, "read context"),
        (token("u", "time:write"), 403, "read context write"),
        (token("u", "time:travel"), 403, "read context travel"),
        (token("U", "time:write time:travel"), 403, ""),
        (token("other", "time:all-users"), 403, "read all context"),
        (
            token("other", "time:all-users time:write time:travel"),
            403,
            "read all shared context write travel clocks",
        ),
    ];
    for Operation { id, method, path, description } in operations() {
        let needs = requirement(&id);
        assert_eq!(description["security"].is_null(), needs == "nothing");
        for (credential, refusal, may) in &callers {
            let client =
                if credential.is_empty() { (**app).clone() } else { app.bearer(credential) };
            let status = client
                .header("connection", "close")
                .open(&method, &path, b"{}")
                .unwrap()
                .status()
                .as_u16();
            let case = format!("{method} {path} by {credential} ({may}): {status}");
            if needs == "nothing" || may.contains(needs) {
                assert!([200, 204, 400, 404, 422].contains(&status), "{case}");
            } else {
                assert_eq!(status, *refusal, "{case}");
            }
        }
    }
}

#[test]
fn rights_foretell_what_each_write_is_answered() {
    let app = App::with(&[
        ("TIMEMACHINE_API_KEYS", KEYS),
        ("TIMEMACHINE_JWT_SECRET", SECRET),
        ("TIMEMACHINE_TRAVEL_USERS", "qa-*"),
    ]);
    let keys = ["read", "write", "travel", "admin"].map(|role| format!("{role}-secret-0123456789"));
    app.bearer(&keys[3]).put("/v1/clocks/ward", json!({"userIds": ["qa-shared", "qa-2"]})).ok();
    for user in ["real", "qa-1", "qa-shared"] {
        let scopes = ["", "time:write", "time:travel", "time:all-users time:travel time:admin"];
        let tokens = scopes.map(|scope| hs256(json!({"sub": user, "scope": scope}), SECRET));
        for client in keys.iter().chain(&tokens).map(|credential| app.bearer(credential)) {
            let rights = client.get(&format!("{user}/rights")).ok();
            for (right, path) in [
                ("writeContext", format!("{user}/context")),
                ("write", format!("{user}/timelines/t")),
                ("travel", format!("{user}/offset")),
                ("writeAll", "someone-else/timelines/t".into()),
                ("admin", "/v1/webhooks/w".into()),
            ] {
                let reply = client.delete(&path);
                let expected = match reply.status {
                    204 => json!({"allowed": true}),
                    _ => json!({"allowed": false, "detail": reply.json()["detail"]}),
                };
                assert_eq!(rights[right], expected, "{path}");
            }
        }
    }
}

#[test]
fn refusals_say_what_is_missing_and_nothing_about_the_user() {
    let settings =
        [("TIMEMACHINE_API_KEYS", KEYS), ("TIMEMACHINE_JWT_SECRET", SECRET), ("RUST_LOG", "trace")];
    let app = App::with(&settings);
    let qa = app.bearer("travel-secret-0123456789");
    qa.put("known/offset", json!({"offsetMs": 1})).ok();
    assert_eq!(qa.get("known/offset/history").each("caller"), ["qa"]);

    let anonymous = app.get("known/offset");
    anonymous.problem(401, "unauthenticated", "Authorization: Bearer");
    assert_eq!(anonymous.header("www-authenticate"), "Bearer");
    app.bearer("read-secret-0123456789").delete("known/offset").problem(
        403,
        "forbidden",
        "role `travel`",
    );
    let token = hs256(json!({"sub": "me"}), SECRET);
    app.bearer(&token).delete("me/offset").problem(403, "forbidden", "scope `time:travel`");
    assert_eq!(
        app.bearer(&token).get("known/offset").text,
        app.bearer(&token).get("unknown/offset").text
    );

    let help = String::from_utf8(command(&["serve", "--help"], &settings).output().unwrap().stdout)
        .unwrap();
    for output in [app.log(), help] {
        assert!(
            ["secret-0123456789", SECRET, &token].iter().all(|secret| !output.contains(secret))
        );
    }
}

#[test]
fn unsafe_settings_are_refused_at_start_without_repeating_a_secret() {
    for (name, value, words) in [
        ("TIMEMACHINE_API_KEYS", "ci:write:hunter2", "at least 16"),
        ("TIMEMACHINE_API_KEYS", "hunter2-hunter2-hunter2", "name:role:secret"),
        (
            "TIMEMACHINE_API_KEYS",
            "ci:hunter2-hunter2-hunter2:write",
            "read, write, travel or admin",
        ),
        (
            "TIMEMACHINE_API_KEYS",
            "a:read:hunter2-hunter2-1,b:write:hunter2-hunter2-1",
            "same secret",
        ),
        ("TIMEMACHINE_JWT_SECRET", "hunter2", "at least 32"),
        ("TIMEMACHINE_JWKS_URL", "http://127.0.0.1/?key=hunter2", "TIMEMACHINE_JWT_AUDIENCE"),
        ("TIMEMACHINE_JWT_ISSUER", "issuer", "TIMEMACHINE_JWKS_URL"),
        ("TIMEMACHINE_LISTEN", "0.0.0.0:0", "TIMEMACHINE_ALLOW_OPEN"),
        ("TIMEMACHINE_CORS_ORIGINS", "app.example.com", "https://app.example.com"),
        ("DATABASE_URL", "postgres://me:hunter2@[broken", "DATABASE_URL"),
    ] {
        let output =
            command(&["serve"], &[("DATABASE_URL", "unused"), (name, value)]).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && message.contains(words) && !message.contains("hunter2"),
            "{message}"
        );
    }
}

#[test]
fn only_the_named_users_may_travel() {
    let app = App::start();
    for user in ["qa-1", "demo", "demo2"] {
        app.put(&format!("{user}/offset"), json!({"offsetMs": 5000})).ok();
    }
    let confined = app.servers.instance(&[("TIMEMACHINE_TRAVEL_USERS", "qa-*, demo")]);
    confined.post("qa-1/offset/advance", json!({"by": "PT1S"})).ok();
    confined.post("demo2/offset/advance", json!({"by": "PT1S"})).problem(
        403,
        "travel_not_allowed",
        "TRAVEL_USERS",
    );
    assert_eq!(
        ["demo/now", "demo2/now", "demo2/offset"]
            .map(|path| confined.get(path).ok()["offsetMs"].clone()),
        [5000, 0, 0]
    );
    assert_eq!(confined.get("/v1/offsets").each("userId"), ["demo", "qa-1"]);
}

#[test]
fn an_open_service_keeps_other_sites_out() {
    let app = App::with(&[("TIMEMACHINE_CORS_ORIGINS", "https://App.example.com/")]);
    for host in ["localhost:8080", "127.0.0.1", "[::1]:8080"] {
        app.header("host", host).get("u/now").ok();
    }
    for host in ["rebound.example.com", "localhost.example.com", "127.0.0.1.example.com:80"] {
        app.header("host", host).get("u/now").problem(
            403,
            "forbidden",
            "TIMEMACHINE_ALLOWED_HOSTS",
        );
    }
    let advance =
        |origin: &str| app.header("origin", origin).post("u/offset/advance", json!({"by": "P1D"}));
    advance("https://other.example.com").problem(403, "forbidden", "TIMEMACHINE_CORS_ORIGINS");
    advance(&format!("http://{}", app.address)).ok();
    let allowed = advance("https://app.example.com");
    assert_eq!(allowed.header("access-control-allow-origin"), "https://app.example.com");
    assert!(allowed.header("access-control-expose-headers").contains("etag,cache-status"));

    let page = app
        .header("origin", "https://app.example.com")
        .header("access-control-request-method", "PUT");
    let preflight = page.header("access-control-request-headers", "authorization").send(
        "OPTIONS",
        "u/context",
        "",
    );
    assert_eq!(
        (preflight.status, preflight.header("access-control-allow-headers")),
        (200, "authorization")
    );

    let opened = app.servers.instance(&[("TIMEMACHINE_ALLOW_OPEN", "true")]);
    let hosts = ["timemachine:8080", "10.0.0.7:8080", "[fd00::7]", "rebound.example.com"];
    let statuses = hosts.map(|host| opened.header("host", host).get("u/now").status);
    assert_eq!(statuses, [200, 200, 200, 403]);
    let named = app.servers.instance(&[
        ("TIMEMACHINE_ALLOW_OPEN", "true"),
        ("TIMEMACHINE_ALLOWED_HOSTS", "timemachine, *.test"),
    ]);
    let hosts = [
        "TimeMachine:8080",
        "app.test",
        "localhost",
        "rebound.example.com",
        "timemachine.example.com",
    ];
    assert_eq!(
        hosts.map(|host| named.header("host", host).get("u/now").status),
        [200, 200, 200, 403, 403]
    );
}
