//! Works through what the sender has claimed: the start of one queue in order, or one retry.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use tokio::sync::Semaphore;
use tracing::Instrument;

use super::http::post;
use crate::{
    domain::{Endpoint, Instant, delivery::attempt::give_up_untried},
    logging::spans,
    store::delivery::queues::{CLAIM_MS, ClaimedQueue, Job, Outcome, QueueKey},
    write::Writer,
};

/// After this long, a queue's results are recorded before any more of it is sent.
const RECORD_AFTER_MS: i64 = 500;

/// What making attempts for one webhook takes.
pub struct Attempts {
    pub writer: Arc<Writer>,
    pub endpoint: Arc<Endpoint>,
    /// A permit for each first attempt that may be in flight.
    pub connections: Arc<Semaphore>,
    /// The millisecond until which the sender's claims are known to last.
    pub claimed_until: Arc<AtomicI64>,
}

pub struct Finished {
    pub endpoint: Arc<Endpoint>,
    pub outcomes: Vec<Outcome>,
    /// The queue, with the `seq` through which it is dealt with. A retry has none.
    pub queue: Option<(QueueKey, i64)>,
}

impl Attempts {
    pub async fn send_queue(self, queue: ClaimedQueue) -> Finished {
        let claimed = Instant::now();
        let _permit = self.connections.acquire().await;
        let ends = Instant::now().plus_ms(RECORD_AFTER_MS);
        let (mut outcomes, mut through_seq) = (Vec::<Outcome>::new(), queue.through_seq);
        for job in queue.jobs {
            let now = Instant::now();
            let is_claimed =
                now.ms() < self.claimed_until.load(Ordering::Relaxed).max(claimed.ms() + CLAIM_MS);
            let is_gone = outcomes.last().is_some_and(|last| last.answer.is_gone());
            if !is_claimed || now > ends || is_gone {
                through_seq = job.seq - 1;
                break;
            }
            outcomes.push(self.attempt(job).await);
        }
        let queue = Some((queue.key, through_seq));
        Finished { endpoint: self.endpoint.clone(), outcomes, queue }
    }

    pub async fn retry(self, job: Job) -> Finished {
        Finished { outcomes: vec![self.attempt(job).await], endpoint: self.endpoint, queue: None }
    }

    async fn attempt(&self, mut job: Job) -> Outcome {
        let (started, metrics) = (Instant::now(), &self.writer.metrics);
        let (webhook, is_late) = (&self.endpoint.webhook, started > job.give_up_at);
        if let Some((status, answer)) = give_up_untried(webhook, job.attempts, is_late) {
            metrics.count_deliveries(status.into(), 1);
            return Outcome { job, status, tried: None, retry_at: None, answer };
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
        let (status, retry_at) =
            answer.verdict(failures, Instant::now(), job.give_up_at, fastrand::i64(0..=100));
        metrics.count_deliveries(if retry_at.is_some() { "retrying" } else { status.into() }, 1);
        Outcome { job, status, tried: Some(started), retry_at, answer }
    }
}
