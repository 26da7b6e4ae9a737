//! Finds the users who were there before a webhook was for them, and has the collector look at each.
//! Its place is kept in the webhook's row, and a batch that is done twice does no harm.

use sqlx::Row;

use super::endpoints::KnownEndpoints;
use crate::{
    domain::{Instant, UserId},
    store::{error::Result, postgres::pool::Postgres},
};

const BATCH: i64 = 2000;

/// The transactions that hold a user's lock. A lock that is held between transactions is another program's.
const WRITES_IN_PROGRESS: &str = "SELECT ARRAY(SELECT DISTINCT virtualtransaction FROM pg_locks
    WHERE locktype = 'advisory' AND granted AND virtualtransaction NOT LIKE '%/0'
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))";

#[derive(Default)]
pub struct Walk {
    /// The version of a webhook, and the writes in progress that may have begun too early to see it.
    earlier_writes: Option<(i64, Vec<String>)>,
}

impl Walk {
    /// Takes the next batch, or returns false if it must wait.
    pub async fn go_on(&mut self, endpoints: &KnownEndpoints, postgres: &Postgres) -> Result<bool> {
        let query = sqlx::query(
            "SELECT version, walk_after FROM webhooks WHERE walk_after IS NOT NULL ORDER BY version LIMIT 1",
        );
        let Some(row) = postgres.rows(query).await?.pop() else { return Ok(false) };
        let (version, after): (i64, &str) = (row.try_get(0)?, row.try_get(1)?);
        // Such a write keeps no watermark, and may add a user behind the walk.
        if after.is_empty() && self.has_earlier_writes(postgres, version).await? {
            return Ok(false);
        }
        let endpoints = endpoints.current(&mut postgres.connection().await?).await?;
        let Some(endpoint) = endpoints.all.iter().find(|it| it.webhook.version == version) else {
            return Ok(false);
        };

        let query = sqlx::query(
            "SELECT DISTINCT user_id FROM timelines WHERE user_id > $1 ORDER BY user_id LIMIT $2",
        );
        let rows = postgres.rows(query.bind(after).bind(BATCH)).await?;
        let users = rows
            .iter()
            .map(|row| Ok(UserId::from_stored(row.try_get(0)?)))
            .collect::<Result<Vec<_>>>()?;
        let in_scope = users.iter().filter(|user| endpoint.has_been_for(user));
        let query = sqlx::query(
            "WITH woken AS (
                 INSERT INTO watermarks (user_id, collected_ms, epoch, wake_ms) SELECT unnest($1::text[]), 0, $2, $3
                 ON CONFLICT (user_id) DO UPDATE SET wake_ms = least(watermarks.wake_ms, $3)
             ) UPDATE webhooks SET walk_after = $4 WHERE version = $2 AND walk_after = $5",
        );
        let query = query
            .bind(in_scope.map(UserId::as_str).collect::<Vec<_>>())
            .bind(version)
            .bind(Instant::now().ms());
        postgres.execute(query.bind(users.last().map(UserId::as_str)).bind(after)).await?;
        Ok(true)
    }

    async fn has_earlier_writes(&mut self, postgres: &Postgres, version: i64) -> Result<bool> {
        let row = postgres.one_row(sqlx::query(WRITES_IN_PROGRESS)).await?;
        let mut writes: Vec<String> = row.try_get(0)?;
        if let Some((_, earlier)) = self.earlier_writes.take().filter(|it| it.0 == version) {
            writes.retain(|write| earlier.contains(write));
        }
        Ok(!self.earlier_writes.insert((version, writes)).1.is_empty())
    }
}
