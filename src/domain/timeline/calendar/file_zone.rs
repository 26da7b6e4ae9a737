//! A zone that only its file defines, such as Outlook's "Customized Time Zone".
//!
//! A single event needs only the offset in force. A recurring one must carry its rules with it, so
//! they are put as a POSIX TZ string, which is checked against the file's own clock changes.

use calcard::icalendar::ICalendar;
use jiff::{
    civil::{DateTime, date},
    tz::Offset,
};

use super::event::Component;
use crate::domain::{Budget, EntryZone, InField, Instant, Invalid, Rule, Zone};

/// Clock changes are worked out up to here; after it, the yearly rules go on.
const HORIZON: DateTime = date(2100, 1, 1).at(0, 0, 0, 0);
const BEGINNING: DateTime = date(1900, 1, 1).at(0, 0, 0, 0);
/// Weekdays repeat every 28 years, so rules that agree for that long are the same.
const CHANGES_TO_COMPARE: usize = 2 * 28;

#[derive(Clone, Copy)]
struct Change {
    at: Instant,
    /// What the clocks show just before.
    wall: DateTime,
    from: Offset,
    to: Offset,
}

pub struct FileZone {
    /// In order, and never empty.
    changes: Vec<Change>,
    /// The rules that the zone ends with, and the instant from which they hold.
    current: Option<(Zone, Instant)>,
}

impl FileZone {
    pub fn new(definition: &ICalendar, budget: &mut Budget) -> Result<Self, Invalid> {
        let mut changes = Vec::new();
        for observance in definition.components.iter().skip(1).map(Component) {
            let (from, to) = (observance.offset("TZOFFSETFROM")?, observance.offset("TZOFFSETTO")?);
            let start = observance.start()?.wall;
            let mut walls: Vec<_> =
                observance.times("RDATE")?.iter().map(|it| it.0.wall).chain([start]).collect();
            for rule in observance.rules() {
                let rule: Rule = rule.parse().in_field("RRULE")?;
                let before = Zone::fixed(from);
                let end = rule
                    .until_ms(&before, false)
                    .unwrap_or(i64::MAX)
                    .min(before.resolve_ms(HORIZON));
                let count = rule.count().map_or(usize::MAX, |count| count as usize);
                let mut ruled = Vec::new();
                rule.expand(
                    start,
                    if rule.count().is_some() { start } else { BEGINNING },
                    budget,
                    |wall| {
                        let is_inside = before.resolve_ms(wall) <= end && ruled.len() < count;
                        ruled.extend(is_inside.then_some(wall));
                        is_inside
                    },
                )?;
                walls.extend(ruled);
            }
            let change = |wall| Change {
                at: Instant::clamped(Zone::fixed(from).resolve_ms(wall)),
                wall,
                from,
                to,
            };
            changes.extend(walls.into_iter().map(change));
        }
        changes.sort_by_key(|change| change.at);
        // Outlook gives a zone with no DST two observances with the same offset.
        changes.dedup_by_key(|change| change.to);
        let last =
            changes.last().ok_or_else(|| Invalid::new("it has no STANDARD or DAYLIGHT part"))?;
        let current = if last.wall.year() < HORIZON.year() - 1 {
            let since =
                if changes.len() == 1 && last.from == last.to { Instant::MIN } else { last.at };
            Some((Zone::fixed(last.to), since))
        } else {
            yearly_rules(&changes)
        };
        Ok(Self { changes, current })
    }

    /// The zone, if it can be carried by an entry that recurs from `wall` on.
    pub fn for_series_from(&self, wall: DateTime) -> Option<&Zone> {
        self.current
            .as_ref()
            .filter(|(zone, since)| zone.resolve_ms(wall) >= since.ms())
            .map(|(zone, _)| zone)
    }

    pub fn resolve(&self, wall: DateTime) -> Result<Instant, Invalid> {
        if let Some(zone) = self.for_series_from(wall) {
            return zone.resolve(wall);
        }
        // A time in a gap or a fold takes the offset from before the change.
        let passed = self
            .changes
            .partition_point(|it| it.wall.max(it.to.to_datetime(it.at.timestamp())) <= wall);
        Instant::at_offset(
            wall,
            passed.checked_sub(1).map_or(self.changes[0].from, |last| self.changes[last].to),
        )
    }
}

/// Guesses two yearly rules from the last two changes, and keeps the guess that the others bear out.
fn yearly_rules(changes: &[Change]) -> Option<(Zone, Instant)> {
    let [.., a, b] = changes else { return None };
    let (spring, autumn) = if a.to > b.to { (a, b) } else { (b, a) };
    let dates = |change: &Change| {
        let (wall, weekday) = (change.wall, change.wall.weekday().to_sunday_zero_offset());
        // It may be the nth such weekday of the month, or the last, which is written as 5.
        [(wall.day() + 6) / 7, 5]
            .map(|week| format!("M{}.{week}.{weekday}/{}", wall.month(), wall.strftime("%-H:%M")))
    };
    let offsets = [autumn.to, spring.to].map(Zone::posix_offset).concat();
    let mut guesses = dates(spring)
        .into_iter()
        .flat_map(|start| dates(autumn).map(|end| format!("{start},{end}")));
    guesses.find_map(|guess| {
        let EntryZone(zone) = format!("{offsets},{guess}").parse().ok()?;
        let ours = zone.rules().preceding(b.at.plus_ms(1000).timestamp());
        let pairs = changes.iter().rev().zip(ours);
        let agreed: Vec<_> = pairs
            .take_while(|(theirs, ours)| {
                (theirs.at.timestamp(), theirs.to) == (ours.timestamp(), ours.offset())
            })
            .map(|pair| pair.0.at)
            .collect();
        let since = agreed.last().copied().filter(|_| agreed.len() >= CHANGES_TO_COMPARE)?;
        // Before the first change that a file gives, its rules are all there is to go by.
        Some((zone.clone(), if agreed.len() == changes.len() { Instant::MIN } else { since }))
    })
}
