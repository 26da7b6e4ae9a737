//! A stepping advance: a series of ordinary writes, each of which holds the clock still at the next
//! occurrence. Between them it waits for the sender, holding no lock and no connection, because the
//! receiver will call back.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use tokio::{sync::watch, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{enqueue::QUEUE_AGAIN, tracked::ClockChange};
use crate::{
    domain::{
        Instant, Offset, UserId, UserTime,
        clock::{
            advance::{Advanced, Destination},
            travel::Action,
        },
        wire::json::to_json,
    },
    store::{
        cache::Invalidation,
        document::Document,
        error::{Error, Result},
        handle::Store,
        postgres::statement::column,
        request::WriteRequest,
        write::Transaction,
    },
};

/// How soon a step notices a result that another instance's sender recorded.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// The version under which a plan stands in for the reply to an `Idempotency-Key`, until there is one.
const UNFINISHED: i64 = -1;

/// What a repeat of the request goes on with.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Plan {
    from: Instant,
    to: Instant,
    /// Every delivery that it causes has a higher `seq`.
    first_version: i64,
}

/// One request's work on a plan.
#[derive(Clone)]
struct Run {
    plan: Plan,
    /// The version of its first write, with which the clock is marked.
    id: i64,
    /// The user's time before that write.
    before: UserTime,
    /// The user, and those who have shared their clock at any step.
    users: Vec<UserId>,
}

enum Progress {
    /// For the deliveries that have a higher `seq` than this.
    Waiting(Box<Run>, i64),
    Done(Document),
}

impl Store {
    /// Gives up after `longest`, or when `stopping` is cancelled.
    pub async fn step(
        &self,
        request: WriteRequest,
        destination: Destination,
        longest: Duration,
        stopping: &CancellationToken,
    ) -> Result<Document> {
        let deadline = tokio::time::Instant::now() + longest;
        let mut recorded = self.signals.recorded.subscribe();
        let mut progress =
            self.step_write(&request, |tx| Box::pin(tx.first_step(destination))).await?;
        // A repeat puts deliveries back in their queues.
        self.signals.sender.notify_one();
        loop {
            let (run, seq) = match progress {
                Progress::Done(reply) => return Ok(reply),
                Progress::Waiting(run, seq) => (*run, seq),
            };
            let waited = stopping
                .run_until_cancelled(self.await_deliveries(
                    &run.users,
                    seq,
                    deadline,
                    &mut recorded,
                ))
                .await;
            let stopped = match waited
                .unwrap_or_else(|| Err(Error::Unavailable("the instance is stopping".into())))
            {
                Ok(()) => {
                    recorded.mark_unchanged();
                    let is_late = tokio::time::Instant::now() >= deadline;
                    let run = run.clone();
                    match self
                        .step_write(&request, move |tx| Box::pin(tx.next_step(run, is_late)))
                        .await
                    {
                        Ok(next) => {
                            progress = next;
                            continue;
                        }
                        Err(error) => error,
                    }
                }
                Err(error) => error,
            };
            let at = self.step_write(&request, |tx| Box::pin(tx.stop_stepping(run))).await?;
            return Err(match stopped {
                Error::DeliveryFailed(cause) => {
                    Error::DeliveryFailed(format!("{cause}. The clock was left at {at}"))
                }
                other => other,
            });
        }
    }

    async fn step_write<T, F>(&self, request: &WriteRequest, change: F) -> Result<T>
    where
        F: for<'t> FnOnce(&'t mut Transaction<'_>) -> BoxFuture<'t, Result<T>> + Send,
    {
        let invalidation = Invalidation::overwriting(self.offset_key(&request.user));
        self.begin_clock(request, invalidation).await?.run(change).await
    }

    async fn await_deliveries(
        &self,
        users: &[UserId],
        seq: i64,
        deadline: tokio::time::Instant,
        recorded: &mut watch::Receiver<()>,
    ) -> Result<()> {
        loop {
            let _ = timeout(CHECK_INTERVAL, recorded.changed()).await;
            let Some(delivery) = self.first_undelivered(users, seq).await? else { return Ok(()) };
            if delivery.last_error.is_some() || tokio::time::Instant::now() >= deadline {
                return Err(Error::DeliveryFailed(delivery.explain()));
            }
        }
    }
}

