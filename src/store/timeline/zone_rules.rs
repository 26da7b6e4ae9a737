//! Finding the timelines and entries that were placed under older zone rules than this binary's.

use sqlx::FromRow;

use super::earlier_entries::TimelineKey;
use super::entry::{EntryRow, LEAST_RECURRING_SCORE};
use crate::{
    domain::{RefType, TZDB_VERSION, UserId},
    error::Result,
    store::{Connection, Postgres},
};

#[derive(FromRow)]
pub struct OutdatedTimeline {
    pub id: i64,
    pub user_id: UserId,
    pub ref_type: RefType,
    /// If not, it has just been marked as up to date.
    pub has_wall_times: bool,
}

pub async fn next_outdated(
    postgres: &Postgres,
    most: i64,
    except: &[i64],
) -> Result<Vec<OutdatedTimeline>> {
    let query = sqlx::query(include_str!("behind_zone_rules.sql")).bind(TZDB_VERSION);
    postgres.rows(query.bind(most).bind(LEAST_RECURRING_SCORE).bind(except)).await
}

/// The entries that may have wall times, as `behind_zone_rules.sql` tells them.
pub async fn outdated_entries(
    connection: &mut Connection,
    user: &UserId,
    ref_type: &RefType,
) -> Result<Vec<EntryRow>> {
    let query = sqlx::query(
        "SELECT e.document, e.walls FROM timelines t JOIN entries e ON e.timeline_id = ANY(ARRAY[t.id])
         WHERE t.user_id = $1 AND t.ref_type = $2 AND t.tzdb < $3 AND (score >= $4 OR walls IS NOT NULL OR t.tzdb = '')",
    );
    let query = query.bind(user).bind(ref_type).bind(TZDB_VERSION);
    connection.rows(query.bind(LEAST_RECURRING_SCORE)).await
}

/// Returns the timeline's key, unless it is gone or was up to date already.
pub async fn mark_up_to_date(
    connection: &mut Connection,
    user: &UserId,
    ref_type: &RefType,
) -> Result<Option<TimelineKey>> {
    let query = sqlx::query(
        "UPDATE timelines SET tzdb = $3 WHERE user_id = $1 AND ref_type = $2 AND tzdb < $3
         RETURNING id, EXISTS (SELECT FROM idempotency WHERE timeline_id = timelines.id OFFSET 0) AS has_kept_reply",
    );
    connection.row(query.bind(user).bind(ref_type).bind(TZDB_VERSION)).await
}
