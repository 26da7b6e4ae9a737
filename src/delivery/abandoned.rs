//! Lets a clock run again when the stepping advance that holds it has timed out and not let go, because
//! its instance died or lost Postgres.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use crate::{
    domain::{Instant, MoveKind, Offset, Passing, Text, UserId},
    error::Result,
    logging::Outage,
    metrics::Work,
    store::{Document, clock::offset},
    write::{
        Change, SharedWrite, Target, Transaction, WriteRequest, Writer, background::write_each,
        clock::move_to, write,
    },
};

/// No longer than the shortest time-out, so that each held clock is seen before it is due.
const POLL_MS: i64 = 1000;
/// Left to an advance that is alive, to let go by itself.
const GRACE_MS: i64 = 500;

static FAILING: Outage = Outage::new("cannot let go of abandoned clocks; trying again");

/// For an advance that times out at `until`.
pub fn abandoned_at(until: Instant) -> Instant {
    until.plus_ms(GRACE_MS)
}

pub async fn let_go_forever(writer: Arc<Writer>) {
    loop {
        let next = FAILING.watch(let_go_of_all(&writer).await).flatten();
        let pause_ms =
            next.map_or(POLL_MS, |next| next.ms() - Instant::now().ms()).clamp(1, POLL_MS);
        sleep(Duration::from_millis(pause_ms.unsigned_abs())).await;
    }
}

/// Returns when the next clock will be abandoned, unless its advance lets go first.
async fn let_go_of_all(writer: &Writer) -> Result<Option<Instant>> {
    let held = offset::held(&writer.store, &writer.store.postgres.without_metrics()).await?;
    let now = Instant::now();
    let due = |offset: Offset| {
        Some((offset.user_id.clone(), abandoned_at(offset.unless_expired(now).held_until()?)))
    };
    let (abandoned, later): (Vec<_>, Vec<_>) =
        held.into_iter().filter_map(due).partition(|(_, due)| *due <= now);
    let let_go = |(user, _): &(UserId, _)| let_go(writer, user.clone());
    write_each(writer, Work::AbandonedClocks, &abandoned, |(user, _)| user, let_go).await?;
    Ok(later.into_iter().map(|(_, due)| due).min())
}

async fn let_go(writer: &Writer, user: UserId) -> Result<()> {
    let reason = Some(Text::cut_to_fit("a stepping advance timed out without an answer"));
    let request = WriteRequest { reason, ..SharedWrite::by("timemachine").to(user) };
    let change = async |tx: &mut Transaction| {
        let time = tx.time().await?;
        // Another instance may have been first, or a new advance may hold it by now.
        if time.offset.held_until().is_none_or(|until| time.real < abandoned_at(until)) {
            return Ok(Change::nothing(Document::default()));
        }
        let to = time.offset.clone().at_own_rate(time.real).copied(&tx.revision);
        move_to(tx, &time, &to, Some((MoveKind::Adjust, &time.offset)), Passing::Edit).await
    };
    write(writer, request, Target::Clock, change).await.map(drop)
}
