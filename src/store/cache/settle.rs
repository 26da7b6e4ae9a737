//! What a write does between its commit and its acknowledgement: it invalidates its keys under
//! its lease, or else waits until no instance can still trust them.

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use redis::Script;
use tokio::time::{Instant, sleep_until};

use super::{Cache, Key, StampedLink, TOKEN_TTL_MS, lease::OUTLASTS_A_LEASE};
use crate::store::{
    error::Result,
    redis::link::{Link, Unanswered},
};

static OVERWRITE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("overwrite.lua")));

/// The keys that a write makes stale.
pub struct Invalidation {
    keys: BTreeSet<String>,
    /// A way to bring some of them up to date rather than delete them.
    refresh: Option<Refresh>,
}

enum Refresh {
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
    pub fn removing(keys: impl IntoIterator<Item = String>) -> Self {
        Self { keys: keys.into_iter().collect(), refresh: None }
    }

    /// The key will hold the new value by the time the write is acknowledged.
    pub fn overwriting(key: Key) -> Self {
        Self { keys: [key.name.clone()].into(), refresh: Some(Refresh::Overwrite(key)) }
    }

    pub fn add(&mut self, key: String) {
        self.keys.insert(key);
    }

    pub fn update_in_place(&mut self, update: InPlaceUpdate) {
        self.refresh = Some(Refresh::InPlace(update));
    }

    pub fn keys(&self) -> Vec<&str> {
        self.keys.iter().map(String::as_str).collect()
    }

    fn keys_besides(&self, names: &[String]) -> Vec<&String> {
        self.keys.iter().filter(|key| !names.contains(key)).collect()
    }
}

impl Cache {
    /// Returns once the write may be acknowledged. `outbox_id` is `None` if it changed nothing.
    pub async fn settle(&self, invalidation: Invalidation, outbox_id: Option<i64>) {
        let committed = Instant::now();
        if let Some(tenure) = self.lease.held() {
            let invalidated = match &tenure.link {
                Some(link) => self.invalidate(link, &invalidation, outbox_id.is_some()).await,
                None => Ok(None),
            };
            // Only a lease that is held afterwards shows that no other Redis was in use by then.
            if let Ok(refill) = invalidated
                && self.lease.held().is_some_and(|held| Arc::ptr_eq(&held, &tenure))
            {
                self.settled.add(outbox_id);
                if let (Some(link), Some((key, token))) = (&tenure.link, refill) {
                    // Loaded afresh: a later write may have replaced ours before the token was set.
                    // The write stands whether or not this works.
                    let _ = self.load_and_fill(link, key, &token).await;
                }
                return;
            }
        }
        sleep_until(committed + OUTLASTS_A_LEASE).await;
    }

    /// Returns the key that it left a token under, with that token.
    async fn invalidate<'a>(
        &self,
        link: &StampedLink,
        invalidation: &'a Invalidation,
        has_changed: bool,
    ) -> Result<Option<(&'a Key, String)>, Unanswered> {
        link.is_usable().then_some(()).ok_or(Unanswered)?;
        match invalidation.refresh.as_ref().filter(|_| has_changed) {
            Some(Refresh::Overwrite(key)) => {
                let token = link.stamp.new_token();
                let others = invalidation.keys_besides(std::slice::from_ref(&key.name));
                let mut script = OVERWRITE.key(&key.name);
                if link.run::<()>(script.key(others).arg(&token).arg(TOKEN_TTL_MS)).await.is_ok() {
                    return Ok(Some((key, token)));
                }
            }
            Some(Refresh::InPlace(update)) => {
                let others = invalidation.keys_besides(&update.keys);
                let mut script = update.script.key(&update.keys);
                script.key(others).arg(&link.stamp.value).arg(&update.arguments);
                if link.run::<()>(&script).await.is_ok() {
                    return Ok(None);
                }
            }
            None => {}
        }
        // Also reached when Redis is full: it then refuses to store, but still deletes.
        link.is_usable().then_some(()).ok_or(Unanswered)?;
        delete_keys(link, invalidation.keys.iter()).await?;
        Ok(None)
    }
}

/// UNLINK is DEL that frees a large index off Redis's main thread.
pub(super) async fn delete_keys(
    link: &Link,
    keys: impl Iterator<Item = &String>,
) -> Result<(), Unanswered> {
    for keys in keys.collect::<Vec<_>>().chunks(1000) {
        link.send::<()>(redis::cmd("UNLINK").arg(keys)).await?;
    }
    Ok(())
}
