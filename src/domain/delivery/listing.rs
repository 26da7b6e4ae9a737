//! Works out what one timeline holds in a passage, and what comes first after it, as `due` would.

use super::{found::Found, occurrence::Occurrence};
use crate::domain::{
    Budget, Entry, EntryId, Instant, Item, Position, Range, RefType,
    timeline::{
        entry::Extent,
        occurrences::{first_starts, occurrence},
        recurrence::series::Most,
        schedule::Schedule,
    },
};

/// These take about as long as a step of recurrence, and are charged as one.
pub const SERIES_BYTES_A_STEP: u64 = 8;
const COPIED_BYTES_A_STEP: u64 = 64;
const STEPS_A_SCHEDULE_ITEM: u64 = 50;

/// What has been read of a timeline.
pub struct Part {
    pub ref_type: RefType,
    /// From where the passage goes on in this timeline, with no end.
    pub range: Range,
    /// The millisecond at which the passage ends.
    pub end: i64,
    /// Some plain entries in a row, as JSON.
    pub entries: Vec<String>,
    pub series: Vec<String>,
    pub schedule: Option<Schedule>,
}

pub struct Listed {
    pub steps: u64,
    /// The last plain entry, unless those after it cannot matter.
    pub goes_on_after: Option<Position>,
    /// The first series that the budget did not cover.
    pub unlistable: Option<EntryId>,
}

impl Part {
    /// What it costs before any series is followed.
    pub fn reading_steps(&self) -> u64 {
        let bytes = |all: &[String]| all.iter().map(|json| json.len() as u64).sum::<u64>();
        let items = self.schedule.as_ref().map_or(0, Schedule::item_count) as u64;
        bytes(&self.entries) / COPIED_BYTES_A_STEP
            + bytes(&self.series) / SERIES_BYTES_A_STEP
            + items * STEPS_A_SCHEDULE_ITEM
    }

    pub fn is_plain(&self) -> bool {
        self.series.is_empty() && self.schedule.is_none()
    }

    /// Doing this twice adds nothing twice.
    pub fn add_to(self, found: &mut Found, mut budget: Budget) -> serde_json::Result<Listed> {
        let Self { ref_type, range, end, entries, series, schedule } = self;
        let (steps_before, mut made_bytes) = (budget.left(), 0);
        // Returns whether a later one of the same source can matter.
        let mut offer = |found: &mut Found, at: Position, make: &mut dyn FnMut() -> Occurrence| {
            if at.at.ms() >= end {
                found.note_next(at.at);
                return false;
            }
            found.add(&ref_type, at, || {
                let made = make();
                made_bytes += made.json.len() as u64;
                made
            })
        };

        let mut goes_on_after = None;
        for mut json in entries {
            let Extent { id, at, .. } = serde_json::from_str(&json)?;
            let position = Position::new(at, id);
            let mut make = || {
                let item = Item { position: position.clone(), json: std::mem::take(&mut json) };
                Occurrence::new(&ref_type, item)
            };
            if range.includes(&position, None) && !offer(found, position.clone(), &mut make) {
                goes_on_after = None;
                break;
            }
            goes_on_after = Some(position);
        }

        if let Some(schedule) = &schedule {
            for placed in schedule.occurrences(&range) {
                let mut make = || Occurrence::of_item(&ref_type, &placed);
                if !offer(found, placed.position(), &mut make) {
                    break;
                }
            }
        }

        let series = series.iter().map(|json| serde_json::from_str(json));
        let mut series = series.collect::<Result<Vec<Entry>, _>>()?;
        let until = Instant::from_ms(found.cut().map_or(end, |cut| cut.at.ms() + 1)).ok();
        let most = Most { count: found.too_many(&ref_type), until };
        let span = range.span.start..found.next.map_or(range.span.end, |next| next.ms() + 1);
        let (starts, unlistable) =
            first_starts(&mut series, Range { span, ..range }, most, &mut budget);
        for (start, entry) in starts {
            let original = start.recurrence_id.unwrap_or(start.at);
            let mut make = || Occurrence::of_entry(&ref_type, &occurrence(entry, original));
            if !offer(found, start, &mut make) {
                break;
            }
        }
        let steps = steps_before - budget.left() + made_bytes / COPIED_BYTES_A_STEP;
        Ok(Listed { steps, goes_on_after, unlistable: unlistable.map(|it| it.id) })
    }
}
