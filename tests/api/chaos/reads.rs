//! Readers and writers on a few keys while random faults strike, with every reply checked against
//! the writes that were acknowledged before it began.

use std::{
    sync::atomic::{AtomicU64, Ordering::SeqCst},
    thread::sleep,
    time::Duration,
};

use fastrand::Rng;
use serde_json::{Value, json};

use super::storm::{Clients, Cluster, setting};
use crate::harness::{HIT, Reply, eventually};

const USERS: [&str; 2] = ["u0", "u1"];

/// What the writers have been told about one user.
#[derive(Default)]
struct Acknowledged {
    context: AtomicU64,
    timeline: AtomicU64,
    /// Each advance and each shift adds one millisecond, so their effects can be counted.
    advances: AtomicU64,
    shifts: AtomicU64,
}

/// One writer stores a numbered marker for a user of its own and removes it, over and over.
#[derive(Default)]
struct Removals {
    /// The number of the last marker whose PUT was acknowledged.
    stored: AtomicU64,
    begun: AtomicU64,
    acknowledged: AtomicU64,
}

/// The path that a marker is written to, and paths whose DELETE removes it.
const REMOVABLE: [(&str, &[&str]); 2] = [
    ("gone-0/context", &["gone-0/context", "gone-0"]),
    (
        "gone-1/timelines/t/entries/e",
        &["gone-1/timelines/t/entries/e", "gone-1/timelines/t", "gone-1"],
    ),
];

#[derive(Default)]
struct Run {
    removals: [Removals; 2],
    users: [Acknowledged; 2],
    checked: AtomicU64,
    hits: AtomicU64,
    stale: AtomicU64,
    writes: AtomicU64,
}

fn version(json: &Value) -> u64 {
    json["version"].as_u64().unwrap()
}

fn epoch_ms(instant: &Value) -> u64 {
    instant
        .as_str()
        .unwrap()
        .parse::<jiff::Timestamp>()
        .unwrap()
        .as_millisecond()
        .try_into()
        .unwrap()
}

