//! A timeline's index in Redis: a sorted set of entry ids by time, and a hash of entries by id.
//!
//! It follows the protocol of any other key, with the token or stamp in a field of the hash. Redis
//! evicts the two keys separately, so an index counts only while both hold every entry.

mod copy;
mod scripts;

pub use self::{
    copy::copy_large_forever,
    scripts::{keys, update},
};
use super::{
    catalog::OrCatalog,
    slice::{self, EntryFilter, Slice, least_recurring_score},
};
use crate::{
    domain::{Order, RefType, UserId},
    error::Result,
    shares,
    store::{
        Freshness, Read, Source, Store,
        cache::{self, Cacheable, StampedLink},
    },
};

pub async fn read(
    store: &Store,
    user: &UserId,
    ref_type: &RefType,
    filter: EntryFilter<'_>,
    freshness: Freshness,
) -> Result<Read<Slice>> {
    let copy = IndexRead { store, keys: keys(store, user, ref_type), user, ref_type, filter };
    let wanted = OrCatalog { store, user, ref_type, copy, version: |it| it.version };
    cache::read_through(&store.cache, "entries", &wanted, freshness).await
}

struct IndexRead<'a> {
    store: &'a Store,
    keys: [String; 2],
    user: &'a UserId,
    ref_type: &'a RefType,
    filter: EntryFilter<'a>,
}

impl Cacheable for IndexRead<'_> {
    type Value = Slice;

    /// Also `None` if the answer is too large for one script.
    async fn read_redis(&self, link: &StampedLink) -> Result<Option<Slice>> {
        let mut script = scripts::READ.key(&self.keys[..]);
        script.arg(&link.stamp.value);
        match self.filter {
            EntryFilter::One(id) => script.arg("one").arg(id.as_str()),
            EntryFilter::Range(range) => script
                .arg(if range.order == Order::Asc { "asc" } else { "desc" })
                .arg(range.span.start)
                .arg(range.span.end)
                .arg(range.limit.to_fetch())
                .arg(least_recurring_score(range))
                .arg(range.resume.as_ref().map_or("", |last| last.id.as_str()))
                .arg(range.open_at),
        };
        let Ok(Some((version, updated_ms, entries, recurring, scheduled_head))) =
            link.run(&script).await
        else {
            return Ok(None);
        };
        let slice =
            Slice { version, updated_ms, entries, recurring, scheduled_head, schedule: None };
        shares::reserve_for_json(slice.bytes()).await?;
        Ok(Some(slice))
    }

    async fn read_postgres(&self) -> Result<Slice> {
        let mut connection = self.store.postgres.connection().await?;
        slice::select(&mut connection, self.user, self.ref_type, self.filter).await
    }

    async fn fill(&self, link: &StampedLink) -> Result<Read<Slice>> {
        let Self { store, user, ref_type, .. } = self;
        // Whatever goes wrong with the copy, Postgres is asked below.
        let copy =
            async { copy::copy_by_size(store, link, user, ref_type).await.unwrap_or_default() };
        store.index_fills.misses.share(&self.keys[0], copy).await;
        let value = match cache::trusted_hit(&store.cache, self, Freshness::Cached).await? {
            Some(slice) => slice,
            None => self.read_postgres().await?,
        };
        Ok(Read { value, source: Source::Miss })
    }
}
