//! The rules of time. Nothing here does I/O, and the current time is always passed in.

pub mod access;
pub mod advance;
pub mod clock;
pub mod context;
pub mod delivery;
pub mod history;
pub mod hosts;
mod id;
mod locale;
pub mod revision;
pub mod time;
pub mod timeline;
pub mod user;
pub mod wire;

pub use self::{
    clock::{now::UserTime, offset::Offset},
    context::Context,
    id::{EntryId, Name, RefType, UserId, short_digest},
    locale::Locale,
    revision::Revision,
    time::{
        civil::{Date, TimeOfDay},
        duration::Duration,
        instant::Instant,
        when::When,
        zone::{TZDB_VERSION, Zone},
    },
    timeline::entry::Entry,
    wire::{invalid::Invalid, json::JsonObject},
};
