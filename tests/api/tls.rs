//! TLS to Postgres and Redis, and what their URLs may ask for.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    process::Command,
};

use serde_json::json;

use crate::harness::{Servers, Settings, command, eventually};

/// Makes one for 127.0.0.1 that signs itself, and returns its path and its key's.
fn certificate(servers: &Servers, name: &str) -> (String, String) {
    let folder = servers.dir.path().join("postgres");
    let [certificate, key] =
        ["crt", "key"].map(|kind| format!("{}/{name}.{kind}", folder.display()));
    let request = "req -x509 -newkey rsa:2048 -nodes -addext subjectAltName=IP:127.0.0.1 \
                   -addext basicConstraints=critical,CA:FALSE";
    let made = Command::new("openssl")
        .args(request.split_whitespace())
        .args(["-subj", &format!("/CN={name}"), "-out", &certificate, "-keyout", &key])
        .output();
    assert!(made.unwrap().status.success());
    chown(&key, Some(fs::metadata(folder).unwrap().uid()), None).unwrap();
    fs::set_permissions(&key, fs::Permissions::from_mode(0o600)).unwrap();
    (certificate, key)
}

/// With the certificate and the key that Postgres has.
fn start() -> (Servers, String, String) {
    let mut servers = Servers::start();
    let (certificate, key) = certificate(&servers, "server");
    for (name, value) in [("ssl_cert_file", &*certificate), ("ssl_key_file", &key), ("ssl", "on")] {
        servers.sql(&format!("ALTER SYSTEM SET {name} = '{value}'"));
    }
    servers.postgres.stop();
    servers.postgres.resume().unwrap();
    (servers, certificate, key)
}

fn url(servers: &Servers, query: &str) -> String {
    servers.postgres.url().replace("sslmode=disable", query)
}

/// Its whole log, as an error if it could not connect.
fn connect(url: &str, settings: Settings) -> Result<String, String> {
    let settings = [&[("DATABASE_URL", url), ("RUST_LOG", "trace")], settings].concat();
    let output = command(&["migrate"], &settings).output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    if output.status.success() { Ok(log) } else { Err(log) }
}

#[test]
fn serve_reaches_both_servers_over_tls() {
    let (servers, certificate, key) = start();
    let port = servers.redis.port;
    let config = format!(
        "CONFIG SET tls-cert-file {certificate} tls-key-file {key} tls-auth-clients no port 0 tls-port {port}"
    );
    servers.redis::<()>(&config.split(' ').collect::<Vec<_>>());
    let (other, _) = self::certificate(&servers, "other");
    let serve = |systems, own| {
        servers.instance(&[
            (
                "DATABASE_URL",
                &url(&servers, &format!("sslmode=verify-full&sslrootcert={certificate}")),
            ),
            ("REDIS_URL", &servers.redis.url().replace("redis:", "rediss:")),
            ("SSL_CERT_FILE", systems),
            ("TIMEMACHINE_CA_FILE", own),
        ])
    };
    let (joined, text) = (format!("{other}.joined"), |file| fs::read_to_string(file).unwrap());
    fs::write(&joined, [text(&other).trim(), "\u{feff}", &text(&certificate)].concat()).unwrap();
    let padded = format!("{joined}\n");
    for (systems, own) in [(&*certificate, ""), (&certificate, &other), (&other, &padded)] {
        let instance = serve(systems, own);
        let written = instance.put("u/context", json!({"timeZone": "UTC"})).text;
        assert_eq!(instance.hit("u/context").text, written);
        assert!(servers.count("pg_stat_ssl WHERE ssl") > 0);
    }
    let untrusting = serve(&other, &other);
    eventually("it says why", || untrusting.get("/readyz").text.contains("TIMEMACHINE_CA_FILE"));

    for unusable in ["/missing.pem", &key] {
        let settings = [("DATABASE_URL", &*url(&servers, "")), ("TIMEMACHINE_CA_FILE", unusable)];
        let refused = command(&["serve"], &settings).output().unwrap();
        assert!(String::from_utf8(refused.stderr).unwrap().contains("TIMEMACHINE_CA_FILE"));
    }
}

