//! Putting deliveries that went wrong in their users' queues again, where they go first and in their old order.

use std::{collections::HashMap, time::Duration};

use sqlx::FromRow;
use tokio::time::sleep;

use super::queues::QueueKey;
use crate::{
    domain::{Endpoint, Instant, UserId},
    error::{Error, Overload, Result},
    shares,
    store::{Connection, Postgres, column, lock},
};

/// How many of one webhook's due retries are queued at a time.
const DUE_AT_ONCE: u16 = 250;
/// How many of its user's earlier ones a due retry takes along. A limit keeps the calls for a user with a
/// great many from growing with their square.
pub(super) const TAKEN_ALONG: i64 = 100;
const BATCH: i64 = 2000;

#[derive(FromRow)]
struct Due {
    id: String,
    #[sqlx(flatten)]
    queue: QueueKey,
    reached_ms: Instant,
    seq: i64,
}

/// Which of a queue's rows to go through for earlier retries.
#[derive(Clone, Copy)]
struct LookBack {
    /// When the row to go back from was reached, and its seq.
    from: (Instant, i64),
    rows: i64,
}

/// Queues the retries that are due, each with its user's earlier ones. Returns whether there may be more.
pub async fn queue_due(postgres: &Postgres, webhook_ids: &[i64]) -> Result<bool> {
    let mut connection = postgres.connection().await?;
    let query = sqlx::query(include_str!("due.sql")).bind(webhook_ids).bind(Instant::now());
    let mut due: Vec<Due> = connection.rows(query.bind(i64::from(DUE_AT_ONCE))).await?;
    if due.is_empty() {
        return Ok(false);
    }
    let has_more = due.len() >= DUE_AT_ONCE.into();
    // A long write holds back the retries of its own users alone.
    let idle =
        lock::try_users(&mut connection, &column(&due, |it| it.queue.user_id.clone())).await?;
    due.retain(|it| idle.contains(&it.queue.user_id));
    let (mut ids, mut look_backs) = (Vec::new(), HashMap::<_, LookBack>::new());
    for Due { id, queue, reached_ms, seq } in due {
        let from = (reached_ms, seq);
        let look_back = look_backs.entry(queue).or_insert(LookBack { from, rows: TAKEN_ALONG });
        *look_back = LookBack { from: look_back.from.max(from), rows: look_back.rows + 1 };
        ids.push(id);
    }
    ids.extend(earlier(&mut connection, &look_backs.into_iter().collect::<Vec<_>>()).await?);
    drop(connection);
    queue_unless_locked(postgres, &ids).await.map(|()| has_more)
}

/// Queues the latest retries of `users` before their time.
pub async fn queue_of_users(postgres: &Postgres, webhook_id: i64, users: &[UserId]) -> Result<()> {
    if users.is_empty() {
        return Ok(());
    }
    let from_the_end = LookBack { from: (Instant::MAX, 0), rows: TAKEN_ALONG };
    let look_backs =
        column(users, |it| (QueueKey { user_id: it.clone(), webhook_id }, from_the_end));
    let ids = earlier(&mut postgres.connection().await?, &look_backs).await?;
    queue_unless_locked(postgres, &ids).await
}

/// Which of a webhook's deliveries to send again.
pub struct GoneWrong<'a> {
    pub since: Option<Instant>,
    pub user: Option<&'a UserId>,
    /// Leaves out those that have been tried again since this.
    pub tried_before: Option<Instant>,
}

/// Queues the failed deliveries, and those that wait for a retry, unless they are known to have closed.
/// Returns how many are to be sent.
pub async fn queue_all(
    postgres: &Postgres,
    endpoint: &Endpoint,
    GoneWrong { since, user, tried_before }: GoneWrong<'_>,
) -> Result<usize> {
    #[derive(FromRow)]
    struct Seen {
        id: String,
        reached_ms: Instant,
        seq: i64,
        is_wanted: bool,
    }
    let give_up_at = Instant::now().plus_ms(endpoint.webhook.max_late_seconds * 1000);
    let (mut after, mut count) = ((since.unwrap_or(Instant::MIN), 0_i64), 0);
    loop {
        let query = sqlx::query(include_str!("gone_wrong.sql")).bind(endpoint.id);
        let query = query.bind(after.0).bind(after.1).bind(user).bind(BATCH).bind(tried_before);
        let seen: Vec<Seen> = postgres.rows(query).await?;
        let Some(last) = seen.last() else { return Ok(count) };
        after = (last.reached_ms, last.seq);
        let ids: Vec<_> = seen.into_iter().filter(|it| it.is_wanted).map(|it| it.id).collect();
        count += queue_patiently(postgres, &ids, give_up_at).await?;
        shares::release_memory().await;
    }
}

async fn earlier(
    connection: &mut Connection,
    wanted: &[(QueueKey, LookBack)],
) -> Result<Vec<String>> {
    let query = sqlx::query(include_str!("earlier.sql"))
        .bind(column(wanted, |(queue, _)| &queue.user_id))
        .bind(column(wanted, |(queue, _)| queue.webhook_id))
        .bind(column(wanted, |(_, it)| it.from.0))
        .bind(column(wanted, |(_, it)| it.from.1))
        .bind(column(wanted, |(_, it)| it.rows));
    connection.values(query.bind(Instant::now())).await
}

/// For the sender, which waits for no write. They stay as they are if one is in the way.
async fn queue_unless_locked(postgres: &Postgres, ids: &[String]) -> Result<()> {
    match queue(postgres, ids, None).await {
        Ok(_) | Err(Error::Overloaded(Overload::LockTimeout)) => Ok(()),
        Err(error) => Err(error),
    }
}

/// For a request, which can wait some seconds for a write that is in the way.
async fn queue_patiently(
    postgres: &Postgres,
    ids: &[String],
    give_up_at: Instant,
) -> Result<usize> {
    for _ in 0..15 {
        match queue(postgres, ids, Some(give_up_at)).await {
            Err(Error::Overloaded(Overload::LockTimeout)) => {
                sleep(Duration::from_millis(200)).await;
            }
            queued => return queued,
        }
    }
    Err(Error::Overloaded(Overload::LockTimeout))
}

async fn queue(postgres: &Postgres, ids: &[String], give_up_at: Option<Instant>) -> Result<usize> {
    let query = sqlx::query(include_str!("queue.sql")).bind(ids).bind(Instant::now());
    let (count,): (i64,) = postgres.one_row(query.bind(give_up_at)).await?;
    Ok(count.try_into().unwrap_or(0))
}
