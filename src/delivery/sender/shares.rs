//! What the sender has in hand for each webhook, and how much more each may have.

use std::collections::HashMap;

use strum::{EnumCount, VariantArray};

use super::{attempts::ClaimEnd, gate::Gate};
use crate::{
    domain::{Instant, Webhook},
    store::{
        Endpoints,
        delivery::queues::{ClaimedQueue, Lane, QueueKey, Room},
    },
};

/// The queues that wait in hand for a call, so that none is idle while more are claimed: for each call, for
/// one webhook, and for all together, which bounds their memory.
const WAITING_FOR_A_CALL: usize = 7;
const WAITING: usize = 448;
const ALL_WAITING: usize = 2048;

#[derive(Default)]
pub struct Shares {
    by_webhook: HashMap<i64, Share>,
    in_hand: HashMap<QueueKey, (ClaimEnd, Lane)>,
}

struct Share {
    gate: Gate,
    /// How many queues it has in hand, in each lane.
    in_hand: [usize; Lane::COUNT],
}

impl Shares {
    /// Gives each of the webhooks a share, and takes away those of the deleted ones.
    pub fn follow(&mut self, Endpoints(all): &Endpoints) {
        self.by_webhook.retain(|id, _| all.iter().any(|it| it.id == *id));
        for endpoint in all {
            let new = || Share { gate: Gate::new(&endpoint.webhook), in_hand: Default::default() };
            self.by_webhook.entry(endpoint.id).or_insert_with(new).gate.follow(&endpoint.webhook);
        }
    }

    pub fn gate(&self, webhook_id: i64) -> Option<&Gate> {
        self.by_webhook.get(&webhook_id).map(|share| &share.gate)
    }

    /// By each webhook's id.
    pub fn gates(&self) -> impl Iterator<Item = (i64, &Gate)> {
        self.by_webhook.iter().map(|(id, share)| (*id, &share.gate))
    }

    pub fn room(&self, Endpoints(all): &Endpoints) -> Vec<Room> {
        let mut room = Vec::new();
        for endpoint in all {
            let Some(Share { gate, in_hand }) = self.by_webhook.get(&endpoint.id) else { continue };
            let is_open = gate.is_open();
            for &lane in Lane::VARIANTS.iter().filter(|it| is_open || **it == Lane::Stepping) {
                let most = most_in_hand(&endpoint.webhook, lane, all.len());
                let count = most.saturating_sub(in_hand[lane as usize]);
                room.push(Room { webhook_id: endpoint.id, lane, count });
            }
        }
        room
    }

    /// `None` if it is in hand already, as it can be when its claim has run out during an outage.
    pub fn take(&mut self, queue: &ClaimedQueue, until: Instant) -> Option<ClaimEnd> {
        if self.in_hand.contains_key(&queue.key) {
            return None;
        }
        let claim = ClaimEnd::default();
        claim.lasts_until(until);
        self.by_webhook.get_mut(&queue.key.webhook_id)?.in_hand[queue.lane() as usize] += 1;
        self.in_hand.insert(queue.key.clone(), (claim.clone(), queue.lane()));
        Some(claim)
    }

    pub fn release(&mut self, key: &QueueKey) {
        if let Some((_, lane)) = self.in_hand.remove(key)
            && let Some(share) = self.by_webhook.get_mut(&key.webhook_id)
        {
            let count = &mut share.in_hand[lane as usize];
            *count = count.saturating_sub(1);
        }
    }

    /// Without those of deleted webhooks.
    pub fn queues(&self) -> Vec<&QueueKey> {
        self.in_hand.keys().filter(|key| self.by_webhook.contains_key(&key.webhook_id)).collect()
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
}

fn most_in_hand(webhook: &Webhook, lane: Lane, webhooks: usize) -> usize {
    let calls = webhook.most_calls();
    match lane {
        Lane::Stepping => calls,
        Lane::Ordinary => {
            calls + (WAITING_FOR_A_CALL * calls).min(WAITING).min(ALL_WAITING / webhooks)
        }
        // Fewer than the calls, so that some are always free for a user with little to send.
        Lane::Long => (calls * 3 / 4).max(1),
    }
}
