//! The sender's SQL: claiming work for a while, and recording how it went.
//!
//! None of it waits for the disk. What a crash of Postgres undoes is only sent again. A `+ 0` or
//! `|| ''` keeps the planner from an index that would have it read a whole webhook's rows.

use sqlx::{FromRow, Row, postgres::PgRow};

use crate::{
    domain::{
        Instant, UserId,
        delivery::attempt::{Answer, Verdict},
    },
    error::Result,
    store::{Postgres, column},
};

/// How long after its instance has died a queue is taken up by another.
pub const CLAIM_MS: i64 = 5000;
/// Longer than an attempt can take, since the claim on a retry is not renewed.
const RETRY_CLAIM_MS: i64 = 20_000;
const JOBS_AT_ONCE: u8 = 16;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, FromRow)]
pub struct QueueKey {
    pub user_id: UserId,
    pub webhook_id: i64,
}

/// A delivery that is about to be tried.
#[derive(FromRow)]
pub struct Job {
    #[sqlx(flatten)]
    pub queue: QueueKey,
    pub seq: i64,
    pub id: String,
    pub attempts: i32,
    #[sqlx(rename = "reached_ms")]
    pub reached: Instant,
    #[sqlx(rename = "give_up_ms")]
    pub give_up_at: Instant,
    #[sqlx(rename = "closes_ms")]
    pub closes_at: Option<Instant>,
    pub body: String,
    /// All this was so at this real time or later.
    #[sqlx(rename = "read_ms")]
    pub read_at: Instant,
}

/// A job that a join may not have found.
struct MaybeJob(Option<Job>);

impl FromRow<'_, PgRow> for MaybeJob {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        row.try_get::<Option<i64>, _>("seq")?.map(|_| Job::from_row(row)).transpose().map(Self)
    }
}

#[derive(FromRow)]
struct ClaimedRow {
    #[sqlx(flatten)]
    key: QueueKey,
    #[sqlx(flatten)]
    job: MaybeJob,
    last_seq: i64,
    webhook_versions: Vec<i64>,
}

#[derive(Default, FromRow)]
pub struct Backlog {
    /// Counted up to a million.
    pub pending: i64,
    /// When the longest wait for a first attempt began.
    pub waiting_since: Option<Instant>,
}

/// What became of a job.
pub struct Outcome {
    pub job: Job,
    pub verdict: Verdict,
    /// `None` if it was given up on untried.
    pub tried: Option<Instant>,
    pub answer: Answer,
}

/// The start of a queue that this instance has claimed.
pub struct ClaimedQueue {
    pub key: QueueKey,
    pub jobs: Vec<Job>,
    /// How far the queue is dealt with once all of `jobs` are.
    pub through_seq: i64,
}

/// One instance's claims.
#[derive(Clone)]
pub struct Queues {
    postgres: Postgres,
    holder: i64,
}

impl Queues {
    pub fn new(postgres: Postgres) -> Self {
        Self { postgres, holder: fastrand::i64(..) }
    }

