//! Each user's history of writes.

use std::sync::Arc;

use sqlx::FromRow;

use super::{
    Connection, Postgres,
    cache::Invalidation,
    chunks::{self, Outline},
    column,
};
use crate::{
    domain::{Caller, Item, Limit, Page, Revision, UserId, history::HistoryItem, to_json},
    error::Result,
    shares::off_thread_if_large,
};

/// A page ends early at this size, since one item can hold two large schedules.
const PAGE_BYTES: i64 = 4 << 20;

#[derive(FromRow)]
struct HistoryRow {
    version: i64,
    /// NULL once the page is full.
    document: Option<String>,
    chunks: Option<Vec<Vec<u8>>>,
}

impl HistoryRow {
    fn bytes(&self) -> usize {
        let chunks = self.chunks.iter().flatten().map(Vec::len);
        chunks.chain(self.document.as_ref().map(String::len)).sum()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    Writes,
    ChangesOfTheClock,
}

/// As `reader` may see them, newest first, from before the version `before`.
pub async fn list(
    postgres: &Postgres,
    user: &UserId,
    reader: Arc<Caller>,
    shown: Shown,
    (before, limit): (Option<i64>, Limit),
) -> Result<Page> {
    let query = sqlx::query(include_str!("history_page.sql")).bind(user);
    let query = query.bind(before.unwrap_or(i64::MAX)).bind(i64::from(limit.to_fetch()));
    let query = query.bind(PAGE_BYTES).bind(shown == Shown::ChangesOfTheClock);
    let rows: Vec<HistoryRow> = postgres.rows(query).await?;
    let bytes = rows.iter().map(HistoryRow::bytes).sum();
    off_thread_if_large(bytes, move || {
        let mut page = page_of(rows, limit)?;
        // Such a reader gets the writes as they are stored, with no parsing.
        if shown == Shown::Writes && reader.reaches_all_users() {
            return Ok(page);
        }
        for json in std::mem::take(&mut page.items) {
            let write = serde_json::from_str::<HistoryItem>(&json)?.seen_by(&reader);
            page.items.extend(match shown {
                Shown::Writes => Some(to_json(&write)),
                Shown::ChangesOfTheClock => write.offset_change().as_ref().map(to_json),
            });
        }
        Ok(page)
    })
    .await?
}

fn page_of(rows: Vec<HistoryRow>, limit: Limit) -> Result<Page> {
    let mut items = Vec::new();
    for HistoryRow { version, document, chunks } in rows {
        let Some(mut json) = document else { return Ok(Page::cut_short(items)) };
        if let Some(contents) = chunks {
            json = chunks::join(&json, contents)?;
        }
        items.push(Item { position: version, json });
    }
    Ok(Page::new(items, limit))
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
    let (mut documents, mut in_chunks) = (Vec::new(), Vec::new());
    for NewRow { user, item, .. } in rows {
        let whole = to_json(item);
        let length = whole.len();
        let Outline { json, chunks } =
            chunks::save(connection, user, revision.at, whole, &["before", "after"]).await?;
        in_chunks.extend(chunks.map(|chunks| (*user, chunks, length - json.len())));
        documents.push(json);
    }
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
        .bind(documents)
        .bind(column(rows, |row| row.item.offset_change().is_some()))
        .bind(column(rows, |row| row.is_copy))
        .bind(column(rows, |row| row.token_user));
    connection.execute(query).await?;
    // Apart, since few rows have any, and `unnest` cannot give each an array.
    for (user, chunks, bytes) in in_chunks {
        let sql =
            "UPDATE history SET chunks = $3, chunk_bytes = $4 WHERE user_id = $1 AND version = $2";
        let query = sqlx::query(sql).bind(user).bind(revision.version).bind(chunks);
        connection.execute(query.bind(i64::try_from(bytes).unwrap_or(i64::MAX))).await?;
    }
    Ok(())
}

pub async fn delete(connection: &mut Connection, users: &[UserId], version: i64) -> Result<()> {
    let query = sqlx::query("DELETE FROM history WHERE user_id = ANY($1) AND version = $2");
    connection.execute(query.bind(users).bind(version)).await
}
