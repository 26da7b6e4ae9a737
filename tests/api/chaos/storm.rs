//! The faults, and a client that carries on through them.

use std::{
    sync::{
        RwLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread::{self, sleep},
    time::{Duration, Instant},
};

use fastrand::Rng;
use nix::sys::signal::Signal;
use serde_json::Value;

use crate::harness::{Client, Link, Node, Reply, Sentinel, Servers, Standby};

const SETTINGS: &[(&str, &str)] = &[("TIMEMACHINE_WRITES_PER_MINUTE", "0"), ("RUST_LOG", "info")];

pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

pub struct Cluster {
    pub nodes: [Node; 2],
    sentinel: Sentinel,
    pub servers: Servers,
}

/// The first instance reaches Redis through its proxy, and the second asks the Sentinel.
fn node(servers: &Servers, sentinel: &Sentinel, index: usize) -> Node {
    servers.node(&[SETTINGS, &sentinel.settings()[..2 * index]].concat())
}

impl Cluster {
    pub fn start() -> Self {
        let servers = Servers::start();
        let sentinel = Sentinel::watching(&servers);
        Self { nodes: [0, 1].map(|index| node(&servers, &sentinel, index)), sentinel, servers }
    }

    /// Has each of `workers` threads call `work` over and over, and strikes until `is_enough`.
    /// Returns a few words on how long that took.
    pub fn storm(
        &mut self,
        workers: usize,
        work: impl Fn(&Clients, usize, &mut Rng) + Sync,
        is_enough: impl Fn() -> bool,
    ) -> String {
        let clients = &Clients {
            clients: RwLock::new(self.nodes.iter().map(|node| Client::clone(node)).collect()),
        };
        let (faults, mut random) =
            (setting("CHAOS_FAULTS", 20), Rng::with_seed(setting("CHAOS_SEED", 1)));
        let (over, work, started, mut struck) = (&AtomicBool::new(false), &work, Instant::now(), 0);
        thread::scope(|scope| {
            let _finish = Finish(over);
            for worker in 0..workers {
                let mut random = random.fork();
                scope.spawn(move || {
                    let _finish = Finish(over);
                    while !over.load(SeqCst) {
                        work(clients, worker, &mut random);
                    }
                });
            }
            let longest = Duration::from_secs(setting("CHAOS_SECONDS", 3 * 3600));
            while !over.load(SeqCst)
                && (struck < faults || !is_enough())
                && started.elapsed() < longest
            {
                // Failovers take seconds to stage, so each has its turn among many quicker faults.
                match struck % 50 {
                    3 => self.fail_redis_over(&mut random),
                    6 | 25 | 40 => self.make_redis_unusable(&mut random),
                    9 | 15 => self.use_a_standby(&mut random, struck % 50 == 15),
                    _ => self.strike(&mut random, clients),
                }
                struck += 1;
                if struck % 50 == 0 {
                    eprintln!("{struck} faults, {} s", started.elapsed().as_secs());
                }
            }
        });
        format!("{struck} faults, {} s", started.elapsed().as_secs())
    }

    /// The first instance stays on the old primary for a while, which is a split brain.
    fn fail_redis_over(&mut self, random: &mut Rng) {
        let promoted = self.sentinel.fail_over(&self.servers);
        sleep(Duration::from_millis(random.u64(500..2500)));
        self.nodes[0].redis.switch_to(promoted.redis.port);
        promoted.replace(&mut self.servers);
    }

    /// For so long that the instances may begin to run uncached. It then comes back with all that it had.
    fn make_redis_unusable(&self, random: &mut Rng) {
        self.servers.redis::<()>(&["ACL", "SETUSER", "default", "-unlink"]);
        sleep(Duration::from_millis(random.u64(1000..3000)));
        self.servers.redis::<()>(&["ACL", "SETUSER", "default", "+unlink"]);
    }

    /// Either it takes over, or it falls behind and one instance's connections land on it.
    fn use_a_standby(&mut self, random: &mut Rng, promotes: bool) {
        let standby = Standby::of(&self.servers);
        if promotes {
            standby.promote(&mut self.servers);
        } else {
            standby.fall_behind();
            self.nodes[random.usize(..2)].postgres.switch_to(standby.postgres.port);
            sleep(Duration::from_millis(random.u64(500..1500)));
        }
        for node in &self.nodes {
            node.postgres.switch_to(self.servers.postgres.port);
        }
    }

    fn strike(&mut self, random: &mut Rng, clients: &Clients) {
        let Self { nodes, servers, sentinel } = self;
        let (index, lasting) = (random.usize(..2), Duration::from_millis(random.u64(50..1500)));
        let links =
            [Link::Cut, Link::Silent, Link::Delayed(Duration::from_millis(random.u64(5..120)))];
        let (link, user) = (links[random.usize(..3)], ["u0", "u1"][random.usize(..2)]);
        let keys =
            ["context:_", "offset:_", "catalog:_", "references:_:t", "index:_:t", "entries:_:t"];
        let key = format!("time:{}", keys[random.usize(..keys.len())].replace('_', user));
        let configure =
            |servers: &Servers, name, value| servers.redis::<()>(&["CONFIG", "SET", name, value]);
        match random.u8(..14) {
            fault @ 0..=4 => {
                let proxy = if fault < 3 { &nodes[0].redis } else { &nodes[index].postgres };
                proxy.set(link);
                sleep(lasting);
                proxy.set(Link::Open);
            }
            5 => {
                nodes[index].instance.stop(Signal::SIGKILL);
                nodes[index] = node(servers, sentinel, index);
                clients.clients.write().unwrap()[index] = Client::clone(&nodes[index]);
            }
            6 => {
                nodes[index].signal(Signal::SIGSTOP);
                sleep(lasting);
                nodes[index].signal(Signal::SIGCONT);
            }
            7 => {
                servers.redis::<()>(&["SAVE"]);
                sleep(lasting);
                servers.redis.stop();
                servers.redis.resume().unwrap();
            }
            8 => {
                servers.postgres.stop();
                sleep(lasting);
                servers.postgres.resume().unwrap();
            }
            fault @ (9 | 10) => {
                configure(servers, "maxmemory-policy", "noeviction");
                let setting = if fault == 9 { "maxmemory" } else { "min-replicas-to-write" };
                configure(servers, setting, "1");
                sleep(lasting);
                configure(servers, setting, "0");
            }
            11 => servers.redis(&["FLUSHALL"]),
            12 => servers.redis(&["SET", &key, "garbage"]),
            _ => servers.redis(&["DEL", &format!("time:{}:{user}:t", ["index", "entries"][index])]),
        }
        sleep(Duration::from_millis(random.u64(..600)));
    }
}

/// Sends each request to an instance at random.
pub struct Clients {
    clients: RwLock<Vec<Client>>,
}

impl Clients {
    /// `None` if the instance is dead or has said that it cannot answer now.
    pub fn send(
        &self,
        random: &mut Rng,
        key: Option<&str>,
        method: &str,
        path: &str,
        body: &Value,
    ) -> Option<Reply> {
        self.send_to(random.usize(..2), key, method, path, body)
    }

    /// For readers, half of whom keep to each instance, so that one that is stuck does not stop them all.
    pub fn read(&self, worker: usize, path: &str) -> Option<Reply> {
        self.send_to(worker % 2, None, "GET", path, &Value::Null)
    }

    fn send_to(
        &self,
        index: usize,
        key: Option<&str>,
        method: &str,
        path: &str,
        body: &Value,
    ) -> Option<Reply> {
        let mut client = self.clients.read().unwrap()[index].clone();
        if let Some(key) = key {
            client = client.header("idempotency-key", key);
        }
        match client.try_send(method, path, body.to_string().as_bytes()) {
            Ok(reply) if [200, 204, 404].contains(&reply.status) => return Some(reply),
            // A stepping advance has been stopped, and goes on when it is repeated.
            Ok(reply) if body["deliver"] == "step" && [409, 424].contains(&reply.status) => {}
            Ok(reply) => assert_eq!(reply.status, 503, "{method} {path}: {}", reply.text),
            Err(error) => {
                assert!(!matches!(error, ureq::Error::Timeout(_)), "{method} {path} hung");
            }
        }
        sleep(Duration::from_millis(10));
        None
    }

    /// Repeats a request until it is acknowledged. A POST keeps one key, so that it counts once.
    pub fn insist(&self, random: &mut Rng, method: &str, path: &str, body: &Value) -> Reply {
        let key = (method == "POST").then(|| random.u128(..).to_string());
        loop {
            if let Some(reply) = self.send(random, key.as_deref(), method, path, body) {
                return reply;
            }
        }
    }
}

/// Ends the run even if the thread that holds it panics.
struct Finish<'a>(&'a AtomicBool);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}
