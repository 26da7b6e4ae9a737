//! Users as a whole: listing and reading them, and deleting what is theirs.

use sqlx::FromRow;

use super::{
    Connection, Postgres, Store,
    clock::time::{TimeRecord, TimeRow},
    lock::Lock,
    postgres::past_prefix,
    timeline::head::HeadRow,
};
use crate::{
    domain::{
        Instant, Item, Limit, Page, Size, Timeline, TimelineHead, UserId,
        access::token_name,
        to_json,
        user::{MAX_TIMELINES_BYTES, User, UserHead, UserSummary, too_large},
    },
    error::Result,
    shares::off_thread,
};

/// Of an erase, so that no statement runs into its time-out.
const ROWS_A_BATCH: i64 = 10_000;

/// The users who have anything stored, by id, from after the user `after`.
pub async fn list(
    postgres: &Postgres,
    prefix: &str,
    after: Option<UserId>,
    limit: Limit,
) -> Result<Page> {
    let query = sqlx::query(include_str!("list.sql")).bind(prefix).bind(past_prefix(prefix));
    let query = query.bind(after.as_ref().map_or("", UserId::as_str)).bind(Instant::now());
    let item = |(user,)| Item { json: to_json(&UserSummary { user_id: &user }), position: user };
    let rows = postgres.rows(query.bind(i64::from(limit.to_fetch()))).await?;
    Ok(Page::new(rows.into_iter().map(item).collect(), limit))
}

#[derive(FromRow)]
struct WholeUserRow {
    fits: bool,
    #[sqlx(flatten)]
    time: TimeRow,
    document: Option<String>,
    schedule: Option<String>,
    entries: Vec<String>,
}

/// Each timeline's head and entries, in the order of their names.
pub struct Timelines(pub Vec<(TimelineHead, Vec<String>)>);

impl Timelines {
    /// The whole user's JSON.
    pub async fn with_head(self, head: UserHead) -> Result<String> {
        let json = off_thread(move || {
            let (heads, entries): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
            let timelines = heads.into_iter().zip(&entries);
            let timelines = timelines.map(|(head, entries)| Timeline { head, entries }).collect();
            to_json(&User { head, timelines })
        });
        json.await
    }
}

/// How much a timeline counts towards [`MAX_TIMELINES_BYTES`], as [`select`] counts it.
pub fn counted_bytes(head: &TimelineHead, size: Size) -> usize {
    const PUNCTUATION: usize = 32;
    HeadRow::new(head).bytes() + usize::try_from(size.bytes).unwrap_or(0) + PUNCTUATION
}

pub async fn select(
    store: &Store,
    connection: &mut Connection,
    user: &UserId,
) -> Result<(TimeRecord, Timelines)> {
    let statement = |room| sqlx::query(include_str!("whole.sql")).bind(user).bind(room);
    let (mut time, mut rows) = (None, Vec::new());
    for row in connection.large_rows::<WholeUserRow>(MAX_TIMELINES_BYTES, statement).await? {
        time = row.fits.then_some(row.time);
        let head = row.document.map(|document| HeadRow { document, schedule: row.schedule });
        rows.extend(head.map(|head| (head, row.entries)));
    }
    let time = time.ok_or_else(too_large)?;
    let parse = |(row, entries): (HeadRow, _)| Ok((row.parse()?, entries));
    let parsed = off_thread(move || rows.into_iter().map(parse).collect::<Result<Vec<_>>>());
    let mut timelines = Vec::new();
    for (head, entries) in parsed.await?? {
        let templates = store.templates.load(connection, &head.template_versions).await?;
        timelines.push((head.for_a_twin(&templates), entries));
    }
    Ok((time.parse(store)?, Timelines(timelines)))
}

pub async fn delete_kept_replies(connection: &mut Connection, user: &UserId) -> Result<()> {
    // By key, since `ctid` would pass over a row that another transaction updates meanwhile.
    let sql = "WITH batch AS (SELECT key FROM idempotency WHERE user_id = $1 LIMIT $2),
                    deleted AS (DELETE FROM idempotency WHERE user_id = $1 AND key = ANY(ARRAY(TABLE batch)))
               SELECT count(*) FROM batch";
    delete_in_batches(connection, user, sql).await
}

async fn delete_in_batches(
    connection: &mut Connection,
    user: &UserId,
    sql: &'static str,
) -> Result<()> {
    while connection.value::<i64>(sqlx::query(sql).bind(user).bind(ROWS_A_BATCH)).await? > 0 {}
    Ok(())
}

/// Deletes all of the user's rows but their context, timelines and kept replies, and those of the outbox.
pub async fn delete_records(connection: &mut Connection, user: &UserId) -> Result<()> {
    for sql in [
        "DELETE FROM offsets WHERE user_id = $1",
        "DELETE FROM deleted_timelines WHERE user_id = $1",
        "DELETE FROM watermarks WHERE user_id = $1",
        "DELETE FROM queues WHERE user_id = $1",
    ] {
        connection.execute(sqlx::query(sql).bind(user)).await?;
    }
    // Only a write under the user's lock updates a row of these two, so `ctid` misses none.
    for sql in [
        "WITH deleted AS (DELETE FROM chunks WHERE ctid = ANY(ARRAY(
                              SELECT ctid FROM chunks WHERE user_id = $1 LIMIT $2)) RETURNING 1)
         SELECT count(*) FROM deleted",
        "WITH deleted AS (DELETE FROM earlier_entries WHERE ctid = ANY(ARRAY(
                              SELECT ctid FROM earlier_entries WHERE user_id = $1 LIMIT $2)) RETURNING 1)
         SELECT count(*) FROM deleted",
    ] {
        delete_in_batches(connection, user, sql).await?;
    }
    // Each batch starts where the last has ended, or it would go through all that are deleted so far.
    let sql = "WITH batch AS (SELECT max(seq) AS last FROM (
                        SELECT seq FROM deliveries WHERE user_id = $1 AND seq > $3 ORDER BY seq LIMIT $2) AS seqs),
                    deleted AS (DELETE FROM deliveries WHERE user_id = $1 AND seq > $3 AND seq <= (TABLE batch))
               TABLE batch";
    let mut after = Some(i64::MIN);
    while let Some(seq) = after {
        after = connection.value(sqlx::query(sql).bind(user).bind(ROWS_A_BATCH).bind(seq)).await?;
    }
    erase_history(connection, user).await
}

/// With what others' histories, and the rollouts that write to them, have of the user.
async fn erase_history(connection: &mut Connection, user: &UserId) -> Result<()> {
    /// Each row can have a copy for every other member of a shared clock.
    const BATCH: i64 = 500;
    let name = to_json(&token_name(user));
    let take_turns = sqlx::query(include_str!("take_turns_to_erase.sql"));
    connection.execute(take_turns.bind(user).bind(Lock::SharedHistories.number())).await?;
    let sql = r#"UPDATE rollouts SET caller = '"an erased user"', reason = NULL WHERE caller = $1"#;
    connection.execute(sqlx::query(sql).bind(&name)).await?;
    let batch = || {
        let query = sqlx::query(include_str!("erase_history.sql"));
        query.bind(user).bind(BATCH).bind(&name)
    };
    while connection.value::<i64>(batch()).await? > 0 {}
    Ok(())
}
