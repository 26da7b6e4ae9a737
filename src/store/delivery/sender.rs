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

use super::{
    endpoints::Endpoints,
    queues::{LEASE_MS, QueueKey, Queues},
    signals::{IDLE_POLL_INTERVAL, POLL_INTERVAL},
    turn::{Finished, Turns, seconds_between},
    webhooks::disable,
};
use crate::{
    domain::Instant,
    logging::Outage,
    store::{error::Result, handle::Store, postgres::pool::Postgres},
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
    store: Arc<Store>,
    postgres: Postgres,
    queues: Queues,
    endpoints: Arc<Endpoints>,
    shares: HashMap<i64, Share>,
    held: HashSet<QueueKey>,
    leased_until: Arc<AtomicI64>,
    turns: JoinSet<Finished>,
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

impl Store {
    pub(in crate::store) async fn send_forever(self: Arc<Self>) {
        let postgres = self.postgres.batch_pool();
        let mut sender = Sender {
            queues: Queues::new(postgres.clone()),
            postgres,
            store: self,
            endpoints: Arc::default(),
            shares: HashMap::new(),
            held: HashSet::new(),
            leased_until: Arc::default(),
            turns: JoinSet::new(),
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
}

impl Sender {
    /// Waits for a turn to finish, a poll or a signal, and returns whether there may be new deliveries.
    async fn wait(&mut self) -> bool {
        let is_idle = self.endpoints.all.is_empty() && self.unrecorded.is_empty();
        let poll = if is_idle { IDLE_POLL_INTERVAL } else { POLL_INTERVAL };
        let poll = if self.unrecorded.is_empty() { poll } else { Duration::ZERO };
        let (mut has_news, mut done) = (false, Vec::new());
        tokio::select! {
            Some(finished) = self.turns.join_next() => done.push(finished),
            () = self.store.signals.sender.notified() => has_news = true,
            () = sleep(poll) => has_news = true,
        }
        if self.has_backlog {
            let gather = async {
                while done.len() < self.turns.len()
                    && let Some(finished) = self.turns.join_next().await
                {
                    done.push(finished);
                }
            };
            let _ = timeout(GATHER, gather).await;
        }
        done.extend(std::iter::from_fn(|| self.turns.try_join_next()));
        // If a turn panicked, the sender starts afresh and the leases run out.
        self.unrecorded
            .extend(done.into_iter().map(|finished| finished.expect("a turn ran to its end")));
        has_news
    }

    async fn work(&mut self, has_news: bool) -> Result<()> {
        let has_released = self.record().await?;
        let now = Instant::now();
        let is_poll_due =
            seconds_between(self.polled, now) >= POLL_INTERVAL.as_secs_f64() || now < self.polled;
        let was_asked = self.store.signals.retries_are_due.swap(false, Ordering::SeqCst);
        let is_outdated = !Arc::ptr_eq(&self.endpoints, &self.store.endpoints.last_seen());
        if is_poll_due || was_asked || is_outdated {
            self.endpoints =
                self.store.endpoints.current(&mut self.postgres.connection().await?).await?;
        }
        if is_poll_due {
            self.renew_and_measure(now).await?;
        }
        if self.endpoints.all.is_empty() {
            return Ok(());
        }
        if has_news || has_released || is_poll_due {
            self.claim_queues().await?;
        }
        if is_poll_due || was_asked || self.has_more_retries {
            self.claim_retries().await?;
        }
        Ok(())
    }

    /// Returns whether a queue was given up, which may have more in it or make room for another.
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
        let released: Vec<_> = self.unrecorded.iter().filter_map(|it| it.queue.clone()).collect();
        let has_released = !released.is_empty();
        self.queues.record(&outcomes, released).await?;
        self.store.signals.recorded.send_replace(());
        for Finished { endpoint, queue, .. } in std::mem::take(&mut self.unrecorded) {
            match queue {
                Some((key, _)) => {
                    self.held.remove(&key);
                    self.share(endpoint.id).queues -= 1;
                }
                None => self.share(endpoint.id).retries -= 1,
            }
        }
        Ok(has_released)
    }

    async fn renew_and_measure(&mut self, now: Instant) -> Result<()> {
        if !self.held.is_empty() {
            self.queues.renew(&self.held.iter().collect::<Vec<_>>()).await?;
        }
        self.leased_until.store(now.ms() + LEASE_MS, Ordering::Relaxed);
        self.polled = now;
        self.shares.retain(|_, share| share.queues + share.retries > 0);
        if (now.ms() - self.measured.ms()).abs() >= GAUGE_INTERVAL_MS {
            self.measured = now;
            let (pending, since_ms) = if self.endpoints.all.is_empty() {
                (0, None)
            } else {
                self.queues.backlog().await?
            };
            self.store.metrics.deliveries_pending.set(pending);
            self.store
                .metrics
                .delivery_wait
                .set(seconds_between(since_ms.map_or(now, Instant::clamped), now));
        }
        Ok(())
    }

    async fn claim_queues(&mut self) -> Result<()> {
        let room = self.room(|share| QUEUES - share.queues);
        let (claimed, versions) = self.queues.claim(&room).await?;
        if let Some(versions) = versions.filter(|versions| *versions != self.endpoints.versions) {
            self.endpoints = self
                .store
                .endpoints
                .as_of(&mut self.postgres.connection().await?, &versions)
                .await?;
        }
        for queue in claimed {
            // A lease that ran out during an outage can bring back a queue that is still in hand.
            if let Some(turns) =
                self.turns_of(queue.key.1).filter(|_| self.held.insert(queue.key.clone()))
            {
                self.share(queue.key.1).queues += 1;
                self.turns.spawn(turns.queue(queue));
            }
        }
        self.has_backlog = self.turns.len() > CONNECTIONS;
        Ok(())
    }

    async fn claim_retries(&mut self) -> Result<()> {
        let room = self.room(|share| RETRIES - share.retries);
        for job in self.queues.claim_retries(&room).await? {
            if let Some(turns) = self.turns_of(job.webhook_id) {
                self.share(job.webhook_id).retries += 1;
                self.turns.spawn(turns.retry(job));
            }
        }
        self.has_more_retries = self.shares.values().any(|share| share.retries == RETRIES);
        Ok(())
    }

    /// Each webhook's id, with what is `left` of its share.
    fn room(&mut self, left: fn(&Share) -> i64) -> Vec<(i64, i64)> {
        self.endpoints.clone().all.iter().map(|it| (it.id, left(self.share(it.id)))).collect()
    }

    fn share(&mut self, webhook_id: i64) -> &mut Share {
        let new =
            || Share { connections: Arc::new(Semaphore::new(CONNECTIONS)), queues: 0, retries: 0 };
        self.shares.entry(webhook_id).or_insert_with(new)
    }

    /// `None` if the webhook has been deleted.
    fn turns_of(&mut self, webhook_id: i64) -> Option<Turns> {
        Some(Turns {
            endpoint: self.endpoints.all.iter().find(|it| it.id == webhook_id)?.clone(),
            store: self.store.clone(),
            connections: self.share(webhook_id).connections.clone(),
            leased_until: self.leased_until.clone(),
        })
    }
}
