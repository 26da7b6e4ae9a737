//! What is sent. Every delivery comes from [`decide`], whether a running clock or a write causes it.

use std::collections::HashSet;

use super::{
    allowance::MAX_FOR_AN_ADVANCE,
    backlog::{Admitted, Backlogs},
    found::Found,
    log::Reason,
    new_row::{NewDelivery, Skipped, rows_for, rows_for_the_rest},
    occurrence::{MAX_LISTED, Occurrence},
    passage::{Passage, Passing, Watermark, just_behind},
};
use crate::domain::{EntryId, Instant, Invalid, UserId, clock::offset::Rate};

/// A clock has outrun the collector if it is still this far ahead after [`MAX_LISTED`] occurrences.
const OUTRUN_MS: i64 = 60_000;
/// How often a clock is looked at while none of its webhooks has room.
const FULL_WAKE_MS: i64 = 1000;
/// How often a running clock is looked at while its next occurrence cannot be worked out.
const UNLISTABLE_WAKE_MS: i64 = 3_600_000;

const NOT_READ: &str = "this timeline could not be worked out, so any of its occurrences from this time may \
                        not have been sent; the user's timelines are too large together, or it is damaged";

/// What becomes of the occurrences that there was no room to collect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    NextTurn,
    /// A write is about to change what they are made from.
    Skipped,
}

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

/// The rows for what `passage` has reached, and when to look at its user again.
pub fn decide(passage: &Passage, mut found: Found, backlogs: Backlogs, rest: Rest) -> Decision {
    let (last, count) = (found.last().cloned(), found.count());
    let (mut reached, mut rows) = (found.take_items(), Admitted::new(backlogs));
    reached.sort_by_key(|it| (it.subject.at, it.planned_at));
    for occurrence in reached {
        let skipped = skipped(&occurrence, passage);
        for row in rows_for(&occurrence, skipped.as_ref(), passage) {
            rows.add(row);
        }
    }

    let mut left_out: Vec<_> = found.left_out.iter().collect();
    left_out.sort_by_key(|(_, first)| *first);
    let backlog_full = Skipped::because(Reason::BacklogFull);
    let left_out = left_out.into_iter().flat_map(|(ref_type, first)| {
        rows_for_the_rest(ref_type, (first.id.clone(), first.at), &backlog_full, passage)
    });
    let left_out: Vec<_> = left_out.collect();
    let is_full = rows.are_all_full() && left_out.iter().all(|it| rows.is_full(it.webhook_id));
    let part_way = last
        .filter(|_| found.cut().is_some() && rest == Rest::NextTurn && !is_full)
        .map(|last| passage.watermark_part_way(last, count))
        .filter(|it| !is_outrun(passage, it));
    let watermark = part_way.unwrap_or_else(|| {
        for row in left_out {
            rows.add_rest(row);
        }
        watermark_at_end(passage, &found, is_full)
    });

    let mut deliveries = rows.into_rows();
    for (ref_type, (id, from)) in found.unlistable {
        let mut skipped = Skipped::because(Reason::Unlistable);
        let id = id.unwrap_or_else(|| {
            NOT_READ.clone_into(&mut skipped.explanation);
            EntryId::from_stored("*")
        });
        if from <= passage.time.reading() {
            deliveries.extend(rows_for_the_rest(&ref_type, (id, from), &skipped, passage));
        }
    }
    Decision { user: passage.time.user().clone(), deliveries, watermark }
}

fn is_outrun(passage: &Passage, Watermark { place, collected, .. }: &Watermark) -> bool {
    place.as_ref().is_some_and(|it| it.count >= MAX_LISTED)
        && passage.time.real.ms() - collected.ms() > OUTRUN_MS
}

fn watermark_at_end(passage: &Passage, found: &Found, is_full: bool) -> Watermark {
    // The collector finds out what comes next, if that is not known.
    let is_next_unknown = found.cut().is_some() || found.is_unfinished;
    let next = if is_next_unknown { Some(Instant::clamped(passage.span.end)) } else { found.next };
    let mut watermark = passage.watermark(next);
    let Watermark { collected, wake, turn, .. } = &mut watermark;
    if is_next_unknown {
        *turn = Some(*collected);
    }
    if is_full {
        *turn = Some(collected.plus_ms(FULL_WAKE_MS));
    }
    if !found.unlistable.is_empty() && passage.time.offset.rate != Rate::FROZEN {
        let soon = collected.plus_ms(UNLISTABLE_WAKE_MS);
        *wake = Some(wake.map_or(soon, |wake| wake.min(soon)));
    }
    watermark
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

/// Refuses an advance that causes too many deliveries, for all who share the clock.
pub fn check_advance(found: &[Found]) -> Result<(), Invalid> {
    let message = r#"the limit is 10,000 deliveries for one advance; go a shorter way, or send "deliver": "none""#;
    let fits = found.iter().all(|it| it.cut().is_none())
        && found.iter().map(Found::rows).sum::<usize>() <= MAX_FOR_AN_ADVANCE;
    if fits { Ok(()) } else { Err(Invalid::field("deliver", message)) }
}
