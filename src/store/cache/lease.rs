//! How long this instance may go on serving hits without another look at the outbox.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

/// Not a setting, because the promise holds only if every instance has the same one.
pub const LEASE: Duration = Duration::from_secs(1);

pub struct Lease {
    origin: Instant,
    /// Microseconds after `origin`.
    ends: AtomicU64,
}

impl Lease {
    /// An instance starts without one.
    pub fn new() -> Self {
        Self { origin: Instant::now(), ends: AtomicU64::new(0) }
    }

    pub fn is_held(&self) -> bool {
        self.micros(Instant::now()) < self.ends.load(Ordering::Acquire)
    }

    /// Every write that committed before `swept` is known to have been invalidated.
    pub fn renew(&self, swept: Instant) {
        self.ends.store(self.micros(swept + LEASE), Ordering::Release);
    }

    fn micros(&self, instant: Instant) -> u64 {
        instant.duration_since(self.origin).as_micros().try_into().unwrap_or(u64::MAX)
    }
}
