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

/// How long an instance that has lost Redis leaves a challenge to the one that has set it.
const GIVES_WAY_FOR: Duration = Duration::from_millis(2200);

#[derive(Clone, Copy, PartialEq, FromRow)]
struct TermRow {
    term: i64,
    challenge: Option<i64>,
    /// It names this instance's place, on this run of Postgres.
    is_ours: bool,
    /// No lease stands in the way of another: no term has begun yet, or it was begun on these servers by a release
    /// that had no `cache_id`. That runs beside this one only on the same keys, where it sees our invalidations.
    can_end_at_once: bool,
}

/// Where an instance keeps its copies.
#[derive(Clone, Copy)]
pub enum CachePlace<'a> {
    /// `keys` is the database's number and the key prefix.
    Redis { server_id: &'a str, keys: &'a str },
    /// It has no Redis.
    Uncached,
    /// It cannot use its Redis, and runs uncached unless another instance can.
    RedisLost,
}

impl<'a> CachePlace<'a> {
    fn server_id_and_keys(self) -> (&'a str, &'a str) {
        match self {
            Self::Redis { server_id, keys } => (server_id, keys),
            Self::Uncached | Self::RedisLost => ("", ""),
        }
    }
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
        let (server_id, keys) = place.server_id_and_keys();
        let query = sqlx::query(include_str!("term.sql")).bind(server_id).bind(keys);
        let row @ TermRow { term, .. } = postgres.one_row(query).await?;
        let gives_way = row.is_ours && matches!(place, CachePlace::RedisLost);
        match row.challenge {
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

/// Begins a term, unless the row is no longer as it was in `earlier`.
async fn begin(
    postgres: &Postgres,
    earlier: TermRow,
    place: CachePlace<'_>,
) -> Result<Option<i64>> {
    // Random and not the next number, which a standby that was behind could give out again.
    let (term, (server_id, keys)) = (fastrand::i64(TERMS), place.server_id_and_keys());
    let query = sqlx::query(include_str!("begin_term.sql")).bind(server_id).bind(keys).bind(term);
    let (has_begun,): (bool,) =
        postgres.one_row(query.bind(earlier.term).bind(earlier.challenge)).await?;
    match place {
        _ if !has_begun || earlier.can_end_at_once => {}
        CachePlace::Redis { .. } => tracing::info!(
            "Redis, its keys or the database are not what they were, so the cache starts empty"
        ),
        _ => tracing::info!("no instance is using Redis, so writes do not wait"),
    }
    Ok(Some(term).filter(|_| has_begun))
}
