//! Keeps a link to a Redis that can do the job, or knows why there is none.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use anyhow::{Context, anyhow};
use parking_lot::RwLock;
use redis::{ConnectionAddr, Script, aio::MultiplexedConnection};
use tokio::time::sleep;

use super::{
    address::Address,
    link::Link,
    pool::{ServerPool, server_id},
};
use crate::logging::Outage;

const CHECK_INTERVAL: Duration = Duration::from_millis(125);
const SENTINEL_INTERVAL: Duration = Duration::from_secs(1);

static TRY_COMMANDS: LazyLock<Script> =
    LazyLock::new(|| Script::new(include_str!("try_commands.lua")));
static UNUSABLE: Outage = Outage::new("Redis is unusable; reading from Postgres");

pub struct Redis {
    address: Address,
    /// Never left set; deleting it shows that Redis takes writes.
    probe_key: String,
    /// The link, or why there is none, in words that name no address.
    current: RwLock<Result<Arc<Link>, String>>,
}

impl Redis {
    pub fn new(address: Address, key_prefix: &str) -> Self {
        let current = RwLock::new(Err("it has not been reached yet".into()));
        Self { address, probe_key: format!("{key_prefix}probe"), current }
    }

    pub fn link(&self) -> Option<Arc<Link>> {
        let current = self.current.read();
        current.as_ref().ok().filter(|link| link.is_usable()).cloned()
    }

    pub fn problem(&self) -> Option<String> {
        self.current.read().as_ref().err().cloned()
    }

    /// Connects now, and whenever the link fails.
    pub async fn stay_connected(self: Arc<Self>) {
        loop {
            let connected = self.connect().await;
            let current = connected.as_ref().map(|it| it.0.clone()).map_err(ToString::to_string);
            *self.current.write() = current;
            if let Some((link, address)) = UNUSABLE.watch(connected) {
                tracing::info!("connected to Redis");
                tokio::select! {
                    () = self.until_it_fails(&link) => {}
                    () = self.until_it_moves(&address) => {}
                }
                link.give_up();
            } else {
                sleep(CHECK_INTERVAL).await;
            }
        }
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
            tried.with_context(|| format!("it refuses the command {command}"))?;
        }
        let no_scripts = "it refuses Lua scripts: SCRIPT LOAD and EVALSHA are needed";
        TRY_COMMANDS.load_async(connection).await.context(no_scripts)?;
        let refused: Option<String> =
            TRY_COMMANDS.key(&self.probe_key).invoke_async(connection).await.context(no_scripts)?;
        refused.map_or(Ok(()), |command| Err(anyhow!("it refuses the command {command}")))
    }
}
