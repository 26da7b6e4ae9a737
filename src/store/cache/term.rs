//! The term: Postgres names the one cache in use, by its Redis, its keys there and the tables that it
//! copies. Another takes over only when every lease on the one before must have run out, and starts
//! with a stamp that nothing cached has.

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
    /// It was begun on these servers by a release that had no `cache_id`. That runs beside this one only on
    /// the same keys, where it sees our invalidations, so the term can end at once.
    names_only_servers: bool,
}

/// Where an instance keeps its copies. Both are empty if it runs uncached.
#[derive(Default)]
pub struct CachePlace<'a> {
    pub server_id: &'a str,
    /// The database's number and the key prefix.
    pub keys: &'a str,
}

/// One instance's watch on a term that names another cache, or was begun on another Postgres.
#[derive(Default)]
pub struct TermWatch {
    /// The row, and since when it is known to have stood still.
    seen: Option<(TermRow, Instant)>,
}

impl TermWatch {
    /// Returns the term if it names `place`, having moved its counter. Otherwise it goes on watching,
    /// and begins a term for that place once it may.
    pub async fn join(
        &mut self,
        postgres: &Postgres,
        place: CachePlace<'_>,
    ) -> Result<Option<i64>> {
        let CachePlace { server_id, keys } = place;
        // Taken out, so that an error starts the watch again.
        let seen = self.seen.take();
        // If a crash undoes this, the server's start time has changed, and so has the term.
        let query = sqlx::query(
            "UPDATE cache_term SET counter = counter + 1 FROM set_config('synchronous_commit', 'off', true)
             WHERE redis_id = $1 AND postgres_started = pg_postmaster_start_time()
               AND cache_id = $2 || ' ' || storage_id() RETURNING term",
        );
        if let Some((term,)) = postgres.row(query.bind(server_id).bind(keys)).await? {
            return Ok(Some(term));
        }
        let query = sqlx::query(
            "SELECT term, counter, redis_id IS NULL AS is_first,
                    (cache_id IS NULL AND redis_id = $1 AND postgres_started = pg_postmaster_start_time())
                    IS TRUE AS names_only_servers
             FROM cache_term",
        );
        let row @ TermRow { is_first, .. } = postgres.one_row(query.bind(server_id)).await?;
        let since = seen.filter(|seen| seen.0 == row).map_or_else(Instant::now, |seen| seen.1);
        if !is_first && !row.names_only_servers && since.elapsed() < OUTLASTS_A_LEASE {
            self.seen = Some((row, since));
            return Ok(None);
        }
        // Random and not the next number, which a standby that was behind could give out again.
        let term = fastrand::i64(TERMS);
        let query = sqlx::query(
            "UPDATE cache_term SET term = $3, redis_id = $4, postgres_started = pg_postmaster_start_time(),
                                   cache_id = $5 || ' ' || storage_id()
             WHERE term = $1 AND counter = $2",
        );
        let query = query.bind(row.term).bind(row.counter).bind(term).bind(server_id).bind(keys);
        let has_begun = postgres.rows_changed(query).await? > 0;
        if has_begun && !is_first {
            tracing::info!(
                "Redis, its keys or the database are not what they were, so the cache starts empty"
            );
        }
        Ok(has_begun.then_some(term))
    }
}
