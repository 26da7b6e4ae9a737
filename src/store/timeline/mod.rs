//! The rows of timelines and entries, their copies in Redis, and queries over them.

pub mod catalog;
pub mod earlier_entries;
pub mod entry;
pub mod head;
pub mod index;
pub mod query;
pub mod revised;
pub mod slice;
pub mod whole;
pub mod zone_rules;
