//! The collector, which gives each user a turn when their clock reaches something.
//!
//! Users wait in three lines. Ordinary users come first. Heavy users, who need much of a turn or more, and
//! fast clocks are served when no ordinary user is due: a batch of each by turns, for at most half of the time.

mod conclude;
mod existing_users;
pub mod long_looks;
mod turns;

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use self::{existing_users::ExistingUsers, long_looks::LongLooks, turns::Turns};
use crate::{
    domain::Instant,
    error::Result,
    logging::Outage,
    store::delivery::watermarks::{self, Outlook, Whose},
    write::{
        Writer,
        signals::{IDLE_POLL_INTERVAL, POLL_INTERVAL},
    },
};

/// Each user of a batch takes an entry in Postgres's table of locks, which holds a few thousand.
const ORDINARY_BATCH: usize = 256;
const OTHER_BATCH: usize = 64;
/// Lets batches form under a steady load.
const MIN_PAUSE: Duration = Duration::from_millis(10);

static FAILING: Outage = Outage::new("cannot collect what clocks have reached; trying again");

struct Collector {
    turns: Turns,
    existing: ExistingUsers,
    /// Until when the other two lines pause, which also lets writes to their users have their locks.
    paused_until: tokio::time::Instant,
    was_heavy_last: bool,
}

pub async fn collect_until(
    writer: Arc<Writer>,
    long_looks: Arc<LongLooks>,
    stopping: CancellationToken,
) {
    stopping.run_until_cancelled(collect_forever(writer, long_looks)).await;
}

async fn collect_forever(writer: Arc<Writer>, long_looks: Arc<LongLooks>) {
    let postgres = writer.store.postgres.background_pool();
    let mut collector = Collector {
        turns: Turns { writer: writer.clone(), postgres, long_looks },
        existing: ExistingUsers::default(),
        paused_until: tokio::time::Instant::now(),
        was_heavy_last: false,
    };
    loop {
        writer.signals.collector_is_looking();
        let pause = FAILING.watch(collector.collect_due().await).unwrap_or(POLL_INTERVAL);
        if !pause.is_zero() {
            sleep(MIN_PAUSE).await;
            writer.signals.collector_sleeps(pause.saturating_sub(MIN_PAUSE)).await;
        }
    }
}

impl Collector {
    /// Returns how long there is nothing more to do.
    async fn collect_due(&mut self) -> Result<Duration> {
        let Turns { writer, postgres, .. } = &self.turns;
        let Outlook { has_webhooks, has_walk, ordinary, heavy, fast } =
            watermarks::outlook(postgres).await?;
        if !has_webhooks {
            return Ok(IDLE_POLL_INTERVAL);
        }
        let pause = self.paused_until.saturating_duration_since(tokio::time::Instant::now());
        let (ordinary, [heavy, fast]) =
            (wait_for(ordinary), [heavy, fast].map(|it| wait_for(it).max(pause)));
        if ordinary.is_zero() {
            while self.turns.give(Whose::Ordinary(ORDINARY_BATCH)).await? {
                writer.signals.note_peak();
            }
        }
        if heavy.is_zero() || fast.is_zero() {
            let started = tokio::time::Instant::now();
            self.was_heavy_last = heavy.is_zero() && !(fast.is_zero() && self.was_heavy_last);
            let line = if self.was_heavy_last { Whose::Heavy } else { Whose::Fast };
            self.turns.give(line(OTHER_BATCH)).await?;
            self.paused_until = tokio::time::Instant::now() + started.elapsed().min(POLL_INTERVAL);
        }
        if has_walk {
            let has_gone_on = self.existing.wake_next(&writer.store, postgres).await?;
            return Ok(if has_gone_on { Duration::ZERO } else { MIN_PAUSE });
        }
        Ok(ordinary.min(heavy).min(fast).max(Duration::from_millis(1)))
    }
}

/// Never longer than until the next poll.
fn wait_for(due: Option<Instant>) -> Duration {
    let ms = due.map_or(i64::MAX, |due| due.ms() - Instant::now().ms());
    Duration::from_millis(ms.max(0).unsigned_abs()).min(POLL_INTERVAL)
}
