//! What the sweep costs Postgres, and that it misses no write.

use std::{thread, time::Duration};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{
    failover::{settles_on, write},
    harness::{App, Servers, concurrently, eventually},
};

/// Runs `statements` in a transaction that stays open while `meanwhile` runs, and then commits.
fn in_open_transaction(servers: &Servers, statements: &str, meanwhile: impl FnOnce()) {
    struct Release<'a>(&'a Servers);
    impl Drop for Release<'_> {
        fn drop(&mut self) {
            self.0.sql(
                "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
            );
        }
    }
    let sleep = "DO 'BEGIN PERFORM pg_sleep(300); EXCEPTION WHEN query_canceled THEN END'";
    let sql = format!("BEGIN ISOLATION LEVEL REPEATABLE READ; {statements}; {sleep}; COMMIT");
    thread::scope(|scope| {
        scope.spawn(|| servers.sql(&sql));
        eventually("it is open", || {
            servers.count("pg_stat_activity WHERE wait_event = 'PgSleep'") > 0
        });
        let _release = Release(servers);
        meanwhile();
    });
}

#[test]
fn under_a_long_snapshot_it_writes_nothing_and_reads_no_deleted_row_again() {
    const WRITES: i64 = 400;
    let servers = Servers::start();
    let instances = concurrently(4, |_| servers.instance(&[]));
    for instance in &instances {
        instance.await_trust();
    }
    let version_of_term = || servers.sql("SELECT xmin::text::bigint FROM cache_term");
    let of_outbox = |figure: &str| {
        let sql = format!(
            "SELECT sum({figure})::bigint FROM pg_stat_user_indexes WHERE relname = 'outbox'"
        );
        servers.sql(&sql).unwrap()
    };
    let before = version_of_term();
    in_open_transaction(&servers, "SELECT FROM outbox", || {
        for (marker, instance) in (1..=WRITES).zip(instances.iter().cycle()) {
            write(instance, marker);
        }
        eventually("the outbox is empty", || servers.count("outbox") == 0);
        eventually("forty sweeps read fewer rows than were written", || {
            let (scans, rows) = (of_outbox("idx_scan"), of_outbox("idx_tup_read"));
            thread::sleep(Duration::from_millis(1500));
            of_outbox("idx_scan") - scans >= 40 && of_outbox("idx_tup_read") - rows < WRITES
        });
        for instance in &instances {
            settles_on(instance, WRITES);
        }
    });
    assert_eq!(version_of_term(), before);
}

#[test]
fn a_write_that_commits_long_after_later_ones_is_swept() {
    let app = App::start();
    write(&app, 111);
    let late =
        "UPDATE offsets SET document = replace(document, ':111', ':222') WHERE user_id = 'u';
                INSERT INTO outbox VALUES (-1, 'u', ARRAY['time:offset:u'], 0)";
    in_open_transaction(&app.servers, late, || {
        app.servers.sql(
            "INSERT INTO outbox SELECT -n, 'v', ARRAY['k'], 0 FROM generate_series(2, 12000) n",
        );
        eventually("the later ones are swept", || app.servers.count("outbox") == 0);
        settles_on(&app, 111);
    });
    thread::sleep(Duration::from_secs(1));
    settles_on(&app, 222);
}

#[test]
fn a_backlog_is_drained_before_any_hit_whatever_transactions_it_names() {
    let servers = Servers::start();
    let first = servers.instance(&[]);
    write(&first, 111);
    eventually("the outbox is empty", || servers.count("outbox") == 0);
    settles_on(&first, 111);
    drop(first);
    // As from an earlier release, and from a dump of another server. Only the last names the key.
    servers.sql(
        "UPDATE offsets SET document = replace(document, ':111', ':222');
         INSERT INTO outbox (id, user_id, keys, created_ms, xact)
         SELECT -n, 'u', ARRAY[CASE n WHEN 23999 THEN 'time:offset:u' ELSE 'k' END], 0, n % 2 * (4000000000000 + n)
         FROM generate_series(1, 24000) n",
    );
    let instance = servers.instance(&[]);
    settles_on(&instance, 222);
    eventually("it is empty", || servers.count("outbox") == 0);
    servers.sql("INSERT INTO outbox VALUES (-1, 'u', ARRAY['time:offset:u'], 0)");
    eventually("a later row is swept too", || servers.keys("time:offset:u").is_empty());
}

#[test]
fn rows_that_cannot_be_deleted_are_reported() {
    let app = App::start();
    app.servers.sql(
        "CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
         CREATE TRIGGER keep BEFORE DELETE ON outbox FOR EACH ROW EXECUTE FUNCTION keep();
         INSERT INTO outbox SELECT -n, 'u', ARRAY['k'], 0 FROM generate_series(1, 3) n",
    );
    eventually("they are", || app.metric("outbox_depth") == 3 && app.metric("outbox_age") > 0);
    app.servers.sql("DROP TRIGGER keep ON outbox");
    eventually("they go", || app.metric("outbox_depth") == 0 && app.servers.count("outbox") == 0);
}

#[test]
fn a_backends_crash_ends_the_term() {
    let app = App::start();
    let started = "SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint";
    let (before, term) = (app.servers.sql(started), app.servers.sql("SELECT term FROM cache_term"));
    write(&app, 1);
    let writer = "SELECT pid::bigint FROM pg_stat_activity WHERE backend_type = 'walwriter'";
    let victim =
        "SELECT min(pid)::bigint FROM pg_stat_activity WHERE application_name = 'timemachine'";
    let [writer, victim] = [writer, victim]
        .map(|sql| Pid::from_raw(app.servers.sql(sql).unwrap().try_into().unwrap()));
    // The next write is acknowledged and cached with nothing on disk.
    app.servers.sql("ALTER SYSTEM SET synchronous_commit = off");
    app.servers.sql("SELECT pg_reload_conf()");
    kill(writer, Signal::SIGSTOP).unwrap();
    write(&app, 2);
    settles_on(&app, 2);
    kill(victim, Signal::SIGKILL).unwrap();
    kill(writer, Signal::SIGKILL).unwrap();

    let stored = || Some(app.uncached().get("u/offset")).filter(|it| it.status == 200);
    eventually("it has recovered", || {
        app.log().contains("cache starts empty") && stored().is_some()
    });
    assert_eq!(app.servers.sql(started), before, "the start time shows nothing");
    assert_ne!(app.servers.sql("SELECT term FROM cache_term"), term);
    // The first, unless something else has happened to flush the second.
    settles_on(&app, stored().unwrap().ok()["offsetMs"].as_i64().unwrap());
}
