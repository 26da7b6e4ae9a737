//! What a write does between its commit and its acknowledgement: it invalidates its keys under
//! its lease, or else waits until no instance can still trust them.

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use redis::Script;
use tokio::time::{Instant, sleep_until};

use super::{
    keys::Key,
    lease::OUTLASTS_A_LEASE,
    read::load_and_fill,
    stamp::Stamp,
    state::{Cache, TOKEN_TTL_MS},
};
use crate::store::redis::{CheckedOut, Unanswered};

static OVERWRITE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("overwrite.lua")));

/// The keys that a write makes stale.
#[derive(Default)]
pub struct Invalidation {
    pub keys: BTreeSet<String>,
    /// A way to bring some of them up to date rather than delete them.
    pub refresh: Option<Refresh>,
    /// Some may be of a user or a timeline that the write has deleted.
    pub has_deleted: bool,
}

pub enum Refresh {
    /// The key will hold the new value by the time the write is acknowledged.
    Overwrite(Key),
    InPlace(InPlaceUpdate),
}

/// A script that brings `keys` up to date or else deletes them, and deletes any keys that it is
/// given after those. Its first argument is the stamp, and `arguments` follow.
pub struct InPlaceUpdate {
    pub script: &'static Script,
    pub keys: Vec<String>,
    pub arguments: Vec<String>,
}

impl Invalidation {
    fn keys_besides(&self, names: &[String]) -> Vec<&String> {
        self.keys.iter().filter(|key| !names.contains(key)).collect()
    }
}

/// Returns once the write may be acknowledged. `outbox_id` is `None` if it changed nothing.
pub async fn settle(cache: &Cache, invalidation: Invalidation, outbox_id: Option<i64>) {
    let committed = Instant::now();
    let leave_behind = || {
        if invalidation.has_deleted && cache.redis.is_some() {
            cache.left_behind.add(&invalidation.keys);
        }
    };
    if let Some(link_in_term) = cache.lease.held() {
        // Kept through the refill, so that the next writes share it.
        let connection;
        let invalidated = if let Some(link) = &link_in_term.link {
            connection = link.check_out().await;
            invalidate(&connection, &link.stamp, &invalidation, outbox_id.is_some()).await
        } else {
            leave_behind();
            Ok(None)
        };
        // Only a lease that is held afterwards shows that no other Redis was in use by then.
        if let Ok(refill) = invalidated
            && cache.lease.held().is_some_and(|held| Arc::ptr_eq(&held, &link_in_term))
        {
            cache.settled.add(outbox_id);
            if let (Some(link), Some((key, token))) = (&link_in_term.link, refill) {
                // Loaded afresh: a later write may have replaced ours before the token was set.
                // The write stands whether or not this works.
                let _ = load_and_fill(cache, link, key, &token).await;
            }
            return;
        }
    }
    leave_behind();
    cache.metrics.write_waits.inc();
    sleep_until(committed + OUTLASTS_A_LEASE).await;
}

/// Returns the key that it left a token under, with that token.
async fn invalidate<'a>(
    connection: &CheckedOut<'_>,
    stamp: &Stamp,
    invalidation: &'a Invalidation,
    has_changed: bool,
) -> Result<Option<(&'a Key, String)>, Unanswered> {
    match invalidation.refresh.as_ref().filter(|_| has_changed) {
        Some(Refresh::Overwrite(key)) => {
            let token = stamp.new_token();
            let mut script = OVERWRITE.key(&key.name);
            script.key(invalidation.keys_besides(std::slice::from_ref(&key.name)));
            if connection.run(script.arg(&token).arg(TOKEN_TTL_MS)).await.is_ok() {
                return Ok(Some((key, token)));
            }
        }
        Some(Refresh::InPlace(update)) => {
            let mut script = update.script.key(&update.keys);
            script.key(invalidation.keys_besides(&update.keys));
            script.arg(&stamp.value).arg(&update.arguments);
            if connection.run(&script).await.is_ok() {
                return Ok(None);
            }
        }
        None => {}
    }
    // Also reached when Redis is full: it then refuses to store, but still deletes.
    connection.delete(&Vec::from_iter(&invalidation.keys)).await.map(|()| None)
}
