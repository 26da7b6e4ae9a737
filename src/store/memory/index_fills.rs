//! The indexes that are being copied to Redis, or are waiting to be.

use indexmap::IndexSet;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    coalesce::Coalescer,
    domain::{RefType, UserId},
};

/// More than this wait for their next miss.
const MAX_WAITING: usize = 256;

#[derive(Default)]
pub struct IndexFills {
    /// For each index, what its readers that miss at one moment share.
    pub misses: Coalescer<()>,
    waiting: Mutex<IndexSet<(UserId, RefType)>>,
    added: Notify,
}

impl IndexFills {
    /// Leaves an index that is too large for a reader to wait for to the background.
    pub fn add(&self, user: &UserId, ref_type: &RefType) {
        let mut waiting = self.waiting.lock();
        if waiting.len() < MAX_WAITING {
            waiting.insert((user.clone(), ref_type.clone()));
            self.added.notify_one();
        }
    }

    pub async fn next(&self) -> (UserId, RefType) {
        loop {
            if let Some(next) = self.waiting.lock().shift_remove_index(0) {
                return next;
            }
            self.added.notified().await;
        }
    }
}
