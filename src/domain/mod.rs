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
pub mod rights;
pub mod time;
pub mod timeline;
pub mod user;
pub mod wire;

// The names that many subjects use.
pub(crate) use self::wire::{
    input::{deserialize_from_text, serialize_as_text},
    invalid::{refuse, refuse_field},
    stored::stored_as_inner,
};
pub use self::{
    access::{Caller, Grant},
    clock::{
        moves::{ClockMove, MoveKind},
        now::UserTime,
        offset::Offset,
    },
    context::Context,
    delivery::{
        passage::{Passage, Passing},
        webhook::{Endpoint, Webhook},
    },
    hosts::AllowedHosts,
    id::{EntryId, Name, RefType, UserId, short_digest},
    locale::Locale,
    revision::Revision,
    time::{
        bound::Bound,
        civil::{Date, TimeOfDay},
        duration::Duration,
        instant::Instant,
        when::When,
        zone::{EntryZone, TZDB_VERSION, Zone},
    },
    timeline::{
        entry::Entry,
        entry_input::{EntryInput, ValidEntry},
        head::TimelineHead,
        programme::DayCount,
        range::{Order, Position, Range},
        recurrence::{Budget, rule::Rule},
        replies::Timeline,
        size::Size,
        template::{Template, TemplateVersion},
    },
    wire::{
        input::{AnyCase, Flag, List, Object, Patch, ReadOnly, Text, Whole, convert_each},
        invalid::{InField, Invalid, quoted, shortened},
        json::{JsonObject, to_json, verbatim},
        page::{Cursor, Item, Limit, Page},
        stored::{Stored, stored},
    },
};
