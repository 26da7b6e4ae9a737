//! A delivery that is about to be saved, and how an occurrence becomes one for each of its webhooks.

use std::sync::Arc;

use super::{
    log::Reason,
    message::{Recipient, body},
    occurrence::{Occurrence, Subject},
    passage::Passage,
    waiting::closes_at,
    webhook::Scope,
};
use crate::domain::{Entry, EntryId, Instant, RefType};

pub struct NewDelivery {
    pub id: String,
    pub webhook_id: i64,
    pub subject: Subject,
    pub reached: Instant,
    pub give_up_at: Instant,
    pub window_end: Option<Instant>,
    pub closes_at: Option<Instant>,
    /// The rows of one occurrence share it.
    pub body: Arc<str>,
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
    pub fn because(reason: Reason) -> Self {
        Self { reason, explanation: reason.explain().to_owned(), count: 1, was_passed: false }
    }
}

/// One for each endpoint that `occurrence` was in scope for when it was reached.
pub fn rows_for(
    occurrence: &Occurrence,
    skipped: Option<&Skipped>,
    passage: &Passage,
) -> Vec<NewDelivery> {
    let Occurrence { subject, position, .. } = occurrence;
    let (start, reached) = (passage.start, passage.reached(subject.at));
    // A write that sees a webhook comes after it, whatever the two instances' clocks say.
    let had_begun = |scope: &Scope| start == passage.time.real || scope.from <= reached;
    rows(occurrence, skipped, passage, had_begun, |to| to.id_of(subject, position))
}

/// For each endpoint of the timeline, a row that stands for what is not sent from the entry `id` at `at` on.
pub fn rows_for_the_rest(
    ref_type: &RefType,
    (id, at): (EntryId, Instant),
    skipped: &Skipped,
    passage: &Passage,
) -> Vec<NewDelivery> {
    let first = Occurrence::of_entry(ref_type, &Entry::new(id, at));
    let id = |to: Recipient<'_>| match skipped.reason {
        // A timeline has one such row for each date.
        Reason::Unlistable => to.id_from(&(ref_type, passage.time.day().date)),
        _ => to.id_from(&("the rest", &first.position)),
    };
    rows(&first, Some(skipped), passage, |_| true, id)
}

fn rows(
    occurrence: &Occurrence,
    skipped: Option<&Skipped>,
    passage: &Passage,
    had_begun: impl Fn(&Scope) -> bool,
    id: impl Fn(Recipient<'_>) -> String,
) -> Vec<NewDelivery> {
    let &Occurrence { ref subject, window_end, .. } = occurrence;
    let (offset, reached) = (&passage.time.offset, passage.reached(subject.at));
    let (user, body) = (&offset.user_id, Arc::<str>::from(body(occurrence, offset, reached)));
    let is_in_scope = |scope: &Scope| {
        scope.has_timeline(&subject.ref_type) && had_begun(scope) && scope.has_not_ended_by(reached)
    };
    let endpoints = passage.endpoints.iter().filter(|it| it.scopes_for(user).any(is_in_scope));
    let rows = endpoints.map(|endpoint| NewDelivery {
        id: id(Recipient { webhook_id: endpoint.id, user, epoch: passage.epoch }),
        webhook_id: endpoint.id,
        subject: subject.clone(),
        reached,
        give_up_at: reached.plus_ms(endpoint.webhook.max_late_seconds * 1000),
        window_end,
        closes_at: window_end.and_then(|end| closes_at(end, offset, passage.time.real)),
        body: body.clone(),
        skipped: skipped.cloned(),
    });
    rows.collect()
}
