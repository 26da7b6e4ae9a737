//! The promise when there is more than one Redis, or more than one Postgres.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::harness::{
    App, BYPASS, Client, HIT, Instance, Link, Sentinel, Servers, SpareRedis, Standby, concurrently,
    eventually,
};

pub fn write(client: &Client, marker: i64) {
    client.put("u/offset", json!({"offsetMs": marker})).ok();
}

/// Every read shows `marker`, up to and including the first hit.
#[track_caller]
pub fn settles_on(client: &Client, marker: i64) {
    eventually("a hit", || {
        let reply = client.get("u/offset");
        assert!(reply.status != 200 || reply.ok()["offsetMs"] == marker, "stale: {reply:?}");
        reply.source() == HIT
    });
}

fn on_spare(servers: &Servers, spare: &SpareRedis) -> Instance {
    servers.instance(&[("REDIS_URL", &spare.redis.url())])
}

#[test]
fn of_two_primaries_only_the_one_that_the_term_names_gives_hits() {
    let servers = Servers::start();
    let (named, spare) = (servers.instance(&[]), SpareRedis::beside(&servers));
    let other = on_spare(&servers, &spare);
    for marker in [1, 3] {
        write(&named, marker);
        settles_on(&named, marker);
        let read = other.get("u/offset");
        assert_eq!((read.source(), &read.ok()["offsetMs"]), (BYPASS, &json!(marker)));
        write(&other, marker + 1);
        settles_on(&named, marker + 1);
    }
    eventually("it says why", || other.log().contains("another Redis"));
}

#[test]
fn another_redis_takes_over_only_when_the_last_lease_has_run_out() {
    let servers = Servers::start();
    let (first, spare) = (servers.node(&[]), SpareRedis::beside(&servers));
    let second = on_spare(&servers, &spare);
    write(&first, 1);
    settles_on(&first, 1);
    first.postgres.set(Link::Silent);
    second.await_trust();
    write(&second, 2);
    assert_ne!(first.get("u/offset").source(), HIT);
    settles_on(&second, 2);
}

#[test]
fn what_an_earlier_term_cached_on_the_same_server_counts_as_nothing() {
    let servers = Servers::start();
    let spare = SpareRedis::beside(&servers);
    for (marker, redis_url) in
        [(1, servers.redis.url()), (2, spare.redis.url()), (3, String::new())]
    {
        let mut instance = servers.instance(&[("REDIS_URL", &redis_url)]);
        write(&instance, marker);
        eventually("the outbox is empty, also with no Redis", || servers.count("outbox") == 0);
        instance.stop(Signal::SIGTERM);
        settles_on(&servers.instance(&[]), marker);
    }
}

