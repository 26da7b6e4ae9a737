//! The occurrences of recurring entries, as items among the plain ones.

use std::ops::Range as Span;

use super::recurrence::{Budget, series::Most};
use crate::domain::{
    Entry, EntryId, Instant, Invalid, Item, Limit, Order, Position, Range,
    timeline::entry::Override, to_json,
};

/// A series that could not be worked out.
pub struct Unlistable {
    pub id: EntryId,
    pub cause: Invalid,
}

/// Adds to a page of plain entries the occurrences of `recurring` that belong on it.
pub fn merge_into(
    items: &mut Vec<Item<Position>>,
    mut recurring: Vec<Entry>,
    range: &Range,
    budget: &mut Budget,
) -> Result<(), Invalid> {
    let (wanted, mut narrowed) = (usize::from(range.limit.to_fetch()), range.clone());
    narrow(&mut narrowed, items.get(wanted - 1).map(|item| &item.position));
    let (found, unlistable) = first_starts(&mut recurring, narrowed, wanted.into(), budget);
    if let Some(Unlistable { cause, .. }) = unlistable {
        return Err(cause);
    }
    for (position, entry) in found {
        let original = position.recurrence_id.unwrap_or(position.at);
        items.push(Item { position, json: to_json(&occurrence(entry, original)) });
    }
    range.merge(items);
    Ok(())
}

/// Where the first occurrences of `recurring` in `range` start, in its order. If the budget runs out,
/// they are those of the cheaper series, and the first that was left out comes with them.
pub fn first_starts<'a>(
    recurring: &'a mut [Entry],
    mut range: Range,
    wanted: Most,
    budget: &mut Budget,
) -> (Vec<(Position, &'a Entry)>, Option<Unlistable>) {
    recurring.sort_by_key(cost);
    let (mut found, mut unlistable, order) = (Vec::new(), None, range.order);
    let keep_first = |found: &mut Vec<(Position, &Entry)>| {
        found.sort_by(|a, b| order.compare(&a.0, &b.0));
        found.truncate(wanted.count);
    };
    // One more, in case the first is the one that the cursor names.
    let of_each = Most { count: wanted.count + 1, ..wanted };
    for entry in &*recurring {
        match positions(entry, &range, of_each, budget) {
            Ok(starts) => {
                let beyond =
                    starts.iter().filter(|it| wanted.until.is_some_and(|end| end <= it.at));
                narrow(&mut range, beyond.min());
                found.extend(starts.into_iter().map(|position| (position, entry)));
            }
            Err(cause) => _ = unlistable.get_or_insert(Unlistable { id: entry.id.clone(), cause }),
        }
        if found.len() >= 2 * wanted.count {
            keep_first(&mut found);
            narrow(&mut range, found.last().map(|last| &last.0));
        }
    }
    keep_first(&mut found);
    (found, unlistable)
}

/// Ends `range` at the `last` that is wanted, if that is known.
fn narrow(Range { span, order, .. }: &mut Range, last: Option<&Position>) {
    match (last, order) {
        (Some(last), Order::Asc) => span.end = span.end.min(last.at.ms() + 1),
        (Some(last), Order::Desc) => span.start = span.start.max(last.at.ms()),
        (None, _) => {}
    }
}

/// Orders entries by the steps that they can take. A COUNT has to be followed from its start.
pub fn cost(entry: &Entry) -> Option<u32> {
    entry.rrule.as_ref()?.count()
}

/// Where the occurrences of any entry start in `span`: the first `most` of its rule's, and all others.
pub fn starts(
    entry: &Entry,
    span: &Span<i64>,
    most: usize,
    budget: &mut Budget,
) -> Result<Vec<Position>, Invalid> {
    if !entry.recurs() {
        return Ok(Vec::from_iter(span.contains(&entry.at.ms()).then(|| entry.position())));
    }
    positions(entry, &Range::new(span.clone(), Order::Asc, Limit::ONE, None), most.into(), budget)
}

/// When the window of the entry's occurrence at `start` closes, if it has one.
pub fn window_end(entry: &Entry, start: &Position) -> Option<Instant> {
    entry.open_for.and_then(|_| end(entry, start.recurrence_id.unwrap_or(start.at)))
}

fn end(entry: &Entry, original: Instant) -> Option<Instant> {
    moved(entry, original).map_or_else(|| entry.end_if_at(original), |moved| moved.until)
}

fn positions(
    entry: &Entry,
    range @ Range { span, .. }: &Range,
    wanted: Most,
    budget: &mut Budget,
) -> Result<Vec<Position>, Invalid> {
    let is_open = |at| range.open_at.is_none() || range.is_open(entry.end_if_at(at));
    let skipped =
        |at| entry.exdates.binary_search(&at).is_ok() || moved(entry, at).is_some() || !is_open(at);
    let length_ms = entry.until.map_or(0, |until| until.ms() - entry.at.ms());
    // Clock changes stretch a length that is counted in days.
    let slack_ms = if entry.all_day || entry.calendar_days.is_some() { 2 * 86_400_000 } else { 0 };
    let first_open =
        range.open_at.map_or(span.start, |ms| span.start.max(ms - length_ms - slack_ms));
    let zone = entry.zone();
    let mut regular = match entry.series(&zone) {
        Some(series) => {
            series.instants(first_open..span.end, range.order, wanted, &skipped, budget)?
        }
        None => [].into(),
    };
    regular.extend(entry.rdates.iter().chain([&entry.at]).filter(|at| !skipped(**at)));
    let starts = regular.into_iter().map(|at| (at, at));
    let overrides = entry.overrides.iter().filter(|moved| range.is_open(moved.until));
    let starts = starts.chain(overrides.map(|moved| (moved.at, moved.recurrence_id)));
    let position = |(at, original)| Position {
        recurrence_id: Some(original),
        ..Position::new(at, entry.id.clone())
    };
    let positions = starts.filter(|(at, _)| span.contains(&at.ms())).map(position);
    Ok(positions.filter(|position| range.follows_cursor(position)).collect())
}

fn moved(entry: &Entry, original: Instant) -> Option<&Override> {
    let index = entry.overrides.binary_search_by_key(&original, |moved| moved.recurrence_id);
    index.ok().map(|index| &entry.overrides[index])
}

/// The occurrence that the series has, or had before it was moved, at `original`.
pub fn occurrence(entry: &Entry, original: Instant) -> Entry {
    let moved = moved(entry, original);
    Entry {
        until: end(entry, original),
        title: moved.and_then(|moved| moved.title.as_ref()).or(entry.title.as_ref()).cloned(),
        data: moved.and_then(|moved| moved.data.as_ref()).unwrap_or(&entry.data).clone(),
        open_for: entry.open_for,
        time_zone: moved
            .and_then(|moved| moved.time_zone.as_ref())
            .or(entry.time_zone.as_ref())
            .cloned(),
        all_day: moved.map_or(entry.all_day, |moved| moved.all_day),
        recurrence_id: Some(original),
        ..Entry::new(entry.id.clone(), moved.map_or(original, |moved| moved.at))
    }
}
