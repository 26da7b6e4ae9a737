//! How one instance's writes and background loops wake each other. Other instances find out at their next poll.

use std::{
    sync::atomic::{AtomicI64, Ordering},
    time::Duration,
};

use tokio::{
    sync::{Notify, watch},
    time::{sleep, timeout},
};

use crate::domain::Instant;

/// How soon the collector or the sender notices what another instance has left for it.
pub const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The same while no webhook is stored, when there is only that to look for.
pub const IDLE_POLL_INTERVAL: Duration = Duration::from_secs(5);
/// For how long after its last sign a peak is taken to go on.
const PEAK_MS: i64 = 200;
const GIVING_WAY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Signals {
    /// When the collector will wake by itself, in milliseconds.
    collector_wakes: AtomicI64,
    collector: Notify,
    pub sender: Notify,
    /// The sender has recorded how some attempts went.
    pub recorded: watch::Sender<()>,
    pub rollout_started: Notify,
    /// Until when ordinary users' reminders are known to be waiting in great numbers, in milliseconds.
    peak_ends: AtomicI64,
}

impl Signals {
    /// A user's clock reaches something at the real time `at`.
    pub fn collect_at(&self, at: Instant) {
        if at.ms() < self.collector_wakes.load(Ordering::SeqCst) {
            self.collector.notify_one();
        }
    }

    pub fn note_peak(&self) {
        self.peak_ends.store(Instant::now().plus_ms(PEAK_MS).ms(), Ordering::Relaxed);
    }

    /// For each write that can wait. It slows such work during a peak, and never stops it.
    pub async fn give_way_to_peak(&self) {
        if Instant::now().ms() < self.peak_ends.load(Ordering::Relaxed) {
            sleep(GIVING_WAY).await;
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
