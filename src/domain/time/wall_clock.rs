//! A user's own wall clock, through their changes of zone and day start.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::day::Days;
use crate::domain::{Date, Instant, TimeOfDay, Zone};

/// How many of a user's changes are remembered.
pub const MAX_EARLIER_ZONES: usize = 32;

/// A zone and day start that the user had before their present ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EarlierZone {
    pub time_zone: Zone,
    pub day_start: TimeOfDay,
    /// What the user's clock read when they changed from these.
    pub until: Instant,
}

impl EarlierZone {
    pub fn is_like(&self, days: &Days) -> bool {
        self.time_zone == days.zone && self.day_start == days.start
    }
}

/// Two that are equal place a schedule alike.
#[derive(Clone, Debug, PartialEq)]
pub struct WallClock {
    /// Oldest first, each with the millisecond at which it ended.
    earlier: Vec<(Days, i64)>,
    present: Days,
}

impl WallClock {
    pub fn new(earlier: &[EarlierZone], present: &Days) -> Self {
        let days =
            |it: &EarlierZone| Days { zone: it.time_zone.clone(), start: it.day_start, held: None };
        let earlier = earlier.iter().map(|it| (days(it), it.until.ms())).collect();
        Self { earlier, present: Days { held: None, ..present.clone() } }
    }

    /// The first millisecond at which this clock reaches `time`, or the day's start, on the day
    /// `date`. A time that a change jumps over is reached at the change.
    pub fn first_reaches(&self, date: Date, time: Option<TimeOfDay>) -> i64 {
        let within = |days: &Days| days.time_during_ms(date, time.unwrap_or(days.start));
        // No zone reaches any time of a date a whole day before UTC begins that date.
        let earliest = Zone::UTC.resolve_ms(date.plus_days(-1).at(TimeOfDay::default()));
        let mut since = i64::MIN;
        for (days, until) in self.earlier.iter().filter(|(_, until)| *until >= earliest) {
            let reached = within(days);
            if reached <= *until {
                return reached.max(since);
            }
            since = *until;
        }
        within(&self.present).max(since)
    }

    /// Differs between two clocks that could place a schedule differently.
    pub fn fingerprint(&self) -> u32 {
        let zones =
            self.earlier.iter().map(|(days, until)| (days, *until)).chain([(&self.present, 0)]);
        let zones: Vec<_> =
            zones.map(|(days, until)| format!("{} {} {until}", days.zone, days.start)).collect();
        crc32fast::hash(zones.join("\n").as_bytes())
    }
}
