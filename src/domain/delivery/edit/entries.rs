//! An edit's effect on entries and their series, which are told apart by their id and their instant.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::sides::{Contents, Edit, Reach};
use crate::domain::{
    Budget, Entry, EntryId, Instant, Invalid,
    delivery::{
        occurrence::{MAX_LISTED, Occurrence, Occurrences},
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

pub fn add_reached(edit: &Edit, found: &mut Occurrences) -> serde_json::Result<()> {
    let mut changed: Vec<_> = compare(edit)?.into_values().flatten().collect();
    changed.sort_by_key(|it| cost(&it.after));
    let (reading, budget) = (edit.time.reading(), &mut Budget::default());
    for Changed { before, after } in changed {
        let open_since = after.open_for.map_or(i64::MAX, |length| reading.ms() - length.ms());
        let span = open_since.min(just_behind(&edit.time))..reading.ms() + 1;
        let listed = starts(&after, &span, MAX_LISTED + 1, budget)
            .and_then(|starts| Ok((starts, windows(before.as_ref(), &span, budget)?)));
        let Ok((starts, earlier)) = listed else {
            found.note_unlistable(&edit.ref_type, after.id, reading);
            continue;
        };
        for start in starts {
            let extent = (start.at, window_end(&after, &start));
            let earlier = earlier.get(&start.at).map(|end| (start.at, *end));
            if edit.is_timely(extent) && edit.is_newly_reached(earlier, extent) {
                found.add(|| match start.recurrence_id {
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
        match entries.get(&rows[0].0.subject.id) {
            // A series that cannot be worked out is not known to have lost anything.
            Some(Some(changed)) => _ = follow(changed, rows, edit.time.reading(), budget),
            None if edit.reach != Reach::Replaced => {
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
    Changed { before, after }: &Changed,
    rows: &mut [(&Waiting, &mut Fate)],
    reading: Instant,
    budget: &mut Budget,
) -> Result<(), Invalid> {
    let (first, last) = (rows[0].0.subject.at, rows[rows.len() - 1].0.subject.at);
    let span = first.ms() - TWO_DAYS_MS..last.plus_ms(TWO_DAYS_MS).min(reading).ms() + 1;
    let (earlier, behind) =
        (windows(before.as_ref(), &span, budget)?, windows(Some(after), &span, budget)?);
    let known_through = behind.keys().nth(MAX_LISTED - 1).copied().unwrap_or(Instant::MAX);
    let zone = after.zone();
    let dates: BTreeSet<_> = behind.keys().map(|at| zone.date(*at)).collect();
    let added = behind.keys().filter(|at| !earlier.contains_key(at));
    let dates_of_added: BTreeSet<_> = added.map(|at| zone.date(*at)).collect();

    // A series has only corrected an occurrence if it has another on that date, in the place of this one.
    let stays_behind = |at: Instant| {
        let moved = after.overrides.iter().find(|moved| moved.recurrence_id == at);
        let stand_ins = if earlier.contains_key(&at) { &dates_of_added } else { &dates };
        match moved {
            _ if !after.recurs() => after.at <= reading,
            Some(moved) => moved.at <= reading,
            None => after.exdates.binary_search(&at).is_err() && stand_ins.contains(&zone.date(at)),
        }
    };
    for (row, fate) in rows.iter_mut().filter(|(row, _)| row.subject.at <= known_through) {
        **fate = match behind.get(&row.subject.at) {
            Some(window_end) => Fate::NewWindow(*window_end),
            None if stays_behind(row.subject.at) => Fate::Untouched,
            None => Fate::Withdrawn,
        };
    }
    Ok(())
}
