//! The keys of users who were erased while this instance could not reach Redis. What they hold is never served
//! again. It is deleted when Redis is back all the same, rather than left there until its TTL ends.

use std::collections::BTreeSet;

use parking_lot::Mutex;

const MAX_KEYS: usize = 100_000;
const KEYS_A_SWEEP: usize = 5000;

#[derive(Default)]
pub struct ErasedKeys(Mutex<BTreeSet<String>>);

impl ErasedKeys {
    pub fn add(&self, keys: &BTreeSet<String>) {
        let mut kept = self.0.lock();
        if kept.len() < MAX_KEYS {
            kept.extend(keys.iter().cloned());
        }
    }

    pub fn some(&self) -> Vec<String> {
        self.0.lock().iter().take(KEYS_A_SWEEP).cloned().collect()
    }

    pub fn forget(&self, deleted: &[String]) {
        let mut kept = self.0.lock();
        for key in deleted {
            kept.remove(key);
        }
    }
}
