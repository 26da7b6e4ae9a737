//! What is sent. Every delivery comes from [`decide`], whether a running clock or a write causes it.

use std::{collections::HashSet, sync::Arc};

use super::{
    log::Reason,
    message::{Recipient, body},
    occurrence::{Occurrence, Occurrences, Subject},
    passage::{Passage, Passing, Watermark, just_behind},
    waiting::{Waiting, closes_at},
    webhook::{Endpoint, Scope},
};
use crate::domain::{Entry, Instant, Invalid, UserId, clock::offset::Rate};

/// How many deliveries a fast clock may have pending.
const MAX_BACKLOG: usize = 10_000;
/// The most deliveries that one advance may cause.
const MAX_FOR_AN_ADVANCE: usize = 10_000;
/// How often a running clock is looked at while its next occurrence cannot be worked out.
const UNLISTABLE_WAKE_MS: i64 = 3_600_000;

pub struct Decision {
    pub user: UserId,
    /// In the order in which they are to go out.
    pub deliveries: Vec<NewDelivery>,
    pub watermark: Watermark,
}

impl Decision {
    /// This decision together with the one for the passage `before` it. Of two rows for one occurrence,
    /// the one that is to be sent stays, or else the later.
    pub fn after(mut self, before: Option<Self>) -> Self {
        let Some(Self { mut deliveries, .. }) = before else { return self };
        let sent = deliveries.iter().filter(|it| it.skipped.is_none());
        let sent: HashSet<_> = sent.map(|it| &it.id).collect();
        self.deliveries.retain(|it| !sent.contains(&it.id));
        let later: HashSet<_> = self.deliveries.iter().map(|it| &it.id).collect();
        deliveries.retain(|it| !later.contains(&it.id));
        self.deliveries.splice(..0, deliveries);
        self
    }

    pub fn has_queued(&self) -> bool {
        self.deliveries.iter().any(|it| it.skipped.is_none())
    }
}

pub struct NewDelivery {
    pub id: String,
    pub webhook_id: i64,
    pub subject: Subject,
    pub reached: Instant,
    pub give_up_at: Instant,
    pub window_end: Option<Instant>,
    pub closes_at: Option<Instant>,
    pub body: String,
    /// Set if it only goes in the log.
    pub skipped: Option<Skipped>,
}

#[derive(Clone)]
pub struct Skipped {
    pub reason: Reason,
    pub explanation: String,
    /// How many deliveries the row stands for.
    pub count: usize,
    /// A write put it behind the clock, as every late enrolment does, so nothing went wrong.
    pub was_passed: bool,
}

impl Skipped {
    fn because(reason: Reason) -> Self {
        Self { reason, explanation: reason.explain().to_owned(), count: 1, was_passed: false }
    }
}

impl NewDelivery {
    pub fn waiting(&self) -> Option<Waiting> {
        let &Self { ref id, ref subject, reached, window_end, closes_at, .. } = self;
        let row =
            || Waiting { id: id.clone(), subject: subject.clone(), reached, window_end, closes_at };
        self.skipped.is_none().then(row)
    }
}

