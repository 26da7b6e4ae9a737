//! The rows of entries.

use std::collections::HashMap;

use aws_lc_rs::digest::{Context, SHA256};
use sqlx::FromRow;

use super::earlier_entries::{self, TimelineKey};
use crate::{
    domain::{
        Entry, EntryId, Instant, RefType, UserId, ValidEntry, timeline::walls::Walls, to_json,
    },
    error::Result,
    shares::off_thread,
    store::{Connection, column},
};

/// A plain entry's score is its instant. A recurring one's is this plus its last start, which puts
/// it after every plain one, and lets a query pass over the series that ended before its span.
pub const RECURRING_SCORE: i64 = 1_000_000_000_000_000;
pub const LEAST_RECURRING_SCORE: i64 = RECURRING_SCORE + Instant::ALL.start;

/// An entry as it is to be saved.
pub struct NewEntryRow {
    pub id: EntryId,
    pub at: Instant,
    pub score: i64,
    pub json: String,
    /// How long a plain entry lasts.
    pub length_ms: i64,
    /// Its [`Walls`], as JSON.
    pub walls: Option<String>,
}

impl NewEntryRow {
    pub fn new(ValidEntry { entry, last_start }: &ValidEntry) -> Self {
        let until = entry.until.filter(|_| last_start.is_none());
        Self {
            id: entry.id.clone(),
            at: entry.at,
            score: last_start.map_or(entry.at.ms(), |last| RECURRING_SCORE + last.ms()),
            length_ms: until.map_or(0, |until| until.ms() - entry.at.ms()),
            walls: Walls::of(entry).as_ref().map(to_json),
            // With no spare room, since a whole user's rows are all held at once.
            json: to_json(entry).as_str().to_owned(),
        }
    }
}

#[derive(FromRow)]
pub struct EntryRow {
    pub document: String,
    walls: Option<String>,
}

impl EntryRow {
    /// The entry at the wall times that it meant, under the zone rules in this binary.
    pub fn parse(&self) -> Result<Entry> {
        let walls: Option<Walls> = self.walls.as_deref().map(serde_json::from_str).transpose()?;
        Ok(walls.unwrap_or_default().restore(serde_json::from_str(&self.document)?))
    }
}

pub async fn select(
    connection: &mut Connection,
    user: &UserId,
    ref_type: &RefType,
    id: &EntryId,
) -> Result<Option<EntryRow>> {
    let query = sqlx::query(
        "SELECT e.document, e.walls FROM timelines t, entry_by_id(t.id, $3) AS e
         WHERE t.user_id = $1 AND t.ref_type = $2",
    );
    connection.row(query.bind(user).bind(ref_type).bind(id)).await
}

/// Those of `ids` that the timeline has an entry for, in order.
pub async fn stored_among(
    connection: &mut Connection,
    user: &UserId,
    ref_type: &RefType,
    ids: &[&EntryId],
) -> Result<Vec<EntryId>> {
    let query = sqlx::query(
        r#"SELECT DISTINCT wanted.id COLLATE "C" FROM timelines t, unnest($3::text[]) AS wanted (id), entry_by_id(t.id, wanted.id)
           WHERE t.user_id = $1 AND t.ref_type = $2 ORDER BY 1"#,
    );
    connection.values(query.bind(user).bind(ref_type).bind(ids)).await
}

/// Adds `rows`, each in place of any that has its id.
pub async fn save(
    connection: &mut Connection,
    timeline: TimelineKey,
    rows: &[NewEntryRow],
) -> Result<()> {
    earlier_entries::note(connection, timeline, rows.iter().map(|it| &it.id)).await?;
    insert(connection, include_str!("save_entries.sql"), timeline, &Vec::from_iter(rows)).await
}

#[derive(FromRow)]
struct Stored {
    id: EntryId,
    score: i64,
    /// Of its JSON and its walls.
    digest: Vec<u8>,
}

/// Puts `rows` in place of all that the timeline has, and hands them back. Those that it has already are
/// not written again.
pub async fn replace_all(
    connection: &mut Connection,
    timeline: TimelineKey,
    rows: Vec<NewEntryRow>,
) -> Result<Vec<NewEntryRow>> {
    let sql = "SELECT id, score, sha256(convert_to(concat(document, walls), 'UTF8')) AS digest
               FROM entries WHERE timeline_id = $1";
    let stored = connection.rows(sqlx::query(sql).bind(timeline.id)).await?;
    let (Difference { same, new, gone }, rows) =
        off_thread(move || (compare(&rows, stored), rows)).await?;
    let new = column(&new, |index| &rows[*index]);
    earlier_entries::note(connection, timeline, new.iter().map(|it| &it.id).chain(&gone)).await?;
    // NOT IN is hashed whatever the statistics say. With `id = ANY`, a plan may go through the list for each row.
    let sql =
        "DELETE FROM entries WHERE timeline_id = $1 AND id NOT IN (SELECT unnest($2::text[]))";
    connection.execute(sqlx::query(sql).bind(timeline.id).bind(same)).await?;
    let sql = "INSERT INTO entries (timeline_id, id, at_ms, score, document, walls)
               SELECT $1, * FROM unnest($2::text[], $3::bigint[], $4::bigint[], $5::text[], $6::text[])";
    insert(connection, sql, timeline, &new).await?;
    Ok(rows)
}

struct Difference {
    same: Vec<EntryId>,
    /// The indexes of the rows that are added or changed.
    new: Vec<usize>,
    gone: Vec<EntryId>,
}

fn compare(rows: &[NewEntryRow], stored: Vec<Stored>) -> Difference {
    let mut stored: HashMap<_, _> =
        stored.into_iter().map(|it| (it.id, (it.score, it.digest))).collect();
    let (mut same, mut new) = (Vec::new(), Vec::new());
    for (index, NewEntryRow { id, score, json, walls, .. }) in rows.iter().enumerate() {
        let is_same = |(stored_score, stored_digest): (i64, Vec<u8>)| {
            let mut digest = Context::new(&SHA256);
            [json].into_iter().chain(walls).for_each(|text| digest.update(text.as_bytes()));
            stored_score == *score && digest.finish().as_ref() == stored_digest
        };
        if stored.remove(id).is_some_and(is_same) {
            same.push(id.clone());
        } else {
            new.push(index);
        }
    }
    Difference { same, new, gone: stored.into_keys().collect() }
}

async fn insert(
    connection: &mut Connection,
    sql: &'static str,
    timeline: TimelineKey,
    entries: &[&NewEntryRow],
) -> Result<()> {
    // In pieces, so that no statement and no buffer grows with the timeline.
    for entries in entries.chunks(1000) {
        let query = sqlx::query(sql)
            .bind(timeline.id)
            .bind(column(entries, |it| &it.id))
            .bind(column(entries, |it| it.at))
            .bind(column(entries, |it| it.score))
            .bind(column(entries, |it| &it.json))
            .bind(column(entries, |it| it.walls.as_deref()));
        connection.execute(query).await?;
    }
    Ok(())
}

pub async fn delete(
    connection: &mut Connection,
    timeline: TimelineKey,
    id: &EntryId,
) -> Result<()> {
    earlier_entries::note(connection, timeline, [id]).await?;
    let query =
        sqlx::query("DELETE FROM entries WHERE ctid = (SELECT place FROM entry_by_id($1, $2))");
    connection.execute(query.bind(timeline.id).bind(id)).await
}