impl Transaction<'_> {
    async fn first_step(&mut self, destination: Destination) -> Result<Progress> {
        let (id, users) = (self.revision.version, self.users());
        let (run, stop) = match self.replay().await? {
            Some(reply) if reply.version != UNFINISHED => return Ok(Progress::Done(reply)),
            Some(unfinished) => {
                let (plan, mut before): (Plan, _) =
                    (serde_json::from_slice(&unfinished.body)?, self.user_time().await?);
                self.check_may_move(&before.offset)?;
                before.offset = before.offset.released(before.real);
                // What stopped it last time is sent again, before the clock moves on.
                let query = sqlx::query(QUEUE_AGAIN)
                    .bind(column(&users, UserId::as_str))
                    .bind(plan.first_version);
                self.save(query.bind(self.revision.at.ms() + 3_600_000)).await?;
                let stop = before.reading();
                (
                    Run { plan: Plan { to: plan.to.max(stop), ..plan }, id, before, users },
                    Some(stop),
                )
            }
            None => {
                let (before, to) = self.plan_advance(&destination).await?;
                self.check_way_to(to).await?;
                let plan = Plan { from: before.reading(), to, first_version: id };
                self.remember(Document::new(UNFINISHED, to_json(&plan))).await?;
                (Run { plan, id, before, users }, self.next_stop(to))
            }
        };
        let time = run.before.clone();
        let Some(stop) = stop else { return self.arrive(&run, &time).await };
        let held = time.offset.clone().held_for(id).set_to(stop, time.real)?;
        // Leaves a row in the history in case this instance dies. The last write replaces it.
        let held = self.move_clock(&time, held, Action::Advance).await?;
        self.end_tracking(ClockChange::Step(held)).await?;
        let seq = run.plan.first_version;
        Ok(Progress::Waiting(Box::new(run), seq))
    }

    async fn next_step(&mut self, mut run: Run, is_late: bool) -> Result<Progress> {
        let time = self.held_clock(&run).await?;
        let Some(stop) = self.next_stop(run.plan.to) else { return self.arrive(&run, &time).await };
        if is_late {
            return Err(Error::DeliveryFailed(format!(
                "`timeoutSeconds` ran out before the occurrence at {stop}"
            )));
        }
        let held = self.save_clock(&time, time.offset.clone().set_to(stop, time.real)?).await?;
        self.end_tracking(ClockChange::Step(held)).await?;
        let joined: Vec<_> =
            self.users().into_iter().filter(|it| !run.users.contains(it)).collect();
        run.users.extend(joined);
        Ok(Progress::Waiting(Box::new(run), self.revision.version))
    }

    async fn arrive(&mut self, run: &Run, time: &UserTime) -> Result<Progress> {
        let Plan { from, to, first_version } = run.plan;
        let (offset, deliveries) = self.release(run, time, to).await?;
        let query =
            sqlx::query("SELECT count(*) FROM deliveries WHERE user_id = ANY($1) AND seq > $2");
        let query = query.bind(column(&run.users, UserId::as_str));
        let count: i64 = self.connection.one_row(query.bind(first_version)).await?.try_get(0)?;
        let deliveries = deliveries.and(count.try_into().ok());
        let reply =
            Document::new(offset.version, to_json(&Advanced { offset, from, to, deliveries }));
        self.remember(reply).await.map(Progress::Done)
    }

    /// Lets the clock go where it stands, and returns that reading.
    async fn stop_stepping(&mut self, run: Run) -> Result<Instant> {
        let time = self.held_clock(&run).await?;
        self.release(&run, &time, time.reading()).await?;
        Ok(time.reading())
    }

    /// Sets the clock to `reading` at its own rate, and makes the whole run one row of the history.
    async fn release(
        &mut self,
        run: &Run,
        time: &UserTime,
        reading: Instant,
    ) -> Result<(Offset, Option<usize>)> {
        let offset = self
            .save_clock(time, time.offset.clone().released(time.real).set_to(reading, time.real)?)
            .await?;
        let query = sqlx::query(
            "WITH moves AS (DELETE FROM offset_history WHERE user_id = ANY($1) AND version = $2)
             DELETE FROM history WHERE user_id = ANY($1) AND version = $2",
        );
        self.save(query.bind(column(&self.users(), UserId::to_string)).bind(run.id)).await?;
        let before =
            time.with_clock(run.before.offset.clone().set_to(run.before.reading(), time.real)?);
        let moves = self.moves(&before, &offset);
        self.record_clocks(&moves, Action::Advance.name())?;
        self.record_moves(&moves, Action::Advance).await?;
        let deliveries = self.end_tracking(ClockChange::Advance(offset.clone())).await?;
        Ok((offset, deliveries))
    }

    async fn held_clock(&mut self, run: &Run) -> Result<UserTime> {
        let time = match self.tracked.first().map(|tracked| &tracked.time) {
            Some(time)
                if time.real == self.revision.at && time.offset.user_id == self.request.user =>
            {
                time.clone()
            }
            _ => self.user_time().await?,
        };
        let is_ours = time.offset.stepping.is_some_and(|stepping| stepping.advance == run.id);
        if is_ours { Ok(time) } else { Err(Error::ClockMoved) }
    }

    fn next_stop(&self, target: Instant) -> Option<Instant> {
        self.tracked.iter().filter_map(|user| user.next).min().filter(|next| *next <= target)
    }
}
