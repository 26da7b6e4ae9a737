//! A timeline's own row.

use std::collections::BTreeMap;

use sqlx::FromRow;

use super::earlier_entries::{self, TimelineKey};
use crate::{
    domain::{
        Instant, RefType, Size, TZDB_VERSION, TemplateVersion, TimelineHead, UserId, to_json,
    },
    error::Result,
    shares::off_thread_if_large,
    store::Connection,
};

/// A head as JSON. Postgres keeps its schedule apart, so that the list of timelines stays small.
#[derive(Debug, FromRow)]
pub struct HeadRow {
    pub document: String,
    pub schedule: Option<String>,
}

impl HeadRow {
    pub fn new(head: &TimelineHead) -> Self {
        let schedule = (!head.schedule.is_empty()).then(|| to_json(&head.schedule));
        Self { document: to_json(&TimelineHead { schedule: Vec::new(), ..head.clone() }), schedule }
    }

    pub fn bytes(&self) -> usize {
        self.document.len() + self.schedule.as_ref().map_or(0, String::len)
    }

    /// As [`Self::parse`], off the async threads if the schedule is large.
    pub async fn parse_large(self) -> Result<TimelineHead> {
        off_thread_if_large(self.bytes(), move || self.parse()).await?
    }

    pub fn parse(&self) -> Result<TimelineHead> {
        let mut head: TimelineHead = serde_json::from_str(&self.document)?;
        if let Some(schedule) = &self.schedule {
            head.schedule = serde_json::from_str(schedule)?;
        }
        Ok(head)
    }
}

/// With version 0 if there is none.
pub struct StoredTimeline {
    pub head: TimelineHead,
    pub size: Size,
}

impl StoredTimeline {
    pub fn none(user: &UserId, ref_type: &RefType) -> Self {
        Self { head: TimelineHead::empty(user.clone(), ref_type.clone()), size: Size::default() }
    }
}

pub async fn select(
    connection: &mut Connection,
    user: &UserId,
    ref_type: &RefType,
) -> Result<StoredTimeline> {
    #[derive(FromRow)]
    struct SizedRow {
        #[sqlx(flatten)]
        head: HeadRow,
        #[sqlx(flatten)]
        size: Size,
    }
    let query = sqlx::query(
        "SELECT document, schedule, entry_count AS entries, entry_bytes AS bytes
         FROM timelines WHERE user_id = $1 AND ref_type = $2",
    );
    match connection.row(query.bind(user).bind(ref_type)).await? {
        Some(SizedRow { head, size }) => {
            Ok(StoredTimeline { head: head.parse_large().await?, size })
        }
        None => Ok(StoredTimeline::none(user, ref_type)),
    }
}

/// How many entries each of the user's timelines has.
pub async fn entry_counts(
    connection: &mut Connection,
    user: &UserId,
) -> Result<BTreeMap<RefType, i64>> {
    let query = sqlx::query("SELECT ref_type, entry_count FROM timelines WHERE user_id = $1");
    Ok(connection.rows::<(_, _)>(query.bind(user)).await?.into_iter().collect())
}

/// Every version of a template that one of the user's timelines follows.
pub async fn template_versions(
    connection: &mut Connection,
    user: &UserId,
) -> Result<Vec<TemplateVersion>> {
    let sql = "SELECT document FROM timelines WHERE user_id = $1 AND template IS NOT NULL";
    let mut versions = Vec::new();
    for json in connection.values::<String>(sqlx::query(sql).bind(user)).await? {
        versions.extend(serde_json::from_str::<TimelineHead>(&json)?.template_versions);
    }
    Ok(versions)
}

pub async fn save(
    connection: &mut Connection,
    head: &TimelineHead,
    size: Size,
) -> Result<TimelineKey> {
    let HeadRow { document, schedule } = HeadRow::new(head);
    let query = sqlx::query(include_str!("save_head.sql"))
        .bind(&head.user_id)
        .bind(&head.ref_type)
        .bind(head.version)
        .bind(head.updated_at.unwrap_or(Instant::ZERO))
        .bind(document)
        .bind(size.entries)
        .bind(size.bytes)
        .bind(schedule)
        .bind(&head.template)
        .bind(head.template_versions.last().map(|last| last.version))
        .bind(TZDB_VERSION);
    connection.one_row(query).await
}

/// With its entries.
pub async fn delete(connection: &mut Connection, user: &UserId, ref_type: &RefType) -> Result<()> {
    earlier_entries::note_all(connection, user, ref_type).await?;
    let query = sqlx::query(
        "WITH deleted AS (DELETE FROM timelines WHERE user_id = $1 AND ref_type = $2 RETURNING revised_s, updated_ms)
         INSERT INTO deleted_timelines SELECT $1, $2, greatest(revised_s, updated_ms / 1000) FROM deleted
         ON CONFLICT (user_id, ref_type) DO UPDATE SET revised_s = excluded.revised_s",
    );
    connection.execute(query.bind(user).bind(ref_type)).await
}
