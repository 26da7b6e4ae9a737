//! Starting and stopping: `local`, `serve` and `migrate`.

use std::{fs, net::TcpStream, thread};

use nix::sys::signal::Signal;
use serde_json::json;
use tempfile::TempDir;

use crate::harness::{BYPASS, Instance, Servers, Towards, command, eventually};

fn postgres_port(dir: &TempDir) -> u16 {
    let pid_file = fs::read_to_string(dir.path().join("postgres/data/postmaster.pid")).unwrap();
    pid_file.lines().nth(3).unwrap().parse().unwrap()
}

#[test]
fn local_keeps_its_data_through_a_stop_and_a_kill() {
    let dir = TempDir::new().unwrap();
    let settings = [("TIMEMACHINE_DATA_DIR", dir.path().to_str().unwrap())];
    let mut local = Instance::start(&["local"], &settings);
    let stored = local.put("u/context", json!({"timeZone": "Asia/Calcutta"})).text;
    assert!(local.log().contains("/docs"), "it says where to go next");
    let page = local.header("origin", "http://localhost:5173").get("u/now");
    assert_eq!(page.header("access-control-allow-origin"), "http://localhost:5173");
    assert!(command(&["health", "--listen", &local.address], &[]).status().unwrap().success());

    let second = command(&["local"], &settings).output().unwrap();
    assert!(String::from_utf8(second.stderr).unwrap().contains("another `timemachine local`"));

    local.stop(Signal::SIGKILL);
    local = Instance::start(&["local"], &settings);
    assert_eq!(local.hit("u/context").text, stored);

    let port = postgres_port(&dir);
    assert!(local.stop(Signal::SIGINT).success());
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err(), "Postgres stopped with it");

    // With nothing on its PATH it finds no Redis.
    let initdb = which::which("initdb")
        .and_then(|path| path.canonicalize().or(Err(which::Error::CannotCanonicalize)));
    let bin = initdb.as_deref().ok().and_then(|path| path.parent()?.to_str());
    let mut bare = [settings[0], ("PATH", "/nonexistent")].to_vec();
    bare.extend(bin.map(|bin| ("TIMEMACHINE_POSTGRES_BIN", bin)));
    local = Instance::start(&["local"], &bare);
    let reply = local.get("u/context");
    assert_eq!((reply.source(), &reply.text), (BYPASS, &stored));
    assert!(
        local.log().contains("redis-server is not installed") && local.log().contains("uncached")
    );
    local.stop(Signal::SIGTERM);
}

#[test]
fn the_demo_is_filled_in_once() {
    let dir = TempDir::new().unwrap();
    let start = || {
        let local = Instance::start(
            &["local", "--demo"],
            &[("TIMEMACHINE_DATA_DIR", dir.path().to_str().unwrap())],
        );
        eventually("the console is announced", || local.log().contains("/#user=demo"));
        local
    };
    let mut local = start();
    assert_eq!(local.get("demo/timelines/trial/day").ok()["status"], "active");
    local
        .post("demo/offset/advance", json!({"timeline": "trial", "day": 8, "deliver": "step"}))
        .ok();
    assert!(local.log().contains("Delivered  demo  trial/tips"));
    local.delete("demo/timelines/habits").no_content();
    local.stop(Signal::SIGTERM);
    local = start();
    assert_eq!(local.get("demo/timelines").each("refType"), ["trial"]);
    local.stop(Signal::SIGTERM);
}

#[test]
fn local_without_its_servers_gives_the_one_command_that_installs_both() {
    let dir = TempDir::new().unwrap();
    let dir = dir.path().to_str().unwrap();
    let arguments = ["local", "--data-dir", dir, "--postgres-bin", dir];
    let output = command(&arguments, &[("PATH", "/nonexistent")]).output().unwrap();
    assert!(!output.status.success());
    let log = String::from_utf8(output.stderr).unwrap();
    let advice = log.split_once("not found: run `").unwrap().1.split_once('`').unwrap().0;
    let has_cache = advice.contains("redis") || advice.contains("valkey");
    assert!(advice.contains(" install ") && advice.contains("postgresql") && has_cache, "{log}");
}

#[test]
fn sigterm_lets_a_write_in_progress_finish() {
    let servers = Servers::start();
    let mut node = servers.node(&[]);
    node.postgres.hold(Towards::Server, "Asia/Seoul");
    thread::scope(|scope| {
        let write = scope.spawn(|| node.put("u/context", json!({"timeZone": "Asia/Seoul"})));
        node.postgres.await_held();
        node.signal(Signal::SIGTERM);
        eventually("it stops listening", || TcpStream::connect(&node.address).is_err());
        node.postgres.release();
        write.join().unwrap().ok();
    });
    assert!(node.instance.stop(Signal::SIGTERM).success());
    assert_eq!(servers.count("contexts"), 1);
}

#[test]
fn an_older_binary_starts_on_a_newer_schema() {
    let servers = Servers::start();
    assert!(
        command(&["migrate"], &[("DATABASE_URL", &servers.postgres.url())])
            .status()
            .unwrap()
            .success()
    );
    servers.sql(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
         VALUES (9999, 'from the future', true, '', 0)",
    );
    servers.instance(&[]).get("u/now").ok();
}
