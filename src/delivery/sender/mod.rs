//! The sender, which claims queues for each webhook up to that webhook's share, and records the results.
//! It holds no transaction while it waits for a receiver, and waits for no write.

mod attempts;
mod gate;
mod health;
mod http;
mod shares;

use std::{cmp::Reverse, collections::HashSet, sync::Arc, time::Duration};

use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

pub use self::http::Http;
use self::{
    attempts::{Attempts, Finished},
    health::SharedHealth,
    shares::Shares,
};
use crate::{
    domain::Instant,
    error::{Error, Overload, Result},
    logging::Outage,
    store::{
        Endpoints, Postgres, column,
        delivery::{
            queues::{CLAIM_MS, Lane, Queues},
            retries,
        },
    },
    write::{
        Writer,
        signals::{IDLE_POLL_INTERVAL, POLL_INTERVAL},
        webhook::disable,
    },
};

/// With this many queues in hand there is a backlog.
const BACKLOG: usize = 64;
/// Results are then gathered for up to this long, so that each statement does more.
const GATHER: Duration = Duration::from_millis(25);
/// How long attempts may take to finish when the instance stops. The rest of its time is for recording them.
const GRACE: Duration = Duration::from_secs(7);

static FAILING: Outage = Outage::new("cannot claim or record deliveries; trying again");

struct Sender {
    writer: Arc<Writer>,
    postgres: Postgres,
    attempts: Arc<Attempts>,
    endpoints: Arc<Endpoints>,
    shares: Shares,
    health: SharedHealth,
    sending: JoinSet<Finished>,
    unrecorded: Vec<Finished>,
    /// Recording has lately run into a write's locks.
    meets_writes: bool,
    has_more_retries: bool,
    polled: Instant,
}

