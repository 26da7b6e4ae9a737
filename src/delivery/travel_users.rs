//! A new `TIMEMACHINE_TRAVEL_USERS` moves clocks with no write: to real time, or back to what is stored.
//! This finds those users and writes to each, so that their deliveries follow the clock that reads give.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use crate::{
    domain::UserId,
    error::Result,
    logging::Outage,
    metrics::Work,
    store::delivery::watermarks,
    write::{Change, SharedWrite, Target, Writer, background::write_each, write},
};

const BATCH: i64 = 2000;
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_hours(1);

static FAILING: Outage =
    Outage::new("cannot apply TIMEMACHINE_TRAVEL_USERS to deliveries; trying again");

/// Looks again ever more seldom, since an instance with the old setting may go on writing for a while.
pub async fn follow_setting_forever(writer: Arc<Writer>) {
    let mut pause = SHORTEST_PAUSE;
    loop {
        let is_done = FAILING.watch(follow_setting(&writer).await).is_some();
        pause = if is_done { (2 * pause).min(LONGEST_PAUSE) } else { SHORTEST_PAUSE };
        sleep(pause).await;
    }
}

async fn follow_setting(writer: &Writer) -> Result<()> {
    let (postgres, mut after) = (writer.store.postgres.without_metrics(), None);
    loop {
        let batch = watermarks::of_shifted_clocks(&postgres, after.as_ref(), BATCH).await?;
        let Some((last, _)) = batch.last() else { return Ok(()) };
        after = Some(last.clone());
        let moved = batch.into_iter().filter(|(user, could_travel)| {
            could_travel.is_some_and(|could| could != writer.store.travel_users.includes(user))
        });
        let moved: Vec<_> = moved.map(|(user, _)| user).collect();
        let collect = |user: &UserId| collect(writer, user.clone());
        write_each(writer, Work::TravelUsers, &moved, |user| user, collect).await?;
    }
}

/// Any write collects for its user, and brings the windows of their deliveries up to their clock.
async fn collect(writer: &Writer, user: UserId) -> Result<()> {
    let request = SharedWrite::by("timemachine").to(user);
    write(writer, request, Target::Clock, async |_| Ok(Change::edited(None))).await.map(drop)
}
