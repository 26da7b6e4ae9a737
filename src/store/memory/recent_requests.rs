//! When this instance admitted each caller's requests of the last minute. That is a part of what Redis
//! counts, so it refuses nothing that Redis would admit, and it keeps a limit in force without Redis.

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use quick_cache::sync::Cache;

pub const WINDOW: Duration = Duration::from_mins(1);
/// Past this many keys, those that are seldom used are forgotten.
const MAX_KEYS: usize = 50_000;

/// Under each key, oldest first.
pub struct RecentRequests(Cache<String, Arc<Mutex<VecDeque<Instant>>>>);

impl Default for RecentRequests {
    fn default() -> Self {
        Self(Cache::new(MAX_KEYS))
    }
}

impl RecentRequests {
    /// Counts a request at `now`, or says how long until one is allowed.
    pub fn admit(&self, key: &str, limit: u32, now: Instant) -> Result<(), Duration> {
        let Ok(times) = self.0.get_or_insert_with(key, || Ok::<_, Infallible>(Arc::default()));
        let mut times = times.lock();
        while times.pop_front_if(|time| *time + WINDOW <= now).is_some() {}
        if times.len() >= limit as usize {
            return Err(times[0] + WINDOW - now);
        }
        times.push_back(now);
        Ok(())
    }

    /// For a request that was counted here and then refused.
    pub fn take_back(&self, key: &str) {
        if let Some(times) = self.0.peek(key) {
            times.lock().pop_back();
        }
    }

    pub fn forget_idle(&self) {
        self.0.retain(|_, times| times.lock().back().is_some_and(|last| last.elapsed() < WINDOW));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_slides_and_a_refusal_is_not_counted() {
        let (recent, start) = (RecentRequests::default(), Instant::now());
        let admit = |key, second| {
            let admitted = recent.admit(key, 2, start + Duration::from_secs(second));
            admitted.map_err(|wait| wait.as_secs())
        };
        let seconds = [0, 20, 45, 60, 70, 80];
        let expected = [Ok(()), Ok(()), Err(15), Ok(()), Err(10), Ok(())];
        assert_eq!(seconds.map(|second| admit("a", second)), expected);
        assert_eq!(admit("b", 81), Ok(()));
        recent.take_back("a");
        assert_eq!([admit("a", 81), admit("a", 81)], [Ok(()), Err(39)]);
    }
}
