//! The outbox: a row for each write whose keys may not have been invalidated yet.
//!
//! A row is deleted only by its id, and only after its keys were invalidated: by its writer, or by
//! the sweep that every instance runs. Keys are read back under the reader's own prefix, since the
//! writer's may be another.

use std::{mem, sync::Arc, time::Duration};

use parking_lot::Mutex;
use sqlx::FromRow;
use tokio::{sync::Notify, time::sleep};

use crate::{
    domain::{Instant, UserId},
    error::Result,
    store::{Connection, Postgres},
};

#[derive(FromRow)]
pub struct OutboxRow {
    pub id: i64,
    pub keys: Vec<String>,
    pub created: Instant,
}

/// Those of the rows `ids` that are still there.
pub async fn read(postgres: &Postgres, prefix: &str, ids: &[i64]) -> Result<Vec<OutboxRow>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let query = sqlx::query(
        "SELECT id, created_ms AS created,
                ARRAY(SELECT $2 || substr(unnest(keys), length(coalesce(key_prefix, $2)) + 1)) AS keys
         FROM outbox WHERE id = ANY($1)",
    );
    postgres.rows(query.bind(ids).bind(prefix)).await
}

/// How far a reader has come. It goes by transactions, since ids do not commit in order. Reading from the start
/// each time would go through every row that was deleted while a long snapshot, such as a dump's, is open.
#[derive(Default, FromRow)]
pub struct Position {
    from_xact: i64,
    /// The earlier ones that had not ended yet.
    open_xacts: Vec<i64>,
}

#[derive(FromRow)]
pub struct NewRows {
    pub ids: Vec<i64>,
    pub oldest: Option<Instant>,
    /// They are only the start of a backlog.
    pub has_more: bool,
    #[sqlx(flatten)]
    pub position: Position,
}

pub async fn new_rows(postgres: &Postgres, after: &Position) -> Result<NewRows> {
    const BATCH: i64 = 5000;
    let query = sqlx::query(include_str!("new_rows.sql")).bind(after.from_xact);
    postgres.one_row(query.bind(&after.open_xacts).bind(BATCH)).await
}

/// The keys that the user's earlier writes may have left stale, if their instance died.
pub async fn pending_keys(
    connection: &mut Connection,
    prefix: &str,
    user: &UserId,
) -> Result<Vec<String>> {
    let query = sqlx::query(
        "SELECT DISTINCT $2 || substr(unnest(keys), length(coalesce(key_prefix, $2)) + 1)
         FROM outbox WHERE user_id = $1",
    );
    connection.values(query.bind(user).bind(prefix)).await
}

/// The rows of this instance's writes that were invalidated and can go.
pub struct SettledRows {
    postgres: Postgres,
    ids: Mutex<Vec<i64>>,
    added: Notify,
}

impl SettledRows {
    pub fn new(postgres: Postgres) -> Self {
        Self { postgres, ids: Mutex::default(), added: Notify::new() }
    }

    pub fn add(&self, id: Option<i64>) {
        self.ids.lock().extend(id);
        self.added.notify_one();
    }

    /// Deletes them well inside a sweep's interval, so that sweeps seldom evict a new value.
    pub async fn delete_forever(self: Arc<Self>) {
        loop {
            self.added.notified().await;
            sleep(Duration::from_millis(20)).await;
            self.delete().await;
        }
    }

    pub async fn delete(&self) {
        let ids = mem::take(&mut *self.ids.lock());
        // Rows that this fails to delete are left to the sweep.
        let _ = delete(&self.postgres, &ids).await;
    }
}

/// Skips rows that another instance is deleting, which spares both a deadlock. A delete that a
/// crash undoes only repeats an invalidation, so it does not wait for the disk.
pub async fn delete(postgres: &Postgres, ids: &[i64]) -> Result<()> {
    if !ids.is_empty() {
        let statement = "DELETE FROM outbox USING set_config('synchronous_commit', 'off', true)
                         WHERE id = ANY(ARRAY(SELECT id FROM outbox WHERE id = ANY($1) FOR UPDATE SKIP LOCKED))";
        postgres.execute(sqlx::query(statement).bind(ids)).await?;
    }
    Ok(())
}
