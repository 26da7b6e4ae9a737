//! Watches whether Postgres can be reached.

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

use super::connector::{CONNECT_TIMEOUT, Connector, PING_TIMEOUT, check_primary};

const PING_INTERVAL: Duration = Duration::from_millis(250);

pub struct Monitor {
    connector: Connector,
    reachable: watch::Sender<bool>,
    reconnections: AtomicU64,
}

impl Monitor {
    pub fn new(connector: Connector) -> Self {
        Self { connector, reachable: watch::Sender::new(true), reconnections: 0.into() }
    }

    pub fn is_reachable(&self) -> bool {
        *self.reachable.borrow()
    }

    pub async fn until_unreachable(&self) {
        let _ = self.reachable.subscribe().wait_for(|reachable| !reachable).await;
    }

    /// How often it has had to connect. Each time, another server may have answered.
    pub fn reconnections(&self) -> u64 {
        self.reconnections.load(Ordering::SeqCst)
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
    async fn check(&self, connection: Option<PgConnection>) -> anyhow::Result<PgConnection> {
        let connect_timeout = if connection.is_some() { PING_TIMEOUT } else { CONNECT_TIMEOUT };
        if let Some(mut open) = connection
            && matches!(timeout(PING_TIMEOUT, check_primary(&mut open)).await, Ok(Ok(())))
        {
            return Ok(open);
        }
        let connected = timeout(connect_timeout, self.connector.connect()).await;
        self.reconnections.fetch_add(1, Ordering::SeqCst);
        Ok(connected.map_err(|_| anyhow!("it does not answer"))??)
    }
}
