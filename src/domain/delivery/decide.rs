//! What is sent. Every delivery comes from [`decide`], whether a running clock or a write causes it.

use std::collections::HashSet;

use super::{
    allowance::{MAX_FOR_AN_ADVANCE, ORDINARY},
    backlog::{Admitted, Backlogs},
    found::Found,
    log::Reason,
    new_row::{NewDelivery, Skipped, row_for_the_rest, rows_for},
    occurrence::{MAX_LISTED, Occurrence},
    passage::{Passage, Passing, Watermark, just_behind},
};
use crate::domain::{Endpoint, EntryId, Instant, Invalid, UserId, clock::offset::Rate};

/// A clock has outrun the collector if it is still this far ahead after [`MAX_LISTED`] occurrences.
const OUTRUN_MS: i64 = 60_000;
/// How often a clock is looked at while none of its webhooks has room.
const FULL_WAKE_MS: i64 = 1000;
/// How often a running clock is looked at while its next occurrence cannot be worked out.
const UNLISTABLE_WAKE_MS: i64 = 3_600_000;
/// The same while a timeline cannot be read, since no write need come when it is mended.
const UNREADABLE_WAKE_MS: i64 = 30_000;

const UNREADABLE: &str = "this timeline is damaged and cannot be read, so it is not being sent";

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
    /// the one that is to be sent stays, or the first that is `unlistable`, or else the later.
    pub fn after(mut self, before: Option<Self>) -> Self {
        let Some(Self { mut deliveries, .. }) = before else { return self };
        let stays = |it: &&NewDelivery| {
            it.skipped.as_ref().is_none_or(|it| it.reason == Reason::Unlistable)
        };
        let staying: HashSet<_> = deliveries.iter().filter(stays).map(|it| &it.id).collect();
        self.deliveries.retain(|it| !staying.contains(&it.id));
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

    let left_out = passage.endpoints.iter().filter_map(|endpoint| {
        let own = found.left_out.iter().filter(|(it, _)| passage.is_for(endpoint, it));
        let (ref_type, first) = own.min_by_key(|(_, first)| *first)?;
        let (first, skipped) =
            ((ref_type, first.id.clone(), first.at), Skipped::because(Reason::BacklogFull));
        Some(row_for_the_rest(first, None, skipped, endpoint, passage))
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
    for endpoint in &passage.endpoints {
        deliveries.extend(unlistable_rows(passage, &found, endpoint));
    }
    Decision { user: passage.time.user().clone(), deliveries, watermark }
}

/// One for each timeline that can never be worked out, and one for all that a write had too few steps for.
fn unlistable_rows(passage: &Passage, found: &Found, endpoint: &Endpoint) -> Vec<NewDelivery> {
    let mut rows = Vec::new();
    let mut add = |ref_type, id: Option<EntryId>, from, date, explanation: String| {
        let first = (ref_type, id.unwrap_or_else(|| EntryId::from_stored("*")), from);
        let skipped = Skipped { explanation, ..Skipped::because(Reason::Unlistable) };
        rows.push(row_for_the_rest(first, date, skipped, endpoint, passage));
    };
    for (ref_type, (id, from)) in &found.unlistable {
        if *from <= passage.time.reading() && passage.is_for(endpoint, ref_type) {
            let explanation = if id.is_some() { Reason::Unlistable.explain() } else { UNREADABLE };
            add(ref_type, id.clone(), *from, Some(passage.time.day().date), explanation.to_owned());
        }
    }
    let unfinished: Vec<_> =
        found.unfinished.iter().filter(|it| passage.is_for(endpoint, it)).collect();
    if let Some(first) = unfinished.first()
        && !passage.span.is_empty()
        && !passage.is_before_wake
    {
        let names: Vec<_> = unfinished.iter().take(10).map(|it| it.as_str()).collect();
        let explanation = format!(
            "a write had too few steps for {} of the user's timelines ({}{}), so anything that fell due in them \
             from this time through {} may not have been sent; end long rules with UNTIL rather than COUNT",
            unfinished.len(),
            names.join(", "),
            if names.len() < unfinished.len() { " and others" } else { "" },
            passage.time.reading()
        );
        add(first, None, Instant::clamped(passage.span.start), None, explanation);
    }
    rows
}

fn is_outrun(passage: &Passage, Watermark { place, collected, .. }: &Watermark) -> bool {
    place.as_ref().is_some_and(|it| it.count >= MAX_LISTED)
        && passage.time.real.ms() - collected.ms() > OUTRUN_MS
}

fn watermark_at_end(passage: &Passage, found: &Found, is_full: bool) -> Watermark {
    // The collector finds out what comes next, if that is not known.
    let is_next_unknown = !found.knows_next();
    let next = if is_next_unknown { Some(Instant::clamped(passage.span.end)) } else { found.next };
    let mut watermark = passage.watermark(next);
    let Watermark { collected, wake, turn, .. } = &mut watermark;
    let is_large = found.rows() > ORDINARY.rows || found.bytes() > ORDINARY.bytes;
    let is_heavy =
        found.steps > ORDINARY.steps || (is_large && passage.passing == Passing::Running);
    if is_next_unknown || is_heavy {
        *turn = Some(*collected);
    }
    if is_full {
        *turn = Some(collected.plus_ms(FULL_WAKE_MS));
    }
    if !found.unlistable.is_empty() && passage.time.offset.rate != Rate::FROZEN {
        let is_unreadable = found.unlistable.values().any(|(id, _)| id.is_none());
        let soon =
            collected.plus_ms(if is_unreadable { UNREADABLE_WAKE_MS } else { UNLISTABLE_WAKE_MS });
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
