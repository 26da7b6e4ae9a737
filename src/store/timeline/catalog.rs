//! The catalog, which lists a user's timelines without their entries and schedules.

use serde::Deserialize;
use serde_json::value::RawValue;
use sqlx::FromRow;

use crate::{
    domain::{RefType, TimelineHead, UserId, stored, timeline::replies::TimelineSummary, to_json},
    error::Result,
    store::{
        Document, Freshness, Postgres, Read, Store,
        cache::{self, Cacheable, Documents, Key, OneDocument, StampedLink, Subject},
    },
};

static CATALOG: Subject = Subject {
    name: "catalog",
    select: |postgres, users, _| Box::pin(select(postgres, users)),
    ttl_seconds: |settings| settings.timeline_ttl_seconds,
};

#[derive(FromRow)]
struct CatalogRow {
    user_id: UserId,
    version: i64,
    document: String,
    entry_count: i64,
    has_schedule: bool,
}

async fn select(postgres: &Postgres, users: &[UserId]) -> Result<Documents> {
    let query = sqlx::query(
        "SELECT user_id, version, document, entry_count, coalesce(schedule, template) IS NOT NULL AS has_schedule
         FROM timelines WHERE user_id = ANY($1) ORDER BY user_id, ref_type",
    );
    let rows: Vec<CatalogRow> = postgres.rows(query.bind(users)).await?;
    let mut catalogs = Documents::new();
    for rows in rows.chunk_by(|a, b| a.user_id == b.user_id) {
        let (mut version, mut items) = (0, Vec::new());
        for &CatalogRow { version: own, ref document, entry_count, has_schedule, .. } in rows {
            let head = serde_json::from_str(document)?;
            items.push(TimelineSummary { head, entry_count, has_schedule });
            version = version.max(own);
        }
        catalogs.insert(rows[0].user_id.clone(), Document::new(version, to_json(&items)));
    }
    Ok(catalogs)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CatalogItem {
    #[serde(deserialize_with = "stored")]
    pub ref_type: RefType,
    pub version: i64,
    pub entry_count: i64,
    #[serde(default)]
    pub has_schedule: bool,
    /// All of the item, as it is served.
    #[serde(skip)]
    pub json: String,
}

pub fn key(store: &Store, user: &UserId) -> Key {
    store.cache.key(&CATALOG, user, None)
}

/// Sorted by `refType`.
pub async fn read(
    store: &Store,
    user: &UserId,
    freshness: Freshness,
) -> Result<Read<Vec<CatalogItem>>> {
    let Read { value, source } = cache::read(&store.cache, &key(store, user), freshness).await?;
    Ok(Read { value: parse(&value)?, source })
}

fn parse(catalog: &Document) -> Result<Vec<CatalogItem>> {
    let items: Vec<&RawValue> = serde_json::from_str(catalog.json().unwrap_or("[]"))?;
    let item = |json: &RawValue| {
        Ok(CatalogItem { json: json.get().to_owned(), ..serde_json::from_str(json.get())? })
    };
    items.into_iter().map(item).collect()
}

/// A timeline's head without its own `schedule`.
pub async fn read_head(
    store: &Store,
    user: &UserId,
    ref_type: &RefType,
    freshness: Freshness,
) -> Result<Read<TimelineHead>> {
    let Read { value, source } = read(store, user, freshness).await?;
    let head = match value.iter().find(|item| item.ref_type == *ref_type) {
        Some(item) => serde_json::from_str(&item.json)?,
        None => TimelineHead::empty(user.clone(), ref_type.clone()),
    };
    Ok(Read { value: head, source })
}

/// Reads a copy of a timeline. If there is no such timeline, that is cached as the catalog and not under
/// the timeline's name, where an erase could not find it.
pub struct OrCatalog<'a, C: Cacheable> {
    pub store: &'a Store,
    pub user: &'a UserId,
    pub ref_type: &'a RefType,
    pub copy: C,
    pub version: fn(&C::Value) -> i64,
}

impl<C: Cacheable<Value: Default>> Cacheable for OrCatalog<'_, C> {
    type Value = C::Value;

    async fn read_redis(&self, link: &StampedLink) -> Option<C::Value> {
        if let Some(value) = self.copy.read_redis(link).await {
            return Some(value);
        }
        let catalog = OneDocument { cache: &self.store.cache, key: &key(self.store, self.user) };
        let items = parse(&Box::pin(catalog.read_redis(link)).await?).ok()?;
        items.iter().all(|item| item.ref_type != *self.ref_type).then(C::Value::default)
    }

    async fn read_postgres(&self) -> Result<C::Value> {
        self.copy.read_postgres().await
    }

    async fn fill(&self, link: &StampedLink) -> Result<Read<C::Value>> {
        let found = self.copy.fill(link).await?;
        if (self.version)(&found.value) == 0 {
            // If this fails, the next reader has a miss too.
            let _ = read(self.store, self.user, Freshness::Cached).await;
        }
        Ok(found)
    }
}
