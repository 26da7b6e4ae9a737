//! The rules of time. Nothing here does I/O, and the current time is always passed in.

pub mod access;
pub mod calendar;
mod civil;
pub mod context;
pub mod day;
mod duration;
pub mod entry;
pub mod entry_input;
pub mod expiry;
mod id;
pub mod input;
mod instant;
pub mod invalid;
pub mod json;
mod locale;
pub mod now;
pub mod offset;
pub mod page;
pub mod programme;
pub mod range;
pub mod recurrence;
pub mod timeline;
pub mod travel;
mod zone;

pub use self::{
    civil::{Date, TimeOfDay},
    context::Context,
    duration::Duration,
    entry::Entry,
    id::{EntryId, RefType, UserId},
    instant::{Instant, When},
    invalid::Invalid,
    json::JsonObject,
    locale::Locale,
    now::UserTime,
    offset::Offset,
    zone::{TZDB_VERSION, Zone},
};

/// What a write stamps on whatever it changes.
#[derive(Clone, Debug)]
pub struct Revision {
    pub user: UserId,
    pub version: i64,
    /// Real time.
    pub at: Instant,
}
