//! While no instance can use Redis, they all run as if they had none.

use std::{
    net::TcpListener,
    thread,
    time::{Duration, Instant},
};

use serde_json::json;

use crate::{
    clock::freeze,
    failover::{settles_on, write},
    harness::{Instance, Link, Receiver, Sentinel, Servers, Towards, eventually},
};

fn is_uncached(servers: &Servers) -> bool {
    servers.count("cache_term WHERE redis_id = '' AND counter IS NULL") == 1
}

fn writes_at_once(instance: &Instance, marker: i64) {
    eventually("a write waits for no lease", || {
        let before = instance.metric("write_waits_total");
        write(instance, marker);
        instance.metric("write_waits_total") == before
    });
}

#[test]
fn writes_do_not_wait_and_nothing_old_is_served_when_redis_is_back() {
    for link in [Link::Cut, Link::Silent] {
        let servers = Servers::start();
        let (a, b) = (servers.node(&[]), servers.node(&[]));
        write(&a, 1);
        settles_on(&b, 1);
        a.redis.set(link);
        b.redis.set(link);
        eventually("they run uncached", || is_uncached(&servers));
        writes_at_once(&a, 2);
        writes_at_once(&b, 3);
        eventually("the outbox drains", || servers.count("outbox") == 0);
        assert_eq!(servers.keys("time:offset:u").len(), 1, "Redis still has the first");

        // The one that reaches it again gets the term, though the other never does.
        b.redis.set(Link::Open);
        settles_on(&b, 3);
        let waits = a.metric("write_waits_total");
        write(&a, 4);
        assert_eq!(a.metric("write_waits_total"), waits + 1);
        settles_on(&b, 4);
        eventually("it says why", || a.log().contains("other instances can use Redis"));
        assert!(!is_uncached(&servers));

        a.redis.set(Link::Open);
        settles_on(&a, 4);
        writes_at_once(&a, 5);
        settles_on(&b, 5);
    }
}

#[test]
fn no_write_is_answered_at_once_while_another_instance_may_still_hold_a_lease() {
    let servers = Servers::start();
    let (cut_off, other) = (servers.node(&[]), servers.node(&[]));
    write(&cut_off, 1);
    settles_on(&other, 1);
    cut_off.redis.set(Link::Cut);
    for marker in 2..6 {
        write(&cut_off, marker);
        assert_eq!(other.get("u/offset").ok()["offsetMs"], marker);
        settles_on(&other, marker);
    }
    other.postgres.set(Link::Silent);
    writes_at_once(&cut_off, 6);
    assert_eq!(other.get("u/offset").status, 503);
}

#[test]
fn a_challenge_from_an_instance_that_has_gone_does_not_slow_writes_for_good() {
    let mut servers = Servers::start();
    servers.redis.stop();
    let instance = servers.instance(&[]);
    writes_at_once(&instance, 1);
    servers.sql("UPDATE cache_term SET counter = 7");
    eventually("it is over", || is_uncached(&servers));
    writes_at_once(&instance, 2);
    let with_other_keys =
        servers.instance(&[("REDIS_URL", ""), ("TIMEMACHINE_KEY_PREFIX", "other:")]);
    writes_at_once(&with_other_keys, 3);
    writes_at_once(&instance, 4);
}

#[test]
fn a_stepping_advance_works_on_a_redis_that_is_of_no_use() {
    let servers = Servers::start();
    servers.redis::<()>(&["ACL", "SETUSER", "default", "-@scripting"]);
    let instance = servers.instance(&[]);
    let receiver = Receiver::accepting().subscribe(&instance, "w", json!({}));
    freeze(&instance, "u", "2027-03-01");
    let daily = json!({"at": "2027-03-01 09:00", "rrule": "FREQ=DAILY"});
    instance.put("u/timelines/t/entries/e", daily).ok();
    let waits = instance.metric("write_waits_total");
    instance.post("u/offset/advance", json!({"by": "P30D", "deliver": "step"})).ok();
    assert_eq!(receiver.calls().len(), 30);
    assert!(instance.metric("write_waits_total") - waits < 5);
}

#[test]
fn whoever_is_erased_meanwhile_leaves_redis_when_it_is_back() {
    let servers = Servers::start();
    let node = servers.node(&[]);
    let paths = ["early/timelines/t", "late/timelines/t", "late/timelines/deleted"];
    for path in paths {
        node.put(path, json!({})).ok();
    }
    eventually("the outbox is empty", || servers.count("outbox") == 0);
    for path in paths {
        node.hit(path);
    }
    node.redis.hold(Towards::Server, "time:references:early");
    thread::scope(|scope| {
        scope.spawn(|| node.delete("early").no_content());
        node.redis.await_held();
        node.redis.set(Link::Cut);
    });
    eventually("it runs uncached", || is_uncached(&servers));
    node.delete("late/timelines/deleted").no_content();
    node.delete("late").no_content();
    eventually("the outbox drains", || servers.count("outbox") == 0);
    assert_eq!(servers.keys("time:references:*").len(), 3);
    node.redis.set(Link::Open);
    eventually("they are gone", || servers.keys("time:references:*").is_empty());
}

#[test]
fn reconnects_back_off() {
    let servers = Servers::start();
    let connections = || {
        let stats: redis::InfoDict = servers.redis(&["INFO", "stats"]);
        stats.get::<u64>("total_connections_received").unwrap()
    };
    let before = connections();
    let _locked_out = servers.instance(&[("REDIS_URL", &servers.redis.url().replace('@', "x@"))]);
    let started = Instant::now();
    thread::sleep(Duration::from_secs(3));
    let (tries, seconds) = (connections() - before, started.elapsed().as_secs());
    assert!((2..8 + seconds / 3).contains(&tries), "{tries} in {seconds} s");
}

#[test]
fn a_redis_whose_info_lacks_a_field_is_refused_for_that() {
    let servers = Servers::start();
    let node = servers.node(&[]);
    for field in ["role", "master_replid"] {
        node.redis.blank_out(&format!("{field}:"));
        eventually("it is named", || {
            let problem = node.get("/readyz").ok()["redisProblem"].to_string();
            assert!(!problem.contains("a replica"), "{problem}");
            problem.contains(&format!("no `{field}`")) && node.log().contains(field)
        });
    }
}

#[test]
fn a_silent_sentinel_is_not_asked_first_again() {
    let servers = Servers::start();
    let (sentinel, silent) =
        (Sentinel::watching(&servers), TcpListener::bind("127.0.0.1:0").unwrap());
    let [primary, (name, url)] = sentinel.settings();
    let both = format!("redis://{},{url}", silent.local_addr().unwrap());
    let instance = servers.instance(&[primary, (name, &both)]);
    instance.await_trust();
    let before = sentinel.connections();
    eventually("three rounds have passed", || {
        thread::sleep(Duration::from_millis(200));
        sentinel.connections() >= before + 3
    });
    silent.set_nonblocking(true).unwrap();
    assert_eq!(silent.incoming().map_while(Result::ok).count(), 1);
}
