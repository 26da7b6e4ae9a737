//! The catalog, which lists a user's timelines without their entries and schedules.

use serde::Deserialize;
use serde_json::value::RawValue;
use sqlx::FromRow;

use crate::{
    domain::{RefType, TimelineHead, UserId, stored, timeline::replies::TimelineSummary, to_json},
    error::Result,
    store::{
        Document, Freshness, Postgres, Read, Store,
        cache::{self, Documents, Key, Subject},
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
    let items: Vec<&RawValue> = serde_json::from_str(value.json().unwrap_or("[]"))?;
    let item = |json: &RawValue| {
        Ok(CatalogItem { json: json.get().to_owned(), ..serde_json::from_str(json.get())? })
    };
    Ok(Read { value: items.into_iter().map(item).collect::<Result<_>>()?, source })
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
