//! The occurrences of recurring entries, as items among the plain ones.

use std::ops::Range as Span;

use super::recurrence::Budget;
use crate::domain::{
    Entry, Instant, Invalid, Item, Order, Position, Range, timeline::entry::Override, to_json,
};

/// Adds to a page of plain entries the occurrences of `recurring` that belong on it.
pub fn merge_into(
    items: &mut Vec<Item<Position>>,
    recurring: &[Entry],
    range: &Range,
    budget: &mut Budget,
) -> Result<(), Invalid> {
    let wanted = usize::from(range.limit.to_fetch());
    let mut span = range.span.clone();
    let mut found: Vec<(Position, &Entry)> = Vec::new();
    // Nothing beyond the last of a full page can get onto it.
    let narrow = |span: &mut Span<i64>, last: Option<&Position>| match (last, range.order) {
        (Some(last), Order::Asc) => span.end = span.end.min(last.at.ms() + 1),
        (Some(last), Order::Desc) => span.start = span.start.max(last.at.ms()),
        (None, _) => {}
    };
    narrow(&mut span, items.get(wanted - 1).map(|item| &item.position));
    for entry in recurring {
        // One more, in case the first is the one that the cursor names.
        let positions = positions(entry, &span, range, wanted + 1, budget)?;
        found.extend(positions.into_iter().map(|position| (position, entry)));
        if found.len() >= 2 * wanted {
            found.sort_by(|a, b| range.order.compare(&a.0, &b.0));
            found.truncate(wanted);
            narrow(&mut span, found.last().map(|last| &last.0));
        }
    }
    for (position, entry) in found {
        let original = position.recurrence_id.unwrap_or(position.at);
        items.push(Item { position, json: to_json(&occurrence(entry, original)) });
    }
    range.merge(items);
    Ok(())
}

fn positions(
    entry: &Entry,
    span: &Span<i64>,
    range: &Range,
    wanted: usize,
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
        until: moved.map_or_else(|| entry.end_if_at(original), |moved| moved.until),
        title: moved.and_then(|moved| moved.title.as_ref()).or(entry.title.as_ref()).cloned(),
        data: moved.and_then(|moved| moved.data.as_ref()).unwrap_or(&entry.data).clone(),
        time_zone: moved
            .and_then(|moved| moved.time_zone.as_ref())
            .or(entry.time_zone.as_ref())
            .cloned(),
        all_day: moved.map_or(entry.all_day, |moved| moved.all_day),
        recurrence_id: Some(original),
        ..Entry::new(entry.id.clone(), moved.map_or(original, |moved| moved.at))
    }
}
