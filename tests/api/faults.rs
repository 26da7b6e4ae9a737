//! The promise under faults, with two instances: `a`, to which things happen, and `b`, a witness.

use std::{io::Read, net::Shutdown, thread, time::Duration};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::harness::{
    BYPASS, Client, HIT, Link, MISS, Node, Reply, Servers, Towards, UNVERIFIED, eventually,
};

/// Something cached, which can be given a marker that its reads then show.
struct Subject {
    read: &'static str,
    write: &'static str,
    body: fn(i64) -> Value,
    key: &'static str,
}

fn entry(marker: i64) -> Value {
    json!({"id": "e", "at": "2027-03-01", "data": {"marker": marker}})
}

const SUBJECTS: [Subject; 4] = [
    Subject {
        read: "u/context",
        write: "u/context",
        body: |marker| json!({"timeZone": "UTC", "metadata": {"marker": marker}}),
        key: "time:context:u",
    },
    Subject {
        read: "u/offset",
        write: "u/offset",
        body: |marker| json!({"offsetMs": marker}),
        key: "time:offset:u",
    },
    Subject {
        read: "u/timelines/whole",
        write: "u/timelines/whole",
        body: |marker| json!({"entries": [entry(marker)]}),
        key: "time:references:u:whole",
    },
    Subject {
        read: "u/timelines/t/entries",
        write: "u/timelines/t/entries/e",
        body: entry,
        key: "time:entries:u:t",
    },
];

const OLD: i64 = 111_111_111;
const NEW: i64 = 222_222_222;
const NEWEST: i64 = 333_333_333;

impl Subject {
    #[track_caller]
    fn set(&self, client: &Client, marker: i64) {
        client.put(self.write, (self.body)(marker)).ok();
    }

    #[track_caller]
    fn shows(&self, client: &Client, marker: i64) -> Reply {
        let reply = client.get(self.read);
        assert!(
            reply.text.contains(&marker.to_string()),
            "not {marker} ({}): {}",
            reply.source(),
            reply.text
        );
        reply
    }

    /// Every read shows `marker`, up to and including the first hit.
    #[track_caller]
    fn settles_on(&self, client: &Client, marker: i64) {
        eventually("a hit", || self.shows(client, marker).source() == HIT);
    }
}

struct Pair {
    a: Node,
    b: Node,
    servers: Servers,
}

impl Pair {
    /// Every subject is cached and shows `OLD`.
    fn start() -> Self {
        let servers = Servers::start();
        let pair = Self { a: servers.node(&[]), b: servers.node(&[]), servers };
        for subject in &SUBJECTS {
            subject.set(&pair.a, OLD);
        }
        pair.all_settle_on(OLD);
        pair
    }

    #[track_caller]
    fn settles_on(&self, subject: &Subject, marker: i64) {
        subject.settles_on(&self.b, marker);
        subject.settles_on(&self.a, marker);
        eventually("the outbox is empty", || self.servers.count("outbox") == 0);
        subject.settles_on(&self.b, marker);
    }

    #[track_caller]
    fn all_settle_on(&self, marker: i64) {
        for subject in &SUBJECTS {
            self.settles_on(subject, marker);
        }
    }

    /// Kills `a` when its write has committed and not yet reached Redis.
    fn die_after_commit(&self, method: &str, path: &str, body: &Value, key: &str) {
        self.a.redis.hold(Towards::Server, key);
        thread::scope(|scope| {
            let write = scope.spawn(|| self.a.try_send(method, path, body.to_string().as_bytes()));
            self.a.redis.await_held();
            self.a.signal(Signal::SIGKILL);
            self.a.redis.set(Link::Cut);
            assert!(write.join().unwrap().is_err());
        });
    }

    /// Writes `NEW` through `a`; returns where `b`'s next reads, which must show it, came from.
    fn write_and_read_back(&self) -> [String; 4] {
        SUBJECTS.each_ref().map(|subject| {
            subject.set(&self.a, NEW);
            subject.shows(&self.a, NEW);
            subject.shows(&self.b, NEW).source().to_owned()
        })
    }
}

#[test]
fn a_slow_readers_late_fill_is_dropped() {
    let pair = Pair::start();
    for subject in &SUBJECTS {
        pair.servers.redis::<()>(&["DEL", subject.key]);
        pair.a.postgres.hold(Towards::Instance, &OLD.to_string());
        thread::scope(|scope| {
            scope.spawn(|| pair.a.get(subject.read).ok());
            pair.a.postgres.await_held();
            subject.set(&pair.b, NEW);
            eventually("the outbox is empty", || pair.servers.count("outbox") == 0);
            pair.a.postgres.release();
        });
        pair.settles_on(subject, NEW);
    }
}

