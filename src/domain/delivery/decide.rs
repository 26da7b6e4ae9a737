//! What is sent. Every delivery comes from [`decide`], whether a running clock or a write causes it.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    message::{ReachedEntry, WebhookEvent, message_id},
    passage::{Passage, Passing, Watermark},
    webhook::{Endpoint, Scope},
};
use crate::domain::{Instant, Invalid, Item, Position, UserId, to_json};

/// How many deliveries a fast clock may have pending.
const MAX_BACKLOG: usize = 10_000;
/// The most deliveries that one advance may cause.
const MAX_FOR_AN_ADVANCE: usize = 10_000;

/// What a user's timelines hold in and after a span of readings.
#[derive(Default)]
pub struct Occurrences {
    /// Those in the span, in order. Each position names its timeline.
    pub items: Vec<Item<Position>>,
    /// The first after the span. If the list is not complete, this is only known to be no earlier.
    pub next: Option<Instant>,
    /// The span holds more than can be listed.
    pub is_incomplete: bool,
    pub has_timelines: bool,
}

/// What has been decided for a user before.
#[derive(Default)]
pub struct Earlier {
    /// The occurrences that were on the clock's reading or just behind it before a write.
    pub just_behind: BTreeSet<Position>,
    /// How many of their deliveries are pending. It matters only where [`has_backlog_limit`].
    pub pending: usize,
}

pub struct Decision {
    pub user: UserId,
    pub deliveries: Vec<NewDelivery>,
    /// How many were dropped for a full backlog.
    pub skipped: usize,
    pub watermark: Watermark,
}

impl Decision {
    /// This decision together with the one for the passage `before` it.
    pub fn after(mut self, before: Option<Self>) -> Self {
        if let Some(before) = before {
            self.deliveries.splice(..0, before.deliveries);
            self.skipped += before.skipped;
        }
        self
    }
}

pub struct NewDelivery {
    pub id: String,
    pub webhook_id: i64,
    pub reached: Instant,
    pub give_up_at: Instant,
    pub body: String,
    /// Set if it only goes in the log.
    pub skipped_because: Option<String>,
}

/// The rows to add for `passage`, and when to look at its user again.
pub fn decide(
    passage: &Passage,
    occurrences: &Occurrences,
    endpoints: &[Arc<Endpoint>],
    earlier: &Earlier,
) -> Decision {
    let is_new = |item: &&Item<Position>| {
        passage.span.contains(&item.position.at.ms())
            && !earlier.just_behind.contains(&item.position)
    };
    let reached = occurrences.items.iter().filter(is_new);
    // One past the limit is enough for the advance to be refused.
    let most =
        if passage.passing == Passing::Advance { MAX_FOR_AN_ADVANCE + 1 } else { usize::MAX };
    let mut deliveries: Vec<_> =
        reached.flat_map(|item| deliveries_of(item, passage, endpoints)).take(most).collect();

    let mut room = deliveries.len();
    if occurrences.is_incomplete && passage.passing == Passing::Running {
        room = room.saturating_sub(1);
    }
    if has_backlog_limit(passage) {
        room = room.min(MAX_BACKLOG.saturating_sub(earlier.pending));
    }
    let (skipped, mut watermark) = (deliveries.len() - room, passage.watermark(occurrences.next));
    if let Some(first) = deliveries.get_mut(room) {
        // One row stands for them all, and the next comes no sooner than in a second.
        let or_more = if occurrences.is_incomplete { " or more" } else { "" };
        first.skipped_because = Some(format!(
            "the user's backlog is full, so {skipped}{or_more} were skipped from this one on"
        ));
        watermark.wake = watermark.wake.map(|wake| wake.max(watermark.collected.plus_ms(1000)));
        deliveries.truncate(room + 1);
    }
    Decision { user: passage.time.user().clone(), deliveries, skipped, watermark }
}

pub fn has_backlog_limit(passage: &Passage) -> bool {
    passage.passing == Passing::Running && passage.time.offset.rate.is_fast()
}

/// Refuses an advance that causes too many `deliveries`, for all who share the clock.
pub fn check_advance(deliveries: usize) -> Result<(), Invalid> {
    let message = r#"the limit is 10,000 deliveries for one advance; go a shorter way, or send "deliver": "none""#;
    if deliveries <= MAX_FOR_AN_ADVANCE { Ok(()) } else { Err(Invalid::field("deliver", message)) }
}

