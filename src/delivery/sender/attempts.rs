//! Works through the start of one claimed queue, in order.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{gate::Pass, http::Http};
use crate::{
    domain::{
        Endpoint, Instant,
        delivery::{
            attempt::{Answer, Jitter, Verdict, give_up_untried},
            back_off::PAUSE_MS,
        },
    },
    logging::spans,
    metrics::{DeliveryResult, Metrics},
    store::delivery::queues::{ClaimedQueue, GivenBack, Job, Outcome, Queues},
};

/// After this long, a queue's results are recorded before any more of it is sent.
const RECORD_AFTER_MS: i64 = 500;

/// An attempt begins only this soon after its row was read, so that none begins over a second after a
/// write has withdrawn or erased it.
const FRESH_MS: i64 = 800;

/// What making attempts takes.
pub struct Attempts {
    pub http: Arc<Http>,
    pub metrics: Arc<Metrics>,
    pub queues: Queues,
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
    pub outcomes: Vec<Outcome>,
    pub queue: GivenBack,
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
    /// One that is given no `pass` makes no call, and only gives up on what can no longer be sent.
    pub async fn send_queue(
        self: Arc<Self>,
        endpoint: Arc<Endpoint>,
        queue: ClaimedQueue,
        claim: ClaimEnd,
        pass: oneshot::Receiver<Pass>,
    ) -> Finished {
        let pass = self.stopping.run_until_cancelled(pass).await.and_then(Result::ok);
        let ends = Instant::now().plus_ms(RECORD_AFTER_MS);
        let (mut outcomes, mut through_seq) = (Vec::<Outcome>::new(), queue.through_seq);
        let may_begin = || claim.holds() && !self.stopping.is_cancelled();
        let valid_pass = || pass.as_ref().filter(|it| it.is_valid());
        for job in queue.jobs {
            let is_disabled = outcomes.last().is_some_and(|last| last.answer.is_gone());
            let is_worth_checking = valid_pass().is_some() || give_up(&endpoint, &job).is_some();
            let before_it = job.queue_position() - 1;
            let checked =
                if may_begin() && Instant::now() <= ends && !is_disabled && is_worth_checking {
                    self.check(job).await
                } else {
                    Checked::NotNow
                };
            let outcome = match checked {
                Checked::Gone => continue,
                Checked::Send(job) if may_begin() => self.send(&endpoint, job, valid_pass()).await,
                _ => None,
            };
            let goes_on = outcome.as_ref().is_some_and(|it| it.verdict != Verdict::HeldBack);
            outcomes.extend(outcome);
            if !goes_on {
                through_seq = before_it;
                break;
            }
        }
        let ready = match outcomes.last() {
            Some(last) if last.verdict == Verdict::HeldBack => Instant::now().plus_ms(PAUSE_MS),
            // It goes ahead of the others on whichever instance takes it over.
            _ if !may_begin() => Instant::ZERO,
            _ => Instant::now(),
        };
        let has_had_its_turn = pass.is_some() && may_begin();
        let is_long = if has_had_its_turn { through_seq < queue.last_seq } else { queue.is_long };
        let queue = GivenBack { key: queue.key, through_seq, is_long, ready };
        Finished { endpoint, outcomes, queue }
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

    /// `None` if it is left to be claimed again.
    async fn send(&self, endpoint: &Endpoint, job: Job, pass: Option<&Pass>) -> Option<Outcome> {
        let outcome = if let Some(verdict) = give_up(endpoint, &job) {
            let error = verdict.reason().map(|reason| reason.explain().to_owned());
            Outcome { job, verdict, tried: None, answer: Answer { error, ..Answer::default() } }
        } else {
            self.out_of_time.run_until_cancelled(self.attempt(endpoint, job, pass?)).await?
        };
        let result = match outcome.verdict {
            Verdict::Delivered => DeliveryResult::Delivered,
            Verdict::RetryAt(_) | Verdict::HeldBack => DeliveryResult::Retrying,
            Verdict::Failed(_) => DeliveryResult::Failed,
            Verdict::Skipped(_) => DeliveryResult::Skipped,
        };
        self.metrics.webhooks.count(endpoint.webhook.name.as_str(), result, 1);
        Some(outcome)
    }

    async fn attempt(&self, endpoint: &Endpoint, mut job: Job, pass: &Pass) -> Outcome {
        let (started, name) = (Instant::now(), endpoint.webhook.name.as_str());
        if job.attempts == 0 {
            self.metrics.delivery_lateness.observe(started.seconds_since(job.reached));
        }
        let (body, span) =
            (std::mem::take(&mut job.body), spans::attempt(name, &job.id, job.attempts + 1));
        let answer = self.http.post(endpoint, &job.id, body).instrument(span.clone()).await;
        tracing::debug!(parent: &span, status = answer.status, cause = answer.error, "attempted");
        let (user, now) = (&job.queue.user_id, Instant::now());
        self.metrics.webhooks.observe_attempt(name, now.seconds_since(started));
        let verdict = if pass.note(user, started, &answer) {
            Verdict::HeldBack
        } else {
            let failures = job.attempts.try_into().unwrap_or(0);
            answer.verdict(failures, now, job.give_up_at, Jitter::of(user))
        };
        Outcome { job, verdict, tried: Some(started), answer }
    }
}

/// What becomes of `job` if it is not to be tried any more.
fn give_up(endpoint: &Endpoint, job: &Job) -> Option<Verdict> {
    let now = Instant::now();
    let is_closed = job.closes_at.is_some_and(|closes_at| closes_at <= now);
    give_up_untried(&endpoint.webhook, job.attempts, is_closed, now > job.give_up_at)
}
