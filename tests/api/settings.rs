//! Settings as people and their tools really pass them.

use std::{fs, process::Command};

use aws_lc_rs::digest::{SHA384, digest};
use serde_json::json;
use tempfile::TempDir;

use crate::{
    harness::{App, Servers, command},
    jwt::{SECRET, hs256},
};

#[test]
fn a_blank_variable_means_the_default_and_a_line_break_nothing() {
    let help = String::from_utf8(command(&["serve", "--help"], &[]).output().unwrap().stdout);
    let help = help.unwrap();
    let names = help.split("[env: ").skip(1).map(|it| it.split(['=', ']']).next().unwrap());
    let names: Vec<_> = names.filter(|it| it.starts_with("TIMEMACHINE_")).collect();
    assert!(names.len() > 30);
    let servers = Servers::start();
    for blank in ["", " \n"] {
        let settable = names.iter().filter(|it| !it.ends_with("LISTEN") && !it.ends_with("SECRET"));
        let instance = servers.instance(&settable.map(|it| (*it, blank)).collect::<Vec<_>>());
        instance.put("u/context", json!({"timeZone": "UTC"})).ok();
        let ttl: i64 = servers.redis(&["TTL", &servers.keys("*context:u")[0]]);
        assert!(ttl > 86_000);
        // An empty list is a value.
        instance.put("u/offset", json!({"offsetMs": 1})).problem(403, "travel_not_allowed", "");
        servers.redis::<()>(&["FLUSHALL"]);
        instance.hit("u/context");
    }
    let instance = servers.instance(&[
        ("TIMEMACHINE_WRITES_PER_MINUTE", "1\r\n"),
        ("TIMEMACHINE_MAX_STREAMS", " 10"),
        ("TIMEMACHINE_LOG_FORMAT", "JSON\n"),
        ("TIMEMACHINE_SERVE_UNVERIFIED", "true\n"),
    ]);
    assert_eq!([(); 2].map(|()| instance.delete("v/context").status), [204, 429]);
}

#[test]
fn a_jwt_secret_may_end_in_a_line_break() {
    let app = App::with(&[("TIMEMACHINE_JWT_SECRET", &format!("{SECRET}\r\n"))]);
    app.bearer(&hs256(json!({"sub": "u"}), SECRET)).get("u/now").ok();
}

#[test]
fn a_list_of_empty_audiences_does_not_let_every_token_in() {
    let settings = [
        ("DATABASE_URL", "unused"),
        ("TIMEMACHINE_JWT_SECRET", SECRET),
        ("TIMEMACHINE_JWT_AUDIENCE", ","),
    ];
    let refused = command(&["serve"], &settings).output().unwrap();
    assert!(String::from_utf8(refused.stderr).unwrap().contains("TIMEMACHINE_JWT_AUDIENCE"));
}

#[test]
fn a_password_that_breaks_its_url_is_to_be_percent_encoded_and_is_never_logged() {
    let servers = Servers::start();
    let (postgres, port) = (servers.postgres.url(), servers.postgres.port);
    // The first of each pair is no URL, and the second is one of the host `localhost`.
    let passwords = ["a/hunter2", "1/hunter2", "a#hunter2", "1#hunter2", "a?hunter2", "1?hunter2"];
    for (setting, scheme) in [
        ("DATABASE_URL", "postgres"),
        ("TIMEMACHINE_DATABASE_DIRECT_URL", "postgres"),
        ("REDIS_URL", "redis"),
        ("TIMEMACHINE_REDIS_SENTINELS", "redis"),
        ("TIMEMACHINE_WEBHOOK_PROXY", "http"),
    ] {
        for password in passwords {
            let url = format!("{scheme}://localhost:{password}@127.0.0.1:{port}/0");
            let refused =
                command(&["serve"], &[("DATABASE_URL", &postgres), (setting, &url)]).output();
            let log = String::from_utf8(refused.unwrap().stderr).unwrap();
            let is_clear = log.contains(setting) && log.contains("percent-encode");
            assert!(is_clear && !log.contains("hunter2"), "{url}: {log}");
        }
    }
    servers.sql("CREATE ROLE app LOGIN SUPERUSER PASSWORD 'a/#?@%'");
    servers.sql("CREATE DATABASE \"my@app\"");
    let url = format!("postgres://app:a%2F%23%3F%40%25@127.0.0.1:{port}/my@app");
    servers.instance(&[("DATABASE_URL", &url)]).get("u/now").ok();
}

#[test]
fn the_probes_and_metrics_answer_at_an_address_whatever_hosts_are_allowed() {
    let app = App::with(&[("TIMEMACHINE_ALLOWED_HOSTS", "timemachine")]);
    let paths = ["/healthz", "/readyz", "/metrics", "/v1/users/u/now", "/"];
    let statuses = |host| paths.map(|path| app.header("host", host).get(path).status);
    for host in ["10.1.2.3:8080", "[fd00::7]:8080"] {
        assert_eq!(statuses(host), [200, 200, 200, 403, 403]);
    }
    assert_eq!(statuses("rebound.example.com"), [403; 5]);
}

#[test]
fn a_checkout_on_windows_has_the_same_migrations() {
    let dir = TempDir::new().unwrap();
    let script = format!(
        "cp -r '{0}/.gitattributes' '{0}/migrations' . && git init -q && git add . && \
         git -c core.autocrlf=true checkout-index --all --prefix=windows/ && diff -r migrations windows/migrations",
        env!("CARGO_MANIFEST_DIR")
    );
    assert!(Command::new("sh").args(["-c", &script]).current_dir(&dir).status().unwrap().success());
}

#[test]
fn a_database_that_a_build_with_crlf_has_migrated_still_opens() {
    let servers = Servers::start();
    let stored = servers.instance(&[]).put("u/context", json!({"timeZone": "UTC"})).text;
    let text = fs::read_to_string("migrations/0001_initial.sql").unwrap().replace('\n', "\r\n");
    let checksum = digest(&SHA384, text.as_bytes());
    let hex: Vec<_> = checksum.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    // With one migration left to apply, before which sqlx compares the checksums of all the rest.
    servers.sql(&format!(
        "UPDATE _sqlx_migrations SET checksum = '\\x{}' WHERE version = 1; DELETE FROM _sqlx_migrations WHERE version = 31",
        hex.concat()
    ));
    assert_eq!(servers.instance(&[]).get("u/context").text, stored);
}
