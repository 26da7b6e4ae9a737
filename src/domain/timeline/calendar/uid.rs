//! The UIDs of an export, which are `{name}@{origin}`. An id is unique only within its timeline, and a
//! calendar program takes any two events with one UID for the same, so the origin stands for the timeline.

use crate::domain::{EntryId, TimelineHead, short_digest};

const OF_ENTRIES: &str = ".timemachine";
const OF_A_SCHEDULE: &str = ".schedule.timemachine";

/// Those of a timeline's entries and of its schedule's occurrences. Neither shows the user's id.
pub fn origins(head: &TimelineHead) -> [String; 2] {
    let timeline = short_digest(&format!("{}\n{}", head.user_id, head.ref_type));
    [OF_ENTRIES, OF_A_SCHEDULE].map(|kind| format!("{timeline}{kind}"))
}

/// The name of one day's occurrence of a schedule item. An entry's is its id.
pub fn occurrence_name(item: &EntryId, day: i64) -> EntryId {
    EntryId::from_stored(&format!("{item}/day-{day}"))
}

/// The name and, if it is one of ours, the origin.
pub fn split(uid: &str) -> (&str, Option<&str>) {
    match uid.rsplit_once('@').filter(|(_, origin)| origin.ends_with(OF_ENTRIES)) {
        Some((name, origin)) => (name, Some(origin)),
        None => (uid, None),
    }
}

/// The id of the schedule item that an event may be an occurrence of. Older exports have no origin.
pub fn schedule_item(name: &str, origin: Option<&str>) -> Option<EntryId> {
    let (item, day) = name.rsplit_once("/day-")?;
    let is_scheduled =
        day.parse::<u32>().is_ok() && origin.is_none_or(|it| it.ends_with(OF_A_SCHEDULE));
    is_scheduled.then(|| EntryId::from_stored(item))
}
