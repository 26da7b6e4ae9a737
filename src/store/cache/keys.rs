//! What is cached, under which key, for how long.
//!
//! A key is `{prefix}{subject}:{userId}[:{refType}]`. Neither a subject nor a `refType` holds a
//! colon, so no user id can reach another's key.

use std::collections::HashMap;

use futures_util::future::BoxFuture;

use crate::{
    config::CacheSettings,
    domain::{RefType, UserId},
    error::Result,
    store::{Document, Postgres},
};

/// A kind of cached document. This is all that a subject tells the protocol.
pub struct Subject {
    /// In keys and in metrics.
    pub name: &'static str,
    /// Reads the documents of some users, or of one user's timeline. Those with none are left out.
    pub select: Select,
    pub ttl_seconds: fn(&CacheSettings) -> u32,
}

type Select =
    for<'a> fn(&'a Postgres, &'a [UserId], Option<&'a RefType>) -> BoxFuture<'a, Result<Documents>>;

pub type Documents = HashMap<UserId, Document>;

pub struct Key {
    pub name: String,
    pub subject: &'static Subject,
    pub user: UserId,
    pub ref_type: Option<RefType>,
}

impl Key {
    /// A document under a `refType` may be large. It is fetched apart, so that it never holds up a
    /// batch of small documents.
    pub fn is_large(&self) -> bool {
        self.ref_type.is_some()
    }
}
