//! The sender, which claims work for each webhook up to that webhook's share, and records the results.
//! It holds no transaction while it waits for a receiver.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
    time::Duration,
};

use tokio::{
    sync::Semaphore,
    task::JoinSet,
    time::{sleep, timeout},
};

use super::attempts::{Attempts, Finished};
use crate::{
    domain::Instant,
    error::{Error, Overload, Result},
    logging::Outage,
    store::{
        Endpoints, Postgres,
        delivery::queues::{Backlog, CLAIM_MS, QueueKey, Queues},
    },
    write::{
        Writer,
        signals::{IDLE_POLL_INTERVAL, POLL_INTERVAL},
        webhook::disable,
    },
};

/// One webhook's share of an instance: first attempts in flight, queues in hand, and retries in flight.
const CONNECTIONS: usize = 64;
const QUEUES: i64 = 512;
const RETRIES: i64 = 32;
/// While there is a backlog, results are gathered for up to this long, so that each statement does more.
const GATHER: Duration = Duration::from_millis(25);
const GAUGE_INTERVAL_MS: i64 = 5000;

static FAILING: Outage = Outage::new("cannot claim or record deliveries; trying again");

struct Sender {
    writer: Arc<Writer>,
    postgres: Postgres,
    queues: Queues,
    endpoints: Arc<Endpoints>,
    shares: HashMap<i64, Share>,
    in_hand: HashSet<QueueKey>,
    claimed_until: Arc<AtomicI64>,
    sending: JoinSet<Finished>,
    unrecorded: Vec<Finished>,
    has_backlog: bool,
    has_more_retries: bool,
    polled: Instant,
    measured: Instant,
}

/// What one webhook is using.
struct Share {
    connections: Arc<Semaphore>,
    queues: i64,
    retries: i64,
}

pub async fn send_forever(writer: Arc<Writer>) {
    let postgres = writer.store.postgres.batch_pool();
    let mut sender = Sender {
        queues: Queues::new(postgres.clone()),
        postgres,
        writer,
        endpoints: Arc::default(),
        shares: HashMap::new(),
        in_hand: HashSet::new(),
        claimed_until: Arc::default(),
        sending: JoinSet::new(),
        unrecorded: Vec::new(),
        has_backlog: false,
        has_more_retries: false,
        polled: Instant::MIN,
        measured: Instant::MIN,
    };
    let mut has_news = true;
    loop {
        if FAILING.watch(sender.work(has_news).await).is_none() {
            sleep(POLL_INTERVAL / 4).await;
        }
        has_news = sender.wait().await;
    }
}

impl Sender {
    /// Waits for some sending to finish, a poll or a signal, and returns whether there may be new deliveries.
    async fn wait(&mut self) -> bool {
        let is_idle = self.endpoints.0.is_empty() && self.unrecorded.is_empty();
        let poll = if is_idle { IDLE_POLL_INTERVAL } else { POLL_INTERVAL };
        let poll = if self.unrecorded.is_empty() { poll } else { Duration::ZERO };
        let (mut has_news, mut done) = (false, Vec::new());
        tokio::select! {
            Some(finished) = self.sending.join_next() => done.push(finished),
            () = self.writer.signals.sender.notified() => has_news = true,
            () = sleep(poll) => has_news = true,
        }
        if self.has_backlog {
            let gather = async {
                while done.len() < self.sending.len()
                    && let Some(finished) = self.sending.join_next().await
                {
                    done.push(finished);
                }
            };
            let _ = timeout(GATHER, gather).await;
        }
        done.extend(std::iter::from_fn(|| self.sending.try_join_next()));
        // If an attempt panicked, the sender starts afresh and its claims run out.
        self.unrecorded
            .extend(done.into_iter().map(|finished| finished.expect("no attempt panicked")));
        has_news
    }

    async fn work(&mut self, has_news: bool) -> Result<()> {
        let has_more = self.record().await?;
        let now = Instant::now();
        let is_poll_due =
            now.seconds_since(self.polled) >= POLL_INTERVAL.as_secs_f64() || now < self.polled;
        let was_asked = self.writer.signals.retries_are_due.swap(false, Ordering::SeqCst);
        let is_outdated = !Arc::ptr_eq(&self.endpoints, &self.writer.store.endpoints.last_seen());
        if is_poll_due || was_asked || is_outdated {
            self.endpoints =
                self.writer.store.endpoints.current(&mut self.postgres.connection().await?).await?;
        }
        if is_poll_due {
            self.renew_and_measure(now).await?;
        }
        if self.endpoints.0.is_empty() {
            return Ok(());
        }
        if has_news || has_more || is_poll_due {
            self.claim_queues().await?;
        }
        if is_poll_due || was_asked || self.has_more_retries {
            self.claim_retries().await?;
        }
        Ok(())
    }