/// Once `stopping` is cancelled, it begins nothing, and ends when all that it had is recorded or given back.
pub async fn send_until(writer: Arc<Writer>, http: Arc<Http>, stopping: CancellationToken) {
    let (postgres, out_of_time) =
        (writer.store.postgres.background_pool(), CancellationToken::new());
    let attempts = Arc::new(Attempts {
        http,
        metrics: writer.metrics.clone(),
        queues: Queues::new(postgres.clone()),
        stopping: stopping.clone(),
        out_of_time: out_of_time.clone(),
    });
    let mut sender = Sender {
        writer,
        postgres,
        attempts,
        endpoints: Arc::default(),
        shares: Shares::default(),
        health: SharedHealth::default(),
        sending: JoinSet::new(),
        unrecorded: Vec::new(),
        meets_writes: false,
        has_more_retries: false,
        polled: Instant::MIN,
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
        while !self.is_finished() {
            if FAILING.watch(self.work().await).is_none() {
                sleep(POLL_INTERVAL / 4).await;
            }
            if !self.is_finished() {
                self.wait().await;
            }
        }
    }

    fn is_idle(&self) -> bool {
        self.sending.is_empty() && self.unrecorded.is_empty()
    }

    fn is_finished(&self) -> bool {
        self.attempts.stopping.is_cancelled() && self.is_idle()
    }

    /// Waits for some sending to finish, a poll or a signal.
    async fn wait(&mut self) {
        let poll = if self.endpoints.0.is_empty() { IDLE_POLL_INTERVAL } else { POLL_INTERVAL };
        let poll = if self.has_more_retries || !self.unrecorded.is_empty() { GATHER } else { poll };
        let (is_idle, has_backlog) = (self.is_idle(), self.sending.len() >= BACKLOG);
        let mut done = Vec::new();
        tokio::select! {
            Some(finished) = self.sending.join_next() => done.push(finished),
            () = self.writer.signals.sender.notified() => {}
            () = sleep(poll) => {}
            () = self.attempts.stopping.cancelled(), if is_idle => {}
        }
        if has_backlog {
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
    }

    async fn work(&mut self) -> Result<()> {
        let (now, is_stopping) = (Instant::now(), self.attempts.stopping.is_cancelled());
        let is_poll =
            now.seconds_since(self.polled) >= POLL_INTERVAL.as_secs_f64() || now < self.polled;
        self.health.exchange(&self.postgres, self.shares.gates().collect(), is_poll).await?;
        self.record().await?;
        let is_outdated = !Arc::ptr_eq(&self.endpoints, &self.writer.store.endpoints.last_seen());
        if is_poll || is_outdated {
            let current =
                self.writer.store.endpoints.current(&mut self.postgres.connection().await?).await?;
            self.follow(current);
        }
        if is_poll {
            self.renew(now).await?;
        }
        if self.endpoints.0.is_empty() || is_stopping {
            return Ok(());
        }
        self.queue_retries(is_poll).await?;
        self.claim().await
    }

    fn follow(&mut self, endpoints: Arc<Endpoints>) {
        self.shares.follow(&endpoints);
        self.has_more_retries &= !endpoints.0.is_empty();
        self.endpoints = endpoints;
    }

    async fn record(&mut self) -> Result<()> {
        if self.unrecorded.is_empty() {
            return Ok(());
        }
        for Finished { endpoint, outcomes, .. } in &self.unrecorded {
            if outcomes.iter().any(|outcome| outcome.answer.is_gone()) {
                disable(&self.postgres, &endpoint.webhook).await?;
            }
        }
        let (queues, mut idle) = (&self.attempts.queues, None);
        if self.meets_writes {
            // A long write holds back the results of its own users alone.
            let users = column(&self.unrecorded, |it| it.queue.key.user_id.clone());
            idle = Some(queues.idle_among(&users).await?.into_iter().collect::<HashSet<_>>());
        }
        let is_ready =
            |it: &Finished| idle.as_ref().is_none_or(|idle| idle.contains(&it.queue.key.user_id));
        let ready = self.unrecorded.iter().filter(|it| is_ready(it));
        let outcomes: Vec<_> = ready.clone().flat_map(|it| &it.outcomes).collect();
        match queues.record(&outcomes, ready.map(|it| it.queue.clone()).collect()).await {
            Err(Error::Overloaded(Overload::LockTimeout)) => {
                self.meets_writes = true;
                return Ok(());
            }
            recorded => recorded?,
        }
        self.writer.signals.recorded.send_replace(());
        for finished in self.unrecorded.extract_if(.., |it| is_ready(it)) {
            self.shares.release(&finished.queue.key);
        }
        self.meets_writes = !self.unrecorded.is_empty();
        Ok(())
    }

    async fn renew(&mut self, now: Instant) -> Result<()> {
        let (in_hand, until) = (self.shares.queues(), now.plus_ms(CLAIM_MS));
        let mut renewed = Vec::new();
        if !in_hand.is_empty() {
            renewed = self.attempts.queues.renew(&in_hand, until).await?;
        }
        self.shares.note_renewed(renewed, until);
        self.polled = now;
        Ok(())
    }

    async fn queue_retries(&mut self, is_poll: bool) -> Result<()> {
        let gates: Vec<_> = self.shares.gates().collect();
        for (id, gate) in &gates {
            // Or else their later deliveries, which are held back, could overtake them.
            retries::queue_of_users(&self.postgres, *id, &gate.take_first_users()).await?;
        }
        if is_poll || self.has_more_retries {
            self.has_more_retries =
                retries::queue_due(&self.postgres, &column(&gates, |it| it.0)).await?;
        }
        Ok(())
    }

    async fn claim(&mut self) -> Result<()> {
        let until = Instant::now().plus_ms(CLAIM_MS);
        let (mut claimed, versions) =
            self.attempts.queues.claim(&self.shares.room(&self.endpoints)).await?;
        let Some(versions) = versions else { return Ok(()) };
        let known = &self.writer.store.endpoints;
        let endpoints = match known.in_memory(&versions) {
            Some(endpoints) => endpoints,
            None => known.as_of(&mut self.postgres.connection().await?, &versions).await?,
        };
        self.follow(endpoints);
        if self.shares.gates().any(|(_, gate)| gate.is_backing_off()) {
            // The first is the probe. The receiver may fail only for some users, so that is the newest
            // queue that has not had a turn, or else any.
            fastrand::shuffle(&mut claimed);
            claimed.sort_by_key(|queue| Reverse((!queue.is_long).then_some(queue.last_seq)));
        } else if claimed.iter().filter(|queue| !queue.is_long).count() > BACKLOG {
            self.writer.signals.note_peak();
        }
        for queue in claimed {
            let id = queue.key.webhook_id;
            if let Some(endpoint) = self.endpoints.with_id(id)
                && let Some(claim) = self.shares.take(&queue, until)
                && let Some(gate) = self.shares.gate(id)
            {
                let pass = gate.enter(queue.lane() == Lane::Stepping);
                let attempts = self.attempts.clone();
                self.sending.spawn(attempts.send_queue(endpoint.clone(), queue, claim, pass));
            }
        }
        Ok(())
    }
}
