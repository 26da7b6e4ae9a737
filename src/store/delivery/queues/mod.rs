//! The sender's SQL: claiming work for a while, and recording how it went.
//!
//! None of it waits for the disk. What a crash of Postgres undoes is only sent again.

use sqlx::{FromRow, Row, postgres::PgRow};
use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::{
    domain::{
        Instant, UserId,
        delivery::attempt::{Answer, Verdict},
    },
    error::Result,
    store::{Postgres, column, lock},
};

/// How long after its instance has died a queue is taken up by another.
pub const CLAIM_MS: i64 = 5000;
/// How much of a queue one claim takes, and how many of its user's rows it goes through for that.
const JOBS_AT_ONCE: u16 = 16;
const BYTES_AT_ONCE: u16 = 16 * 1024;
const ROWS_AT_ONCE: i64 = 1024;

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
    is_retry: bool,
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

impl Job {
    /// Its seq, or 0 for a retry, which goes before every first attempt.
    pub fn queue_position(&self) -> i64 {
        if self.is_retry { 0 } else { self.seq }
    }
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
    is_long: bool,
    is_stepping: bool,
    last_seq: i64,
    seen_seq: i64,
    webhook_versions: Vec<i64>,
}

/// What became of a job.
pub struct Outcome {
    pub job: Job,
    pub verdict: Verdict,
    /// `None` if it was given up on untried.
    pub tried: Option<Instant>,
    pub answer: Answer,
}

impl Outcome {
    /// [`Instant::ZERO`] marks a retry that is in its queue.
    fn retry_at(&self) -> Option<Instant> {
        match self.verdict {
            Verdict::RetryAt(at) => Some(at),
            Verdict::HeldBack => Some(Instant::ZERO),
            _ => None,
        }
    }
}

/// The start of a queue that this instance has claimed.
pub struct ClaimedQueue {
    pub key: QueueKey,
    /// It has had a turn that did not empty it, or it began with retries.
    pub is_long: bool,
    is_stepping: bool,
    pub jobs: Vec<Job>,
    /// How far the queue is dealt with once all of `jobs` are.
    pub through_seq: i64,
    pub last_seq: i64,
}

impl ClaimedQueue {
    pub fn lane(&self) -> Lane {
        match (self.is_stepping, self.is_long) {
            (true, _) => Lane::Stepping,
            (false, true) => Lane::Long,
            (false, false) => Lane::Ordinary,
        }
    }
}

/// The queues of each are claimed apart, so that they do not wait for those of another.
#[derive(Clone, Copy, PartialEq, Eq, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Lane {
    /// Of users whose clock a stepping advance holds.
    Stepping,
    Ordinary,
    Long,
}

