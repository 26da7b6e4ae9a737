//! The connections to one run of one Redis, all from one pool.
//!
//! A checkout costs a round trip, and a hit must take only one. So reads share two connections that
//! stay checked out, and writes that overlap share one checkout.
//!
//! A link that fails once is never used again. So no request waits on a link that is known to be
//! dead, and what was learnt of its server cannot outlive its connections.

use std::sync::{
    Arc, Weak,
    atomic::{AtomicBool, Ordering},
};

use deadpool_redis::Connection;
use redis::{
    FromRedisValue, RedisError, RedisResult, ScriptInvocation, aio::MultiplexedConnection,
};
use tokio::{
    sync::{Mutex, mpsc, oneshot},
    time::timeout,
};

use super::{address::TIMEOUT, pool::ServerPool};
use crate::logging::Outage;

/// No further request joins an MGET that has this many keys.
const BATCH_KEYS: usize = 1024;

static COMMAND_FAILS: Outage = Outage::new("a Redis command failed");
static POOL_FAILS: Outage =
    Outage::new("cannot take a connection from the Redis pool; sharing one");

pub struct Link {
    /// The server's `master_replid`, which changes when it restarts or fails over.
    pub server_id: String,
    pool: ServerPool,
    reads: Connection,
    for_writes: Mutex<Weak<Connection>>,
    lookups: mpsc::UnboundedSender<Lookup>,
    health: Arc<Health>,
}

#[derive(Default)]
struct Health {
    is_broken: AtomicBool,
    /// Redis has refused a command since it was last checked.
    has_refused: AtomicBool,
}

/// Redis did not answer, or answered with an error. The command may or may not have run.
#[derive(Debug)]
pub struct Unanswered;

type Found = Option<Vec<u8>>;

struct Lookup {
    keys: Vec<String>,
    reply: oneshot::Sender<Vec<Found>>,
}

impl Link {
    pub fn new(pool: ServerPool, reads: Connection, for_lookups: Connection) -> Self {
        let (health, (lookups, queue)) = (Arc::<Health>::default(), mpsc::unbounded_channel());
        tokio::spawn(get_in_batches(for_lookups, queue, health.clone()));
        COMMAND_FAILS.ended();
        let (server_id, for_writes) = (pool.server_id().to_owned(), Mutex::default());
        Self { server_id, pool, reads, for_writes, lookups, health }
    }

    pub fn connections(&self) -> i64 {
        self.pool.size().try_into().unwrap_or(i64::MAX)
    }

    pub fn is_usable(&self) -> bool {
        !self.health.is_broken.load(Ordering::Acquire) && !self.lookups.is_closed()
    }

    pub fn give_up(&self) {
        self.health.is_broken.store(true, Ordering::Release);
    }

    /// Whether Redis has refused a command since this was last asked.
    pub fn has_refused(&self) -> bool {
        self.health.has_refused.swap(false, Ordering::AcqRel)
    }

    /// The connection that reads share.
    pub fn connection(&self) -> MultiplexedConnection {
        self.reads.clone()
    }

    /// A connection for invalidating. If the pool has none to give, as when Redis takes no new logins, it
    /// is the one that reads share. The time-out is round it all, since the pool waits for each idle one in turn.
    pub async fn check_out(&self) -> CheckedOut<'_> {
        let take = async {
            let mut shared = self.for_writes.lock().await;
            let connection = match shared.upgrade() {
                Some(connection) => connection,
                None => Arc::new(Box::pin(self.pool.connection()).await?),
            };
            *shared = Arc::downgrade(&connection);
            anyhow::Ok(connection)
        };
        if !self.is_usable() {
            return CheckedOut { link: self, pooled: None };
        }
        let taken = timeout(TIMEOUT, take).await.unwrap_or_else(|late| Err(late.into()));
        CheckedOut { link: self, pooled: POOL_FAILS.watch(taken) }
    }

    /// Reads small values, in one MGET with those that other requests want at the same moment.
    pub async fn get(&self, keys: Vec<String>) -> Result<Vec<Found>, Unanswered> {
        let (reply, found) = oneshot::channel();
        self.lookups.send(Lookup { keys, reply }).map_err(|_| Unanswered)?;
        found.await.map_err(|_| Unanswered)
    }

    /// Reads one value outside the batches. A key of the wrong type is a miss to MGET, and an error to GET.
    pub async fn get_large(&self, key: &str) -> Found {
        let found = redis::cmd("MGET").arg(key).query_async(&mut self.connection()).await;
        note_failure::<Vec<Found>>(found, &self.health).ok()?.pop()?
    }

    pub async fn delete(&self, key: &String) -> Result<(), Unanswered> {
        CheckedOut { link: self, pooled: None }.delete(&[key]).await
    }

    pub async fn run<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
    ) -> Result<T, Unanswered> {
        note_failure(script.invoke_async(&mut self.connection()).await, &self.health)
    }
}

pub struct CheckedOut<'a> {
    link: &'a Link,
    /// It goes back to the pool when the last write that shares it is done.
    pooled: Option<Arc<Connection>>,
}

impl CheckedOut<'_> {
    fn connection(&self) -> Result<MultiplexedConnection, Unanswered> {
        let connection = self.pooled.as_deref().unwrap_or(&self.link.reads);
        self.link.is_usable().then(|| MultiplexedConnection::clone(connection)).ok_or(Unanswered)
    }

    pub async fn run(&self, script: &ScriptInvocation<'_>) -> Result<(), Unanswered> {
        note_failure(script.invoke_async(&mut self.connection()?).await, &self.link.health)
    }

    pub async fn delete(&self, keys: &[&String]) -> Result<(), Unanswered> {
        for keys in keys.chunks(1000) {
            // UNLINK is DEL that frees a large index off Redis's main thread.
            let deleted = redis::cmd("UNLINK").arg(keys).exec_async(&mut self.connection()?).await;
            note_failure(deleted, &self.link.health)?;
        }
        Ok(())
    }
}

/// An error that Redis itself sent, such as being full, leaves the link in use.
fn note_failure<T>(result: RedisResult<T>, health: &Health) -> Result<T, Unanswered> {
    result.map_err(|error: RedisError| {
        COMMAND_FAILS.failed(&error);
        let is_lost = error.is_io_error() || error.is_unrecoverable_error();
        if is_lost { &health.is_broken } else { &health.has_refused }
            .store(true, Ordering::Release);
        Unanswered
    })
}

/// Sends one MGET for all that queued up during the last. A request only ever shares an MGET that
/// is sent after it began. The queue is bounded by the number of requests admitted.
async fn get_in_batches(
    mut connection: Connection,
    mut queue: mpsc::UnboundedReceiver<Lookup>,
    health: Arc<Health>,
) {
    let mut batch = Vec::new();
    while let Some(first) = queue.recv().await {
        let (mut command, mut keys) = (redis::cmd("MGET"), 0);
        let mut next = Some(first);
        while let Some(lookup) = next {
            command.arg(&lookup.keys);
            keys += lookup.keys.len();
            batch.push(lookup);
            next = if keys < BATCH_KEYS { queue.try_recv().ok() } else { None };
        }
        let found = command.query_async::<Vec<Found>>(&mut connection).await;
        let Ok(found) = note_failure(found, &health) else { return };
        let mut found = found.into_iter();
        for Lookup { keys, reply } in batch.drain(..) {
            // The request may have gone away.
            let _ = reply.send(found.by_ref().take(keys.len()).collect());
        }
    }
}
