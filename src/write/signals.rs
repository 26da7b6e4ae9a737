//! How one instance's writes and background loops wake each other. Other instances find out at their next poll.

use std::{
    sync::atomic::{AtomicBool, AtomicI64, Ordering},
    time::Duration,
};

use tokio::{
    sync::{Notify, watch},
    time::timeout,
};

use crate::domain::Instant;

/// How soon the collector or the sender notices what another instance has left for it.
pub const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The same while no webhook is stored, when there is only that to look for.
pub const IDLE_POLL_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Signals {
    /// When the collector will wake by itself, in milliseconds.
    collector_wakes: AtomicI64,
    collector: Notify,
    pub sender: Notify,
    pub retries_are_due: AtomicBool,
    /// The sender has recorded how some attempts went.
    pub recorded: watch::Sender<()>,
    pub rollout_started: Notify,
}

impl Signals {
    /// A user's clock reaches something at the real time `at`.
    pub fn collect_at(&self, at: Instant) {
        if at.ms() < self.collector_wakes.load(Ordering::SeqCst) {
            self.collector.notify_one();
        }
    }

    /// For the collector, before it looks. Until it sleeps, any news makes it look again.
    pub fn collector_is_looking(&self) {
        self.collector_wakes.store(i64::MAX, Ordering::SeqCst);
    }

    pub async fn collector_sleeps(&self, longest: Duration) {
        let ms = longest.as_millis().try_into().unwrap_or(i64::MAX);
        self.collector_wakes.store(Instant::now().plus_ms(ms).ms(), Ordering::SeqCst);
        let _ = timeout(longest, self.collector.notified()).await;
    }
}
