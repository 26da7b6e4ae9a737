//! Saving what has been decided: new deliveries in their queues, and watermarks that are past them.

use std::collections::HashSet;

use super::{retries::TAKEN_ALONG, watermarks};
use crate::{
    domain::{Instant, UserId, delivery::decide::Decision},
    error::Result,
    store::{Connection, Postgres, Store, column},
};

const PIECE_BYTES: usize = 2 << 20;

/// Queues are worked on in the order of `ready`, where `None` goes first. If a write added to them, they
/// wait until `settled`, when the cache shows it. There must be at most one decision for each user.
///
/// Takes out of `decisions` the rows that were not saved, because their occurrence was sent or is on its way.
pub async fn save(
    store: &Store,
    connection: &mut Connection,
    decisions: &mut [Decision],
    ready: Option<Instant>,
    settled: Option<Instant>,
) -> Result<()> {
    watermarks::save(store, connection, decisions).await?;
    let all =
        decisions.iter().flat_map(|it| it.deliveries.iter().map(|delivery| (&it.user, delivery)));
    let (all, mut left_out) = (all.collect::<Vec<_>>(), HashSet::<String>::new());
    // In pieces, so that no statement grows with the work.
    let largest = all.iter().map(|(_, it)| it.body.len()).max().unwrap_or(1);
    for rows in all.chunks((PIECE_BYTES / largest).clamp(1, 1000)) {
        let query = sqlx::query(include_str!("enqueue.sql"))
            .bind(column(rows, |(user, _)| *user))
            .bind(column(rows, |(_, it)| it.webhook_id))
            .bind(column(rows, |(_, it)| &it.id))
            .bind(column(rows, |(_, it)| it.reached))
            .bind(column(rows, |(_, it)| it.give_up_at))
            .bind(column(rows, |(_, it)| it.skipped.as_ref().map(|it| <&str>::from(it.reason))))
            .bind(column(rows, |(_, it)| it.skipped.as_ref().map(|it| &it.explanation)))
            .bind(column(rows, |(_, it)| &*it.body))
            .bind(column(rows, |(_, it)| &it.subject.ref_type))
            .bind(column(rows, |(_, it)| &it.subject.id))
            .bind(column(rows, |(_, it)| it.subject.at))
            .bind(column(rows, |(_, it)| it.subject.date.map(|date| date.to_string())))
            .bind(column(rows, |(_, it)| it.window_end))
            .bind(column(rows, |(_, it)| it.closes_at))
            .bind(ready)
            .bind(settled);
        left_out.extend(connection.values(query).await?);
    }
    for decision in decisions {
        decision.deliveries.retain(|it| !left_out.contains(&it.id));
    }
    Ok(())
}

/// Lets the users' queues that wait for the time `settled` go at once.
pub async fn mark_settled(postgres: &Postgres, users: &[UserId], settled: Instant) -> Result<()> {
    let query = sqlx::query(
        "UPDATE queues q SET settled_ms = 0
         FROM (SELECT user_id, webhook_id FROM queues WHERE user_id = ANY($1) AND settled_ms = $2
               ORDER BY user_id, webhook_id FOR UPDATE) AS locked, set_config('synchronous_commit', 'off', true)
         WHERE q.user_id = ANY(ARRAY[locked.user_id]) AND q.webhook_id + 0 = locked.webhook_id",
    );
    postgres.execute(query.bind(users).bind(settled)).await
}

/// Queues the users' deliveries after `seq` that went wrong once more, ahead of other users'.
pub async fn again(
    connection: &mut Connection,
    users: &[UserId],
    seq: i64,
    give_up_at: Instant,
) -> Result<()> {
    let query = sqlx::query(include_str!("enqueue_again.sql")).bind(users).bind(seq);
    connection.execute(query.bind(give_up_at).bind(TAKEN_ALONG)).await
}
