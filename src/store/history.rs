//! Each user's history of writes.

use sqlx::FromRow;

use super::{Connection, Postgres, cache::Invalidation, column};
use crate::{
    domain::{Caller, Item, Limit, Page, Revision, UserId, history::HistoryItem, to_json},
    error::Result,
};

/// A page ends early at this size, since one item can hold two large schedules.
const PAGE_BYTES: i64 = 4 << 20;

#[derive(FromRow)]
struct HistoryRow {
    version: i64,
    /// NULL once the page is full.
    document: Option<String>,
}

/// Every write as `reader` may see it, newest first, from before the version `before`.
pub async fn list(
    postgres: &Postgres,
    user: &UserId,
    reader: &Caller,
    before: Option<i64>,
    limit: Limit,
) -> Result<Page> {
    let query = sqlx::query(
        "SELECT version, CASE WHEN sum(octet_length(document)) OVER (ORDER BY version DESC)
                                   - octet_length(document) < $4 THEN document END AS document
         FROM history WHERE user_id = $1 AND version < $2 ORDER BY version DESC LIMIT $3",
    );
    let query = query.bind(user).bind(before.unwrap_or(i64::MAX)).bind(i64::from(limit.to_fetch()));
    let mut items = Vec::new();
    for HistoryRow { version, document } in postgres.rows(query.bind(PAGE_BYTES)).await? {
        let Some(mut json) = document else { return Ok(Page::cut_short(items)) };
        // Any other reader gets the rows as they are stored, with no parsing.
        if !reader.reaches_all_users() {
            json = to_json(&serde_json::from_str::<HistoryItem>(&json)?.seen_by(reader));
        }
        items.push(Item { position: version, json });
    }
    Ok(Page::new(items, limit))
}

/// The same for the changes of the user's clock.
pub async fn list_offset_changes(
    postgres: &Postgres,
    user: &UserId,
    reader: &Caller,
    before: Option<i64>,
    limit: Limit,
) -> Result<Page> {
    let query = sqlx::query(
        "SELECT version AS position, document AS json FROM history
         WHERE user_id = $1 AND version < $2 AND changes_clock ORDER BY version DESC LIMIT $3",
    );
    let query = query.bind(user).bind(before.unwrap_or(i64::MAX));
    let mut page = postgres.page::<i64>(query, limit).await?;
    for json in std::mem::take(&mut page.items) {
        let write: HistoryItem = serde_json::from_str(&json)?;
        page.items.extend(write.seen_by(reader).offset_change().as_ref().map(to_json));
    }
    Ok(page)
}

pub struct NewRow<'a> {
    pub user: &'a UserId,
    pub item: HistoryItem<'a>,
    /// The write was to another member of the user's clock.
    pub is_copy: bool,
    /// The other user whose token made the write.
    pub token_user: Option<&'a str>,
}

/// Every write adds its row of the outbox, and nearly every one to the history, so they share a statement.
pub async fn save_with_outbox(
    connection: &mut Connection,
    revision: &Revision,
    rows: &[NewRow<'_>],
    key_prefix: &str,
    stale: &Invalidation,
) -> Result<()> {
    let query = sqlx::query(
        "WITH recorded AS (
             INSERT INTO history (user_id, document, changes_clock, is_copy, token_user, version, created_ms)
             SELECT *, $2, $4 FROM unnest($6::text[], $7::text[], $8::bool[], $9::bool[], $10::text[])
         ) INSERT INTO outbox (user_id, id, keys, created_ms, key_prefix) VALUES ($1, $2, $3, $4, $5)",
    );
    let query = query
        .bind(&revision.user)
        .bind(revision.version)
        .bind(Vec::from_iter(&stale.keys))
        .bind(revision.at)
        .bind(key_prefix)
        .bind(column(rows, |row| row.user))
        .bind(column(rows, |row| to_json(&row.item)))
        .bind(column(rows, |row| row.item.offset_change().is_some()))
        .bind(column(rows, |row| row.is_copy))
        .bind(column(rows, |row| row.token_user));
    connection.execute(query).await
}

pub async fn delete(connection: &mut Connection, users: &[UserId], version: i64) -> Result<()> {
    let query = sqlx::query("DELETE FROM history WHERE user_id = ANY($1) AND version = $2");
    connection.execute(query.bind(users).bind(version)).await
}