/// A path, what a reply shows of the user's writes, and what it must at least show.
type Probe = (&'static str, fn(&Value) -> u64, fn(&Acknowledged) -> &AtomicU64);

const PROBES: [Probe; 8] = [
    ("context", version, |user| &user.context),
    ("now", |now| epoch_ms(&now["now"]), |user| &user.advances),
    ("timelines/whole", version, |user| &user.timeline),
    ("timelines", |page| version(&page["items"][1]), |user| &user.timeline),
    ("timelines/t", |timeline| epoch_ms(&timeline["entries"][0]["at"]), |user| &user.shifts),
    ("timelines/t/entries", |page| epoch_ms(&page["items"][0]["at"]), |user| &user.shifts),
    ("timelines/t/entries/e", |entry| epoch_ms(&entry["at"]), |user| &user.shifts),
    ("due?to=2000-01-01T00:00Z", |page| epoch_ms(&page["items"][0]["at"]), |user| &user.shifts),
];

impl Run {
    fn read(&self, clients: &Clients, worker: usize, random: &mut Rng) {
        let (user, (path, shown, floor)) =
            (random.usize(..2), PROBES[random.usize(..PROBES.len())]);
        let floor = floor(&self.users[user]).load(SeqCst);
        let Some(reply) = clients.read(worker, &format!("{}/{path}", USERS[user])) else {
            return;
        };
        let is_fresh = || shown(&reply.ok()) >= floor;
        self.judge(path, &reply, is_fresh);
    }

    fn read_removable(&self, clients: &Clients, worker: usize, random: &mut Rng) {
        let index = random.usize(..2);
        let (path, state) = (REMOVABLE[index].0, &self.removals[index]);
        let (stored, removed) = (state.stored.load(SeqCst), state.acknowledged.load(SeqCst));
        let Some(reply) = clients.read(worker, path) else { return };
        self.judge(path, &reply, || {
            let json = reply.json();
            match json["metadata"]["n"].as_u64().or(json["data"]["n"].as_u64()) {
                Some(marker) => marker >= stored && marker > removed,
                None => state.begun.load(SeqCst) >= stored,
            }
        });
    }

    fn store_and_remove(&self, clients: &Clients, random: &mut Rng, index: usize) {
        let ((path, removers), state) = (REMOVABLE[index], &self.removals[index]);
        let n = state.stored.load(SeqCst) + 1;
        let body = [
            json!({"timeZone": "UTC", "metadata": {"n": n}}),
            json!({"at": "2027-03-01", "data": {"n": n}}),
        ];
        clients.insist(random, "PUT", path, &body[index]);
        state.stored.store(n, SeqCst);
        sleep(Duration::from_millis(random.u64(..60)));
        state.begun.store(n, SeqCst);
        let remover = removers[random.usize(..removers.len())];
        clients.insist(random, "DELETE", remover, &Value::Null);
        state.acknowledged.store(n, SeqCst);
        self.writes.fetch_add(2, SeqCst);
        sleep(Duration::from_millis(random.u64(..60)));
    }

    fn judge(&self, path: &str, reply: &Reply, is_fresh: impl FnOnce() -> bool) {
        self.checked.fetch_add(1, SeqCst);
        self.hits.fetch_add((reply.source() == HIT).into(), SeqCst);
        if !is_fresh() {
            self.stale.fetch_add(1, SeqCst);
            eprintln!("STALE {path} ({}): {}", reply.source(), reply.text);
        }
    }

    fn write(&self, clients: &Clients, random: &mut Rng) {
        let index = random.usize(..2);
        let (user, name) = (&self.users[index], USERS[index]);
        let (path, body, acknowledged) = match random.u8(..4) {
            0 => ("context", json!({"timeZone": "UTC"}), &user.context),
            1 => ("timelines/whole", json!({"entries": [{"at": "2027-03-01"}]}), &user.timeline),
            2 => ("offset/advance", json!({"by": "PT0.001S"}), &user.advances),
            _ => ("timelines/t/entries/e/shift", json!({"by": "PT0.001S"}), &user.shifts),
        };
        // The user shares a clock with a carer, through whom it is moved as often.
        let through_carer = path == "offset/advance" && random.bool();
        let path = format!("{name}{}/{path}", if through_carer { "-carer" } else { "" });
        if body.get("by").is_some() {
            // Retried until it is acknowledged, so that in the end each must count exactly once.

            clients.insist(random, "POST", &path, &body);
            acknowledged.fetch_add(1, SeqCst);
        } else if let Some(reply) = clients.send(random, None, "PUT", &path, &body) {
            acknowledged.fetch_max(version(&reply.json()), SeqCst);
        } else {
            return;
        }
        self.writes.fetch_add(1, SeqCst);
        sleep(Duration::from_millis(random.u64(..30)));
    }
}

#[test]
fn no_read_is_stale_and_no_acknowledged_write_is_lost() {
    let (mut cluster, run) = (Cluster::start(), Run::default());
    let nodes = &cluster.nodes;
    for user in USERS {
        nodes[0].put(&format!("{user}/context"), json!({"timeZone": "UTC"})).ok();
        nodes[0].put(&format!("{user}/offset"), json!({"at": "1970-01-01", "rate": 0})).ok();
        nodes[0]
            .put(&format!("/v1/clocks/{user}"), json!({"userIds": [user, format!("{user}-carer")]}))
            .ok();
        nodes[0].put(&format!("{user}/timelines/whole"), json!({})).ok();
        nodes[0].put(&format!("{user}/timelines/t/entries/e"), json!({"at": "1970-01-01"})).ok();
    }

    let work = |clients: &Clients, worker, random: &mut Rng| match worker {
        0..2 => run.store_and_remove(clients, random, worker),
        2..8 => run.write(clients, random),
        8..11 => run.read_removable(clients, worker, random),
        _ => run.read(clients, worker, random),
    };
    let workers = 11 + usize::try_from(setting("CHAOS_READERS", 9)).unwrap();
    let storm =
        cluster.storm(workers, work, || run.checked.load(SeqCst) >= setting("CHAOS_READS", 5000));
    let Cluster { nodes, servers, .. } = &cluster;

    let [checked, hits, stale, writes] =
        [&run.checked, &run.hits, &run.stale, &run.writes].map(|it| it.load(SeqCst));

    println!("{checked} reads checked ({hits} hits, {stale} stale), {writes} writes, {storm}");
    assert_eq!(stale, 0);
    assert!(hits > checked / 10 && writes > 0, "the run exercised the cache");
    assert!(run.removals.iter().all(|state| state.acknowledged.load(SeqCst) > 0));
    eventually("the outbox is empty", || servers.count("outbox") == 0);
    for (user, name) in run.users.iter().zip(USERS) {
        for (node, (path, shown, floor)) in
            nodes.iter().flat_map(|node| PROBES.map(|probe| (node, probe)))
        {
            let (shown, floor) =
                (shown(&node.hit(&format!("{name}/{path}")).ok()), floor(user).load(SeqCst));
            // A PUT that was never acknowledged may have landed; a counted write lands exactly once.
            let is_counted = !["context", "timelines", "timelines/whole"].contains(&path);
            assert!(
                if is_counted { shown == floor } else { shown >= floor },
                "{path}: {shown} for {floor}"
            );
        }
    }
}
