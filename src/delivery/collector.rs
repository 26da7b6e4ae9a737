//! The collector, which looks at each user when their clock reaches something.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use super::existing_users::ExistingUsers;
use crate::{
    domain::{Instant, Passage},
    error::Result,
    logging::Outage,
    store::{
        Postgres,
        clock::time,
        column,
        delivery::{
            enqueue,
            occurrences::{self, Wanted},
            watermarks::{self, Outlook},
        },
    },
    write::{
        Writer,
        pipeline::collect::decide_running,
        signals::{IDLE_POLL_INTERVAL, POLL_INTERVAL},
    },
};

/// Each user of a batch takes an entry in Postgres's table of locks, which holds a few thousand.
const BATCH: usize = 256;
/// Lets batches form under a steady load, and keeps a fast clock from taking a core.
const MIN_PAUSE: Duration = Duration::from_millis(10);

static FAILING: Outage = Outage::new("cannot collect what clocks have reached; trying again");

pub async fn collect_forever(writer: Arc<Writer>) {
    let (postgres, mut existing) = (writer.store.postgres.batch_pool(), ExistingUsers::default());
    loop {
        writer.signals.collector_is_looking();
        let pause = FAILING
            .watch(collect_due(&writer, &postgres, &mut existing).await)
            .unwrap_or(POLL_INTERVAL);
        if !pause.is_zero() {
            sleep(MIN_PAUSE).await;
            writer.signals.collector_sleeps(pause.saturating_sub(MIN_PAUSE)).await;
        }
    }
}

/// Returns how long there is nothing more to do.
async fn collect_due(
    writer: &Writer,
    postgres: &Postgres,
    existing: &mut ExistingUsers,
) -> Result<Duration> {
    let Outlook { has_webhooks, has_walk, first_wake } = watermarks::outlook(postgres).await?;
    if !has_webhooks {
        return Ok(IDLE_POLL_INTERVAL);
    }
    let wait_ms = first_wake.map_or(i64::MAX, |wake| wake.ms() - Instant::now().ms());
    if wait_ms <= 0 {
        while collect_batch(writer, postgres).await? == BATCH {}
    }
    if has_walk {
        let has_gone_on = existing.wake_next(&writer.store, postgres).await?;
        return Ok(if has_gone_on { Duration::ZERO } else { MIN_PAUSE });
    }
    Ok(Duration::from_millis(wait_ms.max(1).unsigned_abs()).min(POLL_INTERVAL))
}

/// Returns how many users it collected.
async fn collect_batch(writer: &Writer, postgres: &Postgres) -> Result<usize> {
    let (store, mut connection) = (&writer.store, postgres.connection().await?);
    let (users, version) = watermarks::lock_due(&mut connection, BATCH).await?;
    let (all, now) = (store.endpoints.current(&mut connection).await?, Instant::now());
    let due = column(&time::select(store, &mut connection, &users).await?, |record| {
        let endpoints = all.of(&record.time.offset.user_id);
        let passage = Passage::of_running(&record.time, record.watermark, &endpoints, now, version);
        (passage, endpoints, record.watermark)
    });
    let wanted = column(&due, |(passage, endpoints, _)| Wanted::of(passage, endpoints));
    let lists = occurrences::list(store, &mut connection, &wanted).await?;

    let (mut decisions, mut erased) = (Vec::new(), Vec::new());
    for ((passage, endpoints, watermark), found) in due.iter().zip(&lists) {
        // Waking existing users takes no lock, so it can make a row for one who has just been erased.
        if !found.has_timelines && watermark.is_none_or(|it| it.collected == Instant::ZERO) {
            erased.push(passage.time.user());
        } else {
            decisions.push(decide_running(&mut connection, passage, found, endpoints).await?);
        }
    }
    if !erased.is_empty() {
        watermarks::delete(&mut connection, &erased).await?;
    }
    enqueue::save(store, &mut connection, &mut decisions, Some(now), None).await?;
    connection.end(true).await?;
    writer.announce(&decisions);
    Ok(users.len())
}
