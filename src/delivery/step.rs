//! A stepping advance: a series of ordinary writes, each of which holds the clock still at the next
//! occurrence. Between them it waits for the sender, holding no lock and no connection, because the
//! receiver will call back.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::{sync::watch, time::timeout};
use tokio_util::sync::CancellationToken;

use super::abandoned::abandoned_at;
use crate::{
    domain::{
        Caller, Instant,
        MoveKind::Advance,
        Offset, Passing, UserId, UserTime,
        advance::{Advanced, Destination},
    },
    error::{Error, Result},
    shares,
    store::{
        Document, Postgres,
        delivery::{
            enqueue,
            log::{self, Awaited},
        },
        history,
    },
    write::{
        Change, Reply, Target, Transaction, WriteRequest, Writer,
        clock::{check_may_move, move_to, plan_advance},
        pipeline::deliveries::{check_whole_advance, first_on_the_way},
        write,
    },
};

/// How soon a step notices a result that another instance's sender recorded.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// How long what stopped an advance may be tried for, at least, when its request is repeated.
const TRY_AGAIN_MS: i64 = 3_600_000;

/// What a repeat of the request goes on with.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Plan {
    from: Instant,
    to: Instant,
    /// Every delivery that it causes has a higher `seq`.
    first_version: i64,
}

/// One request's work on a plan, while it holds the clock.
#[derive(Clone)]
struct Run {
    plan: Plan,
    /// The version of its first write, with which the clock is marked.
    id: i64,
    /// The real time at which it times out.
    until: Instant,
    /// The user's time before that write.
    before: UserTime,
    /// The user, and those who have shared their clock at any step.
    users: Vec<UserId>,
    /// It is waiting for the deliveries that have a higher `seq` than this.
    awaits_after: i64,
}

/// Gives up after `longest`, or when `stopping` is cancelled.
pub async fn advance(
    writer: &Writer,
    request: WriteRequest,
    destination: Destination,
    longest: Duration,
    stopping: &CancellationToken,
) -> Result<Document> {
    let deadline = tokio::time::Instant::now() + longest;
    let until = Instant::now().plus_ms(longest.as_millis().try_into().unwrap_or(i64::MAX));
    let mut recorded = writer.signals.recorded.subscribe();
    // Set by each write that leaves the clock held.
    let mut held = None;
    let first = async |tx: &mut Transaction| first_step(tx, &destination, until, &mut held).await;
    let mut reply = write(writer, request.clone(), Target::Clock, first).await?;
    // A repeat puts deliveries back in their queues.
    writer.signals.sender.notify_one();
    while let Some(run) = held.take() {
        shares::release_memory().await;
        let stepped = async {
            let delivered = await_deliveries(
                &writer.store.postgres,
                &request.caller,
                &run,
                deadline,
                &mut recorded,
            );
            let delivered = stopping.run_until_cancelled(delivered).await;
            delivered.unwrap_or(Err(Error::Stopping))?;
            recorded.mark_unchanged();
            let is_late = tokio::time::Instant::now() >= deadline;
            let next =
                async |tx: &mut Transaction| next_step(tx, run.clone(), is_late, &mut held).await;
            write(writer, request.clone(), Target::Clock, next).await
        };
        reply = match stepped.await {
            Ok(reply) => reply,
            Err(cause) => return Err(shares::uncharged(stop(writer, request, &run, cause)).await?),
        };
    }
    Ok(reply)
}

async fn await_deliveries(
    postgres: &Postgres,
    caller: &Caller,
    run: &Run,
    deadline: tokio::time::Instant,
    recorded: &mut watch::Receiver<()>,
) -> Result<()> {
    loop {
        let _ = timeout(CHECK_INTERVAL, recorded.changed()).await;
        let awaited =
            log::awaited(&mut postgres.connection().await?, &run.users, run.awaits_after).await?;
        let Some(Awaited { delivery, went_wrong }) = awaited else { return Ok(()) };
        if went_wrong || tokio::time::Instant::now() >= deadline {
            let delivery = delivery.shown_to(caller);
            return Err(Error::DeliveryFailed(delivery.explain(), Some(delivery.into())));
        }
    }
}

