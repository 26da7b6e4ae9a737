//! The term: Postgres names the one cache in use, by its Redis, its keys there and the tables that it
//! copies. Another takes over only when every lease on the one before must have run out, and starts
//! with a stamp that nothing cached has.
//!
//! An instance that wants another term sets a challenge, and no instance earns a lease until that is
//! answered. So the row is written only while instances disagree.

use std::time::{Duration, Instant};

use sqlx::FromRow;

use super::lease::{LEASE, OUTLASTS_A_LEASE};
use crate::{error::Result, store::Postgres};

/// A stamp has room for 15 hex digits.
const TERMS: std::ops::Range<i64> = 1..1 << 60;

/// How long an instance that has lost Redis lets a challenge stand: time enough for its sender to begin a term, unless that has gone.
const GIVES_WAY_FOR: Duration = OUTLASTS_A_LEASE.saturating_mul(2);

#[derive(Clone, Copy, FromRow)]
struct TermRow {
    term: i64,
    challenge: Option<i64>,
    has_crashed: bool,
    /// It names this instance's place, and Postgres as it is.
    is_ours: bool,
    /// No lease stands in the way of another: no term has begun yet, or it was begun on these servers by a release
    /// that had no `cache_id`. That runs beside this one only on the same keys, where it sees our invalidations.
    can_end_at_once: bool,
}

/// Where an instance keeps its copies.
#[derive(Clone, Copy)]
pub struct CachePlace<'a> {
    /// Empty if it runs uncached.
    pub server_id: &'a str,
    /// The database's number and the key prefix.
    pub keys: &'a str,
    /// It has a Redis that it cannot use, so it gives the term up to any instance that can.
    pub has_lost_redis: bool,
}

/// One instance's watch on a term that it is not in.
#[derive(Default)]
pub struct TermWatch {
    /// A term and its challenge, and since when that is known to have stood.
    seen: Option<((i64, i64), Instant)>,
    last_challenged: Option<Instant>,
}

impl TermWatch {
    /// Returns the term if it names `place`, having answered any challenge. Otherwise it takes the next
    /// step towards a term for that place.
    pub async fn join(
        &mut self,
        postgres: &Postgres,
        place: CachePlace<'_>,
    ) -> Result<Option<i64>> {
        // Taken out, so that an error starts the watch again.
        let seen = self.seen.take();
        let CachePlace { server_id, keys, has_lost_redis } = place;
        let query = sqlx::query(include_str!("term.sql")).bind(server_id).bind(keys);
        let row @ TermRow { term, .. } = postgres.one_row(query).await?;
        let gives_way = row.is_ours && has_lost_redis;
        match row.challenge {
            _ if row.has_crashed => note_crash(postgres).await.map(|()| None),
            None if row.is_ours => Ok(Some(term)),
            Some(_) if row.is_ours && !gives_way => {
                let answer = sqlx::query("UPDATE cache_term SET counter = NULL WHERE term = $1");
                Ok((postgres.rows_changed(answer.bind(term)).await? > 0).then_some(term))
            }
            _ if row.can_end_at_once => begin(postgres, row, place).await,
            None => self.challenge(postgres, term).await.map(|()| None),
            Some(challenge) => {
                let seen = seen.filter(|it| it.0 == (term, challenge));
                let since = seen.map_or_else(Instant::now, |it| it.1);
                if since.elapsed() >= if gives_way { GIVES_WAY_FOR } else { OUTLASTS_A_LEASE } {
                    return begin(postgres, row, place).await;
                }
                self.seen = Some(((term, challenge), since));
                Ok(None)
            }
        }
    }

    /// At most once in a lease, since instances can disagree for days.
    async fn challenge(&mut self, postgres: &Postgres, term: i64) -> Result<()> {
        if self.last_challenged.is_some_and(|last| last.elapsed() < LEASE) {
            return Ok(());
        }
        // Random, so that it cannot be taken for an earlier one that has stood all along.
        let challenge = fastrand::i64(TERMS);
        let query =
            sqlx::query("UPDATE cache_term SET counter = $2 WHERE term = $1 AND counter IS NULL");
        postgres.execute(query.bind(term).bind(challenge)).await?;
        let now = Instant::now();
        (self.seen, self.last_challenged) = (Some(((term, challenge), now)), Some(now));
        Ok(())
    }
}

/// Makes the term nobody's, as a restart does. A challenge goes too, since the crash may have undone its answer.
async fn note_crash(postgres: &Postgres) -> Result<()> {
    let sql = "WITH noted AS (INSERT INTO no_crash SELECT now() WHERE NOT EXISTS (TABLE no_crash) RETURNING true)
               UPDATE cache_term SET postgres_started = NULL, counter = NULL WHERE EXISTS (TABLE noted)";
    postgres.execute(sqlx::query(sql)).await
}

/// Begins a term, unless the row is no longer as it was in `earlier`.
async fn begin(
    postgres: &Postgres,
    earlier: TermRow,
    place: CachePlace<'_>,
) -> Result<Option<i64>> {
    // Random and not the next number, which a standby that was behind could give out again.
    let term = fastrand::i64(TERMS);
    let query = sqlx::query(
        "UPDATE cache_term SET term = $3, counter = NULL, redis_id = $1, postgres_started = pg_postmaster_start_time(),
                               cache_id = $2 || ' ' || storage_id()
         WHERE term = $4 AND counter IS NOT DISTINCT FROM $5",
    );
    let query = query.bind(place.server_id).bind(place.keys).bind(term);
    let has_begun =
        postgres.rows_changed(query.bind(earlier.term).bind(earlier.challenge)).await? > 0;
    match place.server_id {
        _ if !has_begun || earlier.can_end_at_once => {}
        "" => tracing::info!("no instance is using Redis, so writes do not wait"),
        _ => {
            tracing::info!("Postgres or Redis has restarted or changed, so the cache starts empty");
        }
    }
    Ok(Some(term).filter(|_| has_begun))
}
