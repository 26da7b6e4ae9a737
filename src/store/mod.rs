//! All SQL and all Redis, behind one [`Store`].
//!
//! Reads go through [`cache`]. Every write goes through [`write`], which no subject can skip.

// First, so that the others can use its macros.
#[macro_use]
mod sql;

mod cache;
mod changes;
mod clock;
mod context;
mod delivery;
mod document;
mod error;
mod handle;
mod history;
mod housekeeping;
mod lock;
mod now;
mod overload;
mod postgres;
mod redis;
mod request;
mod template;
mod timeline;
mod user;
mod workers;
mod write;

pub use self::{
    cache::{Freshness, Read, Source},
    changes::Watch,
    context::ContextWrite,
    delivery::log::DeliveryQuery,
    document::Document,
    error::{Error, Result},
    handle::Store,
    overload::Overload,
    postgres::migrate::migrate,
    request::{Idempotency, Precondition, SharedWrite, VersionTag, Versions, WriteRequest},
    timeline::{calendar::CalendarExport, query::EntryQuery},
    workers::Workers,
};
