//! An edit's effect on schedule items, which are told apart by their id and the user's date.

use super::sides::{Edit, Timing};
use crate::domain::{
    Instant, Limit, Order, Range,
    delivery::{
        found::Found,
        occurrence::{MAX_LISTED, Occurrence},
        waiting::{Fate, Waiting},
    },
    timeline::schedule::{Placed, Schedule},
    to_json,
};

/// No edit takes an item that was ahead of the clock further back than this, since it keeps its date.
const FURTHEST_BACK_MS: i64 = 4 * 86_400_000;

fn timing(placed: &Placed<'_>) -> Timing {
    (placed.at, placed.window_end)
}

/// What is open or lately behind the clock, the latest first.
fn behind(schedule: &Schedule, reading: Instant) -> Vec<Placed<'_>> {
    let start = reading.ms() - FURTHEST_BACK_MS;
    let lately = Range::new(start..reading.ms() + 1, Order::Desc, Limit::ONE, None);
    let earlier = Range::new(Instant::ALL.start..start, Order::Desc, Limit::ONE, None);
    let ranges = [lately, Range { open_at: Some(reading.ms()), ..earlier }];
    ranges.iter().flat_map(|range| schedule.occurrences(range)).take(MAX_LISTED + 1).collect()
}

pub fn add_reached(edit: &Edit, found: &mut Found) {
    let (reading, today) = (edit.time.reading(), edit.time.day().date);
    let (before, Some(after)) = (edit.before.schedule.as_ref(), &edit.after.schedule) else {
        return;
    };
    let earlier =
        |placed: &Placed<'_>| before?.on(&placed.item.id, placed.date).as_ref().map(timing);
    let mut add = |placed: Placed<'_>| {
        found.add(&edit.ref_type, placed.position(), || {
            Occurrence::of_item(&edit.ref_type, &placed)
        });
    };

    let overtaken = before.into_iter().flat_map(|before| after.overtaken(before, reading));
    for placed in overtaken.take(MAX_LISTED + 1) {
        if earlier(&placed).is_none_or(|(at, _)| at > reading) {
            add(placed);
        }
    }
    for placed in behind(after, reading).into_iter().rev() {
        let earlier = earlier(&placed);
        // The past days of an enrolment that is dated back were never to come, and get no row.
        let was_to_come = placed.date >= today || earlier.is_some_and(|(at, _)| at > reading);
        if (was_to_come || edit.is_timely(timing(&placed)))
            && edit.is_newly_reached(earlier, timing(&placed))
        {
            add(placed);
        }
    }
}

pub fn fate(edit: &Edit, row: &Waiting) -> Fate {
    let (before, after) = (edit.before.schedule.as_ref(), edit.after.schedule.as_ref());
    let date = row.subject.date;
    let [earlier, placed] = [before, after].map(|schedule| schedule?.on(&row.subject.id, date?));
    let Some(placed) = placed.filter(|it| it.at <= edit.time.reading()) else {
        return Fate::Withdrawn;
    };
    let item = Occurrence::of_item(&edit.ref_type, &placed);
    let is_same = earlier.is_some_and(|it| to_json(&it.entry()) == item.json);
    if is_same { Fate::Untouched } else { Fate::Changed(Box::new(item)) }
}
