//! Handing out a pool's connections in turn, also while Postgres gives the pool fewer than it may have.

use std::{sync::Arc, time::Duration};

use deadpool::managed::{Object, Pool, PoolError};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, sleep, timeout_at},
};

use super::{connector::Connector, failure};
use crate::{
    error::{Error, Overload, Result, Unavailable},
    logging::Outage,
};

/// Longer than a try at connecting, so that one who has tried in vain can still wait.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// For how long a slot is out of use after no connection could be opened for it.
const REST: Duration = Duration::from_secs(5);

static NO_CONNECTION: Outage = Outage::new("cannot open a connection to Postgres");

/// A slot is the right to use one connection of the pool, and to open it if none is idle.
pub struct Slots {
    pub pool: Pool<Connector>,
    free: Arc<Semaphore>,
    /// Each who waits for a slot holds a copy.
    waiting: Arc<()>,
}

/// The connection comes first, so that it is back in the pool before its slot is free.
pub struct Slot {
    pub connection: Object<Connector>,
    _permit: OwnedSemaphorePermit,
}

impl Slots {
    pub fn new(connector: Connector, size: u16) -> Arc<Self> {
        let free = Arc::new(Semaphore::new(size.into()));
        Arc::new(Self { pool: connector.pool(size), free, waiting: Arc::default() })
    }

    pub fn waiting(&self) -> usize {
        Arc::strong_count(&self.waiting) - 1
    }

    pub async fn take(&self) -> Result<Slot> {
        let (deadline, _waiting) = (Instant::now() + LONGEST_WAIT, self.waiting.clone());
        while let Ok(Ok(permit)) = timeout_at(deadline, self.free.clone().acquire_owned()).await {
            let error = match self.pool.get().await {
                Ok(connection) => return Ok(Slot { connection, _permit: permit }),
                Err(error) => error,
            };
            NO_CONNECTION.failed(&error);
            if self.pool.status().size == 0 {
                return Err(Error::Unavailable(match error {
                    PoolError::Backend(error) => failure::of_connecting(&error),
                    other => Unavailable::Unreachable(other.to_string()),
                }));
            }
            // With this slot out of use, the next to come free is one that has a connection.
            tokio::spawn(async move {
                sleep(REST).await;
                drop(permit);
            });
        }
        Err(Error::Overloaded(Overload::PoolTimeout))
    }
}