/// Settings that make another cache on the same Redis.
fn other_keys(servers: &Servers) -> [(&'static str, String); 2] {
    [("REDIS_URL", servers.redis.url() + "/1"), ("TIMEMACHINE_KEY_PREFIX", "other-prefix:".into())]
}

#[test]
fn another_database_number_or_prefix_beside_the_named_one_is_another_cache() {
    let servers = Servers::start();
    let named = servers.instance(&[]);
    for ((name, value), marker) in other_keys(&servers).into_iter().zip([1, 3]) {
        let other = servers.instance(&[(name, &value)]);
        assert_eq!(other.get("u/offset").source(), BYPASS);
        write(&named, marker);
        settles_on(&named, marker);
        assert_eq!(other.get("u/offset").ok()["offsetMs"], marker);
        write(&other, marker + 1);
        settles_on(&named, marker + 1);
    }
}

#[test]
fn going_to_another_database_number_or_prefix_and_back_finds_nothing_cached() {
    let servers = Servers::start();
    settles_on(&servers.instance(&[]), 0);
    for ((name, value), marker) in other_keys(&servers).into_iter().zip(1..) {
        let mut other = servers.instance(&[(name, &value)]);
        other.await_trust();
        write(&other, marker);
        eventually("the outbox is empty", || servers.count("outbox") == 0);
        other.stop(Signal::SIGTERM);
        settles_on(&servers.instance(&[]), marker);
    }
}

#[test]
fn a_table_that_is_loaded_again_needs_no_flush() {
    let app = App::start();
    write(&app, 1);
    app.servers.sql("CREATE TABLE backup AS TABLE offsets");
    write(&app, 2);
    settles_on(&app, 2);
    app.servers.sql("TRUNCATE offsets; INSERT INTO offsets TABLE backup");
    eventually("it shows", || app.get("u/offset").ok()["offsetMs"] == 1);
    settles_on(&app, 1);
}

#[test]
fn instances_follow_a_sentinel_failover() {
    let mut servers = Servers::start();
    let sentinel = Sentinel::watching(&servers);
    let (asking, fixed) = (servers.instance(&sentinel.settings()), servers.node(&[]));
    write(&asking, 1);
    settles_on(&asking, 1);
    let promoted = sentinel.fail_over(&servers);
    // One instance is left on the old primary for a while.
    for (writer, reader, marker) in
        [(&asking, &*fixed, 2), (&*fixed, &asking, 3), (&asking, &*fixed, 4)]
    {
        write(writer, marker);
        assert_eq!(reader.get("u/offset").ok()["offsetMs"], marker);
    }
    fixed.redis.switch_to(promoted.redis.port);
    promoted.replace(&mut servers);
    settles_on(&asking, 4);
    settles_on(&fixed, 4);
}

#[test]
fn a_pooled_connection_that_lands_on_another_redis_is_refused() {
    let servers = Servers::start();
    let (other, spare) = (servers.instance(&[]), SpareRedis::beside(&servers));
    write(&other, 1);
    settles_on(&other, 1);
    eventually("the outbox is empty", || servers.count("outbox") == 0);
    let strayed = servers.node(&[]);
    settles_on(&strayed, 1);
    assert_eq!(strayed.metric("redis_connections"), 2, "a write must open another");
    strayed.redis.lead_to(spare.redis.port);
    write(&strayed, 2);
    settles_on(&other, 2);
    assert!(strayed.log().contains("different servers"));

    // Alone, it goes on with the connections that it has.
    drop(other);
    write(&strayed, 3);
    settles_on(&strayed, 3);
    eventually("the outbox is empty", || servers.count("outbox") == 0);
}

#[test]
fn a_connection_that_lands_on_a_standby_is_refused() {
    let servers = Servers::start();
    let (strayed, other) = (servers.node(&[]), servers.instance(&[]));
    write(&other, 1);
    let standby = Standby::of(&servers);
    standby.fall_behind();
    write(&other, 2);
    eventually("the outbox is empty", || servers.count("outbox") == 0);
    strayed.postgres.switch_to(standby.postgres.port);
    let switched = Instant::now();
    while switched.elapsed() < Duration::from_millis(1500) {
        servers.redis::<()>(&["FLUSHALL"]);
        assert_eq!(strayed.get("u/offset").status, 503);
        settles_on(&other, 2);
    }
    eventually("it says why", || {
        strayed.get("/readyz").status == 503 && strayed.log().contains("standby")
    });
    strayed.postgres.switch_to(servers.postgres.port);
    settles_on(&strayed, 2);
}

#[test]
fn a_promoted_standby_that_was_behind_needs_no_flush() {
    let mut servers = Servers::start();
    let node = servers.node(&[]);
    write(&node, 1);
    eventually("the outbox is empty", || servers.count("outbox") == 0);
    let standby = Standby::of(&servers);
    standby.fall_behind();
    write(&node, 2);
    settles_on(&node, 2);
    standby.promote(&mut servers);
    eventually("the lease has ended", || node.metric("cache_trusted") == 0);
    node.postgres.switch_to(servers.postgres.port);
    // The second write was lost with the old primary, and the cache must not go on showing it.
    settles_on(&node, 1);
}

#[test]
fn a_copy_of_the_data_folder_needs_no_flush() {
    let mut servers = Servers::start();
    let restart_after = |servers: &mut Servers, script: &str| {
        servers.postgres.stop();
        let mut shell = Command::new("sh");
        assert!(shell.args(["-c", script]).current_dir(&servers.dir).status().unwrap().success());
        servers.postgres.resume().unwrap();
    };
    let instance = servers.instance(&[]);
    write(&instance, 1);
    eventually("the outbox is empty", || servers.count("outbox") == 0);
    restart_after(&mut servers, "cp -a postgres/data copy");
    eventually("it is back", || instance.get("/readyz").status == 200);
    write(&instance, 2);
    eventually("the outbox is empty", || servers.count("outbox") == 0);
    settles_on(&instance, 2);
    restart_after(&mut servers, "rm -r postgres/data && mv copy postgres/data && sleep 1");
    settles_on(&instance, 1);
}

#[test]
fn a_template_version_lost_in_a_promotion_is_forgotten() {
    let mut servers = Servers::start();
    let node = servers.node(&[]);
    let enrol = |title: &str| {
        let item = json!({"id": "a", "time": "09:00", "everyDays": 1, "title": title});
        let template = node.put("/v1/templates/p", json!({"days": 1, "schedule": [item]})).ok();
        node.put("u/timelines/t", json!({"template": "p", "startDate": "2027-03-01"})).ok();
        let page = node.get("u/timelines/t/entries?from=2027-03-01").ok();
        assert_eq!(page["items"][0]["title"], title);
        template["version"].clone()
    };
    let standby = Standby::of(&servers);
    standby.fall_behind();
    let lost = enrol("Lost");
    standby.promote(&mut servers);
    eventually("it notices", || node.get("/readyz").status == 503);
    node.postgres.switch_to(servers.postgres.port);
    eventually("it is back", || node.get("/readyz").status == 200);
    assert_eq!(enrol("Kept"), lost, "the number is given out again");
}

#[test]
fn a_redis_that_cannot_do_the_job_says_what_is_missing() {
    let servers = Servers::start();
    let instance = servers.instance(&[]);
    for (rule, words) in
        [("-time", "TIME"), ("-@scripting", "scripts"), ("-zadd", "ZADD"), ("-info", "INFO")]
    {
        instance.await_trust();
        servers.redis::<()>(&["ACL", "SETUSER", "default", rule]);
        // A rule that changes under an open link is noticed when a command is refused.
        instance.put("u/timelines/t/entries/e", json!({"at": "2027-03-01"})).ok();
        eventually("it is named", || {
            instance.get("u/timelines/t/entries").ok();
            instance.get("/readyz").ok()["redisProblem"]
                .as_str()
                .is_some_and(|it| it.contains(words))
        });
        assert!(
            instance.get("/readyz").ok()["redis"] == "down"
                && instance.log().contains("Redis is unusable")
        );
        servers.redis::<()>(&["ACL", "SETUSER", "default", "+@all"]);
        eventually("it is back", || instance.get("/readyz").ok()["redisProblem"].is_null());
    }
}

#[test]
fn a_redis_that_refuses_what_the_pool_sends_is_not_used() {
    let servers = Servers::start();
    let node = servers.node(&[]);
    for command in ["UNWATCH", "PING"] {
        servers.redis::<()>(&["ACL", "SETUSER", "default", "+@all", &format!("-{command}")]);
        node.redis.switch_to(servers.redis.port);
        let problem = format!("it refuses the command {command}");
        eventually("it is named", || node.get("/readyz").ok()["redisProblem"] == *problem);
    }
}

#[test]
fn writes_share_one_pooled_connection() {
    let app = App::start();
    concurrently(20, |user| app.put(&format!("{user}/context"), json!({"timeZone": "UTC"})).ok());
    assert_eq!(app.metric("redis_connections"), 3);
    app.servers.redis::<()>(&["CONFIG", "RESETSTAT"]);
    write(&app, 1);
    assert!(app.servers.redis_calls("unwatch") > 0, "it went back to the pool, and came out again");
}
