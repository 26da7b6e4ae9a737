//! The keys of users and timelines that were deleted while this instance could not reach Redis. What they hold is never
//! served again. They are deleted when Redis is back all the same, so that an erased user does not stay there until a TTL ends.

use std::collections::BTreeSet;

use parking_lot::Mutex;

const MAX_KEYS: usize = 100_000;
const BATCH: usize = 5000;

#[derive(Default)]
pub struct LeftBehind(Mutex<BTreeSet<String>>);

impl LeftBehind {
    pub fn add(&self, keys: &BTreeSet<String>) {
        let mut kept = self.0.lock();
        if kept.len() < MAX_KEYS {
            kept.extend(keys.iter().cloned());
        }
    }

    pub fn next_batch(&self) -> Vec<String> {
        self.0.lock().iter().take(BATCH).cloned().collect()
    }

    pub fn forget(&self, deleted: &[String]) {
        let mut kept = self.0.lock();
        for key in deleted {
            kept.remove(key);
        }
    }
}
