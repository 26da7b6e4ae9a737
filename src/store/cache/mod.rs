//! A cache that is never stale: once a write is acknowledged, no read that starts later, on any
//! instance, returns anything older.
//!
//! It knows no subject. Each one names its keys and brings its SQL.
//!
//! Six mechanisms keep that true, and `docs/cache.md` says why they are enough:
//!
//! - the **token** ([`mod@read`]): a value enters Redis only under a reservation made before its SELECT;
//! - the **term** ([`term`]): Postgres names the one cache in use, and no other earns a lease;
//! - the **stamp** ([`stamp`]): what was cached in an earlier term counts as nothing;
//! - the **outbox** ([`outbox`], [`sweep`]): a write's stale keys are committed with it, for anyone to delete;
//! - the **lease** ([`lease`]): an instance serves hits only while it keeps up with the outbox;
//! - the **wait** ([`mod@settle`]): a writer that cannot reach Redis lets every lease run out.

mod keys;
mod lease;
mod left_behind;
mod load;
pub mod outbox;
mod read;
mod settle;
mod source;
mod stamp;
mod state;
mod steps;
mod sweep;
mod term;
mod value;

pub use self::{
    keys::{Documents, Key, Subject},
    load::Loader,
    read::{OneDocument, read, read_large, read_many},
    settle::{InPlaceUpdate, Invalidation, Refresh, settle},
    source::{Freshness, Read, Source},
    stamp::StampedLink,
    state::{Cache, TOKEN_TTL_MS},
    steps::{Cacheable, read_through, trusted_hit},
    sweep::sweep_forever,
};
