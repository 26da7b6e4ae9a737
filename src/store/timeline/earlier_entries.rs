//! A reply that is kept under an `Idempotency-Key` has no copy of its timeline's entries. In its place, an
//! entry that changes while such a reply is kept leaves behind what it was.

use crate::{
    domain::{EntryId, UserId},
    error::Result,
    store::Connection,
};

/// Call it before `ids` are added to the timeline, changed or deleted; with `None`, before all are deleted.
pub(super) async fn note(
    connection: &mut Connection,
    timeline_id: i64,
    ids: Option<&[&EntryId]>,
) -> Result<()> {
    let query = sqlx::query(include_str!("note_earlier_entries.sql"));
    connection.execute(query.bind(timeline_id).bind(ids)).await
}

/// The JSON of the entries that the timeline had at `version`, for which a reply is kept, in order.
pub async fn at_version(
    connection: &mut Connection,
    user: &UserId,
    timeline_id: i64,
    version: i64,
) -> Result<Vec<String>> {
    let query = sqlx::query(include_str!("entries_at_version.sql"));
    connection.value(query.bind(user).bind(timeline_id).bind(version)).await
}
