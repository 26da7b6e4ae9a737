//! A reply that is kept under an `Idempotency-Key` has no copy of its timeline's entries. In its place, an
//! entry that changes while such a reply is kept leaves behind what it was.

use sqlx::FromRow;

use crate::{
    domain::{EntryId, RefType, UserId},
    error::Result,
    store::Connection,
};

/// What a write to a timeline's entries needs to know of it.
#[derive(Clone, Copy, FromRow)]
pub struct TimelineKey {
    pub id: i64,
    /// A reply that shows its entries is kept under an `Idempotency-Key`.
    has_kept_reply: bool,
}

/// Call it before `ids`, which differ from each other, are added to the timeline, changed or deleted.
pub(super) async fn note(
    connection: &mut Connection,
    timeline: TimelineKey,
    ids: impl IntoIterator<Item = &EntryId>,
) -> Result<()> {
    if timeline.has_kept_reply {
        let query = sqlx::query(include_str!("note_earlier_entries.sql"));
        connection.execute(query.bind(timeline.id).bind(Vec::from_iter(ids))).await?;
    }
    Ok(())
}

/// Call it before the timeline is deleted.
pub(super) async fn note_all(
    connection: &mut Connection,
    user: &UserId,
    ref_type: &RefType,
) -> Result<()> {
    let sql = "SELECT id, ARRAY(SELECT id FROM entries WHERE timeline_id = t.id) FROM timelines t
               WHERE user_id = $1 AND ref_type = $2 AND EXISTS (SELECT FROM idempotency WHERE timeline_id = t.id OFFSET 0)";
    let found = connection.row::<(_, Vec<EntryId>)>(sqlx::query(sql).bind(user).bind(ref_type));
    let Some((id, ids)) = found.await? else { return Ok(()) };
    note(connection, TimelineKey { id, has_kept_reply: true }, &ids).await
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
