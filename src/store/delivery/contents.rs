//! Reads as much of a timeline as a write can change behind the user's clock.

use crate::{
    domain::{
        EntryId, RefType, UserId, UserTime, delivery::edit::Contents,
        time::length::MAX_WINDOW_HOURS,
    },
    error::Result,
    store::{
        Connection, Store,
        timeline::{entry::RECURRING_SCORE, slice::Slice},
    },
};

#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub schedule: bool,
    /// Every entry that can be open, or just behind the clock.
    pub recent_entries: bool,
    pub named_entries: &'a [&'a EntryId],
}

impl Parts<'_> {
    pub const SCHEDULE: Self = Self { schedule: true, recent_entries: false, named_entries: &[] };
}

/// `None` if there is no such timeline.
pub async fn select(
    store: &Store,
    connection: &mut Connection,
    time: &UserTime,
    ref_type: &RefType,
    parts: Parts<'_>,
) -> Result<Option<Contents>> {
    let through = parts.recent_entries.then(|| time.reading().ms());
    let query = sqlx::query(include_str!("contents.sql")).bind(time.user()).bind(ref_type);
    let query = query.bind(parts.schedule).bind(parts.named_entries);
    let query = query.bind(through.map(|ms| ms - MAX_WINDOW_HOURS * 3_600_000)).bind(through);
    let Some(mut slice) = connection.row::<Slice>(query.bind(RECURRING_SCORE)).await? else {
        return Ok(None);
    };
    let schedule = slice.take_schedule(store, connection, time).await?;
    Ok(Some(Contents { schedule, entries: slice.entries }))
}

/// The user's timelines that have a schedule.
pub async fn scheduled(connection: &mut Connection, user: &UserId) -> Result<Vec<RefType>> {
    let sql = "SELECT ref_type FROM timelines WHERE user_id = $1 AND coalesce(schedule, template) IS NOT NULL";
    connection.values(sqlx::query(sql).bind(user)).await
}