/// How many to claim of one webhook's queues in one lane.
pub struct Room {
    pub webhook_id: i64,
    pub lane: Lane,
    pub count: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct GivenBack {
    pub key: QueueKey,
    /// How far it is dealt with.
    pub through_seq: i64,
    pub is_long: bool,
    /// When it can be claimed again. The earliest in a lane go first.
    pub ready: Instant,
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

    /// Also gives the versions of all webhooks, if anything was claimed.
    pub async fn claim(&self, room: &[Room]) -> Result<(Vec<ClaimedQueue>, Option<Vec<i64>>)> {
        let query = sqlx::query(include_str!("claim.sql"))
            .bind(column(room, |it| it.webhook_id))
            .bind(column(room, |it| <&str>::from(it.lane)))
            .bind(column(room, |it| i64::try_from(it.count).unwrap_or(0)));
        let query = query.bind(self.holder).bind(Instant::now()).bind(CLAIM_MS);
        let query = query.bind(i64::from(JOBS_AT_ONCE)).bind(i64::from(BYTES_AT_ONCE));
        let (mut queues, mut versions) = (Vec::<ClaimedQueue>::new(), None);
        for row in self.postgres.rows(query.bind(ROWS_AT_ONCE)).await? {
            let ClaimedRow { key, job, is_long, is_stepping, last_seq, seen_seq, webhook_versions } =
                row;
            versions = Some(webhook_versions);
            if queues.last().is_none_or(|queue| queue.key != key) {
                let (jobs, through_seq) = (Vec::new(), seen_seq);
                queues.push(ClaimedQueue {
                    key,
                    is_long,
                    is_stepping,
                    jobs,
                    through_seq,
                    last_seq,
                });
            }
            if let (Some(queue), MaybeJob(Some(job))) = (queues.last_mut(), job) {
                let position = job.queue_position();
                queue.jobs.push(job);
                let bytes: usize = queue.jobs.iter().map(|it| it.body.len()).sum();
                if queue.jobs.len() == usize::from(JOBS_AT_ONCE)
                    || bytes >= usize::from(BYTES_AT_ONCE)
                {
                    queue.through_seq = position;
                }
            }
        }
        Ok((queues, versions))
    }

    /// The job as it is now. `None` if it is no longer to be sent.
    pub async fn read_again(&self, job: &Job) -> Result<Option<Job>> {
        let query = sqlx::query(
            "SELECT webhook_id, user_id, seq, retry_ms IS NOT NULL AS is_retry, id, attempts, reached_ms, give_up_ms, closes_ms, body,
                    $3::bigint AS read_ms
             FROM deliveries WHERE user_id = $1 AND seq = $2 AND status || '' = 'pending'",
        );
        self.postgres.row(query.bind(&job.queue.user_id).bind(job.seq).bind(Instant::now())).await
    }

    /// Returns those that are now claimed until `until`. Any other may have been taken over.
    pub async fn renew(&self, keys: &[&QueueKey], until: Instant) -> Result<Vec<QueueKey>> {
        let query = sqlx::query(
            "UPDATE queues q SET ready_ms = $4
             FROM unnest($1::text[], $2::bigint[]) AS held (user_id, webhook_id),
                  LATERAL (SELECT ctid FROM queues WHERE user_id = held.user_id AND webhook_id + 0 = held.webhook_id
                           AND holder = $3 FOR UPDATE SKIP LOCKED) AS own,
                  set_config('synchronous_commit', 'off', true)
             WHERE q.ctid = own.ctid RETURNING q.user_id, q.webhook_id",
        );
        let query =
            query.bind(column(keys, |it| &it.user_id)).bind(column(keys, |it| it.webhook_id));
        self.postgres.rows(query.bind(self.holder).bind(until)).await
    }

    /// Saves `outcomes`, and gives queues back. Most are
    /// empty then, and go in the same statement. Queues are locked in the order of their keys, as
    /// everywhere. It can be repeated, and must be after a lock time-out.
    pub async fn record(
        &self,
        outcomes: &[&Outcome],
        mut given_back: Vec<GivenBack>,
    ) -> Result<()> {
        given_back.sort_unstable();
        let with_given_back = |sql: &'static str| {
            let query = sqlx::query(sql).bind(column(&given_back, |it| &it.key.user_id));
            let query = query.bind(column(&given_back, |it| it.key.webhook_id));
            query.bind(column(&given_back, |it| it.through_seq)).bind(self.holder)
        };
        let query = with_given_back(include_str!("record.sql"))
            .bind(column(outcomes, |it| &it.job.id))
            .bind(column(outcomes, |it| it.job.seq))
            .bind(column(outcomes, |it| <&str>::from(it.verdict.status())))
            .bind(column(outcomes, |it| it.verdict.reason().map(<&str>::from)))
            .bind(column(outcomes, |it| it.retry_at()))
            .bind(column(outcomes, |it| it.tried))
            .bind(column(outcomes, |it| it.answer.status.map(i32::from)))
            .bind(column(outcomes, |it| it.answer.error.as_deref()))
            .bind(column(outcomes, |it| it.answer.reply.as_deref()))
            .bind(column(outcomes, |it| it.answer.retry_after));
        let (emptied,): (i64,) = self.postgres.one_row(query).await?;
        if usize::try_from(emptied) == Ok(given_back.len()) {
            return Ok(());
        }
        let query = with_given_back(
            "UPDATE queues q SET after_seq = greatest(q.after_seq, done.seq), holder = NULL,
                 is_long = done.is_long, ready_ms = done.ready_ms
             FROM unnest($1::text[], $2::bigint[], $3::bigint[], $5::bool[], $6::bigint[])
                  AS done (user_id, webhook_id, seq, is_long, ready_ms),
                  set_config('synchronous_commit', 'off', true) AS unflushed, set_config('lock_timeout', '100ms', true) AS giving_way
             WHERE q.user_id = ANY(ARRAY[done.user_id]) AND q.webhook_id + 0 = done.webhook_id AND q.holder = $4",
        );
        let query = query
            .bind(column(&given_back, |it| it.is_long))
            .bind(column(&given_back, |it| it.ready));
        self.postgres.execute(query).await
    }

    /// Those of `users` who are not being written, so that recording for them waits for nobody.
    pub async fn idle_among(&self, users: &[UserId]) -> Result<Vec<UserId>> {
        lock::try_users(&mut self.postgres.connection().await?, users).await
    }
}
