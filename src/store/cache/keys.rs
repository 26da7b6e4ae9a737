//! What is cached, under which key, for how long.
//!
//! A key is `{prefix}{subject}:{userId}[:{refType}]`. Neither a subject nor a `refType` holds a
//! colon, so no user id can reach another's key.

use super::Cache;
use crate::{
    config::CacheSettings,
    domain::{RefType, UserId},
};

/// A kind of cached document. This is all that a subject tells the protocol.
pub struct Subject {
    /// In keys and in metrics.
    pub name: &'static str,
    /// Yields version, body and private part. If the key has a `refType`, that is for the user `$1`
    /// and the `refType` `$2`, and a fourth column says whether to leave it uncached. Otherwise it is
    /// for each user in the array `$1`, whose id is the fourth column.
    pub sql: &'static str,
    pub ttl_seconds: fn(&CacheSettings) -> u32,
}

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

impl Cache {
    pub fn key_prefix(&self) -> &str {
        &self.settings.key_prefix
    }

    pub fn key(&self, subject: &'static Subject, user: &UserId, ref_type: Option<&RefType>) -> Key {
        let name = self.key_name(subject.name, user, ref_type);
        Key { name, subject, user: user.clone(), ref_type: ref_type.cloned() }
    }

    pub fn key_name(&self, subject: &str, user: &UserId, ref_type: Option<&RefType>) -> String {
        let (colon, ref_type) = ref_type.map_or(("", ""), |ref_type| (":", ref_type.as_str()));
        [self.key_prefix(), subject, ":", user.as_str(), colon, ref_type].concat()
    }

    /// "Nothing is stored", which has version 0, is kept only briefly.
    pub fn ttl_seconds(&self, subject: &Subject, version: i64) -> u32 {
        if version == 0 {
            self.settings.empty_ttl_seconds
        } else {
            (subject.ttl_seconds)(&self.settings)
        }
    }
}
