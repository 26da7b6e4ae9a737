//! Real time, for which Postgres's clock is the authority. The system's clock is used while it is within a
//! second of that.
//!
//! Between two readings, Postgres's clock is worked out from the machine's uptime. So it costs no SQL, and a
//! large step of the system's clock does not show, not even until the next reading.

use std::sync::{
    LazyLock,
    atomic::{AtomicBool, AtomicI64, Ordering::Relaxed},
};

use jiff::{SignedDuration, Timestamp};
use nix::{
    sys::time::TimeValLike,
    time::{ClockId, clock_gettime},
};

const TOLERATED_US: i64 = 1_000_000;
/// Less, so that a clock at the limit does not make time jump to and fro.
const TRUSTED_AGAIN_US: i64 = TOLERATED_US / 2;

pub static REAL_TIME: LazyLock<RealTime> = LazyLock::new(|| RealTime {
    postgres_at_boot_us: (system_us() - uptime_us()).into(),
    is_corrected: false.into(),
    was_ever_corrected: false.into(),
});

pub struct RealTime {
    /// What Postgres's clock showed when this machine booted, to judge by its latest reading.
    postgres_at_boot_us: AtomicI64,
    is_corrected: AtomicBool,
    was_ever_corrected: AtomicBool,
}

impl RealTime {
    pub fn now_ms(&self) -> i64 {
        let (system, postgres) = (system_us(), self.postgres_us());
        let is_off = self.is_corrected() || (system - postgres).abs() > TOLERATED_US;
        if is_off { postgres } else { system }.div_euclid(1000)
    }

    /// Whether the latest reading has put the system's clock out of use.
    pub fn is_corrected(&self) -> bool {
        self.is_corrected.load(Relaxed)
    }

    pub fn was_ever_corrected(&self) -> bool {
        self.was_ever_corrected.load(Relaxed)
    }

    /// How far the system's clock is ahead of Postgres's.
    pub fn skew(&self) -> SignedDuration {
        SignedDuration::from_micros(system_us() - self.postgres_us())
    }

    /// Postgres's clock has shown `reading_us` at some moment from the uptime `asked_us` to now. Only an estimate
    /// that this rules out is changed, and by as little as possible, so a slow reply moves nothing.
    pub fn note_postgres_reading(&self, asked_us: i64, reading_us: i64) {
        self.postgres_at_boot_us.fetch_max(reading_us - uptime_us(), Relaxed);
        self.postgres_at_boot_us.fetch_min(reading_us - asked_us, Relaxed);
        let limit = if self.is_corrected() { TRUSTED_AGAIN_US } else { TOLERATED_US };
        let is_off = self.skew().abs() > SignedDuration::from_micros(limit);
        self.is_corrected.store(is_off, Relaxed);
        self.was_ever_corrected.fetch_or(is_off, Relaxed);
    }

    fn postgres_us(&self) -> i64 {
        self.postgres_at_boot_us.load(Relaxed) + uptime_us()
    }
}

/// Nobody can set it, and it goes on while the machine sleeps, which `std::time::Instant` does not.
pub fn uptime_us() -> i64 {
    #[cfg(target_os = "linux")]
    let clock = ClockId::CLOCK_BOOTTIME;
    #[cfg(not(target_os = "linux"))]
    let clock = ClockId::CLOCK_MONOTONIC;
    clock_gettime(clock).expect("the system has this clock").num_microseconds()
}

fn system_us() -> i64 {
    Timestamp::now().as_microsecond()
}
