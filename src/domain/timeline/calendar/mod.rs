//! iCalendar (RFC 5545) in and out.
//!
//! calcard reads and writes the values. Its own expansion is not used: it mishandles gaps, folds and
//! overrides, ignores a file's zone rules, and takes an unknown zone for UTC.

mod date_type;
mod event;
pub mod export;
mod file;
mod file_zone;
pub mod import;
pub mod left_out;
mod lines;
mod names;
mod reader;
mod split;
mod uid;
mod zone_export;
mod zones;

pub use self::file::File;
