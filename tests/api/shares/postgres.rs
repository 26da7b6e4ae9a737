//! Connections to Postgres: a caller's share of them, too few of them, and those that cannot write.

use std::{thread, time::Duration};

use serde_json::json;

use super::{ACCESS, KEY, assert_past_share, token};
use crate::{
    clock::freeze,
    harness::{App, Receiver, Servers, Towards, concurrently, eventually},
};

#[test]
fn a_user_has_two_connections_and_hanging_up_does_not_free_them() {
    let servers = Servers::start();
    let node = servers.node(&ACCESS);
    let user = token(&node, "greedy");
    for held in 1..=2 {
        node.postgres.hold(Towards::Server, "greedy");
        let _read = user.begin("GET", "greedy/history", "");
        eventually("it is held", || node.postgres.times_held() == held);
    }
    token(&node, "other").get("other/history").ok();
    assert_past_share(&user.get("greedy/history"), "2 database queries at a time");
    node.postgres.release();
    user.get("greedy/history").ok();
}

#[test]
fn a_stepping_advance_that_has_moved_the_clock_is_stopped_and_not_refused() {
    let servers = Servers::start();
    let node = servers.node(&ACCESS);
    let user = token(&node, "u");
    freeze(&user, "u", "2027-03-01");
    user.put("u/timelines/t/entries/e", json!({"at": "2027-03-02"})).ok();
    let receiver = Receiver::start(|_| {
        thread::sleep(Duration::from_secs(9));
        200
    });
    let receiver = receiver.subscribe(&node.bearer(KEY), "app", json!({}));
    let body = json!({"by": "P3D", "deliver": "step"});
    let stopped = thread::scope(|scope| {
        let advance = scope.spawn(|| user.post("u/offset/advance", body));
        receiver.await_calls(1);
        let _reads = [1, 2].map(|held| {
            node.postgres.hold(Towards::Server, "greedy");
            let read = user.uncached().begin("GET", &format!("u/timelines/greedy-{held}"), "");
            eventually("it is held", || node.postgres.times_held() == held);
            read
        });
        advance.join().unwrap()
    });
    node.postgres.release();
    stopped.problem(424, "delivery_failed", "The clock was left at 2027-03-02");
    stopped.problem(424, "delivery_failed", "2 database queries at a time");
}

#[test]
fn with_no_more_connections_to_be_had_requests_wait_for_those_that_work() {
    let servers = Servers::start();
    drop(servers.instance(&[]));
    servers
        .sql("CREATE ROLE app LOGIN PASSWORD 'secret' IN ROLE pg_read_all_data, pg_write_all_data");
    let url = format!("postgres://app:secret@127.0.0.1:{}/postgres", servers.postgres.port);
    let instance = servers.instance(&[("DATABASE_URL", &url)]);
    instance.await_trust();
    instance.get("u/history").ok();
    servers.sql("ALTER ROLE app CONNECTION LIMIT 0");

    let write = |user| instance.put(&format!("u{user}/context"), json!({"timeZone": "UTC"})).status;
    assert_eq!(concurrently(40, write), [200; 40]);
    assert!(instance.log().contains("too many connections"), "the pool did ask for more");

    servers.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app'");
    eventually("it says why", || instance.get("/readyz").text.contains("no more connections"));
}

#[test]
fn a_read_only_postgres_is_named_as_the_cause() {
    let app = App::start();
    let write = || app.put("u/context", json!({"timeZone": "UTC"}));
    write().ok();
    let check_until = |writable_again: &[&str]| {
        eventually("it is not ready", || write().status == 503 && app.get("/readyz").status == 503);
        app.get("/readyz").problem(503, "unavailable", "read-only");
        write().problem(503, "unavailable", "read-only");
        app.uncached().get("u/context").ok();
        for sql in writable_again {
            app.servers.sql(sql);
        }
        eventually("it is ready", || write().status == 200 && app.get("/readyz").status == 200);
    };
    app.servers.sql("ALTER SYSTEM SET default_transaction_read_only = on");
    app.servers.sql("SELECT pg_reload_conf()");
    check_until(&["ALTER SYSTEM RESET default_transaction_read_only", "SELECT pg_reload_conf()"]);

    // Only new sessions are read-only now, and the one behind `/readyz` stays.
    app.servers.sql(
        "ALTER DATABASE postgres SET default_transaction_read_only = on; COMMIT;
         SELECT pg_terminate_backend(pid) FROM pg_stat_activity
         WHERE backend_type = 'client backend' AND query NOT LIKE '%transaction_read_only%'",
    );
    check_until(&["BEGIN READ WRITE; ALTER DATABASE postgres RESET ALL; COMMIT"]);
}
