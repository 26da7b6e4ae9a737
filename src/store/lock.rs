//! The locks that put writes in order. Each lasts until its transaction ends, and comes with a new version.

use std::{collections::HashMap, sync::Arc, time::Duration};

use aws_lc_rs::digest::{SHA256, digest};
use parking_lot::Mutex;
use tokio::{
    sync::OwnedMutexGuard,
    time::{Instant, sleep, timeout_at},
};

use super::{Connection, Postgres, column};
use crate::{
    domain::{Name, UserId},
    error::{Error, Overload, Result},
    shares,
};

/// For this instance's writes to the user, and for another instance's, together.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

const TIMED_OUT: Error = Error::Overloaded(Overload::LockTimeout);
const BEHIND_OWN_WRITES: &str =
    "writes to one user go one at a time, and this one has waited too long behind yours";

#[derive(Clone, Copy)]
pub enum Lock<'a> {
    User(&'a UserId),
    SharedClock(&'a Name),
    Template(&'a Name),
    Webhooks,
    /// For an erase that changes the histories of others.
    SharedHistories,
}

impl Lock<'_> {
    /// What may have no row yet is locked by a hash of its name. A collision only makes two writes
    /// wait for each other.
    pub fn number(self) -> i64 {
        // No user id has a control character, so the others are no user's.
        let name = match self {
            Self::User(user) => user.to_string(),
            Self::SharedClock(name) => format!("clock\n{name}"),
            Self::Template(name) => format!("template\n{name}"),
            Self::SharedHistories => "histories\n".to_owned(),
            Self::Webhooks => "webhooks\n".to_owned(),
        };
        let hash = digest(&SHA256, name.as_bytes());
        hash.as_ref().first_chunk().map_or(0, |bytes| i64::from_be_bytes(*bytes) >> 1)
    }
}

/// Runs `work` under `lock` with a new version, and commits if it succeeds. It waits with a connection
/// in hand, so it is only for the rare writes to what all users share.
pub async fn with_lock<T>(
    postgres: &Postgres,
    lock: Lock<'_>,
    work: impl AsyncFnOnce(&mut Connection, i64) -> Result<T>,
) -> Result<T> {
    let (mut connection, lock) = (postgres.connection().await?, lock.number());
    let sql = format!("SELECT nextval('versions') FROM pg_advisory_xact_lock({lock})");
    let (version,) = connection.in_transaction(&sql).await?.next_row()?;
    let outcome = work(&mut connection, version).await;
    if !outcome.as_ref().is_err_and(Error::is_failure) {
        connection.end(outcome.is_ok()).await?;
    }
    outcome
}

/// Locks those of `users` whom nobody else has locked, and returns them. Outside a transaction, it only
/// finds out who they are.
pub async fn try_users(connection: &mut Connection, users: &[UserId]) -> Result<Vec<UserId>> {
    let query = sqlx::query(
        "SELECT user_id FROM unnest($1::text[], $2::bigint[]) AS wanted (user_id, lock)
         WHERE pg_try_advisory_xact_lock(lock)",
    );
    connection.values(query.bind(users).bind(column(users, |user| Lock::User(user).number()))).await
}

/// For each lock, this instance's writes that want it. Only the first of a line asks Postgres for it.
///
/// A caller's writes stand in a line of their own first, so that another caller waits for only one of them.
#[derive(Clone, Default)]
pub struct WaitingLines(Arc<Mutex<HashMap<LineName, Line>>>);

/// A lock, and the caller whose own line it is, if it is not the common one.
type LineName = (i64, Option<Arc<str>>);

#[derive(Default)]
struct Line {
    length: usize,
    front: Arc<tokio::sync::Mutex<()>>,
}

/// Dropping it lets the next write go.
pub struct PlaceInLine {
    _in_common_line: Place,
    _in_own_line: Option<Place>,
}

struct Place {
    lines: WaitingLines,
    line: LineName,
    front: Option<OwnedMutexGuard<()>>,
}

/// A transaction that holds a lock.
pub struct Locked {
    pub place: PlaceInLine,
    pub connection: Connection,
    pub version: i64,
    /// Read under the lock, in the same round trip, since every write needs them.
    pub webhook_versions: Vec<i64>,
}

impl WaitingLines {
    /// Waits for `lock` with no connection in hand.
    pub async fn lock(&self, postgres: &Postgres, lock: Lock<'_>) -> Result<Locked> {
        let (deadline, lock) = (Instant::now() + LONGEST_WAIT, lock.number());
        let mut own = None;
        if let caller @ Some(_) = shares::caller_name() {
            let place = self.reach_front((lock, caller), deadline).await;
            own = Some(place.ok_or_else(|| Error::PastShare(BEHIND_OWN_WRITES.into()))?);
        }
        let common = self.reach_front((lock, None), deadline).await.ok_or(TIMED_OUT)?;
        let place = PlaceInLine { _in_common_line: common, _in_own_line: own };
        let sql = format!(
            "SELECT CASE WHEN pg_try_advisory_xact_lock({lock}) THEN nextval('versions') END;
             SELECT ARRAY(SELECT version FROM webhooks ORDER BY version)"
        );
        let mut longest_pause_ms = 2;
        loop {
            let mut connection = postgres.connection().await?;
            let mut rows = connection.in_transaction(&sql).await?;
            if let ((Some(version),), (webhook_versions,)) = (rows.next_row()?, rows.next_row()?) {
                return Ok(Locked { place, connection, version, webhook_versions });
            }
            connection.end(false).await?;
            if Instant::now() >= deadline {
                return Err(TIMED_OUT);
            }
            sleep(Duration::from_millis(fastrand::u64(..longest_pause_ms))).await;
            longest_pause_ms = (2 * longest_pause_ms).min(20);
        }
    }

    async fn reach_front(&self, name: LineName, deadline: Instant) -> Option<Place> {
        let front = {
            let mut lines = self.0.lock();
            let line = lines.entry(name.clone()).or_default();
            line.length += 1;
            line.front.clone()
        };
        let mut place = Place { lines: self.clone(), line: name, front: None };
        place.front = Some(timeout_at(deadline, front.lock_owned()).await.ok()?);
        Some(place)
    }
}

impl Locked {
    pub async fn release(self) -> Result<()> {
        self.connection.end(false).await
    }

    /// For the holder of a shared clock's lock: also locks `users`, and then takes a later version.
    /// It goes in one order, so it cannot deadlock.
    pub async fn lock_users(&mut self, users: &[UserId]) -> Result<()> {
        let mut locks = column(users, |user| Lock::User(user).number());
        locks.sort_unstable();
        let sql = format!(
            "SELECT count(pg_advisory_xact_lock(lock)) FROM unnest(ARRAY{locks:?}::bigint[]) AS lock;
             SELECT nextval('versions'), ARRAY(SELECT version FROM webhooks ORDER BY version)"
        );
        let mut rows = self.connection.in_transaction(&sql).await?;
        rows.next_row::<()>()?;
        (self.version, self.webhook_versions) = rows.next_row()?;
        Ok(())
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut lines = self.lines.0.lock();
        if let Some(line) = lines.get_mut(&self.line) {
            line.length -= 1;
            if line.length == 0 {
                lines.remove(&self.line);
            }
        }
    }
}