#[test]
fn a_read_never_joins_a_select_that_was_sent_before_it() {
    let pair = Pair::start();
    let subject = &SUBJECTS[0];
    pair.servers.redis::<()>(&["DEL", subject.key]);
    pair.a.postgres.hold(Towards::Instance, &OLD.to_string());
    thread::scope(|scope| {
        scope.spawn(|| pair.a.get(subject.read).ok());
        pair.a.postgres.await_held();
        subject.set(&pair.b, NEW);
        pair.servers.redis::<()>(&["DEL", subject.key]);
        let before = pair.servers.redis_calls("mget");
        scope.spawn(|| subject.shows(&pair.a, NEW));
        eventually("the second read has missed", || pair.servers.redis_calls("mget") > before);
        // Lookups are answered in order, so by now that read is waiting behind the held SELECT.
        pair.a.hit(SUBJECTS[1].read);
        pair.a.postgres.release();
    });
}

#[test]
fn two_writers_may_reach_redis_in_the_wrong_order() {
    let pair = Pair::start();
    for subject in &SUBJECTS {
        pair.a.redis.hold(Towards::Server, subject.key);
        thread::scope(|scope| {
            scope.spawn(|| subject.set(&pair.a, NEW));
            pair.a.redis.await_held();
            subject.set(&pair.b, NEWEST);
            subject.shows(&pair.b, NEWEST);
            pair.a.redis.release();
        });
        pair.settles_on(subject, NEWEST);
    }
}

#[test]
fn an_instance_that_is_cut_off_from_redis_still_writes() {
    for link in [Link::Cut, Link::Silent] {
        let pair = Pair::start();
        pair.a.redis.set(link);
        pair.write_and_read_back();
        assert_eq!(SUBJECTS[0].shows(&pair.a, NEW).source(), BYPASS);
        assert_eq!(pair.a.get("/readyz").ok()["redis"], "down");
        pair.a.redis.set(Link::Open);
        pair.all_settle_on(NEW);
    }
}

#[test]
fn an_instance_that_cannot_sweep_stops_serving_hits() {
    let pair = Pair::start();
    pair.a.redis.set(Link::Cut);
    pair.b.postgres.set(Link::Silent);
    SUBJECTS[0].set(&pair.a, NEW);
    pair.b.get(SUBJECTS[0].read).problem(503, "unavailable", "try again");
}

#[test]
fn a_write_whose_instance_dies_after_the_commit_shows_within_a_lease() {
    let mut pair = Pair::start();
    for subject in &SUBJECTS {
        pair.die_after_commit("PUT", subject.write, &(subject.body)(NEW), subject.key);
        thread::sleep(Duration::from_secs(1));
        subject.shows(&pair.b, NEW);
        pair.a = pair.servers.node(&[]);
        pair.settles_on(subject, NEW);
    }
}

#[test]
fn a_write_that_changes_nothing_answers_for_a_dead_writer() {
    let pair = Pair::start();
    let subject = &SUBJECTS[2];
    // With its sweep held up, only `b`'s own write can invalidate the key in time.
    pair.b.postgres.hold(Towards::Instance, subject.key);
    pair.die_after_commit("DELETE", "u", &json!({}), subject.key);
    pair.b.postgres.await_held();
    pair.b.delete("u").no_content();
    assert_eq!(pair.b.get(subject.read).ok()["version"], 0);
}

#[test]
fn a_client_that_hangs_up_does_not_cut_its_write_short() {
    let pair = Pair::start();
    let subject = &SUBJECTS[0];
    let body = (subject.body)(NEW).to_string();
    pair.a.postgres.hold(Towards::Server, &NEW.to_string());
    let head = format!(
        "PUT /v1/users/u/context HTTP/1.1\r\nHost: localhost\r\nX-Request-Id: hung-up\r\nContent-Length: {}",
        body.len()
    );
    let mut client = pair.a.raw(&format!("{head}\r\n\r\n{body}"));
    pair.a.postgres.await_held();
    client.shutdown(Shutdown::Write).unwrap();
    assert_eq!(client.read(&mut [0]).unwrap(), 0, "the service has given up the connection");
    pair.a.postgres.release();
    eventually("the write lands", || pair.b.get(subject.read).text.contains(&NEW.to_string()));
    pair.settles_on(subject, NEW);
    eventually("it is logged", || pair.a.log().contains("hung-up"));
    let series =
        r#"http_requests_total{method="PUT",route="/v1/users/{userId}/context",status="200"}"#;
    eventually("it is counted", || pair.a.metric(series) == 2);
}

#[test]
fn redis_may_come_back_from_an_old_snapshot() {
    let mut pair = Pair::start();
    pair.servers.redis::<()>(&["SAVE"]);
    pair.write_and_read_back();
    pair.all_settle_on(NEW);
    pair.servers.redis.stop();
    pair.servers.redis.resume().unwrap();
    assert_eq!(pair.servers.keys("time:context:u").len(), 1, "the snapshot was loaded");
    pair.all_settle_on(NEW);
}