#[test]
fn a_named_authority_is_checked_and_is_the_only_one_trusted() {
    let (servers, right, _) = start();
    let (wrong, _) = certificate(&servers, "other");
    let home = servers.dir.path().to_str().unwrap();
    fs::create_dir(format!("{home}/.postgresql")).unwrap();
    fs::copy(&wrong, format!("{home}/.postgresql/root.crt")).unwrap();
    // The query, a variable, and whether libpq connects.
    let cases = [
        ("sslmode=require", ("", ""), true),
        ("sslmode=require&sslrootcert=RIGHT", ("", ""), true),
        ("sslmode=require&sslrootcert=WRONG", ("", ""), false),
        ("sslmode=require", ("PGSSLROOTCERT", &*wrong), false),
        ("sslmode=require", ("HOME", home), false),
        ("sslrootcert=WRONG", ("PGSSLMODE", "require"), false),
        ("sslmode=verify-ca&sslrootcert=RIGHT&host=localhost", ("", ""), true),
        ("sslmode=verify-full&sslrootcert=RIGHT&host=localhost", ("", ""), false),
        ("sslmode=verify-full&sslrootcert=WRONG", ("SSL_CERT_FILE", &right), false),
        ("sslmode=verify-full&sslrootcert=/missing.pem", ("", ""), false),
        ("sslmode=verify-full", ("", ""), false),
        ("sslrootcert=system", ("SSL_CERT_FILE", &right), true),
        ("sslrootcert=system", ("SSL_CERT_FILE", &wrong), false),
        ("sslmode=require&sslrootcert=system", ("SSL_CERT_FILE", &right), false),
    ];
    for (query, variable, connects) in cases {
        let url = url(&servers, &query.replace("RIGHT", &right).replace("WRONG", &wrong));
        let settings: Vec<_> = [variable].into_iter().filter(|it| !it.0.is_empty()).collect();
        match connect(&url, &settings) {
            Ok(_) => assert!(connects, "{query} {variable:?}"),
            Err(log) => assert!(!connects && log.contains("`sslrootcert"), "{query}: {log}"),
        }
    }
}

#[test]
fn what_cannot_be_done_is_refused_by_its_name_and_no_value_is_logged() {
    let servers = Servers::start();
    let none = ("PGAPPNAME", "");
    for (query, variable, name) in [
        ("channel_binding=require", none, "`channel_binding`"),
        ("", ("PGCHANNELBINDING", "require"), "PGCHANNELBINDING"),
        ("sslpassword=hunter2", none, "`sslpassword`"),
        ("sslcrl=hunter2", none, "`sslcrl`"),
        ("require_auth=hunter2", none, "`require_auth`"),
        ("ssl=hunter2", none, "`ssl`"),
        ("sslmode=hunter2", none, "`sslmode`"),
        ("", ("PGSSLMODE", "hunter2"), "PGSSLMODE"),
        ("sslrootcert=hunter2", none, "`sslrootcert`"),
        ("sslmode=verify-ca", none, "`sslrootcert`"),
    ] {
        let log = connect(&url(&servers, query), &[variable]).unwrap_err();
        assert!(log.contains(name) && !log.contains("hunter2"), "{query}: {log}");
    }
    let harmless = "channel_binding=prefer&connect_timeout=10&fallback_application_name=hunter2";
    assert!(!connect(&url(&servers, harmless), &[]).unwrap().contains("hunter2"));

    let urls = [
        ("DATABASE_URL", &*servers.postgres.url()),
        ("REDIS_URL", &(servers.redis.url() + "?ssl=hunter2")),
    ];
    let log = String::from_utf8(command(&["serve"], &urls).output().unwrap().stderr).unwrap();
    assert!(log.contains("`ssl`") && !log.contains("hunter2"), "{log}");
}