/// The rows for what `passage` has reached, and when to look at its user again. `pending` is how many of
/// their deliveries are, and matters only where [`has_backlog_limit`].
pub fn decide(
    passage: &Passage,
    found: &Occurrences,
    endpoints: &[Arc<Endpoint>],
    pending: usize,
) -> Decision {
    let mut reached: Vec<_> = found.items.iter().collect();
    reached.sort_by_key(|it| (it.subject.at, it.planned_at, &it.position));
    // One past the limit is enough for the advance to be refused.
    let most = if passage.passing.is_advance() { MAX_FOR_AN_ADVANCE + 1 } else { usize::MAX };
    let rows =
        reached.into_iter().flat_map(|it| rows_for(it, skipped(it, passage), passage, endpoints));
    let mut deliveries: Vec<_> = rows.take(most).collect();

    let mut room = deliveries.len();
    if found.is_incomplete && !passage.passing.is_advance() {
        room = room.saturating_sub(1);
    }
    if has_backlog_limit(passage) {
        room = room.min(MAX_BACKLOG.saturating_sub(pending));
    }
    let (count, mut watermark) = (deliveries.len() - room, passage.watermark(found.next));
    if let Some(first) = deliveries.get_mut(room) {
        // One row stands for them all, and the next comes no sooner than in a second.
        let (reason, or_more) =
            (Reason::BacklogFull, if found.is_incomplete { " or more" } else { "" });
        let explanation =
            format!("{}, so {count}{or_more} were skipped from this one on", reason.explain());
        first.skipped = Some(Skipped { explanation, count, ..Skipped::because(reason) });
        watermark.wake = watermark.wake.map(|wake| wake.max(watermark.collected.plus_ms(1000)));
        deliveries.truncate(room + 1);
    }

    for Subject { ref_type, id, at, .. } in &found.unlistable {
        if *at <= passage.time.reading() {
            let rest = Occurrence::of_entry(ref_type, &Entry::new(id.clone(), *at));
            let skipped = Some(Skipped::because(Reason::Unlistable));
            deliveries.extend(rows_for(&rest, skipped, passage, endpoints));
        }
        if passage.time.offset.rate != Rate::FROZEN {
            let soon = watermark.collected.plus_ms(UNLISTABLE_WAKE_MS);
            watermark.wake = Some(watermark.wake.map_or(soon, |wake| wake.min(soon)));
        }
    }
    Decision { user: passage.time.user().clone(), deliveries, watermark }
}

/// Why an occurrence that `passage` has reached is not to be sent, if it is not.
fn skipped(occurrence: &Occurrence, Passage { passing, time, .. }: &Passage) -> Option<Skipped> {
    let was_passed = *passing == Passing::Edit && occurrence.subject.at.ms() < just_behind(time);
    let reason = match occurrence.window_end {
        Some(end) => (end <= time.reading()).then_some(Reason::Closed),
        None => was_passed.then_some(Reason::Passed),
    };
    reason.map(|reason| Skipped { was_passed, ..Skipped::because(reason) })
}

pub fn has_backlog_limit(passage: &Passage) -> bool {
    passage.passing == Passing::Running && passage.time.offset.rate.is_fast()
}

/// Refuses an advance that causes too many `deliveries`, for all who share the clock.
pub fn check_advance(deliveries: usize) -> Result<(), Invalid> {
    let message = r#"the limit is 10,000 deliveries for one advance; go a shorter way, or send "deliver": "none""#;
    if deliveries <= MAX_FOR_AN_ADVANCE { Ok(()) } else { Err(Invalid::field("deliver", message)) }
}

