//! The wall times that a series or an all-day entry meant. Its instants are right only under the zone
//! rules that it was written with, and these let it be placed again under new ones.

use jiff::tz::Offset as UtcOffset;
use serde::{Deserialize, Serialize};

use super::recurrence::rule::Until;
use crate::domain::{Entry, EntryZone, Instant, TimeOfDay, Zone};

/// Each instant in milliseconds, whether it is in an override's own zone, and the seconds by which the
/// wall time that it stood for was ahead of UTC. Sorted.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Walls(Vec<(i64, bool, i32)>);

impl Walls {
    /// `None` for a plain entry, which means its instant whatever the rules.
    pub fn of(entry: &Entry) -> Option<Self> {
        if !entry.recurs() && !entry.all_day {
            return None;
        }
        let (usual, mut walls) = (entry.wall(&entry.zone()).time(), Vec::new());
        place(entry.clone(), |instant, zone, is_own_zone| {
            // An instant that a gap moved off the series' time of day still means that time.
            let (shown, meant) = (zone.wall(instant), zone.wall(instant).date().to_datetime(usual));
            let wall = if zone.resolve_ms(meant) == instant.ms() { meant } else { shown };
            let ahead = (Zone::UTC.resolve_ms(wall) - instant.ms()) / 1000;
            walls.push((instant.ms(), is_own_zone, ahead.try_into().unwrap_or(0)));
            instant
        });
        walls.sort_unstable();
        walls.dedup();
        Some(Self(walls))
    }

    /// The entry with the same wall times under the rules in this binary.
    pub fn restore(&self, entry: Entry) -> Entry {
        let meant = |instant: Instant, is_own_zone| {
            let index = self
                .0
                .binary_search_by_key(&(instant.ms(), is_own_zone), |it| (it.0, it.1))
                .ok()?;
            Some(UtcOffset::from_seconds(self.0[index].2).ok()?.to_datetime(instant.timestamp()))
        };
        let (first, time) = (
            entry.at,
            entry.wall_time.or(meant(entry.at, false).map(|wall| TimeOfDay(wall.time()))),
        );
        let mut entry =
            place(entry, |instant, zone, is_own_zone| match meant(instant, is_own_zone) {
                // One that still shows its wall time stays, also in the second pass through a fold.
                Some(wall) if zone.wall(instant) != wall => zone.resolve(wall).unwrap_or(instant),
                _ => instant,
            });
        if let Some(time) = time.filter(|_| entry.at != first || entry.wall_time.is_some()) {
            entry.keep_wall_time(time, &entry.zone());
        }
        entry
    }
}

/// Replaces each instant that stands for a wall time. An exact length stays as it is.
fn place(mut entry: Entry, mut new: impl FnMut(Instant, &Zone, bool) -> Instant) -> Entry {
    let zone = entry.zone();
    let mut extent = |at: &mut Instant,
                      until: &mut Option<Instant>,
                      ends_by_the_wall: bool,
                      own: Option<&EntryZone>| {
        let (zone, old) = (own.map_or(&zone, |own| &own.0), *at);
        *at = new(old, zone, own.is_some());
        *until = until.map(|end| {
            if ends_by_the_wall {
                new(end, zone, own.is_some())
            } else {
                at.plus_ms(end.ms() - old.ms())
            }
        });
    };
    extent(&mut entry.at, &mut entry.until, entry.all_day || entry.calendar_days.is_some(), None);
    for moved in &mut entry.overrides {
        extent(&mut moved.recurrence_id, &mut None, false, None);
        extent(&mut moved.at, &mut moved.until, moved.all_day, moved.time_zone.as_ref());
    }
    for instant in entry.exdates.iter_mut().chain(&mut entry.rdates) {
        extent(instant, &mut None, false, None);
    }
    if let Some(rule) = entry.rrule.as_mut().filter(|_| !entry.all_day)
        && let Some(end) = rule.until_instant()
        && let moved = new(end, &zone, false)
        && moved != end
    {
        *rule = rule.ending(Until::at(moved, &zone, false));
    }
    entry.exdates.sort_unstable();
    entry.rdates.sort_unstable();
    entry.overrides.sort_by_key(|moved| moved.recurrence_id);
    entry
}
