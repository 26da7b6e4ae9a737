//! The catalog, which lists a user's timelines without their entries and schedules.
//!
//! Most reads of timelines need it, and it is fetched in batches with other users' documents, so it must be
//! small. If a user's heads are large, theirs is *brief*: it leaves them out, and they are read from Postgres.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sqlx::FromRow;

use crate::{
    domain::{
        Item, Limit, Page, RefType, TimelineHead, UserId, stored,
        timeline::replies::TimelineSummary, to_json,
    },
    error::Result,
    shares::off_thread_if_large,
    store::{
        Document, Freshness, Postgres, Read, Source, Store,
        cache::{self, Cacheable, Documents, Key, OneDocument, StampedLink, Subject},
    },
};

/// Enough for the heads of as many timelines as a user may have, if they are plain ones.
const HEADS_BYTES: i64 = 64 * 1024;

static CATALOG: Subject = Subject {
    name: "catalog",
    select: |postgres, users, _| Box::pin(select(postgres, users)),
    ttl_seconds: |settings| settings.timeline_ttl_seconds,
};

#[derive(FromRow)]
struct CatalogRow {
    user_id: UserId,
    ref_type: RefType,
    version: i64,
    /// NULL in a brief catalog.
    document: Option<String>,
    entry_count: i64,
    has_schedule: bool,
}

impl CatalogRow {
    fn json(&self) -> Result<String> {
        let &Self { version, entry_count, has_schedule, .. } = self;
        let Some(document) = &self.document else {
            let (ref_type, json) = (self.ref_type.clone(), String::new());
            let is_brief = true;
            return Ok(to_json(&CatalogItem {
                ref_type,
                version,
                entry_count,
                has_schedule,
                is_brief,
                json,
            }));
        };
        Ok(to_json(&TimelineSummary {
            head: serde_json::from_str(document)?,
            entry_count,
            has_schedule,
        }))
    }
}

async fn select(postgres: &Postgres, users: &[UserId]) -> Result<Documents> {
    let query = sqlx::query(
        "SELECT user_id, ref_type, version, entry_count, coalesce(schedule, template) IS NOT NULL AS has_schedule,
                CASE WHEN sum(octet_length(document)) OVER (PARTITION BY user_id) <= $2 THEN document END AS document
         FROM timelines WHERE user_id = ANY($1) ORDER BY user_id, ref_type",
    );
    let rows: Vec<CatalogRow> = postgres.rows(query.bind(users).bind(HEADS_BYTES)).await?;
    let mut catalogs = Documents::new();
    for rows in rows.chunk_by(|a, b| a.user_id == b.user_id) {
        let items = rows.iter().map(CatalogRow::json).collect::<Result<Vec<_>>>()?;
        let version = rows.iter().map(|row| row.version).max().unwrap_or(0);
        let catalog = Document::new(version, format!("[{}]", items.join(",")));
        catalogs.insert(rows[0].user_id.clone(), catalog);
    }
    Ok(catalogs)
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CatalogItem {
    #[serde(deserialize_with = "stored")]
    pub ref_type: RefType,
    pub version: i64,
    pub entry_count: i64,
    #[serde(default)]
    pub has_schedule: bool,
    #[serde(default)]
    is_brief: bool,
    /// All of the item, as it is served unless it is brief.
    #[serde(skip)]
    json: String,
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
    let Read { value, mut source } = read(store, user, freshness).await?;
    let json = match value.into_iter().find(|item| item.ref_type == *ref_type) {
        Some(item) if item.is_brief => {
            let sql = "SELECT document FROM timelines WHERE user_id = $1 AND ref_type = $2";
            let value = store.postgres.row(sqlx::query(sql).bind(user).bind(ref_type)).await?;
            source.add(Read { value, source: Source::Miss }).map(|(json,)| json)
        }
        item => item.map(|item| item.json),
    };
    let head = json.map(|json| serde_json::from_str(&json)).transpose()?;
    Ok(Read {
        value: head.unwrap_or_else(|| TimelineHead::empty(user.clone(), ref_type.clone())),
        source,
    })
}

/// The items as they are served, from after the timeline `after`.
pub async fn page(
    store: &Store,
    user: &UserId,
    (after, limit): (Option<RefType>, Limit),
    freshness: Freshness,
) -> Result<Read<Page>> {
    let Read { value, source } = read(store, user, freshness).await?;
    if !value.iter().any(|item| item.is_brief) {
        let rest = value.into_iter().filter(|it| Some(&it.ref_type) > after.as_ref());
        let items = rest.map(|it| Item { position: it.ref_type, json: it.json }).collect();
        return Ok(Read { value: Page::new(items, limit), source });
    }
    let query = sqlx::query(
        "SELECT user_id, ref_type, version, entry_count, coalesce(schedule, template) IS NOT NULL AS has_schedule, document
         FROM timelines WHERE user_id = $1 AND ref_type > $2 ORDER BY ref_type LIMIT $3",
    );
    let query = query.bind(user).bind(after.as_ref().map_or("", RefType::as_str));
    let rows: Vec<CatalogRow> =
        store.postgres.rows(query.bind(i64::from(limit.to_fetch()))).await?;
    let bytes = rows.iter().filter_map(|row| row.document.as_ref()).map(String::len).sum();
    let item = |row: CatalogRow| Ok(Item { json: row.json()?, position: row.ref_type });
    let items =
        off_thread_if_large(bytes, move || rows.into_iter().map(item).collect::<Result<_>>());
    Ok(Read { value: Page::new(items.await??, limit), source: source.max(Source::Miss) })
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

    async fn read_redis(&self, link: &StampedLink) -> Result<Option<C::Value>> {
        if let Some(value) = self.copy.read_redis(link).await? {
            return Ok(Some(value));
        }
        let catalog = OneDocument { cache: &self.store.cache, key: &key(self.store, self.user) };
        let items = Box::pin(catalog.read_redis(link)).await?.and_then(|it| parse(&it).ok());
        let lacks_it =
            |items: &Vec<CatalogItem>| items.iter().all(|it| it.ref_type != *self.ref_type);
        Ok(items.filter(lacks_it).map(|_| C::Value::default()))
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
