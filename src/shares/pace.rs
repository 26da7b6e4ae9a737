//! A user may have two connections to Postgres, so that a slow query does not hold up their quick ones, and
//! two threads. Kept busy, those would take every core of a small machine. So over time they get one of each.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// How far ahead of that pace a burst may get unnoticed.
const BURST: Duration = Duration::from_millis(500);
const LONGEST_REST: Duration = Duration::from_secs(1);

/// When all use so far would have ended, had each waited for the one before.
#[derive(Default)]
pub struct Pace(Mutex<Option<Instant>>);

impl Pace {
    pub fn note_use(&self, from: Instant, until: Instant) {
        let mut end = self.0.lock();
        let start = end.map_or(from, |end| end.max(from));
        *end = Some((start + (until - from)).min(until + BURST + LONGEST_REST));
    }

    /// How long a use that could begin `now` has to wait.
    pub fn rest(&self, now: Instant) -> Duration {
        self.0.lock().map_or(Duration::ZERO, |end| end.saturating_duration_since(now + BURST))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many uses of 10 ms end within 10 seconds, if each is followed by the next as soon as it may be.
    fn uses(at_a_time: usize) -> usize {
        let (pace, start, each) = (Pace::default(), Instant::now(), Duration::from_millis(10));
        let (mut now, mut count) = (start, 0);
        while now < start + Duration::from_secs(10) {
            now += pace.rest(now);
            (0..at_a_time).for_each(|_| pace.note_use(now, now + each));
            (now, count) = (now + each, count + at_a_time);
        }
        count
    }

    #[test]
    fn one_at_a_time_never_waits_and_two_get_only_a_burst_more() {
        assert_eq!((uses(1), uses(2)), (1000, 1052));
    }
}
