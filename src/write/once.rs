//! Applies a POST to what all users share once for each `Idempotency-Key`. Such work takes many
//! transactions, so it cannot commit together with its key, as a write to a user does.

use crate::{
    domain::Instant,
    error::{Error, Result},
    store::{
        Store,
        idempotency::Idempotency,
        shared_keys::{FirstUse, KeyOwner, SharedKey},
    },
};

/// What keeps work from being done twice, when an earlier request with the key has died or is still running.
#[derive(Default)]
pub struct KeyUse<'a> {
    pub key: Option<&'a SharedKey<'a>>,
    /// When that request began, if there is one.
    pub first_asked: Option<Instant>,
}

/// `work` gives the reply.
pub async fn once(
    store: &Store,
    owner: KeyOwner<'_>,
    request: Option<Idempotency>,
    work: impl AsyncFnOnce(KeyUse<'_>) -> Result<String>,
) -> Result<Vec<u8>> {
    let Some(request) = &request else {
        return work(KeyUse::default()).await.map(String::into_bytes);
    };
    let key = SharedKey { postgres: &store.postgres, owner, request };
    let first_asked = match key.take().await? {
        Some(first) if !first.is_same_request => {
            return Err(Error::IdempotencyKeyReused);
        }
        Some(FirstUse { reply: Some(reply), .. }) => return Ok(reply),
        unfinished => unfinished.map(|first| first.at),
    };
    match work(KeyUse { key: Some(&key), first_asked }).await {
        Ok(reply) => key.keep(reply.into_bytes()).await,
        Err(refusal) if !refusal.is_failure() && first_asked.is_none() => {
            key.give_back().await.and(Err(refusal))
        }
        Err(error) => Err(error),
    }
}
