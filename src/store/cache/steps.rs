//! The steps of every read, whatever is read: Redis while this instance holds its lease, else
//! Postgres, and Redis unverified only if Postgres is unreachable.

use super::{
    source::{Freshness, Read, Source},
    stamp::StampedLink,
    state::Cache,
};
use crate::{
    error::{Error, Result},
    shares::{self, Resource},
};

/// Something that can be read from either server, and copied from one to the other.
pub trait Cacheable: Sync {
    type Value: Send;

    /// `None` if Redis does not have it, or does not answer. It reserves the value's memory.
    fn read_redis(
        &self,
        link: &StampedLink,
    ) -> impl Future<Output = Result<Option<Self::Value>>> + Send;

    fn read_postgres(&self) -> impl Future<Output = Result<Self::Value>> + Send;

    /// Answers a miss. It stores only what it read from Postgres after its token was set.
    fn fill(&self, link: &StampedLink) -> impl Future<Output = Result<Read<Self::Value>>> + Send;
}

/// `resource` is the label under which the read is counted.
pub async fn read_through<C: Cacheable>(
    cache: &Cache,
    resource: &'static str,
    wanted: &C,
    freshness: Freshness,
) -> Result<Read<C::Value>> {
    let read = hit_or_miss(cache, wanted, freshness).await?;
    cache.count(resource, read.source);
    Ok(read)
}

pub async fn hit_or_miss<C: Cacheable>(
    cache: &Cache,
    wanted: &C,
    freshness: Freshness,
) -> Result<Read<C::Value>> {
    match trusted_hit(cache, wanted, freshness).await? {
        Some(value) => Ok(Read { value, source: Source::Hit }),
        None => Box::pin(miss(cache, wanted, freshness)).await,
    }
}

/// What Redis has, if this instance may serve it.
pub async fn trusted_hit<C: Cacheable>(
    cache: &Cache,
    wanted: &C,
    freshness: Freshness,
) -> Result<Option<C::Value>> {
    let _lookup = shares::take(Resource::RedisLookups).await?;
    let Some(link) = cache.trusted_link().filter(|_| freshness == Freshness::Cached) else {
        return Ok(None);
    };
    wanted.read_redis(&link).await
}

pub async fn miss<C: Cacheable>(
    cache: &Cache,
    wanted: &C,
    freshness: Freshness,
) -> Result<Read<C::Value>> {
    let may_use_redis = freshness == Freshness::Cached;
    if let Some(link) = cache.trusted_link().filter(|_| may_use_redis) {
        return wanted.fill(&link).await;
    }
    let loaded = wanted.read_postgres().await;
    if let Err(Error::Unavailable(_)) = loaded
        && let Some(link) = cache.unverified_link().filter(|_| may_use_redis)
        && let _lookup = shares::take(Resource::RedisLookups).await?
        && let Some(value) = wanted.read_redis(&link).await?
    {
        return Ok(Read { value, source: Source::Unverified });
    }
    Ok(Read { value: loaded?, source: Source::Bypass })
}
