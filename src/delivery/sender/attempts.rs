//! Works through what the sender has claimed: the start of one queue in order, or one retry.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::http::post;
use crate::{
    domain::{
        Endpoint, Instant, UserId,
        delivery::attempt::{Answer, Verdict, give_up_untried},
    },
    logging::spans,
    store::delivery::queues::{ClaimedQueue, GivenBack, Job, Outcome, Queues},
    write::Writer,
};

/// After this long, a queue's results are recorded before any more of it is sent.
const RECORD_AFTER_MS: i64 = 500;

/// An attempt begins only this soon after its row was read, so that none begins over a second after a
/// write has withdrawn or erased it.
const FRESH_MS: i64 = 800;

/// What making attempts for one webhook takes.
pub struct Attempts {
    pub writer: Arc<Writer>,
    pub queues: Queues,
    pub endpoint: Arc<Endpoint>,
    /// A permit for each first attempt that may be in flight.
    pub connections: Arc<Semaphore>,
    /// No attempt begins once this is cancelled.
    pub stopping: CancellationToken,
    /// Nor is an answer waited for, once this is.
    pub out_of_time: CancellationToken,
}

/// The real time until which a queue is known to be this instance's.
#[derive(Clone, Default)]
pub struct ClaimEnd(Arc<AtomicI64>);

impl ClaimEnd {
    pub fn lasts_until(&self, until: Instant) {
        self.0.store(until.ms(), Ordering::Relaxed);
    }

    fn holds(&self) -> bool {
        Instant::now().ms() < self.0.load(Ordering::Relaxed)
    }
}

pub struct Finished {
    pub endpoint: Arc<Endpoint>,
    pub user: UserId,
    pub outcomes: Vec<Outcome>,
    /// A retry has none.
    pub queue: Option<GivenBack>,
}

/// What is known of a job just before its attempt.
enum Checked {
    Send(Job),
    /// It has been withdrawn or erased.
    Gone,
    /// It is left to be claimed again.
    NotNow,
}

impl Attempts {
    pub async fn send_queue(self, queue: ClaimedQueue, claim: ClaimEnd) -> Finished {
        let _permit = self.stopping.run_until_cancelled(self.connections.acquire()).await;
        let ends = Instant::now().plus_ms(RECORD_AFTER_MS);
        let (mut outcomes, mut through_seq) = (Vec::<Outcome>::new(), queue.through_seq);
        let may_begin = || claim.holds() && !self.stopping.is_cancelled();
        for job in queue.jobs {
            let is_disabled = outcomes.last().is_some_and(|last| last.answer.is_gone());
            let seq = job.seq;
            let checked = if may_begin() && Instant::now() <= ends && !is_disabled {
                self.check(job).await
            } else {
                Checked::NotNow
            };
            let outcome = match checked {
                Checked::Gone => continue,
                Checked::Send(job) if may_begin() => {
                    self.out_of_time.run_until_cancelled(self.attempt(job)).await
                }
                _ => None,
            };
            let Some(outcome) = outcome else {
                through_seq = seq - 1;
                break;
            };
            outcomes.push(outcome);
        }
        let has_had_its_turn = may_begin();
        let is_long = if has_had_its_turn { through_seq < queue.last_seq } else { queue.is_long };
        let user = queue.key.user_id.clone();
        let queue = Some(GivenBack { key: queue.key, through_seq, is_long, has_had_its_turn });
        Finished { endpoint: self.endpoint.clone(), user, outcomes, queue }
    }

    pub async fn retry(self, job: Job) -> Finished {
        let user = job.queue.user_id.clone();
        let outcome = match self.check(job).await {
            Checked::Send(job) => self.out_of_time.run_until_cancelled(self.attempt(job)).await,
            Checked::Gone | Checked::NotNow => None,
        };
        Finished { endpoint: self.endpoint, user, outcomes: Vec::from_iter(outcome), queue: None }
    }

    async fn check(&self, job: Job) -> Checked {
        let is_fresh = |job: &Job| (Instant::now().ms() - job.read_at.ms()).abs() <= FRESH_MS;
        if is_fresh(&job) {
            return Checked::Send(job);
        }
        match self.queues.read_again(&job).await {
            Ok(Some(job)) if is_fresh(&job) => Checked::Send(job),
            Ok(None) => Checked::Gone,
            Ok(Some(_)) | Err(_) => Checked::NotNow,
        }
    }

    async fn attempt(&self, mut job: Job) -> Outcome {
        let (started, metrics) = (Instant::now(), &self.writer.metrics);
        let (webhook, is_late) = (&self.endpoint.webhook, started > job.give_up_at);
        let is_closed = job.closes_at.is_some_and(|closes_at| closes_at <= started);
        if let Some(verdict) = give_up_untried(webhook, job.attempts, is_closed, is_late) {
            metrics.count_deliveries(verdict.status().into(), 1);
            let error = verdict.reason().map(|reason| reason.explain().to_owned());
            return Outcome {
                job,
                verdict,
                tried: None,
                answer: Answer { error, ..Answer::default() },
            };
        }
        if job.attempts == 0 {
            metrics.delivery_lateness.observe(started.seconds_since(job.reached));
        }
        let body = std::mem::take(&mut job.body);
        let span = spans::attempt(webhook.name.as_str(), &job.id, job.attempts + 1);
        let answer = post(&self.endpoint, &self.writer.webhook_hosts, &job.id, body)
            .instrument(span.clone())
            .await;
        tracing::debug!(parent: &span, status = answer.status, cause = answer.error, "attempted");
        let failures = job.attempts.try_into().unwrap_or(0);
        let verdict =
            answer.verdict(failures, Instant::now(), job.give_up_at, fastrand::i64(0..=100));
        let is_retrying = matches!(verdict, Verdict::RetryAt(_));
        metrics.count_deliveries(if is_retrying { "retrying" } else { verdict.status().into() }, 1);
        Outcome { job, verdict, tried: Some(started), answer }
    }
}
