//! The collector's SQL: whose clock has reached something, and the walk that gives existing users a watermark.

use sqlx::FromRow;

use crate::{
    domain::{Instant, UserId},
    error::Result,
    store::{Connection, Postgres, column, lock::Lock},
};

#[derive(FromRow)]
pub struct Outlook {
    pub has_webhooks: bool,
    pub has_walk: bool,
    pub first_wake: Option<Instant>,
}

pub async fn outlook(postgres: &Postgres) -> Result<Outlook> {
    let sql = "SELECT count(*) > 0 AS has_webhooks, count(walk_after) > 0 AS has_walk,
                      (SELECT min(wake_ms) FROM watermarks) AS first_wake FROM webhooks";
    postgres.one_row(sqlx::query(sql)).await
}

/// Begins a transaction that holds the locks of some due users, and returns them with a new version.
/// A user who is being written is passed over, since the write collects for them.
pub async fn lock_due(connection: &mut Connection, most: usize) -> Result<(Vec<UserId>, i64)> {
    let now = Instant::now().ms();
    let sql = format!(
        "SELECT nextval('versions');
         SELECT user_id FROM watermarks WHERE wake_ms <= {now} ORDER BY wake_ms LIMIT {most} FOR UPDATE SKIP LOCKED"
    );
    let mut rows = connection.in_transaction(&sql).await?;
    let ((version,), due): (_, Vec<(UserId,)>) = (rows.next_row()?, rows.rest()?);
    let query = sqlx::query(
        "SELECT user_id FROM unnest($1::text[], $2::bigint[]) AS due (user_id, lock)
         WHERE pg_try_advisory_xact_lock(lock)",
    );
    let query = query.bind(column(&due, |(user,)| user));
    let users =
        connection.values(query.bind(column(&due, |(user,)| Lock::User(user).number()))).await?;
    Ok((users, version))
}

pub async fn delete(connection: &mut Connection, users: &[&UserId]) -> Result<()> {
    let query = sqlx::query("DELETE FROM watermarks WHERE user_id = ANY($1)");
    connection.execute(query.bind(users)).await
}

/// The next users whose stored clock is off real time, and for each with a watermark, whether they may have
/// been allowed to travel when it was set.
pub async fn of_shifted_clocks(
    postgres: &Postgres,
    after: Option<&UserId>,
    most: i64,
) -> Result<Vec<(UserId, Option<bool>)>> {
    let query = sqlx::query(
        "SELECT user_id, (SELECT may_travel IS NOT FALSE FROM watermarks WHERE user_id = o.user_id) FROM offsets o
         WHERE user_id > $1 AND off_real_time AND EXISTS (SELECT FROM webhooks) ORDER BY user_id LIMIT $2",
    );
    postgres.rows(query.bind(after.map_or("", UserId::as_str)).bind(most)).await
}

/// How far the existing users have been looked at for one version of a webhook.
#[derive(FromRow)]
pub struct Walk {
    pub version: i64,
    /// The last user so far; empty at the start.
    pub after: String,
}

pub async fn oldest_walk(postgres: &Postgres) -> Result<Option<Walk>> {
    let sql = "SELECT version, walk_after AS after FROM webhooks WHERE walk_after IS NOT NULL ORDER BY version LIMIT 1";
    postgres.row(sqlx::query(sql)).await
}

/// The next users who have a timeline.
pub async fn next_users(
    connection: &mut Connection,
    walk: &Walk,
    most: i64,
) -> Result<Vec<UserId>> {
    let sql = "SELECT DISTINCT user_id FROM timelines WHERE user_id > $1 ORDER BY user_id LIMIT $2";
    connection.values(sqlx::query(sql).bind(&walk.after).bind(most)).await
}

/// Has `users` looked at now, in the `epoch` if they have none, and moves the walk on to `last`.
/// With no `last`, it has ended.
pub async fn wake(
    connection: &mut Connection,
    users: &[&UserId],
    epoch: i64,
    walk: &Walk,
    last: Option<&UserId>,
) -> Result<()> {
    let query = sqlx::query(
        "WITH woken AS (
             INSERT INTO watermarks (user_id, collected_ms, epoch, wake_ms) SELECT unnest($1::text[]), 0, $2, $3
             ON CONFLICT (user_id) DO UPDATE SET wake_ms = least(watermarks.wake_ms, $3)
         ) UPDATE webhooks SET walk_after = $4 WHERE version = $5 AND walk_after = $6",
    );
    let query = query.bind(users).bind(epoch).bind(Instant::now()).bind(last);
    connection.execute(query.bind(walk.version).bind(&walk.after)).await
}

/// The transactions that hold a user's lock. A lock that is held between transactions is another program's.
pub async fn writes_in_progress(connection: &mut Connection) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT virtualtransaction FROM pg_locks
               WHERE locktype = 'advisory' AND granted AND virtualtransaction NOT LIKE '%/0'
               AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    connection.values(sqlx::query(sql)).await
}
