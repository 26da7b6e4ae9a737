//! A user's own wall clock, through their changes of zone, day start and times.

use std::ops::Range;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{day::Days, times::Times};
use crate::domain::{Date, Instant, TimeOfDay, Zone, to_json};

/// How many of a user's changes are remembered.
pub const MAX_EARLIER_ZONES: usize = 128;

/// A zone, day start and times that the user had before their present ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EarlierZone {
    pub time_zone: Zone,
    pub day_start: TimeOfDay,
    #[serde(default, skip_serializing_if = "Times::is_empty")]
    pub times: Times,
    /// What the user's clock read when they changed from these.
    pub until: Instant,
}

/// All that places a schedule for a user, at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Routine {
    /// With no held day.
    pub days: Days,
    pub times: Times,
}

impl EarlierZone {
    pub fn new(Routine { days, times }: Routine, until: Instant) -> Self {
        Self { time_zone: days.zone, day_start: days.start, times, until }
    }

    pub fn routine(&self) -> Routine {
        let days = Days { zone: self.time_zone.clone(), start: self.day_start, held: None };
        Routine { days, times: self.times.clone() }
    }
}

/// When a wall clock gets to a planned time.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub ms: i64,
    /// Earlier than `ms` if a change jumped over it.
    pub planned_ms: i64,
}

/// Two that are equal place a schedule alike.
#[derive(Clone, Debug, PartialEq)]
pub struct WallClock {
    /// Oldest first, each with the milliseconds during which it held. Both ends count.
    routines: Vec<(Routine, Range<i64>)>,
}

impl WallClock {
    pub fn new(earlier: &[EarlierZone], present: Routine) -> Self {
        let ended = earlier.iter().map(|it| (it.routine(), it.until.ms()));
        let mut since = i64::MIN;
        let routines = ended
            .chain([(present, i64::MAX)])
            .map(|(routine, until)| (routine, std::mem::replace(&mut since, until)..until));
        Self { routines: routines.collect() }
    }

    /// The first moment at which this clock is at or past what `plan` gives for the routine of that
    /// moment. No plan may be more than a day before `date`.
    pub fn first_reaches(&self, date: Date, plan: impl Fn(&Routine) -> DateTime) -> Arrival {
        // No zone is a whole day ahead of UTC.
        let earliest = Zone::UTC.resolve_ms(date.plus_days(-2).at(TimeOfDay::default()));
        let first = self.routines.partition_point(|(_, during)| during.end < earliest);
        let arrival = self.routines[first..].iter().find_map(|(routine, during)| {
            let planned_ms = routine.days.resolve_ms(plan(routine));
            let arrival = Arrival { ms: planned_ms.max(during.start), planned_ms };
            (planned_ms <= during.end).then_some(arrival)
        });
        arrival.expect("the present routine has no end")
    }

    /// When the user's day `date` begins.
    pub fn start_of(&self, date: Date) -> Instant {
        Instant::clamped(self.first_reaches(date, |routine| date.at(routine.days.start)).ms)
    }

    /// Differs between two clocks that could place a schedule differently.
    pub fn fingerprint(&self) -> u32 {
        let routines = self
            .routines
            .iter()
            .map(|(Routine { days, times }, during)| (&days.zone, days.start, times, during.end));
        crc32fast::hash(to_json(&routines.collect::<Vec<_>>()).as_bytes())
    }
}

/// The `earlier` routines once `mistaken`, the present one, is put right by `right`. Each thing that
/// differs is replaced for as far back as it had its mistaken value.
pub fn corrected(
    mut earlier: Vec<EarlierZone>,
    mistaken: &Routine,
    right: &Routine,
) -> Vec<EarlierZone> {
    for past in earlier.iter_mut().rev().take_while(|it| it.time_zone == mistaken.days.zone) {
        past.time_zone = right.days.zone.clone();
    }
    for past in earlier.iter_mut().rev().take_while(|it| it.day_start == mistaken.days.start) {
        past.day_start = right.days.start;
    }
    for name in mistaken.times.differing(&right.times) {
        let is_mistaken = |it: &&mut EarlierZone| it.times.get(name) == mistaken.times.get(name);
        for past in earlier.iter_mut().rev().take_while(is_mistaken) {
            past.times.set_if_room(name, right.times.get(name));
        }
    }
    // A change that now changes nothing is forgotten.
    let mut next = right.clone();
    earlier.reverse();
    earlier.retain(|past| std::mem::replace(&mut next, past.routine()) != next);
    earlier.reverse();
    earlier
}

/// The `earlier` routines once the last zone and day start that had the user past the date `today` are put right
/// by `right`, with any that came after them.
pub fn corrected_after_hold(
    mut earlier: Vec<EarlierZone>,
    today: Date,
    right: &Routine,
) -> Vec<EarlierZone> {
    let was_past = |it: &EarlierZone| it.routine().days.containing(it.until).date > today;
    let Some(cause) = earlier.iter().rposition(was_past) else { return earlier };
    let days = earlier[cause].routine().days;
    for past in &mut earlier[cause..] {
        (past.time_zone, past.day_start) = (days.zone.clone(), days.start);
    }
    corrected(earlier, &Routine { days, ..right.clone() }, right)
}
