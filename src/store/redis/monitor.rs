//! Keeps a link to a Redis that can do the job, or knows why there is none.

use std::{
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use anyhow::anyhow;
use parking_lot::RwLock;
use redis::{ConnectionAddr, Script, aio::MultiplexedConnection};
use tokio::time::sleep;

use super::{
    address::Address,
    link::Link,
    pool::{ServerPool, failure, server_id},
};
use crate::logging::Outage;

const CHECK_INTERVAL: Duration = Duration::from_millis(125);
const SENTINEL_INTERVAL: Duration = Duration::from_secs(1);
/// The pause between two tries to connect doubles up to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
/// A link that fails sooner counts as a try that has failed.
const SHORTEST_GOOD_LINK: Duration = Duration::from_secs(1);

static TRY_COMMANDS: LazyLock<Script> =
    LazyLock::new(|| Script::new(include_str!("try_commands.lua")));
static UNUSABLE: Outage = Outage::new("Redis is unusable; reading from Postgres");

pub struct Redis {
    address: Address,
    /// Never left set; deleting it shows that Redis takes writes.
    probe_key: String,
    state: RwLock<State>,
}

enum State {
    Untried,
    Linked(Arc<Link>),
    /// Why, in words that name no address.
    Unusable(String),
}

impl Redis {
    pub fn new(address: Address, key_prefix: &str) -> Self {
        Self { address, probe_key: format!("{key_prefix}probe"), state: State::Untried.into() }
    }

    pub fn link(&self) -> Option<Arc<Link>> {
        match &*self.state.read() {
            State::Linked(link) if link.is_usable() => Some(link.clone()),
            _ => None,
        }
    }

    pub fn has_been_tried(&self) -> bool {
        !matches!(*self.state.read(), State::Untried)
    }

    pub fn problem(&self) -> Option<String> {
        match &*self.state.read() {
            State::Untried => Some("it has not been reached yet".into()),
            State::Linked(link) => (!link.is_usable()).then(|| "the link to it has failed".into()),
            State::Unusable(problem) => Some(problem.clone()),
        }
    }

    /// Connects now, and whenever the link fails.
    pub async fn stay_connected(self: Arc<Self>) {
        let mut pause = Duration::ZERO;
        loop {
            pause = if self.use_one_link().await >= SHORTEST_GOOD_LINK {
                Duration::ZERO
            } else {
                (2 * pause).clamp(CHECK_INTERVAL, LONGEST_PAUSE)
            };
            sleep(pause).await;
        }
    }

    /// Returns how long it has lasted.
    async fn use_one_link(&self) -> Duration {
        let (link, address) = match self.connect().await {
            Ok(connected) => connected,
            Err(cause) => {
                if self.problem() != Some(cause.to_string()) {
                    UNUSABLE.ended();
                }
                UNUSABLE.failed(&cause);
                *self.state.write() = State::Unusable(cause.to_string());
                return Duration::ZERO;
            }
        };
        *self.state.write() = State::Linked(link.clone());
        tracing::info!("connected to Redis");
        let connected = Instant::now();
        tokio::select! {
            () = self.until_it_fails(&link) => {}
            () = self.until_it_moves(&address) => {}
        }
        link.give_up();
        connected.elapsed()
    }

    async fn connect(&self) -> anyhow::Result<(Arc<Link>, ConnectionAddr)> {
        let server = self.address.find().await?;
        let address = server.addr().clone();
        let pool = ServerPool::new(server, &self.probe_key)?;
        let (mut reads, lookups) = (pool.connection().await?, pool.connection().await?);
        self.try_commands(&mut reads).await?;
        Ok((Arc::new(Link::new(pool, reads, lookups)), address))
    }

    async fn until_it_fails(&self, link: &Link) {
        loop {
            sleep(CHECK_INTERVAL).await;
            let connection = &mut link.connection();
            // A failover or a first replica changes the id with no reconnection.
            let is_same = link.is_usable()
                && server_id(connection, &self.probe_key)
                    .await
                    .is_ok_and(|id| id == link.server_id);
            if !is_same || (link.has_refused() && self.try_commands(connection).await.is_err()) {
                return;
            }
        }
    }

    /// While no Sentinel answers, the primary is taken to be where it was.
    async fn until_it_moves(&self, address: &ConnectionAddr) {
        loop {
            sleep(SENTINEL_INTERVAL).await;
            if self.address.find().await.is_ok_and(|server| server.addr() != address) {
                return;
            }
        }
    }

    async fn try_commands(&self, connection: &mut MultiplexedConnection) -> anyhow::Result<()> {
        // The pool sends these at each checkout. If they were refused, it would connect anew each time.
        for command in ["UNWATCH", "PING"] {
            let tried = redis::cmd(command).exec_async(connection).await;
            tried.map_err(|error| failure(&error, &format!("it refuses the command {command}")))?;
        }
        let no_scripts =
            |error| failure(&error, "it refuses Lua scripts: SCRIPT LOAD and EVALSHA are needed");
        TRY_COMMANDS.load_async(connection).await.map_err(no_scripts)?;
        let refused: Option<String> =
            TRY_COMMANDS.key(&self.probe_key).invoke_async(connection).await.map_err(no_scripts)?;
        refused.map_or(Ok(()), |command| Err(anyhow!("it refuses the command {command}")))
    }
}
