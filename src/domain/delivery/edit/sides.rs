//! A timeline before and after a write, and the rule that says when an occurrence is newly reached.

use std::{collections::HashSet, sync::Arc};

use crate::domain::{
    EntryId, Instant, RefType, UserTime, delivery::passage::just_behind,
    timeline::schedule::Schedule,
};

/// The log is what remembers a sending. It is sure to have any occurrence that was this near the clock.
const REMEMBERED_MS: i64 = 86_400_000;

/// As much of a timeline as the write can have changed.
#[derive(Default)]
pub struct Contents {
    pub schedule: Option<Schedule>,
    /// As JSON: those that can be just behind the clock or open, and those that have a waiting row.
    pub entries: Vec<String>,
}

pub struct Edit {
    pub ref_type: RefType,
    pub before: Arc<Contents>,
    pub after: Contents,
    pub part: EditedPart,
    /// Missing entries that a calendar file has as cancelled, and so has not just left out.
    pub cancelled: HashSet<EntryId>,
    /// It sends nothing, and only changes the rows that wait.
    pub is_silent: bool,
    /// The user's time after the write.
    pub time: UserTime,
}

/// Which of the timeline's occurrences the write is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EditedPart {
    Items,
    /// One entry. If it is missing, it was deleted.
    Entry,
    /// All. An entry that is missing was only left out, since apps prune their past.
    Replaced,
    /// All, and nothing is left.
    Deleted,
}

/// An occurrence's start, and the end of its window.
pub type Timing = (Instant, Option<Instant>);

impl Edit {
    /// Whether an occurrence that lies behind the clock at `after` is to be decided on, given where it was
    /// `before`. One that had been decided on has a row, which keeps it from going out twice.
    pub fn is_newly_reached(&self, before: Option<Timing>, after: Timing) -> bool {
        let reading = self.time.reading();
        before.filter(|(at, _)| *at <= reading).is_none_or(|before| {
            let has_opened = self.is_open(after) && !self.is_open(before);
            reading.ms() - before.0.ms() <= REMEMBERED_MS && (before.0 != after.0 || has_opened)
        })
    }

    /// Whether an occurrence behind the clock is open, or only just behind it.
    pub fn is_timely(&self, timing: Timing) -> bool {
        self.is_open(timing) || timing.0.ms() >= just_behind(&self.time)
    }

    fn is_open(&self, (_, window_end): Timing) -> bool {
        window_end.is_some_and(|end| end > self.time.reading())
    }
}
