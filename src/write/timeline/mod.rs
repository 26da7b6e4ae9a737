//! Writing timelines and their entries.

pub mod entry;
pub mod head;
pub mod rezone;
pub mod schedule;
pub mod whole;
