//! Reading documents through the cache: GET; on a miss reserve the key, SELECT, and fill it if the
//! reservation still stands.

use std::sync::LazyLock;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use redis::Script;

use super::{
    keys::Key,
    source::{Freshness, Read, Source},
    stamp::StampedLink,
    state::{Cache, TOKEN_TTL_MS},
    steps::{Cacheable, hit_or_miss, miss},
    value::{decode, decoded_bytes, encode},
};
use crate::{
    error::Result,
    shares::{self, off_thread_if_large},
    store::{Document, redis::Unanswered},
};

static RESERVE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("reserve.lua")));
static FILL: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("fill.lua")));

/// How many misses of one request are loaded at a time.
const PARALLEL_LOADS: usize = 32;

pub async fn read(cache: &Cache, key: &Key, freshness: Freshness) -> Result<Read<Document>> {
    let mut read = read_many(cache, std::slice::from_ref(key), freshness).await?;
    Ok(Read { value: read.value.pop().unwrap_or_default(), source: read.source })
}

/// For the `key` of a document that may be large, which `wanted` reads.
pub async fn read_large(
    cache: &Cache,
    key: &Key,
    wanted: &impl Cacheable<Value = Document>,
    freshness: Freshness,
) -> Result<Read<Document>> {
    let read = hit_or_miss(cache, wanted, freshness);
    let read = match freshness {
        // Shared even when it is a hit, so that many readers hold one copy between them.
        Freshness::Cached => Box::pin(cache.loads.share(&key.name, read)).await?,
        Freshness::FromPostgres => Box::pin(read).await?,
    };
    cache.count(key.subject.name, read.source);
    Ok(read)
}

/// One round trip when every key is a hit. The documents are in the order of `keys`.
pub async fn read_many(
    cache: &Cache,
    keys: &[Key],
    freshness: Freshness,
) -> Result<Read<Vec<Document>>> {
    let found = match cache.trusted_link().filter(|_| freshness == Freshness::Cached) {
        Some(link) => lookup(&link, keys).await,
        None => vec![None; keys.len()],
    };
    if found.iter().all(Option::is_some) {
        for key in keys {
            cache.count(key.subject.name, Source::Hit);
        }
        return Ok(Read { value: found.into_iter().flatten().collect(), source: Source::Hit });
    }
    // Boxed, so that the future of a hit stays small.
    Box::pin(load_missing(cache, keys, found, freshness)).await
}

async fn load_missing(
    cache: &Cache,
    keys: &[Key],
    found: Vec<Option<Document>>,
    freshness: Freshness,
) -> Result<Read<Vec<Document>>> {
    let reads = found.into_iter().enumerate().map(|(index, found)| async move {
        let key = &keys[index];
        let wanted = OneDocument { cache, key };
        let read = match (found, freshness) {
            (Some(value), _) => Read { value, source: Source::Hit },
            (None, Freshness::Cached) => {
                cache.loads.share(&key.name, miss(cache, &wanted, freshness)).await?
            }
            (None, Freshness::FromPostgres) => miss(cache, &wanted, freshness).await?,
        };
        cache.count(key.subject.name, read.source);
        Result::<_>::Ok(read)
    });
    let reads: Vec<_> = stream::iter(reads).buffered(PARALLEL_LOADS).try_collect().await?;
    let mut source = Source::Hit;
    Ok(Read { value: reads.into_iter().map(|read| source.add(read)).collect(), source })
}

/// The only way a document enters Redis. The caller knows that the key held `token` a moment ago.
pub async fn load_and_fill(
    cache: &Cache,
    link: &StampedLink,
    key: &Key,
    token: &str,
) -> Result<Document> {
    let document = cache.loader.load(key).await?;
    if document.skips_cache {
        // Our token would stay for a while, under a key that nobody knows of.
        let _ = link.delete(&key.name).await;
        return Ok(document);
    }
    let ttl = cache.ttl_seconds(key.subject, document.version);
    let (stamp, name, copy) = (link.stamp.clone(), key.name.clone(), document.clone());
    let value = off_thread_if_large(copy.body.len(), move || encode(&stamp, &name, &copy)).await?;
    // A fill that fails only costs the next reader a miss.
    let _ = link.run::<()>(FILL.key(&key.name).arg(token).arg(ttl).arg(value)).await;
    Ok(document)
}

pub struct OneDocument<'a> {
    pub cache: &'a Cache,
    pub key: &'a Key,
}

impl Cacheable for OneDocument<'_> {
    type Value = Document;

    async fn read_redis(&self, link: &StampedLink) -> Result<Option<Document>> {
        if !self.key.is_large() {
            return Ok(lookup(link, std::slice::from_ref(self.key)).await.pop().flatten());
        }
        let Some(value) = link.get_large(&self.key.name).await else { return Ok(None) };
        decode_any_size(link, self.key, value.into()).await
    }

    async fn read_postgres(&self) -> Result<Document> {
        self.cache.loader.load(self.key).await
    }

    async fn fill(&self, link: &StampedLink) -> Result<Read<Document>> {
        let (key, token) = (self.key, link.stamp.new_token());
        let mut held = reserve(link, key, &token, false).await;
        if let Ok(value) = &held
            && value.starts_with(link.stamp.value.as_bytes())
        {
            match decode_any_size(link, key, value.clone()).await? {
                Some(value) => return Ok(Read { value, source: Source::Hit }),
                None => held = reserve(link, key, &token, true).await,
            }
        }
        let value = match held {
            Ok(held) if held == token => load_and_fill(self.cache, link, key, &token).await?,
            _ => self.read_postgres().await?,
        };
        Ok(Read { value, source: Source::Miss })
    }
}

async fn decode_any_size(link: &StampedLink, key: &Key, value: Bytes) -> Result<Option<Document>> {
    let Some(bytes) = decoded_bytes(&link.stamp, &value) else { return Ok(None) };
    shares::reserve(value.len() + bytes).await?;
    let (stamp, name) = (link.stamp.clone(), key.name.clone());
    off_thread_if_large(bytes, move || decode(&stamp, &name, value)).await
}

/// The small values under `keys`. Where Redis does not answer, there are none.
async fn lookup(link: &StampedLink, keys: &[Key]) -> Vec<Option<Document>> {
    let names: Vec<_> = keys.iter().map(|key| key.name.clone()).collect();
    if names.is_empty() {
        return Vec::new();
    }
    let found = link.get(names).await;
    let mut found = found.unwrap_or_default().into_iter();
    keys.iter().map(|key| decode(&link.stamp, &key.name, found.next()??.into())).collect()
}

/// Returns what the key holds afterwards: our token, another's, or a value.
async fn reserve(
    link: &StampedLink,
    key: &Key,
    token: &str,
    over_value: bool,
) -> Result<Bytes, Unanswered> {
    let mut script = RESERVE.key(&key.name);
    script.arg(token).arg(TOKEN_TTL_MS).arg(&link.stamp.token);
    if !over_value {
        script.arg(&link.stamp.value);
    }
    link.run::<Vec<u8>>(&script).await.map(Bytes::from)
}