    /// Returns whether there may be a queue to claim: one that has more in it, or that there was no room for.
    async fn record(&mut self) -> Result<bool> {
        if self.unrecorded.is_empty() {
            return Ok(false);
        }
        for Finished { endpoint, outcomes, .. } in &self.unrecorded {
            if outcomes.iter().any(|outcome| outcome.answer.is_gone()) {
                disable(&self.postgres, &endpoint.webhook).await?;
            }
        }
        let outcomes: Vec<_> = self.unrecorded.iter().flat_map(|it| &it.outcomes).collect();
        let given_back: Vec<_> = self.unrecorded.iter().filter_map(|it| it.queue.clone()).collect();
        let has_made_room = self.has_backlog && !given_back.is_empty();
        let is_any_left = match self.queues.record(&outcomes, given_back).await {
            // It has given way to a write, and the next round records these.
            Err(Error::Overloaded(Overload::LockTimeout)) => return Ok(false),
            recorded => recorded?,
        };
        self.writer.signals.recorded.send_replace(());
        for Finished { endpoint, queue, .. } in std::mem::take(&mut self.unrecorded) {
            match queue {
                Some((key, _)) => {
                    self.in_hand.remove(&key);
                    self.share(endpoint.id).queues -= 1;
                }
                None => self.share(endpoint.id).retries -= 1,
            }
        }
        Ok(is_any_left || has_made_room)
    }

    async fn renew_and_measure(&mut self, now: Instant) -> Result<()> {
        if !self.in_hand.is_empty() {
            self.queues.renew(&self.in_hand.iter().collect::<Vec<_>>()).await?;
        }
        self.claimed_until.store(now.ms() + CLAIM_MS, Ordering::Relaxed);
        self.polled = now;
        self.shares.retain(|_, share| share.queues + share.retries > 0);
        if (now.ms() - self.measured.ms()).abs() >= GAUGE_INTERVAL_MS {
            self.measured = now;
            let has_webhooks = !self.endpoints.0.is_empty();
            let Backlog { pending, waiting_since } =
                if has_webhooks { self.queues.backlog().await? } else { Backlog::default() };
            self.writer.metrics.deliveries_pending.set(pending);
            self.writer.metrics.delivery_wait.set(now.seconds_since(waiting_since.unwrap_or(now)));
        }
        Ok(())
    }

    async fn claim_queues(&mut self) -> Result<()> {
        let room = self.room(|share| QUEUES - share.queues);
        let (claimed, versions) = self.queues.claim(&room).await?;
        if let Some(versions) = versions {
            let known = &self.writer.store.endpoints;
            self.endpoints = match known.in_memory(&versions) {
                Some(endpoints) => endpoints,
                None => known.as_of(&mut self.postgres.connection().await?, &versions).await?,
            };
        }
        for queue in claimed {
            // A claim that ran out during an outage can bring back a queue that is still in hand.
            if let Some(attempts) = self.attempts_for(queue.key.webhook_id)
                && self.in_hand.insert(queue.key.clone())
            {
                self.share(queue.key.webhook_id).queues += 1;
                self.sending.spawn(attempts.send_queue(queue));
            }
        }
        self.has_backlog = self.sending.len() > CONNECTIONS;
        Ok(())
    }

    async fn claim_retries(&mut self) -> Result<()> {
        let room = self.room(|share| RETRIES - share.retries);
        for job in self.queues.claim_retries(&room).await? {
            if let Some(attempts) = self.attempts_for(job.queue.webhook_id) {
                self.share(job.queue.webhook_id).retries += 1;
                self.sending.spawn(attempts.retry(job));
            }
        }
        self.has_more_retries = self.shares.values().any(|share| share.retries == RETRIES);
        Ok(())
    }

    /// Each webhook's id, with what is `left` of its share.
    fn room(&mut self, left: fn(&Share) -> i64) -> Vec<(i64, i64)> {
        self.endpoints.clone().0.iter().map(|it| (it.id, left(self.share(it.id)))).collect()
    }

    fn share(&mut self, webhook_id: i64) -> &mut Share {
        let new =
            || Share { connections: Arc::new(Semaphore::new(CONNECTIONS)), queues: 0, retries: 0 };
        self.shares.entry(webhook_id).or_insert_with(new)
    }

    /// `None` if the webhook has been deleted.
    fn attempts_for(&mut self, webhook_id: i64) -> Option<Attempts> {
        Some(Attempts {
            endpoint: self.endpoints.0.iter().find(|it| it.id == webhook_id)?.clone(),
            writer: self.writer.clone(),
            queues: self.queues.clone(),
            connections: self.share(webhook_id).connections.clone(),
            claimed_until: self.claimed_until.clone(),
        })
    }
}
