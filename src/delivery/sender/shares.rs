//! What the sender has in hand for each webhook, and how much more each may have.

use std::{collections::HashMap, sync::Arc};

use tokio::sync::Semaphore;

use super::attempts::{ClaimEnd, Finished};
use crate::{
    domain::Instant,
    store::{
        Endpoints, column,
        delivery::queues::{ClaimedQueue, QueueKey, Room},
    },
};

/// One webhook's first attempts in flight, and its retries.
pub const CONNECTIONS: usize = 64;
const RETRIES: usize = 32;
/// Fewer than the connections, so that some are always free for a user with little to send.
const LONG_QUEUES: usize = 48;
/// The other queues in hand: of one webhook, and of all together, which bounds their memory.
const QUEUES: usize = 512;
const ALL_QUEUES: usize = 2048;

#[derive(Default)]
pub struct Shares {
    by_webhook: HashMap<i64, Share>,
    /// Each with whether it was claimed as a long one.
    in_hand: HashMap<QueueKey, (ClaimEnd, bool)>,
}

struct Share {
    connections: Arc<Semaphore>,
    queues: usize,
    long_queues: usize,
    retries: usize,
}

impl Share {
    fn count_of(&mut self, is_long: bool) -> &mut usize {
        if is_long { &mut self.long_queues } else { &mut self.queues }
    }
}

impl Shares {
    pub fn room_for_queues(&mut self, Endpoints(all): &Endpoints) -> Vec<Room> {
        let kinds = [(false, QUEUES.min(ALL_QUEUES / all.len().max(1))), (true, LONG_QUEUES)];
        let of_one = |webhook_id| {
            kinds.map(|(is_long, most)| {
                let count = most.saturating_sub(*self.of(webhook_id).count_of(is_long));
                Room { webhook_id, is_long, count }
            })
        };
        all.iter().map(|it| it.id).flat_map(of_one).collect()
    }

    /// By each webhook's id.
    pub fn room_for_retries(&self, Endpoints(all): &Endpoints) -> Vec<(i64, usize)> {
        column(all, |it| (it.id, RETRIES - self.by_webhook.get(&it.id).map_or(0, |it| it.retries)))
    }

    pub fn has_full_retries(&self) -> bool {
        self.by_webhook.values().any(|share| share.retries == RETRIES)
    }

    pub fn has_full_long_queues(&self) -> bool {
        self.by_webhook.values().any(|share| share.long_queues == LONG_QUEUES)
    }

    pub fn connections(&mut self, webhook_id: i64) -> Arc<Semaphore> {
        self.of(webhook_id).connections.clone()
    }

    /// `None` if it is in hand already, as it can be when its claim has run out during an outage.
    pub fn take_queue(&mut self, queue: &ClaimedQueue, until: Instant) -> Option<ClaimEnd> {
        if self.in_hand.contains_key(&queue.key) {
            return None;
        }
        let claim = ClaimEnd::default();
        claim.lasts_until(until);
        self.in_hand.insert(queue.key.clone(), (claim.clone(), queue.is_long));
        *self.of(queue.key.webhook_id).count_of(queue.is_long) += 1;
        Some(claim)
    }

    pub fn take_retry(&mut self, webhook_id: i64) {
        self.of(webhook_id).retries += 1;
    }

    pub fn release(&mut self, Finished { endpoint, queue, .. }: &Finished) {
        match queue.as_ref().and_then(|queue| self.in_hand.remove(&queue.key)) {
            Some((_, is_long)) => *self.of(endpoint.id).count_of(is_long) -= 1,
            None => self.of(endpoint.id).retries -= 1,
        }
    }

    pub fn queues(&self) -> Vec<&QueueKey> {
        self.in_hand.keys().collect()
    }

    /// Work stops on every queue that is not among the `renewed`.
    pub fn note_renewed(&self, mut renewed: Vec<QueueKey>, until: Instant) {
        renewed.sort_unstable();
        for (key, (claim, _)) in &self.in_hand {
            claim.lasts_until(if renewed.binary_search(key).is_ok() {
                until
            } else {
                Instant::MIN
            });
        }
    }

    pub fn forget_idle(&mut self) {
        self.by_webhook.retain(|_, share| share.queues + share.long_queues + share.retries > 0);
    }

    fn of(&mut self, webhook_id: i64) -> &mut Share {
        self.by_webhook.entry(webhook_id).or_insert_with(|| Share {
            connections: Arc::new(Semaphore::new(CONNECTIONS)),
            queues: 0,
            long_queues: 0,
            retries: 0,
        })
    }
}
