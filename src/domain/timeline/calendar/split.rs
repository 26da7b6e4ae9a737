//! What a file says in one event and a timeline in several entries: a second rule, and a change that
//! holds from one occurrence on.

use std::collections::BTreeSet;

use crate::domain::{
    Budget, Duration, Entry, EntryId, Instant, Invalid, Order, Rule, TimeOfDay, refuse,
    timeline::{entry::UnmovedOverrides, entry_input::MAX_EXCEPTIONS, recurrence::rule::Until},
};

/// Two endless rules are kept apart for this long: 90 years.
const HORIZON_MS: i64 = 90 * 365 * 86_400_000;

/// The instants that the entry's rule gives before the horizon, whatever its exceptions.
fn instants(entry: &Entry, most: usize, budget: &mut Budget) -> Result<BTreeSet<Instant>, Invalid> {
    let (zone, span) = (entry.zone(), entry.at.ms()..entry.at.ms() + HORIZON_MS);
    entry.series(&zone).map_or_else(
        || Ok([entry.at].into()),
        |series| series.instants(span, Order::Asc, most, &|_| false, budget),
    )
}

/// An entry for what `rule` gives and none of `earlier` does. `None` if that is nothing.
pub fn with_other_rule(
    earlier: &[Entry],
    rule: Rule,
    id: EntryId,
    budget: &mut Budget,
) -> Result<Option<Entry>, Invalid> {
    let first = &earlier[0];
    let mut entry =
        Entry { id, rrule: Some(rule), rdates: Vec::new(), overrides: Vec::new(), ..first.clone() };
    let own = instants(&entry, usize::MAX, budget)?;
    let mut taken: BTreeSet<_> = first
        .rdates
        .iter()
        .copied()
        .chain(first.overrides.iter().map(|it| it.recurrence_id))
        .collect();
    taken.extend(&first.exdates);
    for other in earlier {
        taken.extend(instants(other, usize::MAX, budget)?);
    }
    entry.exdates = own.intersection(&taken).copied().collect();
    if entry.exdates.len() == own.len() {
        return Ok(None);
    }
    if entry.exdates.len() > MAX_EXCEPTIONS {
        refuse!("its RRULEs share more than {MAX_EXCEPTIONS} occurrences; join them into one");
    }
    Ok(Some(entry))
}

/// Cuts a series in two before the occurrence `at`. The first part is `None` if that is its first.
pub fn cut(
    entry: Entry,
    at: Instant,
    budget: &mut Budget,
) -> Result<(Option<Entry>, Entry), Invalid> {
    if at <= entry.at {
        return Ok((None, entry));
    }
    let zone = entry.zone();
    let part = |is_later: bool| {
        let mut part = entry.clone();
        part.exdates.retain(|it| (*it >= at) == is_later);
        part.rdates.retain(|it| (*it >= at) == is_later);
        part.overrides.retain(|it| (it.recurrence_id >= at) == is_later);
        part
    };
    let (mut earlier, mut later) =
        (part(false), Entry { at, until: entry.end_if_at(at), ..part(true) });
    if let Some(series) = entry.series(&zone) {
        let (end, until) = (series.end(budget)?, |last| Until::at(last, &zone, entry.all_day));
        earlier.rrule = Some(series.rule.ending(until(end.min(at.plus_ms(-1000)))));
        later.keep_wall_time(TimeOfDay(series.wall.time()), &zone);
        let Some(rule) = series.rule.resumed(series.wall, later.wall(&zone), budget)? else {
            refuse!(
                "RANGE=THISANDFUTURE is on a date that SKIP has moved; split the series in two"
            );
        };
        // The later part no longer starts where a COUNT does.
        let rule = if rule.count().is_some() { rule.ending(until(end)) } else { rule };
        later.rrule = (end >= at).then_some(rule);
        later.wall_time = later.wall_time.filter(|_| later.rrule.is_some());
    }
    Ok((Some(earlier), later))
}

/// The series with its first occurrence changed to `first`, and the others moved as far on the wall clock.
pub fn moved_like(mut series: Entry, first: Entry, budget: &mut Budget) -> Result<Entry, Invalid> {
    if first.all_day != series.all_day {
        refuse!(
            "RANGE=THISANDFUTURE cannot change between dates and times; split the series in two"
        );
    }
    let zone = series.zone();
    let by = Duration(
        series.wall(&zone).until(zone.wall(first.at)).map_err(|_| Instant::out_of_range())?,
    );
    // RFC 5545: a later occurrence that has an event of its own keeps the times in that.
    let shifted = |series: Entry| series.shifted(by, &zone, UnmovedOverrides::Stay);
    let mut moved = shifted(series.clone());
    // A rule such as BYDAY=MO cannot move by a day, but its occurrences can if they can be listed.
    if moved.is_err()
        && let listed = instants(&series, MAX_EXCEPTIONS, budget)?
        && series.last_start(budget)?.is_some_and(|last| {
            listed.len() < MAX_EXCEPTIONS && last.ms() < series.at.ms() + HORIZON_MS
        })
    {
        series.rdates.extend(listed);
        series.rdates.sort_unstable();
        series.rdates.dedup();
        moved = shifted(Entry { rrule: None, wall_time: None, ..series });
    }
    let moved = moved.map_err(|_| {
        Invalid::new(
            "RANGE=THISANDFUTURE moves an endless series off its RRULE; split the series in two",
        )
    })?;
    Ok(Entry {
        until: first.until,
        calendar_days: None,
        title: first.title.or(moved.title.clone()),
        data: first.data,
        ..moved
    })
}
