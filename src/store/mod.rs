//! All SQL and all Redis, on typed rows. It makes no decisions, and no function here knows whether it
//! is inside a write. Cached reads go through [`cache`].

pub mod cache;
pub mod changes;
mod chunks;
pub mod clock;
pub mod context;
pub mod delivery;
mod document;
mod handle;
pub mod history;
pub mod housekeeping;
pub mod idempotency;
pub mod lock;
mod memory;
pub mod postgres;
pub mod rate_limit;
pub mod redis;
pub mod shared_keys;
pub mod template;
pub mod timeline;
pub mod user;

pub use self::{
    cache::{Freshness, Read, Source},
    document::Document,
    handle::Store,
    memory::webhooks::Endpoints,
    postgres::{Connection, Postgres, column},
};
