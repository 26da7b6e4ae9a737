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
    write::{
        Change, SharedWrite, Target, Writer,
        background::{SET_ASIDE_MS, write_each},
        write,
    },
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
        pause = match FAILING.watch(follow_setting(&writer).await) {
            None => SHORTEST_PAUSE,
            Some(0) => (2 * pause).min(LONGEST_PAUSE),
            Some(_) => (2 * pause).min(Duration::from_millis(SET_ASIDE_MS.unsigned_abs())),
        };
        sleep(pause).await;
    }
}

/// Returns how many users it has set aside.
async fn follow_setting(writer: &Writer) -> Result<usize> {
    let (postgres, mut after, mut set_aside) = (writer.store.postgres.without_metrics(), None, 0);
    loop {
        let batch = watermarks::of_shifted_clocks(&postgres, after.as_ref(), BATCH).await?;
        let Some((last, _)) = batch.last() else { return Ok(set_aside) };
        after = Some(last.clone());
        let moved = batch.into_iter().filter(|(user, could_travel)| {
            could_travel.is_some_and(|could| could != writer.store.travel_users.includes(user))
        });
        let moved: Vec<_> = moved.map(|(user, _)| user).collect();
        let collect = |user: &UserId| collect(writer, user.clone());
        set_aside +=
            write_each(writer, Work::TravelUsers, &moved, |user| user, collect).await?.len();
    }
}

/// Any write collects for its user, and brings the windows of their deliveries up to their clock.
async fn collect(writer: &Writer, user: UserId) -> Result<()> {
    let request = SharedWrite::by("timemachine").to(user);
    write(writer, request, Target::Clock, async |_| Ok(Change::edited(None))).await.map(drop)
}
