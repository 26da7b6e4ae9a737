//! The sender's SQL: claiming work under a lease, and recording how it went.
//!
//! None of it waits for the disk. What a crash of Postgres undoes is only sent again. A `+ 0` or
//! `|| ''` keeps the planner from an index that would have it read a whole webhook's rows.

use sqlx::{AssertSqlSafe, Row, postgres::PgRow};

use super::endpoints::SELECT_VERSIONS;
use crate::{
    domain::{
        Instant,
        delivery::{attempt::Answer, log::DeliveryStatus},
    },
    store::{
        error::Result,
        postgres::{pool::Postgres, statement::column},
    },
};

/// How long after its instance has died a queue is taken up by another.
pub const LEASE_MS: i64 = 5000;
/// Longer than an attempt can take, since a retry's lease is not renewed.
const RETRY_LEASE_MS: i64 = 20_000;

/// A delivery that is about to be tried.
pub struct Job {
    pub webhook_id: i64,
    pub user: String,
    pub seq: i64,
    pub id: String,
    pub attempts: i32,
    pub reached: Instant,
    pub give_up_at: Instant,
    pub body: String,
}

/// Reads a job from the first eight columns.
fn job(row: &PgRow) -> Result<Job> {
    Ok(Job {
        webhook_id: row.try_get(0)?,
        user: row.try_get(1)?,
        seq: row.try_get(2)?,
        id: row.try_get(3)?,
        attempts: row.try_get(4)?,
        reached: Instant::clamped(row.try_get(5)?),
        give_up_at: Instant::clamped(row.try_get(6)?),
        body: row.try_get(7)?,
    })
}

/// What became of a job.
pub struct Outcome {
    pub job: Job,
    pub status: DeliveryStatus,
    /// `None` if it was given up on untried.
    pub tried: Option<Instant>,
    pub retry_at: Option<Instant>,
    pub answer: Answer,
}

/// A user and a webhook's id.
pub type QueueKey = (String, i64);

/// The start of a queue that this instance has claimed.
pub struct ClaimedQueue {
    pub key: QueueKey,
    pub jobs: Vec<Job>,
    /// How far the queue is dealt with once all of `jobs` are.
    pub through_seq: i64,
}

/// One instance's claims.
pub struct Queues {
    postgres: Postgres,
    holder: i64,
}

impl Queues {
    pub fn new(postgres: Postgres) -> Self {
        Self { postgres, holder: fastrand::i64(..) }
    }