/// One for each endpoint that `item` was in scope for when it was reached.
fn deliveries_of<'a>(
    Item { position, json }: &'a Item<Position>,
    passage: &'a Passage,
    endpoints: &'a [Arc<Endpoint>],
) -> impl Iterator<Item = NewDelivery> + 'a {
    let (offset, start, end) = (&passage.time.offset, passage.start, passage.time.real);
    let reached = offset.reaches(position.at, start).unwrap_or(end).clamp(start, end);
    endpoints.iter().filter_map(move |endpoint| {
        let (user_id, ref_type) = (&offset.user_id, position.ref_type.as_ref()?);
        let is_in_scope = |scope: &Scope| {
            // A write that sees a webhook comes after it, whatever the two instances' clocks say.
            let had_begun = start == end || scope.from <= reached;
            scope.has_timeline(ref_type) && had_begun && scope.has_not_ended_by(reached)
        };
        endpoint.scopes_for(user_id).any(is_in_scope).then(|| {
            let entry = serde_json::from_str(json).expect("an occurrence is a JSON object");
            let data =
                ReachedEntry { entry, ref_type, user_id, shifted: offset.is_off_real_time() };
            NewDelivery {
                id: message_id(endpoint.id, user_id, passage.epoch, position),
                webhook_id: endpoint.id,
                reached,
                give_up_at: reached.plus_ms(endpoint.webhook.max_late_seconds * 1000),
                body: to_json(&WebhookEvent { r#type: "entry.due", timestamp: reached, data }),
                skipped_because: None,
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::domain::{
        Offset,
        clock::{memory::ZoneMemory, now::StoredTime},
        delivery::webhook::WebhookInput,
        hosts::AllowedHosts,
    };

    fn second(seconds: i64) -> Instant {
        Instant::clamped(1_803_859_200_000 + seconds * 1000)
    }

    /// A clock that was set to read second 100 at second 0.
    fn clock(rate: u32, expires_at: Option<Instant>) -> StoredTime {
        let (rate, user) = (serde_json::from_value(rate.into()).unwrap(), "u".parse().unwrap());
        let offset = Offset { rate, expires_at, ..Offset::real_time(user) };
        let offset = offset.set_to(second(100), second(0)).unwrap();
        StoredTime { settings: None, memory: ZoneMemory::default(), offset }
    }

    fn webhook_since(stored_at: Instant) -> [Arc<Endpoint>; 1] {
        let input: WebhookInput = serde_json::from_value(json!({"url": "http://app/"})).unwrap();
        let hosts = AllowedHosts::new(&["app".into()]).unwrap();
        let (webhook, private) =
            input.apply("w".parse().unwrap(), None, &hosts, 1, stored_at).unwrap();
        [Arc::new(Endpoint { id: 1, url: webhook.url.parse().unwrap(), webhook, private })]
    }

    fn running(clock: &StoredTime, from: Instant, to: Instant) -> Passage {
        let watermark = Watermark { collected: from, epoch: 7, wake: None };
        Passage::of_running(clock, Some(watermark), &webhook_since(second(0)), to, 8)
    }

    fn at_seconds(seconds: impl IntoIterator<Item = i64>) -> Occurrences {
        let item = |at| {
            let position = Position::new(second(at), "e".parse().unwrap());
            let json = json!({"second": at}).to_string();
            Item { position: Position { ref_type: "t".parse().ok(), ..position }, json }
        };
        Occurrences { items: seconds.into_iter().map(item).collect(), ..Occurrences::default() }
    }

    fn sent(decision: &Decision) -> Vec<Value> {
        let body = |it: &NewDelivery| serde_json::from_str::<Value>(&it.body).unwrap();
        decision.deliveries.iter().map(|it| body(it)["data"]["second"].clone()).collect()
    }

    #[test]
    fn an_expiry_ends_a_passage_and_going_back_changes_the_epoch() {
        let clock = clock(10, Some(second(5)));
        let early = running(&clock, second(0), second(1));
        assert_eq!(early.span, second(100).ms() + 1..second(110).ms() + 1);
        assert_eq!(early.watermark(Some(second(130))).wake, Some(second(3)));
        assert_eq!(early.watermark(Some(second(900))).wake, Some(second(5)));

        let last = running(&clock, second(1), second(9));
        let Watermark { collected, epoch, .. } = last.watermark(None);
        assert_eq!((last.span.end, collected, epoch), (second(150).ms() - 9, second(5), -8));
        let after = running(&clock, collected, second(9));
        assert_eq!(after.span, second(5).ms() + 1..second(9).ms() + 1);
    }

    #[test]
    fn a_running_clock_sends_what_it_reached_while_the_webhook_was_there() {
        let passage = running(&clock(1, None), second(0), second(10));
        let found = Occurrences { next: Some(second(130)), ..at_seconds([100, 102, 106, 110]) };
        let decision = decide(&passage, &found, &webhook_since(second(5)), &Earlier::default());
        assert_eq!(sent(&decision), [106, 110]);
        assert_eq!(decision.deliveries[0].reached, second(6));
        assert_eq!(
            decision.watermark,
            Watermark { collected: second(10), epoch: 7, wake: Some(second(30)) }
        );
    }

    #[test]
    fn a_write_sends_by_how_it_passes_and_going_back_gives_new_ids() {
        let before = running(&clock(0, None), second(0), second(0));
        let just_behind = at_seconds([90]).items.into_iter().map(|it| it.position).collect();
        let earlier = Earlier { just_behind, pending: 0 };
        let write = |passing, reading| {
            let offset = before.time.offset.clone().set_to(second(reading), second(0)).unwrap();
            let passage = Passage::of_write(&before, passing, before.time.with_clock(offset), 8);
            decide(
                &passage,
                &at_seconds([39, 40, 90, 100, 150]),
                &webhook_since(second(0)),
                &earlier,
            )
        };
        assert_eq!(sent(&write(Passing::Edit, 100)), [40, 100]);
        assert_eq!(sent(&write(Passing::Advance, 150)), [150]);
        assert_eq!(sent(&write(Passing::Jump, 150)), [0; 0]);
        assert_eq!([150, 50].map(|to| write(Passing::Advance, to).watermark.epoch), [7, 8]);
    }

    #[test]
    fn one_row_stands_for_all_that_a_full_backlog_drops() {
        let passage = running(&clock(10, None), second(0), second(1));
        let earlier = Earlier { pending: MAX_BACKLOG - 2, ..Earlier::default() };
        let found = Occurrences { next: Some(second(111)), ..at_seconds(101..=110) };
        let decision = decide(&passage, &found, &webhook_since(second(0)), &earlier);
        let is_skipped: Vec<_> =
            decision.deliveries.iter().map(|it| it.skipped_because.is_some()).collect();
        assert_eq!((is_skipped, decision.skipped), (vec![false, false, true], 8));
        assert_eq!(decision.watermark.wake, Some(second(2)));
    }
}
