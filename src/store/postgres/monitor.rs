//! Watches whether Postgres can be reached, and whether it may have gone back to older data.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::anyhow;
use sqlx::PgConnection;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::connector::{CONNECT_TIMEOUT, Connector, PING_TIMEOUT};

const PING_INTERVAL: Duration = Duration::from_millis(250);

pub struct Monitor {
    connector: Connector,
    reachable: watch::Sender<bool>,
    generation: AtomicU64,
}

/// A connection, and the `storage_id()` that it last gave.
type Watched = (PgConnection, String);

impl Monitor {
    pub fn new(connector: Connector) -> Self {
        Self { connector, reachable: watch::Sender::new(true), generation: 0.into() }
    }

    pub fn is_reachable(&self) -> bool {
        *self.reachable.borrow()
    }

    pub async fn until_unreachable(&self) {
        let _ = self.reachable.subscribe().wait_for(|reachable| !reachable).await;
    }

    /// Rises when another server may have answered, and when tables were restored. Either can give out
    /// version numbers again, so what was read in an earlier generation must not be used.
    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::SeqCst)
    }

    pub async fn run(self: Arc<Self>) {
        let mut connection = None;
        loop {
            let checked = self.check(connection.take()).await;
            if self.is_reachable() != checked.is_ok() {
                self.reachable.send_replace(checked.is_ok());
                match &checked {
                    Ok(_) => tracing::info!("Postgres is reachable again"),
                    Err(error) => {
                        tracing::warn!(cause = error.to_string(), "Postgres is unreachable");
                    }
                }
            }
            connection = checked.ok();
            sleep(PING_INTERVAL).await;
        }
    }

    /// Postgres counts as unreachable only when a query and then a fresh connection both fail.
    async fn check(&self, watched: Option<Watched>) -> anyhow::Result<Watched> {
        let connect_timeout = if watched.is_some() { PING_TIMEOUT } else { CONNECT_TIMEOUT };
        if let Some((mut open, before)) = watched
            && let Ok(Ok(id)) = timeout(PING_TIMEOUT, self.connector.storage_id(&mut open)).await
        {
            self.generation.fetch_add((id != before).into(), Ordering::SeqCst);
            return Ok((open, id));
        }
        let connect = async {
            let mut connection = self.connector.connect().await?;
            self.connector.storage_id(&mut connection).await.map(|id| (connection, id))
        };
        let connected = timeout(connect_timeout, connect).await;
        self.generation.fetch_add(1, Ordering::SeqCst);
        Ok(connected.map_err(|_| anyhow!("it does not answer"))??)
    }
}
