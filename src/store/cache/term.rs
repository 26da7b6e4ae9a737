//! The term: Postgres names the one Redis in use. Another takes over only when every lease on the
//! one before must have run out, and starts with a stamp that nothing cached has.

use std::time::Instant;

use sqlx::FromRow;

use super::lease::OUTLASTS_A_LEASE;
use crate::{error::Result, store::Postgres};

/// A stamp has room for 15 hex digits.
const TERMS: std::ops::Range<i64> = 1..1 << 60;

#[derive(Clone, Copy, PartialEq, FromRow)]
struct TermRow {
    term: i64,
    counter: i64,
    /// No term has begun yet.
    is_first: bool,
}

/// One instance's watch on a term that names another Redis, or was begun on another Postgres.
#[derive(Default)]
pub struct TermWatch {
    /// The row, and since when it is known to have stood still.
    seen: Option<(TermRow, Instant)>,
}

impl TermWatch {
    /// Returns the term if it names the Redis `server_id`, having moved its counter. Otherwise it goes
    /// on watching, and begins a term for that Redis once it may.
    pub async fn join(&mut self, postgres: &Postgres, server_id: &str) -> Result<Option<i64>> {
        // Taken out, so that an error starts the watch again.
        let seen = self.seen.take();
        // If a crash undoes this, the server's start time has changed, and so has the term.
        let query = sqlx::query(
            "UPDATE cache_term SET counter = counter + 1 FROM set_config('synchronous_commit', 'off', true)
             WHERE redis_id = $1 AND postgres_started = pg_postmaster_start_time() RETURNING term",
        );
        if let Some((term,)) = postgres.row(query.bind(server_id)).await? {
            return Ok(Some(term));
        }
        let query =
            sqlx::query("SELECT term, counter, redis_id IS NULL AS is_first FROM cache_term");
        let row @ TermRow { is_first, .. } = postgres.one_row(query).await?;
        let since = seen.filter(|seen| seen.0 == row).map_or_else(Instant::now, |seen| seen.1);
        if !is_first && since.elapsed() < OUTLASTS_A_LEASE {
            self.seen = Some((row, since));
            return Ok(None);
        }
        // Random and not the next number, which a standby that was behind could give out again.
        let term = fastrand::i64(TERMS);
        let query = sqlx::query(
            "UPDATE cache_term SET term = $3, redis_id = $4, postgres_started = pg_postmaster_start_time()
             WHERE term = $1 AND counter = $2",
        );
        let query = query.bind(row.term).bind(row.counter).bind(term).bind(server_id);
        let has_begun = postgres.rows_changed(query).await? > 0;
        if has_begun && !is_first {
            tracing::info!(
                "Redis or Postgres is not the one that it was, so the cache starts empty"
            );
        }
        Ok(has_begun.then_some(term))
    }
}
