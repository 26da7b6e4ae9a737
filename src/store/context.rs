//! The rows of contexts, and their cached read. A row with the version 0 has no context, and is there for
//! what it remembers of the zones before a deleted one.

use sqlx::FromRow;

use super::{
    Connection, Document, Freshness, Postgres, Read, Store,
    cache::{self, Documents, Key, Subject},
};
use crate::{
    domain::{Context, UserId, clock::memory::ZoneMemory, to_json},
    error::Result,
};

static CONTEXT: Subject = Subject {
    name: "context",
    select: |postgres, users, _| Box::pin(select(postgres, users)),
    ttl_seconds: |settings| settings.context_ttl_seconds,
};

/// All but the user are NULL where a join finds no context.
#[derive(FromRow)]
pub struct ContextRow {
    user_id: UserId,
    context_version: Option<i64>,
    context: Option<String>,
    held_day: Option<String>,
    earlier_zones: Option<String>,
}

impl ContextRow {
    pub fn user(&self) -> &UserId {
        &self.user_id
    }

    pub fn exists(&self) -> bool {
        self.context_version.is_some()
    }

    pub fn into_document(self) -> (UserId, Document) {
        let private = [self.held_day, self.earlier_zones];
        (self.user_id, Document::with_private(self.context_version, self.context, private))
    }
}

async fn select(postgres: &Postgres, users: &[UserId]) -> Result<Documents> {
    let query = sqlx::query(
        "SELECT user_id, version AS context_version, document AS context, notes AS held_day, earlier_zones
         FROM contexts WHERE user_id = ANY($1)",
    );
    Ok(postgres.rows(query.bind(users)).await?.into_iter().map(ContextRow::into_document).collect())
}

/// What a context's document remembers of the user's earlier zones.
pub fn memory_of(context: &Document) -> Result<ZoneMemory> {
    let (held, earlier) = context.parse_private()?;
    Ok(ZoneMemory { held, earlier: earlier.unwrap_or_default() })
}

pub fn key(store: &Store, user: &UserId) -> Key {
    store.cache.key(&CONTEXT, user, None)
}

pub async fn read(store: &Store, user: &UserId, freshness: Freshness) -> Result<Read<Document>> {
    cache::read(&store.cache, &key(store, user), freshness).await
}

pub async fn save(
    connection: &mut Connection,
    user: &UserId,
    context: Option<&Context>,
    memory: &ZoneMemory,
) -> Result<Document> {
    let (version, document) = context.map(|it| (it.version, to_json(it))).unwrap_or_default();
    let [held, earlier] = memory_columns(memory);
    let query = sqlx::query(
        "INSERT INTO contexts (user_id, version, document, notes, earlier_zones)
         VALUES ($1, $2, $3, $4, $5) ON CONFLICT (user_id) DO UPDATE
         SET version = $2, document = $3, notes = $4, earlier_zones = $5",
    );
    let query = query.bind(user).bind(version).bind(&document);
    connection.execute(query.bind(held).bind(earlier)).await?;
    Ok(Document::new(version, document))
}

/// The context's reply and version do not change.
pub async fn save_memory(
    connection: &mut Connection,
    user: &UserId,
    memory: &ZoneMemory,
) -> Result<()> {
    let [held, earlier] = memory_columns(memory);
    let query =
        sqlx::query("UPDATE contexts SET notes = $2, earlier_zones = $3 WHERE user_id = $1");
    connection.execute(query.bind(user).bind(held).bind(earlier)).await
}

pub async fn delete(connection: &mut Connection, user: &UserId) -> Result<()> {
    connection.execute(sqlx::query("DELETE FROM contexts WHERE user_id = $1").bind(user)).await
}

fn memory_columns(ZoneMemory { held, earlier }: &ZoneMemory) -> [Option<String>; 2] {
    [held.as_ref().map(to_json), (!earlier.zones().is_empty()).then(|| to_json(earlier))]
}
