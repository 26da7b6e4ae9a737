//! The rows of offsets, and their cached read.

use sqlx::FromRow;

use crate::{
    domain::{Instant, Item, Limit, Offset, Page, UserId, to_json},
    error::Result,
    store::{
        Connection, Document, Freshness, Postgres, Read, Store,
        cache::{self, Documents, Key, Subject},
        column,
        postgres::past_prefix,
    },
};

static OFFSET: Subject = Subject {
    name: "offset",
    select: |postgres, users, _| Box::pin(select(postgres, users)),
    ttl_seconds: |settings| settings.offset_ttl_seconds,
};

/// All but the user are NULL where a join finds no offset.
#[derive(FromRow)]
pub struct OffsetRow {
    user_id: UserId,
    offset_version: Option<i64>,
    offset: Option<String>,
    deadline: Option<String>,
    stepping: Option<String>,
}

impl OffsetRow {
    pub fn into_document(self) -> (UserId, Document) {
        let private = [self.deadline, self.stepping];
        (self.user_id, Document::with_private(self.offset_version, self.offset, private))
    }
}

async fn select(postgres: &Postgres, users: &[UserId]) -> Result<Documents> {
    let query = sqlx::query(
        "SELECT user_id, version AS offset_version, document AS offset, notes AS deadline, stepping
         FROM offsets WHERE user_id = ANY($1)",
    );
    Ok(postgres.rows(query.bind(users)).await?.into_iter().map(OffsetRow::into_document).collect())
}

/// The clocks that a stepping advance holds still, expired ones among them.
pub async fn held(store: &Store, postgres: &Postgres) -> Result<Vec<Offset>> {
    let query = sqlx::query(
        "SELECT user_id, version AS offset_version, document AS offset, notes AS deadline, stepping
         FROM offsets WHERE stepping IS NOT NULL",
    );
    let rows = postgres.rows(query).await?.into_iter().map(OffsetRow::into_document);
    rows.map(|(user, document)| parse(store, &user, &document)).collect()
}

pub fn parse(store: &Store, user: &UserId, document: &Document) -> Result<Offset> {
    let Some(offset) = document.parse()?.filter(|_| store.travel_users.includes(user)) else {
        return Ok(Offset::real_time(user.clone()));
    };
    let (deadline, stepping) = document.parse_private()?;
    Ok(Offset { deadline, stepping, ..offset })
}

pub fn key(store: &Store, user: &UserId) -> Key {
    store.cache.key(&OFFSET, user, None)
}

pub fn document(offset: &Offset) -> Document {
    Document::new(offset.version, to_json(offset))
}

pub async fn read(store: &Store, user: &UserId, freshness: Freshness) -> Result<Read<Document>> {
    let Read { value, source } = cache::read(&store.cache, &key(store, user), freshness).await?;
    let offset = parse(store, user, &value)?.unless_expired(Instant::now());
    Ok(Read { value: document(&offset), source })
}

/// The clocks that are off real time, by user id, from after the user `after`.
pub async fn list_shifted(
    store: &Store,
    prefix: &str,
    mut after: Option<UserId>,
    limit: Limit,
) -> Result<Page> {
    const BATCH: u16 = 1001;
    let mut items = Vec::new();
    loop {
        let query = sqlx::query(
            "SELECT user_id AS position, document AS json FROM offsets
             WHERE user_id >= $1 AND user_id < $2 AND user_id > $3
               AND off_real_time AND (expires_ms IS NULL OR expires_ms > $4)
             ORDER BY user_id LIMIT $5",
        );
        let query = query.bind(prefix).bind(past_prefix(prefix));
        let query = query.bind(after.as_ref().map_or("", UserId::as_str)).bind(Instant::now());
        let rows: Vec<Item<UserId>> = store.postgres.rows(query.bind(i64::from(BATCH))).await?;
        after = rows.get(usize::from(BATCH) - 1).map(|last| last.position.clone());
        items.extend(rows.into_iter().filter(|it| store.travel_users.includes(&it.position)));
        if after.is_none() || items.len() >= limit.to_fetch().into() {
            return Ok(Page::new(items, limit));
        }
    }
}

/// One statement, however many there are.
pub async fn save(connection: &mut Connection, offsets: &[&Offset]) -> Result<()> {
    let query = sqlx::query(include_str!("save_offsets.sql"))
        .bind(column(offsets, |it| &it.user_id))
        .bind(column(offsets, |it| it.version))
        .bind(column(offsets, to_json))
        .bind(column(offsets, |it| it.deadline.as_ref().map(to_json)))
        .bind(column(offsets, |it| it.is_off_real_time()))
        .bind(column(offsets, |it| it.expires_at))
        .bind(column(offsets, |it| it.stepping.as_ref().map(to_json)))
        .bind(column(offsets, |it| it.clock.as_ref()));
    connection.execute(query).await
}

pub async fn delete(connection: &mut Connection, user: &UserId) -> Result<()> {
    connection.execute(sqlx::query("DELETE FROM offsets WHERE user_id = $1").bind(user)).await
}
