//! Tells event streams, on every instance, that their user may have changed.
//!
//! A notice is only a hint to read again, so losing one delays a stream and never misleads it.
//! Notices go through Postgres, which is there when Redis is not, and in batches after the writes
//! have settled: a NOTIFY inside each write would make all commits wait for each other.

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use sqlx::Executor;
use tokio::{
    sync::{Notify, watch},
    time::{sleep, timeout},
};

use super::Postgres;
use crate::{domain::UserId, logging::Outage};

const CHANNEL: &str = "timemachine";
/// A quiet connection is checked this often, since a dead one is just as quiet.
const CHECK_INTERVAL: Duration = Duration::from_secs(5);

static NOT_LISTENING: Outage =
    Outage::new("not listening for changes; event streams fall back on their heartbeat");

pub struct Changes {
    postgres: Postgres,
    watchers: Mutex<HashMap<UserId, watch::Sender<()>>>,
    unsent: Mutex<HashSet<UserId>>,
    added: Notify,
}

/// One stream's interest in one user.
pub struct Watch {
    changes: Arc<Changes>,
    user: UserId,
    receiver: Option<watch::Receiver<()>>,
}

impl Changes {
    pub fn new(postgres: Postgres) -> Self {
        let (watchers, unsent, added) = Default::default();
        Self { postgres, watchers, unsent, added }
    }

    /// Call this before the first read, so that no change falls between the two.
    pub fn watch(self: &Arc<Self>, user: &UserId) -> Watch {
        let receiver = self.watchers.lock().entry(user.clone()).or_default().subscribe();
        Watch { changes: self.clone(), user: user.clone(), receiver: Some(receiver) }
    }

    pub fn announce(&self, user: &UserId) {
        self.wake(user);
        self.unsent.lock().insert(user.clone());
        self.added.notify_one();
    }

    pub async fn send(&self) {
        let users = mem::take(&mut *self.unsent.lock());
        if !users.is_empty() {
            let query =
                sqlx::query("SELECT pg_notify($1, user_id) FROM unnest($2::text[]) user_id");
            let _ = self.postgres.execute(query.bind(CHANNEL).bind(Vec::from_iter(users))).await;
        }
    }

    fn wake(&self, user: &UserId) {
        if let Some(watchers) = self.watchers.lock().get(user) {
            watchers.send_replace(());
        }
    }

    pub async fn send_forever(self: Arc<Self>) {
        loop {
            self.added.notified().await;
            self.send().await;
            sleep(Duration::from_millis(50)).await;
        }
    }

    pub async fn listen_forever(self: Arc<Self>) {
        loop {
            let Err(error) = self.listen().await;
            NOT_LISTENING.failed(&error);
            sleep(Duration::from_millis(250)).await;
        }
    }

    async fn listen(&self) -> anyhow::Result<std::convert::Infallible> {
        let mut listener = timeout(CHECK_INTERVAL, self.postgres.listener(CHANNEL)).await??;
        NOT_LISTENING.ended();
        loop {
            match timeout(CHECK_INTERVAL, listener.recv()).await {
                Ok(notice) => self.wake(&UserId::from_stored(notice?.payload())),
                Err(_) => {
                    timeout(CHECK_INTERVAL, listener.execute("SELECT")).await??;
                }
            }
        }
    }
}

impl Watch {
    pub async fn changed(&mut self) {
        if let Some(receiver) = &mut self.receiver {
            // The sender stays in the map for as long as it has a receiver.
            let _ = receiver.changed().await;
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut watchers = self.changes.watchers.lock();
        self.receiver = None;
        if watchers.get(&self.user).is_some_and(watch::Sender::is_closed) {
            watchers.remove(&self.user);
        }
    }
}