async fn first_step(
    tx: &mut Transaction,
    destination: &Destination,
    until: Instant,
    held: &mut Option<Run>,
) -> Result<Change> {
    let id = tx.revision.version;
    let (plan, before, stop) = if let Some(unfinished) = &tx.plan {
        let (plan, mut before): (Plan, _) = (serde_json::from_slice(unfinished)?, tx.time().await?);
        check_may_move(&tx.request, &before.offset)?;
        before.offset = before.offset.at_own_rate(before.real);
        // What stopped it last time is sent again, before the clock moves on.
        let (give_up_at, reading) = (before.real.plus_ms(TRY_AGAIN_MS), before.reading());
        enqueue::again(&mut tx.connection, &tx.users, plan.first_version, give_up_at).await?;
        (Plan { to: plan.to.max(reading), ..plan }, before, Some(reading))
    } else {
        let (before, to) = plan_advance(tx, destination).await?;
        check_whole_advance(&tx.store, &mut tx.connection, &tx.followed, to).await?;
        let plan = Plan { from: before.reading(), to, first_version: id };
        tx.keep_plan(serde_json::to_vec(&plan)?).await?;
        // What is on its way already goes out before the clock moves past its window.
        let is_sending = tx.followed.iter().any(|user| user.collected.has_queued())
            || (!tx.followed.is_empty()
                && log::awaited(&mut tx.connection, &tx.users, id).await?.is_some());
        let stop =
            if is_sending && plan.from < to { Some(plan.from) } else { next_stop(tx, to).await? };
        (plan, before, stop)
    };
    let run =
        Run { plan, id, until, before, users: tx.users.clone(), awaits_after: plan.first_version };
    let time = &run.before;
    let Some(stop) = stop else { return arrive(tx, &run, time).await };
    let to = time.offset.clone().held_for(id, until).set_to(stop, time.real)?.written(&tx.revision);
    // Leaves a row in the history in case this instance dies. The last write replaces it.
    let change = move_to(tx, time, &to, Some((Advance, &time.offset)), Passing::Step).await?;
    *held = Some(run);
    Ok(Change { reply: Reply::NotYet, ..change })
}

async fn next_step(
    tx: &mut Transaction,
    mut run: Run,
    is_late: bool,
    held: &mut Option<Run>,
) -> Result<Change> {
    let time = held_clock(tx, &run).await?;
    let Some(stop) = next_stop(tx, run.plan.to).await? else {
        return arrive(tx, &run, &time).await;
    };
    if is_late {
        let detail = format!("`timeoutSeconds` ran out before the occurrence at {stop}");
        return Err(Error::DeliveryFailed(detail, None));
    }
    let to = time.offset.clone().set_to(stop, time.real)?.written(&tx.revision);
    let change = move_to(tx, &time, &to, None, Passing::Step).await?;
    let joined: Vec<_> = tx.users.iter().filter(|it| !run.users.contains(it)).cloned().collect();
    run.users.extend(joined);
    *held = Some(Run { awaits_after: tx.revision.version, ..run });
    Ok(Change { reply: Reply::NotYet, ..change })
}

async fn arrive(tx: &mut Transaction, run: &Run, time: &UserTime) -> Result<Change> {
    let Plan { from, to, first_version } = run.plan;
    let (offset, change) = let_go(tx, run, time, to).await?;
    let earlier = log::count_after(&mut tx.connection, &run.users, first_version).await?;
    let advanced = Box::new(Advanced { offset, from, to, deliveries: None });
    Ok(Change { reply: Reply::Advanced { advanced, earlier }, ..change })
}

/// Lets the clock go where it stands, and returns the refusal for an advance that `cause` has stopped.
async fn stop(
    writer: &Writer,
    request: WriteRequest,
    run: &Run,
    mut cause: Error,
) -> Result<Error> {
    if let Error::PastShare(detail) = cause {
        // A 429 would say that nothing has changed.
        cause = Error::DeliveryFailed(detail, None);
    }
    // The plan stays under its key, for a repeat to go on with.
    let request = WriteRequest { idempotency: None, ..request };
    let stopped = write(writer, request, Target::Clock, async |tx| {
        let time = held_clock(tx, run).await?;
        if let Error::DeliveryFailed(detail, _) = &mut cause {
            *detail = format!("{detail}. The clock was left at {}", time.reading());
        }
        Ok(let_go(tx, run, &time, time.reading()).await?.1)
    })
    .await;
    match stopped {
        // It is so late that its clock was taken for abandoned, and let go.
        Err(Error::ClockMoved) if Instant::now() >= abandoned_at(run.until) => Ok(cause),
        stopped => stopped.map(|_| cause),
    }
}

/// Sets the clock to `reading` at its own rate, and makes the whole run one row of the history.
async fn let_go(
    tx: &mut Transaction,
    run: &Run,
    time: &UserTime,
    reading: Instant,
) -> Result<(Offset, Change)> {
    history::delete(&mut tx.connection, &tx.users, run.id).await?;
    let from = run.before.offset.clone().set_to(run.before.reading(), time.real)?;
    let running = time.offset.clone().at_own_rate(time.real);
    let to = running.set_to(reading, time.real)?.written(&tx.revision);
    let change = move_to(tx, time, &to, Some((Advance, &from)), Passing::Step).await?;
    Ok((to, change))
}

async fn held_clock(tx: &mut Transaction, run: &Run) -> Result<UserTime> {
    let time = tx.time().await?;
    let is_ours = time.offset.stepping.is_some_and(|stepping| stepping.advance == run.id);
    if is_ours { Ok(time) } else { Err(Error::ClockMoved) }
}

async fn next_stop(tx: &mut Transaction, target: Instant) -> Result<Option<Instant>> {
    first_on_the_way(&tx.store, &mut tx.connection, &tx.followed, target).await
}