    /// `wanted` has each webhook's id and how many of its queues to claim. Also gives the versions of
    /// all webhooks, if anything was claimed.
    pub async fn claim(
        &self,
        wanted: &[(i64, i64)],
    ) -> Result<(Vec<ClaimedQueue>, Option<Vec<i64>>)> {
        let query = sqlx::query(include_str!("claim.sql")).bind(column(wanted, |it| it.0));
        let query = query.bind(column(wanted, |it| it.1)).bind(self.holder).bind(Instant::now());
        let query = query.bind(CLAIM_MS).bind(i64::from(JOBS_AT_ONCE));
        let (mut queues, mut versions) = (Vec::<ClaimedQueue>::new(), None);
        for ClaimedRow { key, job, last_seq, webhook_versions } in self.postgres.rows(query).await?
        {
            versions = Some(webhook_versions);
            if queues.last().is_none_or(|queue| queue.key != key) {
                queues.push(ClaimedQueue { key, jobs: Vec::new(), through_seq: last_seq });
            }
            if let (Some(queue), MaybeJob(Some(job))) = (queues.last_mut(), job) {
                if queue.jobs.len() + 1 == usize::from(JOBS_AT_ONCE) {
                    queue.through_seq = job.seq;
                }
                queue.jobs.push(job);
            }
        }
        Ok((queues, versions))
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
             RETURNING d.webhook_id, d.user_id, d.seq, d.id, d.attempts, d.reached_ms, d.give_up_ms, d.closes_ms, d.body,
                       $3 AS read_ms",
        );
        let query = query.bind(column(wanted, |it| it.0)).bind(column(wanted, |it| it.1));
        self.postgres.rows(query.bind(Instant::now()).bind(RETRY_CLAIM_MS)).await
    }

    /// The job as it is now. `None` if it is no longer to be sent.
    pub async fn read_again(&self, job: &Job) -> Result<Option<Job>> {
        let query = sqlx::query(
            "SELECT webhook_id, user_id, seq, id, attempts, reached_ms, give_up_ms, closes_ms, body, $3::bigint AS read_ms
             FROM deliveries WHERE user_id = $1 AND seq = $2 AND status || '' = 'pending'",
        );
        self.postgres.row(query.bind(&job.queue.user_id).bind(job.seq).bind(Instant::now())).await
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
        let query =
            query.bind(column(keys, |it| &it.user_id)).bind(column(keys, |it| it.webhook_id));
        let until = Instant::now().plus_ms(CLAIM_MS);
        self.postgres.execute(query.bind(self.holder).bind(until)).await
    }

    /// Saves `outcomes`, and gives back the queues `given_back`, each dealt with through a `seq`. Most are
    /// empty then, and go in the same statement. Queues are locked in the order of their keys, as
    /// everywhere. It can be repeated, and must be after a lock time-out. Returns whether any queue is left.
    pub async fn record(
        &self,
        outcomes: &[&Outcome],
        mut given_back: Vec<(QueueKey, i64)>,
    ) -> Result<bool> {
        given_back.sort_unstable();
        let with_given_back = |sql: &'static str| {
            let query = sqlx::query(sql).bind(column(&given_back, |(key, _)| &key.user_id));
            let query = query.bind(column(&given_back, |(key, _)| key.webhook_id));
            query.bind(column(&given_back, |(_, seq)| *seq)).bind(self.holder)
        };
        let query = with_given_back(include_str!("record.sql"))
            .bind(column(outcomes, |it| &it.job.id))
            .bind(column(outcomes, |it| it.job.seq))
            .bind(column(outcomes, |it| <&str>::from(it.verdict.status())))
            .bind(column(outcomes, |it| it.verdict.reason().map(<&str>::from)))
            .bind(column(outcomes, |it| it.verdict.retry_at()))
            .bind(column(outcomes, |it| it.tried))
            .bind(column(outcomes, |it| it.answer.status.map(i32::from)))
            .bind(column(outcomes, |it| it.answer.error.as_deref()))
            .bind(column(outcomes, |it| it.answer.reply.as_deref()));
        let (emptied,): (i64,) = self.postgres.one_row(query).await?;
        if usize::try_from(emptied) == Ok(given_back.len()) {
            return Ok(false);
        }
        let query = with_given_back(
            "UPDATE queues q SET after_seq = greatest(q.after_seq, done.seq), holder = NULL, ready_ms = $5
             FROM unnest($1::text[], $2::bigint[], $3::bigint[]) AS done (user_id, webhook_id, seq),
                  set_config('synchronous_commit', 'off', true)
             WHERE q.user_id = done.user_id AND q.webhook_id + 0 = done.webhook_id AND q.holder = $4",
        );
        self.postgres.execute(query.bind(Instant::now())).await.map(|()| true)
    }

    pub async fn backlog(&self) -> Result<Backlog> {
        let query = sqlx::query(
            "SELECT (SELECT count(*) FROM (
                         SELECT FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id AND d.status = 'pending'
                         LIMIT 1000000) AS pending) AS pending,
                    least((SELECT min(wake_ms) FROM watermarks), min(oldest.reached_ms)) AS waiting_since
             FROM webhooks w LEFT JOIN LATERAL (
                 SELECT reached_ms FROM deliveries WHERE webhook_id = w.id AND status = 'pending' AND attempts = 0
                 ORDER BY seq LIMIT 1) AS oldest ON true",
        );
        self.postgres.one_row(query).await
    }
}