    /// `wanted` has each webhook's id and how many of its queues to claim. Also gives the text of
    /// [`SELECT_VERSIONS`], if anything was claimed.
    pub async fn claim(
        &self,
        wanted: &[(i64, i64)],
    ) -> Result<(Vec<ClaimedQueue>, Option<String>)> {
        const JOBS_AT_ONCE: usize = 16;
        let sql = format!(
            "WITH claimed AS (
                 UPDATE queues q SET holder = $3, ready_ms = $4 + $5
                 FROM unnest($1::bigint[], $2::bigint[]) AS wanted (id, count),
                      LATERAL (SELECT ctid FROM queues WHERE webhook_id = wanted.id AND ready_ms <= $4 AND settled_ms <= $4
                               ORDER BY ready_ms LIMIT wanted.count FOR UPDATE SKIP LOCKED) AS ready,
                      set_config('synchronous_commit', 'off', true)
                 WHERE q.ctid = ready.ctid RETURNING q.*
             )
             SELECT q.webhook_id, q.user_id, d.seq, d.id, d.attempts, d.reached_ms, d.give_up_ms, d.body,
                    q.last_seq, ({SELECT_VERSIONS})
             FROM claimed q LEFT JOIN LATERAL (
                 SELECT * FROM deliveries WHERE user_id = q.user_id AND seq > q.after_seq AND seq <= q.last_seq
                 AND webhook_id + 0 = q.webhook_id AND status || '' = 'pending' AND retry_ms IS NULL
                 ORDER BY seq LIMIT {JOBS_AT_ONCE}) AS d ON true
             ORDER BY q.user_id, q.webhook_id, d.seq"
        );
        let query = sqlx::query(AssertSqlSafe(sql))
            .bind(column(wanted, |it| it.0))
            .bind(column(wanted, |it| it.1));
        let rows = self
            .postgres
            .rows(query.bind(self.holder).bind(Instant::now().ms()).bind(LEASE_MS))
            .await?;
        let mut queues: Vec<ClaimedQueue> = Vec::new();
        for row in &rows {
            let key = (row.try_get(1)?, row.try_get(0)?);
            if queues.last().is_none_or(|queue| queue.key != key) {
                queues.push(ClaimedQueue { key, jobs: Vec::new(), through_seq: row.try_get(8)? });
            }
            if let (Some(queue), Some(seq)) = (queues.last_mut(), row.try_get(2)?) {
                queue.jobs.push(job(row)?);
                if queue.jobs.len() == JOBS_AT_ONCE {
                    queue.through_seq = seq;
                }
            }
        }
        Ok((queues, rows.first().map(|row| row.try_get(9)).transpose()?))
    }

    /// The same for deliveries whose time to be tried again has come. They belong to no queue.
    pub async fn claim_retries(&self, wanted: &[(i64, i64)]) -> Result<Vec<Job>> {
        let query = sqlx::query(
            "UPDATE deliveries d SET retry_ms = $3 + $4
             FROM unnest($1::bigint[], $2::bigint[]) AS wanted (id, count),
                  LATERAL (SELECT ctid FROM deliveries WHERE webhook_id = wanted.id AND retry_ms <= $3
                           ORDER BY retry_ms LIMIT wanted.count FOR UPDATE SKIP LOCKED) AS ready,
                  set_config('synchronous_commit', 'off', true)
             WHERE d.ctid = ready.ctid
             RETURNING d.webhook_id, d.user_id, d.seq, d.id, d.attempts, d.reached_ms, d.give_up_ms, d.body",
        );
        let query = query.bind(column(wanted, |it| it.0)).bind(column(wanted, |it| it.1));
        self.postgres
            .rows(query.bind(Instant::now().ms()).bind(RETRY_LEASE_MS))
            .await?
            .iter()
            .map(job)
            .collect()
    }

    pub async fn renew(&self, keys: &[&QueueKey]) -> Result<()> {
        let query = sqlx::query(
            "UPDATE queues q SET ready_ms = $4
             FROM unnest($1::text[], $2::bigint[]) AS held (user_id, webhook_id),
                  LATERAL (SELECT ctid FROM queues WHERE user_id = held.user_id AND webhook_id + 0 = held.webhook_id
                           AND holder = $3 FOR UPDATE SKIP LOCKED) AS own,
                  set_config('synchronous_commit', 'off', true)
             WHERE q.ctid = own.ctid",
        );
        let query = query.bind(column(keys, |key| key.0.as_str())).bind(column(keys, |key| key.1));
        self.postgres
            .execute(query.bind(self.holder).bind(Instant::now().ms() + LEASE_MS))
            .await
            .map(drop)
    }

    /// Saves `outcomes`, and gives up the queues `released`, each dealt with through a `seq`. Most are
    /// empty then, and go in the same statement. Queues are locked in the order of their keys, and
    /// before deliveries, as everywhere.
    pub async fn record(
        &self,
        outcomes: &[&Outcome],
        mut released: Vec<(QueueKey, i64)>,
    ) -> Result<()> {
        released.sort_unstable();
        let with_released = |sql: &'static str| {
            let query = sqlx::query(sql).bind(column(&released, |it| it.0.0.as_str()));
            query
                .bind(column(&released, |it| it.0.1))
                .bind(column(&released, |it| it.1))
                .bind(self.holder)
        };
        let query = with_released(
            "WITH emptied AS (
                 DELETE FROM queues q USING unnest($1::text[], $2::bigint[], $3::bigint[]) AS done (user_id, webhook_id, seq)
                 WHERE q.user_id = done.user_id AND q.webhook_id + 0 = done.webhook_id
                 AND q.holder = $4 AND q.last_seq <= done.seq RETURNING 1
             ), recorded AS (
                 UPDATE deliveries d SET status = new.status, retry_ms = new.retry_ms,
                     attempts = d.attempts + (new.tried_ms IS NOT NULL)::int, tried_ms = coalesce(new.tried_ms, d.tried_ms),
                     last_status = new.last_status, last_error = new.last_error, last_reply = new.last_reply
                 FROM unnest($5::text[], $6::bigint[], $7::text[], $8::bigint[], $9::bigint[], $10::int[], $11::text[], $12::text[])
                      AS new (user_id, seq, status, retry_ms, tried_ms, last_status, last_error, last_reply)
                 WHERE d.user_id = new.user_id AND d.seq = new.seq AND d.status <> 'delivered'
             )
             SELECT (SELECT count(*) FROM emptied) FROM set_config('synchronous_commit', 'off', true)",
        );
        let query = query
            .bind(column(outcomes, |it| it.job.user.as_str()))
            .bind(column(outcomes, |it| it.job.seq))
            .bind(column(outcomes, |it| it.status.name()))
            .bind(column(outcomes, |it| it.retry_at.map(Instant::ms)))
            .bind(column(outcomes, |it| it.tried.map(Instant::ms)))
            .bind(column(outcomes, |it| it.answer.status.map(i32::from)))
            .bind(column(outcomes, |it| it.answer.error.as_deref()))
            .bind(column(outcomes, |it| it.answer.reply.as_deref()));
        let row = self.postgres.one_row(query).await?;
        if usize::try_from(row.try_get::<i64, _>(0)?) == Ok(released.len()) {
            return Ok(());
        }
        let query = with_released(
            "UPDATE queues q SET after_seq = greatest(q.after_seq, done.seq), holder = NULL, ready_ms = $5
             FROM unnest($1::text[], $2::bigint[], $3::bigint[]) AS done (user_id, webhook_id, seq),
                  set_config('synchronous_commit', 'off', true)
             WHERE q.user_id = done.user_id AND q.webhook_id + 0 = done.webhook_id AND q.holder = $4",
        );
        self.postgres.execute(query.bind(Instant::now().ms())).await.map(drop)
    }

    /// How many deliveries are pending, up to a million, and since when the longest wait for a first attempt has lasted.
    pub async fn backlog(&self) -> Result<(i64, Option<i64>)> {
        let query = sqlx::query(
            "SELECT (SELECT count(*) FROM (
                         SELECT FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id AND d.status = 'pending'
                         LIMIT 1000000) AS pending),
                    least((SELECT min(wake_ms) FROM watermarks), min(oldest.reached_ms))
             FROM webhooks w LEFT JOIN LATERAL (
                 SELECT reached_ms FROM deliveries WHERE webhook_id = w.id AND status = 'pending' AND attempts = 0
                 ORDER BY seq LIMIT 1) AS oldest ON true",
        );
        let row = self.postgres.one_row(query).await?;
        Ok((row.try_get(0)?, row.try_get(1)?))
    }
}
