//! A delivery that is about to be saved, and how an occurrence becomes one for each of its webhooks.

use std::sync::Arc;

use super::{
    log::Reason,
    message::{Recipient, body},
    occurrence::{Occurrence, Subject},
    passage::Passage,
    waiting::closes_at,
    webhook::{Endpoint, Scope},
};
use crate::domain::{Date, Entry, EntryId, Instant, RefType};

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
    let is_in_scope = |scope: &Scope| {
        scope.has_timeline(&subject.ref_type) && had_begun(scope) && scope.has_not_ended_by(reached)
    };
    let (user, body) =
        (passage.time.user(), body(occurrence, &passage.time.offset, reached).into());
    let endpoints = passage.endpoints.iter().filter(|it| it.scopes_for(user).any(is_in_scope));
    let rows = endpoints.map(|endpoint| {
        let id = recipient(endpoint, passage).id_of(subject, position);
        row(id, occurrence, Arc::clone(&body), skipped.cloned(), endpoint, passage)
    });
    rows.collect()
}

/// A row that stands for what `endpoint` is not sent, from the entry `id` at `at` on. With a `date`,
/// it is the one such row that the timeline has for that date.
pub fn row_for_the_rest(
    (ref_type, id, at): (&RefType, EntryId, Instant),
    date: Option<Date>,
    skipped: Skipped,
    endpoint: &Endpoint,
    passage: &Passage,
) -> NewDelivery {
    let (first, to) =
        (Occurrence::of_entry(ref_type, &Entry::new(id, at)), recipient(endpoint, passage));
    let id = match date {
        Some(date) => to.id_from(&(ref_type, date)),
        None => to.id_from(&("the rest", &first.position)),
    };
    let body = body(&first, &passage.time.offset, passage.reached(at)).into();
    row(id, &first, body, Some(skipped), endpoint, passage)
}

fn recipient<'a>(endpoint: &Endpoint, passage: &'a Passage) -> Recipient<'a> {
    Recipient { webhook_id: endpoint.id, user: passage.time.user(), epoch: passage.epoch }
}

fn row(
    id: String,
    &Occurrence { ref subject, window_end, .. }: &Occurrence,
    body: Arc<str>,
    skipped: Option<Skipped>,
    endpoint: &Endpoint,
    passage: &Passage,
) -> NewDelivery {
    let (time, reached) = (&passage.time, passage.reached(subject.at));
    NewDelivery {
        id,
        webhook_id: endpoint.id,
        subject: subject.clone(),
        reached,
        give_up_at: reached.plus_ms(endpoint.webhook.max_late_seconds * 1000),
        window_end,
        closes_at: window_end.and_then(|end| closes_at(end, &time.offset, time.real)),
        body,
        skipped,
    }
}
