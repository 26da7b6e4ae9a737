//! The end of a turn or of a long look: the rows for what was listed, and when the user's next turn is.

use crate::{
    domain::{
        Instant,
        delivery::decide::{Decision, Rest},
    },
    error::Result,
    metrics::{Metrics, Work},
    store::{Connection, delivery::occurrences::Listing},
    write::{
        background::report_set_aside,
        pipeline::collect::{backlogs, decide_off_thread},
    },
};

/// How long a user is set aside for a timeline that cannot be read. Their others go on after that.
const UNREADABLE_MS: i64 = 1000;

/// Also returns how many pending rows it had to count.
pub async fn conclude(
    metrics: &Metrics,
    connection: &mut Connection,
    mut listing: Listing,
) -> Result<(Decision, usize)> {
    let unreadable = listing.unreadable.take();
    let (passage, found) = listing.finish();
    let backlogs = backlogs(connection, &passage, &found).await?;
    let counted = backlogs.values().sum();
    let mut decision = decide_off_thread(&passage, found, backlogs, Rest::NextTurn).await?;
    let (turn, now) = (&mut decision.watermark.turn, Instant::now());
    // To the back of the line, even if the passage ended long ago.
    *turn = turn.map(|turn| turn.max(now));
    if let Some(cause) = unreadable {
        report_set_aside(metrics, Work::Collecting, &decision.user, &cause);
        *turn = Some(now.plus_ms(UNREADABLE_MS));
    }
    Ok((decision, counted))
}
