//! An edit's effect on entries and their series, which are told apart by their id and their instant.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::sides::{Contents, Edit, EditedPart, Timing};
use crate::domain::{
    Budget, Entry, EntryId, Instant, Invalid,
    delivery::{
        found::Found,
        occurrence::{MAX_LISTED, Occurrence},
        passage::just_behind,
        waiting::{Fate, Waiting},
    },
    timeline::{
        entry::Extent,
        occurrences::{cost, occurrence, starts, window_end},
    },
};

/// More than any date lasts.
const TWO_DAYS_MS: i64 = 2 * 86_400_000;

/// An entry that is not as it was.
struct Changed {
    before: Option<Entry>,
    after: Entry,
}

/// Each entry after the edit, by its id. `None` stands for one that has not changed.
fn compare(edit: &Edit) -> serde_json::Result<BTreeMap<EntryId, Option<Changed>>> {
    fn by_id(contents: &Contents) -> serde_json::Result<BTreeMap<EntryId, &str>> {
        let with_id = |json| serde_json::from_str(json).map(|Extent { id, .. }| (id, json));
        contents.entries.iter().map(String::as_str).map(with_id).collect()
    }
    let before = by_id(&edit.before)?;
    let changed = |(id, json): (EntryId, &str)| {
        let earlier = before.get(&id).copied();
        if earlier == Some(json) {
            return Ok((id, None));
        }
        let before = earlier.map(serde_json::from_str).transpose()?;
        Ok((id, Some(Changed { before, after: serde_json::from_str(json)? })))
    };
    by_id(&edit.after)?.into_iter().map(changed).collect()
}

/// The end of the window of each of the entry's occurrences that starts in `span`.
fn windows(
    entry: Option<&Entry>,
    span: &Range<i64>,
    budget: &mut Budget,
) -> Result<BTreeMap<Instant, Option<Instant>>, Invalid> {
    let Some(entry) = entry else { return Ok(BTreeMap::new()) };
    let starts = starts(entry, span, MAX_LISTED, budget)?;
    Ok(starts.iter().map(|it| (it.at, window_end(entry, it))).collect())
}

pub fn add_reached(edit: &Edit, found: &mut Found) -> serde_json::Result<()> {
    let mut changed: Vec<_> = compare(edit)?.into_values().flatten().collect();
    changed.sort_by_key(|it| cost(&it.after));
    let (reading, budget) = (edit.time.reading(), &mut Budget::default());
    for Changed { before, after } in changed {
        let open_since = after.open_for.map_or(i64::MAX, |length| reading.ms() - length.ms());
        let span = open_since.min(just_behind(&edit.time))..reading.ms() + 1;
        let listed = starts(&after, &span, MAX_LISTED + 1, budget)
            .and_then(|starts| Ok((starts, windows(before.as_ref(), &span, budget)?)));
        let Ok((starts, earlier)) = listed else {
            found.note_unlistable(&edit.ref_type, Some(after.id), reading);
            continue;
        };
        for start in starts {
            let timing = (start.at, window_end(&after, &start));
            let earlier = earlier.get(&start.at).map(|end| (start.at, *end));
            if edit.is_timely(timing) && edit.is_newly_reached(earlier, timing) {
                found.add(&edit.ref_type, start.clone(), || match start.recurrence_id {
                    Some(original) => {
                        Occurrence::of_entry(&edit.ref_type, &occurrence(&after, original))
                    }
                    None => Occurrence::of_entry(&edit.ref_type, &after),
                });
            }
        }
    }
    Ok(())
}

pub fn set_fates(edit: &Edit, mut rows: Vec<(&Waiting, &mut Fate)>) -> serde_json::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let (entries, budget) = (compare(edit)?, &mut Budget::default());
    rows.sort_by(|(a, _), (b, _)| {
        (&a.subject.id, a.subject.at).cmp(&(&b.subject.id, b.subject.at))
    });
    for rows in rows.chunk_by_mut(|(a, _), (b, _)| a.subject.id == b.subject.id) {
        let id = &rows[0].0.subject.id;
        match entries.get(id) {
            // A series that cannot be worked out is not known to have lost anything.
            Some(Some(changed)) => _ = follow(edit, changed, rows, budget),
            None if edit.part != EditedPart::Replaced || edit.cancelled.contains(id) => {
                for (_, fate) in rows {
                    **fate = Fate::Withdrawn;
                }
            }
            Some(None) | None => {}
        }
    }
    Ok(())
}

/// Sets the fates of one entry's `rows`, which are in the order of their instants.
fn follow(
    edit: &Edit,
    Changed { before, after }: &Changed,
    rows: &mut [(&Waiting, &mut Fate)],
    budget: &mut Budget,
) -> Result<(), Invalid> {
    let reading = edit.time.reading();
    let (first, last) = (rows[0].0.subject.at, rows[rows.len() - 1].0.subject.at);
    let span = first.ms() - TWO_DAYS_MS..last.plus_ms(TWO_DAYS_MS).min(reading).ms() + 1;
    let (earlier, behind) =
        (windows(before.as_ref(), &span, budget)?, windows(Some(after), &span, budget)?);
    let known_through = behind.keys().nth(MAX_LISTED - 1).copied().unwrap_or(Instant::MAX);

    // A row is sent as it was if an occurrence behind the clock has taken its place. But not if that one
    // is sent itself, or has a window, which would be closed.
    let is_unsent = |timing @ (at, window_end): Timing| {
        at <= reading && window_end.is_none() && (edit.is_silent || !edit.is_timely(timing))
    };
    let zone = before.as_ref().filter(|it| it.recurs()).unwrap_or(after).zone();
    let unsent = behind.iter().filter(|(at, end)| is_unsent((**at, **end))).map(|(at, _)| *at);
    let dates: BTreeSet<_> = unsent.clone().map(|at| zone.date(at)).collect();
    let dates_of_added: BTreeSet<_> =
        unsent.filter(|at| !earlier.contains_key(at)).map(|at| zone.date(at)).collect();
    let is_replaced = |at: Instant| {
        if !after.recurs() && !before.as_ref().is_some_and(Entry::recurs) {
            return is_unsent((after.at, window_end(after, &after.position())));
        }
        if let Some(moved) = after.overrides.iter().find(|moved| moved.recurrence_id == at) {
            return is_unsent((moved.at, after.open_for.and(moved.until)));
        }
        // In a series, only a new occurrence on the same date takes the place of one that has gone.
        let dates = if earlier.contains_key(&at) { &dates_of_added } else { &dates };
        after.exdates.binary_search(&at).is_err() && dates.contains(&zone.date(at))
    };
    for (row, fate) in rows.iter_mut().filter(|(row, _)| row.subject.at <= known_through) {
        **fate = match behind.get(&row.subject.at) {
            Some(window_end) => Fate::NewWindow(*window_end),
            None if is_replaced(row.subject.at) => Fate::Untouched,
            None => Fate::Withdrawn,
        };
    }
    Ok(())
}
