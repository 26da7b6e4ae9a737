//! Starts servers and instances, and stops them when a test ends.

mod client;
mod cluster;
mod failover;
mod instance;
mod operations;
mod proxy;
mod receiver;
mod wrong_clock;

use std::{
    ops::Deref,
    thread,
    time::{Duration, Instant},
};

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, Row};
use tempfile::TempDir;
use timemachine::local::{Postgres, Redis};

pub use self::{
    client::{Client, Reply},
    failover::{Sentinel, SpareRedis, Standby},
    instance::{Instance, Settings, command},
    operations::{Operation, operations},
    proxy::{Link, Proxy, Towards},
    receiver::{Answer, Call, Receiver, read_call},
    wrong_clock::WrongClock,
};

pub const HIT: &str = "timemachine; hit";
pub const MISS: &str = "timemachine; fwd=miss";
pub const BYPASS: &str = "timemachine; fwd=bypass";
pub const UNVERIFIED: &str = "timemachine; hit; detail=unverified";

pub struct Servers {
    pub postgres: Postgres,
    pub redis: Redis,
    pub dir: TempDir,
    /// Where the servers are that have taken over in a failover.
    later_dirs: [Option<TempDir>; 2],
}

impl Servers {
    pub fn start() -> Self {
        let dir = TempDir::new().unwrap();
        let postgres = cluster::start_empty(dir.path());
        Self { postgres, redis: Redis::start(dir.path()).unwrap(), dir, later_dirs: [None, None] }
    }

    pub fn instance(&self, settings: Settings) -> Instance {
        let urls = [("DATABASE_URL", &*self.postgres.url()), ("REDIS_URL", &*self.redis.url())];
        Instance::start(&["serve"], &[&urls, settings].concat())
    }

    /// An instance whose links to both servers can be broken.
    pub fn node(&self, settings: Settings) -> Node {
        let (postgres, redis) = (Proxy::start(self.postgres.port), Proxy::start(self.redis.port));
        let urls = [postgres.reroute(&self.postgres.url()), redis.reroute(&self.redis.url())];
        let urls = [("DATABASE_URL", &*urls[0]), ("REDIS_URL", &*urls[1])];
        Node { instance: self.instance(&[&urls, settings].concat()), postgres, redis }
    }

    pub fn redis<T: redis::FromRedisValue>(&self, command: &[&str]) -> T {
        ask_redis(&self.redis.url(), command).unwrap()
    }

    /// How often Redis has run a command.
    pub fn redis_calls(&self, command: &str) -> u64 {
        let stats: String = self.redis(&["INFO", "commandstats"]);
        let calls = stats.split_once(&format!("cmdstat_{command}:calls="));
        calls.map_or(0, |(_, rest)| rest.split(',').next().unwrap().parse().unwrap())
    }

    pub fn keys(&self, pattern: &str) -> Vec<String> {
        let mut keys: Vec<String> = self.redis(&["KEYS", pattern]);
        keys.sort();
        keys
    }

    /// Runs SQL, and returns the first column of its first row if that is a `bigint`.
    pub fn sql(&self, statements: &str) -> Option<i64> {
        run_sql(&self.postgres, statements)
    }

    pub fn count(&self, table: &str) -> i64 {
        self.sql(&format!("SELECT count(*) FROM {table}")).unwrap()
    }
}

fn ask_redis<T: redis::FromRedisValue>(url: &str, command: &[&str]) -> redis::RedisResult<T> {
    redis::cmd(command[0])
        .arg(&command[1..])
        .query(&mut redis::Client::open(url)?.get_connection()?)
}

fn run_sql(postgres: &Postgres, statements: &str) -> Option<i64> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let mut connection = PgConnection::connect(&postgres.url()).await.unwrap();
        let rows = connection.fetch_all(AssertSqlSafe(statements)).await.unwrap();
        rows.first().and_then(|row| row.try_get(0).ok())
    })
}

pub struct Node {
    pub instance: Instance,
    pub postgres: Proxy,
    pub redis: Proxy,
}

impl Deref for Node {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.instance
    }
}

/// One instance on servers of its own: what most tests need.
pub struct App {
    pub instance: Instance,
    pub servers: Servers,
}

impl App {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(settings: Settings) -> Self {
        let servers = Servers::start();
        let instance = servers.instance(settings);
        instance.await_trust();
        Self { instance, servers }
    }
}

impl Deref for App {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.instance
    }
}

/// Waits for a state that the service reaches by itself. The deadline only keeps a test from hanging.
#[track_caller]
pub fn eventually(what: &str, is_so: impl FnMut() -> bool) {
    eventually_within(Duration::from_secs(30), what, is_so);
}

#[track_caller]
pub fn eventually_within(deadline: Duration, what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < deadline, "never happened: {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// Runs `work` on `count` threads that all start at once.
pub fn concurrently<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&std::sync::Barrier::new(count), &work);
    thread::scope(|scope| {
        let spawn = |index| {
            scope.spawn(move || {
                start.wait();
                work(index)
            })
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
