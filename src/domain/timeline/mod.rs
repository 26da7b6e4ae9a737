//! Timelines: their programmes and entries, and queries over them.

pub mod calendar;
pub mod enrolled;
pub mod entry;
pub mod entry_input;
pub mod follows;
pub mod head;
pub mod input;
pub mod occurrences;
pub mod pause;
pub mod programme;
pub mod range;
pub mod recurrence;
pub mod replies;
pub mod rollout;
pub mod schedule;
pub mod schedule_item;
pub mod size;
pub mod template;
pub mod walls;
