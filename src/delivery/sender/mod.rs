//! The sender, which claims work for each webhook up to that webhook's share, and records the results.
//! It holds no transaction while it waits for a receiver, and waits for no write.

mod attempts;
mod http;
mod shares;

use std::{
    collections::HashSet,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use self::{
    attempts::{Attempts, Finished},
    shares::{CONNECTIONS, Shares},
};
use crate::{
    domain::Instant,
    error::{Error, Overload, Result},
    logging::Outage,
    store::{
        Endpoints, Postgres, column,
        delivery::queues::{CLAIM_MS, Queues},
    },
    write::{
        Writer,
        signals::{IDLE_POLL_INTERVAL, POLL_INTERVAL},
        webhook::disable,
    },
};

/// While there is a backlog, results are gathered for up to this long, so that each statement does more.
const GATHER: Duration = Duration::from_millis(25);
/// How long attempts may take to finish when the instance stops. The rest of its time is for recording them.
const GRACE: Duration = Duration::from_secs(7);

static FAILING: Outage = Outage::new("cannot claim or record deliveries; trying again");

struct Sender {
    writer: Arc<Writer>,
    postgres: Postgres,
    queues: Queues,
    endpoints: Arc<Endpoints>,
    shares: Shares,
    sending: JoinSet<Finished>,
    unrecorded: Vec<Finished>,
    /// Recording has lately run into a write's locks.
    meets_writes: bool,
    has_backlog: bool,
    has_more_retries: bool,
    polled: Instant,
    stopping: CancellationToken,
    out_of_time: CancellationToken,
}

/// Once `stopping` is cancelled, it begins nothing, and ends when all that it had is recorded or given back.
pub async fn send_until(writer: Arc<Writer>, stopping: CancellationToken) {
    let (postgres, out_of_time) = (writer.store.postgres.batch_pool(), CancellationToken::new());
    let mut sender = Sender {
        queues: Queues::new(postgres.clone()),
        postgres,
        writer,
        endpoints: Arc::default(),
        shares: Shares::default(),
        sending: JoinSet::new(),
        unrecorded: Vec::new(),
        meets_writes: false,
        has_backlog: false,
        has_more_retries: false,
        polled: Instant::MIN,
        stopping: stopping.clone(),
        out_of_time: out_of_time.clone(),
    };
    let end_grace = async {
        stopping.cancelled().await;
        sleep(GRACE).await;
        out_of_time.cancel();
        std::future::pending::<()>().await;
    };
    tokio::select! { () = sender.run() => {}, () = end_grace => {} }
}

impl Sender {
    async fn run(&mut self) {
        let mut has_news = true;
        while !self.is_finished() {
            if FAILING.watch(self.work(has_news).await).is_none() {
                sleep(POLL_INTERVAL / 4).await;
            }
            has_news = !self.is_finished() && self.wait().await;
        }
    }

    fn is_finished(&self) -> bool {
        self.stopping.is_cancelled() && self.sending.is_empty() && self.unrecorded.is_empty()
    }

    /// Waits for some sending to finish, a poll or a signal, and returns whether there may be new deliveries.
    async fn wait(&mut self) -> bool {
        let poll = if self.endpoints.0.is_empty() { IDLE_POLL_INTERVAL } else { POLL_INTERVAL };
        let poll = if self.unrecorded.is_empty() { poll } else { GATHER };
        let is_idle = self.sending.is_empty() && self.unrecorded.is_empty();
        let (mut has_news, mut done) = (false, Vec::new());
        tokio::select! {
            Some(finished) = self.sending.join_next() => done.push(finished),
            () = self.writer.signals.sender.notified() => has_news = true,
            () = sleep(poll) => has_news = true,
            () = self.stopping.cancelled(), if is_idle => {}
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
            self.renew(now).await?;
        }
        if self.endpoints.0.is_empty() || self.stopping.is_cancelled() {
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
        let mut idle = None;
        if self.meets_writes {
            // A long write holds back the results of its own users alone.
            let users = column(&self.unrecorded, |it| it.user.clone());
            idle = Some(self.queues.idle_among(&users).await?.into_iter().collect::<HashSet<_>>());
        }
        let is_ready = |it: &Finished| idle.as_ref().is_none_or(|idle| idle.contains(&it.user));
        let ready = self.unrecorded.iter().filter(|it| is_ready(it));
        let outcomes: Vec<_> = ready.clone().flat_map(|it| &it.outcomes).collect();
        let given_back: Vec<_> = ready.filter_map(|it| it.queue.clone()).collect();
        let was_full = self.has_backlog || self.shares.has_full_long_queues();
        let has_made_room = was_full && !given_back.is_empty();
        let is_any_left = match self.queues.record(&outcomes, given_back).await {
            Err(Error::Overloaded(Overload::LockTimeout)) => {
                self.meets_writes = true;
                return Ok(false);
            }
            recorded => recorded?,
        };
        self.writer.signals.recorded.send_replace(());
        for finished in self.unrecorded.extract_if(.., |it| is_ready(it)) {
            self.shares.release(&finished);
        }
        self.meets_writes = !self.unrecorded.is_empty();
        Ok(is_any_left || has_made_room)
    }

    async fn renew(&mut self, now: Instant) -> Result<()> {
        let (in_hand, until) = (self.shares.queues(), now.plus_ms(CLAIM_MS));
        if !in_hand.is_empty() {
            self.shares.note_renewed(self.queues.renew(&in_hand, until).await?, until);
        }
        self.polled = now;
        self.shares.forget_idle();
        Ok(())
    }

    async fn claim_queues(&mut self) -> Result<()> {
        let until = Instant::now().plus_ms(CLAIM_MS);
        let (claimed, versions) =
            self.queues.claim(&self.shares.room_for_queues(&self.endpoints)).await?;
        if let Some(versions) = versions {
            let known = &self.writer.store.endpoints;
            self.endpoints = match known.in_memory(&versions) {
                Some(endpoints) => endpoints,
                None => known.as_of(&mut self.postgres.connection().await?, &versions).await?,
            };
        }
        if claimed.iter().filter(|queue| !queue.is_long).count() > CONNECTIONS {
            self.writer.signals.note_peak();
        }
        for queue in claimed {
            if let Some(attempts) = self.attempts_for(queue.key.webhook_id)
                && let Some(claim) = self.shares.take_queue(&queue, until)
            {
                self.sending.spawn(attempts.send_queue(queue, claim));
            }
        }
        self.has_backlog = self.sending.len() >= CONNECTIONS;
        Ok(())
    }

    async fn claim_retries(&mut self) -> Result<()> {
        for job in self.queues.claim_retries(&self.shares.room_for_retries(&self.endpoints)).await?
        {
            if let Some(attempts) = self.attempts_for(job.queue.webhook_id) {
                self.shares.take_retry(job.queue.webhook_id);
                self.sending.spawn(attempts.retry(job));
            }
        }
        self.has_more_retries = self.shares.has_full_retries();
        Ok(())
    }

    /// `None` if the webhook has been deleted.
    fn attempts_for(&mut self, webhook_id: i64) -> Option<Attempts> {
        Some(Attempts {
            endpoint: self.endpoints.0.iter().find(|it| it.id == webhook_id)?.clone(),
            writer: self.writer.clone(),
            queues: self.queues.clone(),
            connections: self.shares.connections(webhook_id),
            stopping: self.stopping.clone(),
            out_of_time: self.out_of_time.clone(),
        })
    }
}
