//! An occurrence as deliveries know it: what makes it one and the same, and until when it may be sent.

use serde::{Deserialize, de::IgnoredAny};

use crate::domain::{
    Date, Entry, EntryId, Instant, Item, Position, RefType,
    timeline::{schedule::Placed, size::MAX_ENTRIES},
    to_json,
};

/// The most occurrences of one user that are in memory at a time: all that a timeline can hold.
pub const MAX_LISTED: usize = MAX_ENTRIES;

/// What a delivery is about. A schedule item stays the same occurrence for as long as it keeps its date,
/// and an entry for as long as it keeps its instant.
#[derive(Clone)]
pub struct Subject {
    pub ref_type: RefType,
    pub id: EntryId,
    pub at: Instant,
    /// The user's date, for a schedule item.
    pub date: Option<Date>,
}

pub struct Occurrence {
    pub subject: Subject,
    /// With its timeline.
    pub position: Position,
    pub planned_at: Instant,
    pub window_end: Option<Instant>,
    /// As `due` gives it.
    pub json: String,
}

impl Occurrence {
    /// For an entry, or one occurrence of a recurring one.
    pub fn new(ref_type: &RefType, item: Item<Position>) -> Self {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Ending {
            until: Option<Instant>,
            open_for: Option<IgnoredAny>,
        }
        let Ending { until, open_for } =
            serde_json::from_str(&item.json).expect("an occurrence is an entry's JSON");
        // An entry's plain `until` is when a meeting ends, and closes nothing.
        Self {
            window_end: until.filter(|_| open_for.is_some()),
            ..Self::with_no_window(ref_type, item)
        }
    }

    pub fn of_entry(ref_type: &RefType, entry: &Entry) -> Self {
        Self::new(ref_type, Item { position: entry.position(), json: to_json(entry) })
    }

    pub fn of_item(ref_type: &RefType, placed: &Placed<'_>) -> Self {
        let item = Item { position: placed.position(), json: to_json(&placed.entry()) };
        let plain = Self::with_no_window(ref_type, item);
        let subject = Subject { date: Some(placed.date), ..plain.subject };
        Self { subject, planned_at: placed.planned_at, window_end: placed.window_end, ..plain }
    }

    fn with_no_window(ref_type: &RefType, Item { position, json }: Item<Position>) -> Self {
        let (id, at) = (position.id.clone(), position.at);
        Self {
            subject: Subject { ref_type: ref_type.clone(), id, at, date: None },
            position: Position { ref_type: Some(ref_type.clone()), ..position },
            planned_at: at,
            window_end: None,
            json,
        }
    }
}
