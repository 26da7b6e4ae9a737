//! Real time, for which Postgres's clock is the authority. The system's clock is used while it is within a
//! second of that.
//!
//! Postgres's clock is followed on the monotonic clock between two readings. So it costs no SQL, and a step of
//! the system's clock never shows, not even until the next reading.

use std::{
    sync::{
        LazyLock,
        atomic::{AtomicBool, AtomicI64, Ordering::Relaxed},
    },
    time::Instant,
};

use jiff::{SignedDuration, Timestamp};

const TOLERATED_US: i64 = 1_000_000;
/// Less, so that a clock at the limit does not make time jump to and fro.
const TRUSTED_AGAIN_US: i64 = TOLERATED_US / 2;

pub static REAL_TIME: LazyLock<RealTime> = LazyLock::new(|| RealTime {
    started: Instant::now(),
    postgres_at_start_us: system_us().into(),
    is_corrected: false.into(),
});

pub struct RealTime {
    started: Instant,
    /// What Postgres's clock showed when this was `started`, to judge by its latest reading.
    postgres_at_start_us: AtomicI64,
    is_corrected: AtomicBool,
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

    /// How far the system's clock is ahead of Postgres's.
    pub fn skew(&self) -> SignedDuration {
        SignedDuration::from_micros(system_us() - self.postgres_us())
    }

    /// Postgres's clock has shown `reading_us` at some moment from `asked` to now. Only an estimate that this
    /// rules out is changed, and by as little as possible, so a slow reply moves nothing.
    pub fn note_postgres_reading(&self, asked: Instant, reading_us: i64) {
        let [least, most] = [Instant::now(), asked].map(|at| reading_us - self.since_start_us(at));
        self.postgres_at_start_us.fetch_max(least, Relaxed);
        self.postgres_at_start_us.fetch_min(most, Relaxed);
        let limit = if self.is_corrected() { TRUSTED_AGAIN_US } else { TOLERATED_US };
        self.is_corrected.store(self.skew().abs() > SignedDuration::from_micros(limit), Relaxed);
    }

    fn postgres_us(&self) -> i64 {
        self.postgres_at_start_us.load(Relaxed) + self.since_start_us(Instant::now())
    }

    fn since_start_us(&self, at: Instant) -> i64 {
        at.saturating_duration_since(self.started).as_micros().try_into().unwrap_or(i64::MAX)
    }
}

fn system_us() -> i64 {
    Timestamp::now().as_microsecond()
}
