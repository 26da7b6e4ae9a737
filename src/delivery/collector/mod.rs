//! The collector, which gives each user a turn when their clock reaches something.
//!
//! Users wait in two lines. The back line has fast clocks, and users who have needed more than one turn.
//! It is served when the front line is empty, and for at most half of the time.

mod existing_users;
pub mod long_looks;
mod turns;

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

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
const FRONT: Whose<'_> = Whose::Front(256);
const BACK: Whose<'_> = Whose::Back(64);
/// Lets batches form under a steady load.
const MIN_PAUSE: Duration = Duration::from_millis(10);

static FAILING: Outage = Outage::new("cannot collect what clocks have reached; trying again");

struct Collector {
    turns: Turns,
    existing: ExistingUsers,
    /// Until when the back line rests, which also lets writes to its users have their locks.
    back_rests_until: tokio::time::Instant,
}

pub async fn collect_forever(writer: Arc<Writer>, long_looks: Arc<LongLooks>) {
    let postgres = writer.store.postgres.batch_pool();
    let mut collector = Collector {
        turns: Turns { writer: writer.clone(), postgres, long_looks },
        existing: ExistingUsers::default(),
        back_rests_until: tokio::time::Instant::now(),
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
        let Outlook { has_webhooks, has_walk, front, back } = watermarks::outlook(postgres).await?;
        if !has_webhooks {
            return Ok(IDLE_POLL_INTERVAL);
        }
        let rest = self.back_rests_until.saturating_duration_since(tokio::time::Instant::now());
        let (front, back) = (wait_for(front), wait_for(back).max(rest));
        if front.is_zero() {
            while self.turns.give(FRONT).await? {}
        }
        if back.is_zero() {
            let started = tokio::time::Instant::now();
            self.turns.give(BACK).await?;
            self.back_rests_until =
                tokio::time::Instant::now() + started.elapsed().min(POLL_INTERVAL);
        }
        if has_walk {
            let has_gone_on = self.existing.wake_next(&writer.store, postgres).await?;
            return Ok(if has_gone_on { Duration::ZERO } else { MIN_PAUSE });
        }
        Ok(front.min(back).max(Duration::from_millis(1)))
    }
}

/// Never longer than until the next poll.
fn wait_for(due: Option<Instant>) -> Duration {
    let ms = due.map_or(i64::MAX, |due| due.ms() - Instant::now().ms());
    Duration::from_millis(ms.max(0).unsigned_abs()).min(POLL_INTERVAL)
}
