//! The collector's SQL: whose turn it is, and the walk that gives existing users a watermark.

use sqlx::FromRow;

use crate::{
    domain::{Instant, UserId, delivery::decide::Decision, to_json},
    error::Result,
    store::{Connection, Postgres, Store, column, lock},
};

#[derive(FromRow)]
pub struct Outlook {
    pub has_webhooks: bool,
    pub has_walk: bool,
    /// When the first of each line is due.
    pub ordinary: Option<Instant>,
    pub heavy: Option<Instant>,
    pub fast: Option<Instant>,
}

pub async fn outlook(postgres: &Postgres) -> Result<Outlook> {
    let sql = "SELECT count(*) > 0 AS has_webhooks, count(walk_after) > 0 AS has_walk,
                      (SELECT wake_ms FROM watermarks WHERE wake_ms IS NOT NULL AND turn_ms IS NULL ORDER BY 1 LIMIT 1) AS ordinary,
                      (SELECT greatest(wake_ms, turn_ms) FROM watermarks
                       WHERE wake_ms IS NOT NULL AND turn_ms IS NOT NULL AND NOT is_fast ORDER BY 1 LIMIT 1) AS heavy,
                      (SELECT greatest(wake_ms, turn_ms) FROM watermarks
                       WHERE wake_ms IS NOT NULL AND turn_ms IS NOT NULL AND is_fast ORDER BY 1 LIMIT 1) AS fast
               FROM webhooks";
    postgres.one_row(sqlx::query(sql)).await
}

/// Up to so many of those who are due in one line, or one user.
#[derive(Clone, Copy)]
pub enum Whose<'a> {
    Ordinary(usize),
    Heavy(usize),
    Fast(usize),
    Only(&'a UserId),
}

/// Begins a transaction that holds the locks of some users, and returns them with a new version.
/// A user who is being written is passed over, since the write collects for them.
pub async fn lock(connection: &mut Connection, whose: Whose<'_>) -> Result<(Vec<UserId>, i64)> {
    let (now, is_fast) = (Instant::now().ms(), matches!(whose, Whose::Fast(_)));
    let due = match whose {
        Whose::Ordinary(most) => format!(
            "SELECT user_id FROM watermarks WHERE wake_ms <= {now} AND turn_ms IS NULL
             ORDER BY wake_ms LIMIT {most} FOR UPDATE SKIP LOCKED"
        ),
        Whose::Heavy(most) | Whose::Fast(most) => format!(
            "SELECT user_id FROM watermarks WHERE wake_ms IS NOT NULL AND turn_ms IS NOT NULL
             AND is_fast = {is_fast} AND greatest(wake_ms, turn_ms) <= {now}
             ORDER BY greatest(wake_ms, turn_ms) LIMIT {most} FOR UPDATE SKIP LOCKED"
        ),
        Whose::Only(_) => String::new(),
    };
    let mut rows = connection.in_transaction(&format!("SELECT nextval('versions'); {due}")).await?;
    let (version,) = rows.next_row()?;
    let mut due: Vec<_> = rows.rest()?.into_iter().map(|(user,)| user).collect();
    if let Whose::Only(user) = whose {
        due.push(user.clone());
    }
    Ok((lock::try_users(connection, &due).await?, version))
}

pub(super) async fn save(
    store: &Store,
    connection: &mut Connection,
    decisions: &[Decision],
) -> Result<()> {
    if decisions.is_empty() {
        return Ok(());
    }
    let query = sqlx::query(include_str!("save_watermarks.sql"))
        .bind(column(decisions, |it| &it.user))
        .bind(column(decisions, |it| it.watermark.collected))
        .bind(column(decisions, |it| it.watermark.epoch))
        .bind(column(decisions, |it| it.watermark.wake))
        .bind(column(decisions, |it| store.travel_users.includes(&it.user)))
        .bind(column(decisions, |it| it.watermark.turn))
        .bind(column(decisions, |it| it.watermark.place.as_ref().map(to_json)))
        .bind(column(decisions, |it| it.watermark.is_fast));
    connection.execute(query).await
}

/// Takes `users` out of the ordinary line with nothing collected, to have their next turn at `turn`.
pub async fn put_off(connection: &mut Connection, users: &[UserId], turn: Instant) -> Result<()> {
    let query = sqlx::query("UPDATE watermarks SET turn_ms = $2 WHERE user_id = ANY($1)");
    connection.execute(query.bind(users).bind(turn)).await
}

/// The same for a user whose turn has failed. They wait for as long as they are overdue, so each failure
/// doubles the wait, from a second to half a minute.
pub async fn set_aside(postgres: &Postgres, user: &UserId) -> Result<()> {
    let query = sqlx::query(
        "UPDATE watermarks SET turn_ms = $2 + least(greatest($2 - wake_ms, 1000), 30000) WHERE user_id = $1",
    );
    postgres.execute(query.bind(user).bind(Instant::now())).await
}

/// A long look's hold on a user, whose turn it has put off. Whoever saves their watermark ends it.
#[derive(Clone, PartialEq, Eq, FromRow)]
pub struct Claim {
    #[sqlx(rename = "user_id")]
    pub user: UserId,
    pub collected: Instant,
    pub until: Instant,
}

/// Makes `claims` last until `until`, and returns those that still held, as they were.
pub async fn renew(
    connection: &mut Connection,
    claims: &[Claim],
    until: Instant,
) -> Result<Vec<Claim>> {
    let query = sqlx::query(
        "UPDATE watermarks w SET turn_ms = $4
         FROM unnest($1::text[], $2::bigint[], $3::bigint[]) AS claim (user_id, collected_ms, turn_ms),
              LATERAL (SELECT user_id FROM watermarks WHERE user_id = claim.user_id
                       AND collected_ms = claim.collected_ms AND turn_ms = claim.turn_ms FOR UPDATE SKIP LOCKED) AS held
         WHERE w.user_id = ANY(ARRAY[held.user_id]) RETURNING w.user_id, claim.collected_ms AS collected, claim.turn_ms AS until",
    );
    let query = query.bind(column(claims, |it| &it.user)).bind(column(claims, |it| it.collected));
    connection.rows(query.bind(column(claims, |it| it.until)).bind(until)).await
}

pub async fn delete(connection: &mut Connection, users: &[UserId]) -> Result<()> {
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
/// With no `last`, it has ended. It does not wait long for a write that holds a watermark.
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
             FROM set_config('lock_timeout', '50ms', true)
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
