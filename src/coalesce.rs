//! Lets concurrent requests for one key share a load, but only a load that began after they
//! arrived: one already under way may have read a row that has since been replaced.
//!
//! Only requests of one caller share, since a load waits, and can be refused, as its caller's share says.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;

use crate::shares;

/// A caller's name, and what they want.
type Key = (Option<Arc<str>>, String);

pub struct Coalescer<T>(Mutex<HashMap<Key, Arc<Gate<T>>>>);

struct Gate<T> {
    /// How many requests hold this gate. Changed only under the map's lock.
    visitors: AtomicU64,
    /// How many loads have begun.
    begun: AtomicU64,
    /// The latest load's number and result. Locked while a load runs.
    latest: tokio::sync::Mutex<Option<(u64, T)>>,
}

impl<T> Default for Coalescer<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Coalescer<T> {
    pub async fn share(&self, key: &str, load: impl Future<Output = T>) -> T {
        let visit = Visit::new(self, (shares::caller_name(), key.to_owned()));
        let gate = &visit.gate;
        let begun_before_arrival = gate.begun.load(Ordering::SeqCst);
        let mut latest = gate.latest.lock().await;
        if let Some((number, result)) = &*latest
            && *number > begun_before_arrival
        {
            return result.clone();
        }
        let number = gate.begun.fetch_add(1, Ordering::SeqCst) + 1;
        let result = load.await;
        *latest = Some((number, result.clone()));
        result
    }
}

/// Keeps a key's gate in the map for as long as a request is at it.
struct Visit<'a, T> {
    coalescer: &'a Coalescer<T>,
    key: Key,
    gate: Arc<Gate<T>>,
}

impl<'a, T> Visit<'a, T> {
    fn new(coalescer: &'a Coalescer<T>, key: Key) -> Self {
        let mut gates = coalescer.0.lock();
        let gate = gates.entry(key.clone()).or_insert_with(|| {
            Arc::new(Gate { visitors: 0.into(), begun: 0.into(), latest: None.into() })
        });
        gate.visitors.fetch_add(1, Ordering::Relaxed);
        Self { coalescer, key, gate: gate.clone() }
    }
}

impl<T> Drop for Visit<'_, T> {
    fn drop(&mut self) {
        let mut gates = self.coalescer.0.lock();
        if self.gate.visitors.fetch_sub(1, Ordering::Relaxed) == 1 {
            gates.remove(&self.key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn latecomers_share_the_next_load_and_never_the_one_under_way() {
        let coalescer = Coalescer::default();
        let load = |result| {
            coalescer.share("key", async move {
                tokio::task::yield_now().await;
                result
            })
        };
        let results = futures_util::future::join_all([1, 2, 3, 4].map(load)).await;
        assert_eq!(results, [1, 2, 2, 2]);
        assert!(coalescer.0.lock().is_empty());
    }
}