/// One for each endpoint that `occurrence` was in scope for when it was reached.
fn rows_for<'a>(
    occurrence: &'a Occurrence,
    skipped: Option<Skipped>,
    passage: &'a Passage,
    endpoints: &'a [Arc<Endpoint>],
) -> impl Iterator<Item = NewDelivery> + 'a {
    let (offset, start, end) = (&passage.time.offset, passage.start, passage.time.real);
    let &Occurrence { ref subject, ref position, window_end, .. } = occurrence;
    let (user, reached) =
        (&offset.user_id, offset.reaches(subject.at, start).unwrap_or(end).clamp(start, end));
    let is_in_scope = move |scope: &Scope| {
        // A write that sees a webhook comes after it, whatever the two instances' clocks say.
        let had_begun = start == end || scope.from <= reached;
        scope.has_timeline(&subject.ref_type) && had_begun && scope.has_not_ended_by(reached)
    };
    // A timeline has one such row for each date.
    let is_for_the_rest = skipped.as_ref().is_some_and(|it| it.reason == Reason::Unlistable);
    endpoints.iter().filter(move |it| it.scopes_for(user).any(is_in_scope)).map(move |endpoint| {
        let to = Recipient { webhook_id: endpoint.id, user, epoch: passage.epoch };
        NewDelivery {
            id: if is_for_the_rest {
                to.id_from(&(&subject.ref_type, passage.time.day().date))
            } else {
                to.id_of(subject, position)
            },
            webhook_id: endpoint.id,
            subject: subject.clone(),
            reached,
            give_up_at: reached.plus_ms(endpoint.webhook.max_late_seconds * 1000),
            window_end,
            closes_at: window_end.and_then(|window_end| closes_at(window_end, offset, end)),
            body: body(occurrence, offset, reached),
            skipped: skipped.clone(),
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
        let watermark = Watermark::new(from, 7, None);
        Passage::of_running(clock, Some(watermark), &webhook_since(second(0)), to, 8)
    }

    fn at_seconds(seconds: impl IntoIterator<Item = i64>) -> Occurrences {
        let entries = seconds.into_iter().map(|at| Entry::new("e".parse().unwrap(), second(at)));
        let items = entries.map(|entry| Occurrence::of_entry(&"t".parse().unwrap(), &entry));
        Occurrences { items: items.collect(), ..Occurrences::default() }
    }

    /// Each row's second, and why it is skipped.
    fn rows(decision: &Decision) -> Vec<(i64, Option<Reason>)> {
        let row = |it: &NewDelivery| {
            ((it.subject.at.ms() - second(0).ms()) / 1000, it.skipped.as_ref().map(|it| it.reason))
        };
        decision.deliveries.iter().map(row).collect()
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
        let found = Occurrences { next: Some(second(130)), ..at_seconds([110, 102, 106]) };
        let decision = decide(&passage, &found, &webhook_since(second(5)), 0);
        assert_eq!(rows(&decision), [(106, None), (110, None)]);
        assert_eq!(decision.deliveries[0].reached, second(6));
        assert_eq!(decision.watermark, Watermark::new(second(10), 7, Some(second(30))));
    }

    #[test]
    fn a_write_passes_by_its_kind_and_going_back_gives_new_ids() {
        let before = running(&clock(0, None), second(0), second(0));
        let write = |passing, reading| {
            let offset = before.time.offset.clone().set_to(second(reading), second(0)).unwrap();
            Passage::of_write(&before, passing, before.time.with_clock(offset), 8)
        };
        assert_eq!(write(Passing::Advance, 150).span, second(100).ms() + 1..second(150).ms() + 1);
        assert!(write(Passing::Jump, 150).span.is_empty());
        assert_eq!([150, 50].map(|to| write(Passing::Advance, to).epoch), [7, 8]);

        let mut found = at_seconds([10, 20, 39, 40]);
        (found.items[0].window_end, found.items[1].window_end) =
            (Some(second(100)), Some(second(101)));
        let decided =
            |passing| rows(&decide(&write(passing, 100), &found, &webhook_since(second(0)), 0));
        let (closed, passed) = (Some(Reason::Closed), Some(Reason::Passed));
        assert_eq!(decided(Passing::Edit), [(10, closed), (20, None), (39, passed), (40, None)]);
        assert_eq!(decided(Passing::Advance), [(10, closed), (20, None), (39, None), (40, None)]);
    }

    #[test]
    fn one_row_stands_for_all_that_a_full_backlog_drops() {
        let passage = running(&clock(10, None), second(0), second(1));
        let found = Occurrences { next: Some(second(111)), ..at_seconds(101..=110) };
        let decision = decide(&passage, &found, &webhook_since(second(0)), MAX_BACKLOG - 2);
        assert_eq!(rows(&decision), [(101, None), (102, None), (103, Some(Reason::BacklogFull))]);
        assert_eq!(decision.deliveries[2].skipped.as_ref().unwrap().count, 8);
        assert_eq!(decision.watermark.wake, Some(second(2)));
    }
}