#[test]
fn redis_may_be_down_at_start() {
    let mut servers = Servers::start();
    servers.redis.stop();
    let instance = servers.instance(&[]);
    SUBJECTS[0].set(&instance, NEW);
    assert_eq!(SUBJECTS[0].shows(&instance, NEW).source(), BYPASS);
    assert_eq!(instance.metric("cache_trusted"), 0);
    servers.redis.resume().unwrap();
    SUBJECTS[0].settles_on(&instance, NEW);
}

#[test]
fn a_read_only_redis_is_bypassed() {
    let pair = Pair::start();
    // A replica of a primary that never answers keeps its data, and refuses writes.
    let silent_primary = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent_primary.local_addr().unwrap().port().to_string();
    pair.servers.redis::<()>(&["REPLICAOF", "127.0.0.1", &port]);
    assert_eq!(pair.write_and_read_back(), [BYPASS; 4]);
    pair.servers.redis::<()>(&["REPLICAOF", "NO", "ONE"]);
    pair.all_settle_on(NEW);
}

#[test]
fn a_full_redis_serves_hits_and_still_deletes() {
    let pair = Pair::start();
    pair.servers.redis::<()>(&["CONFIG", "SET", "maxmemory-policy", "noeviction"]);
    pair.servers.redis::<()>(&["CONFIG", "SET", "maxmemory", "1"]);
    pair.all_settle_on(OLD);
    assert_eq!(pair.write_and_read_back(), [MISS; 4]);
    eventually("the outbox is empty", || pair.servers.count("outbox") == 0);
    pair.servers.redis::<()>(&["CONFIG", "SET", "maxmemory", "0"]);
    pair.all_settle_on(NEW);
}

#[test]
fn garbage_evictions_and_flushes_are_misses() {
    let pair = Pair::start();
    for subject in &SUBJECTS {
        let key = subject.key;
        let faults: [&[&[&str]]; 4] = [
            &[&["SET", key, "garbage"]],
            &[&["DEL", key], &["RPUSH", key, "a list"]],
            &[&[
                "EVAL",
                "redis.pcall('APPEND', KEYS[1], '}') redis.pcall('HDEL', KEYS[1], 'e')",
                "1",
                key,
            ]],
            &[&["FLUSHALL"]],
        ];
        for commands in faults {
            pair.settles_on(subject, OLD);
            for command in commands {
                pair.servers.redis::<()>(command);
            }
            assert_eq!(subject.shows(&pair.a, OLD).source(), MISS, "{commands:?}");
        }
    }
    // Either half of an index may be evicted alone, also just before a write to it.
    for (key, marker) in [("time:index:u:t", NEW), ("time:entries:u:t", NEWEST)] {
        pair.a.put("u/timelines/t/entries/other", json!({"at": "2027-03-02"})).ok();
        pair.a.hit(SUBJECTS[3].read);
        pair.servers.redis::<()>(&["DEL", key]);
        SUBJECTS[3].set(&pair.a, marker);
        assert_eq!(pair.b.hit(SUBJECTS[3].read).each("id"), ["e", "other"]);
        pair.settles_on(&SUBJECTS[3], marker);
    }
}

#[test]
fn without_postgres_all_is_503_unless_marked_hits_were_asked_for() {
    let mut pair = Pair::start();
    pair.a = pair.servers.node(&[("TIMEMACHINE_SERVE_UNVERIFIED", "true")]);
    pair.all_settle_on(OLD);
    let check_outage = |node: &Node| {
        for subject in &SUBJECTS {
            eventually("hits are marked", || subject.shows(node, OLD).source() == UNVERIFIED);
        }
        for refused in
            [node.get("cold/context"), node.delete("u/context"), node.uncached().get("u/now")]
        {
            refused.problem(503, "unavailable", "try again");
            assert_eq!(refused.header("retry-after"), "1");
            assert!(!refused.text.contains("127.0.0.1"));
        }
        eventually("it is not ready", || node.get("/readyz").status == 503);
        assert_eq!(node.get("/healthz").status, 200);
    };

    pair.a.postgres.set(Link::Silent);
    check_outage(&pair.a);
    pair.a.postgres.set(Link::Open);
    pair.all_settle_on(OLD);

    pair.servers.postgres.stop();
    check_outage(&pair.a);
    eventually("the other refuses", || SUBJECTS.iter().all(|it| pair.b.get(it.read).status == 503));
    pair.servers.postgres.resume().unwrap();
    pair.a.await_trust();
    pair.b.await_trust();
    pair.write_and_read_back();
    pair.all_settle_on(NEW);
}
