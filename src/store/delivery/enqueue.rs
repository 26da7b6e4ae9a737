//! Saving what has been decided: new deliveries in their queues, and watermarks that are past them.

use crate::{
    domain::{Instant, UserId, delivery::decide::Decision},
    error::Result,
    store::{Connection, Postgres, column},
};

/// Queues are worked on in the order of `ready`, where `None` goes first. If a write added to them, they
/// wait until `settled`, when the cache shows it. There must be at most one decision for each user.
pub async fn save(
    connection: &mut Connection,
    decisions: &[Decision],
    ready: Option<Instant>,
    settled: Option<Instant>,
) -> Result<()> {
    let all =
        decisions.iter().flat_map(|it| it.deliveries.iter().map(|delivery| (&it.user, delivery)));
    let all: Vec<_> = all.collect();
    // In pieces, so that no statement grows with the work. The watermarks go with the first.
    let (mut pieces, mut marked) = (all.chunks(1000), decisions);
    while let Some(deliveries) = pieces.next().or((!marked.is_empty()).then_some(&[])) {
        let query = sqlx::query(include_str!("enqueue.sql"))
            .bind(column(marked, |it| &it.user))
            .bind(column(marked, |it| it.watermark.collected))
            .bind(column(marked, |it| it.watermark.epoch))
            .bind(column(marked, |it| it.watermark.wake))
            .bind(column(deliveries, |(user, _)| *user))
            .bind(column(deliveries, |(_, it)| it.webhook_id))
            .bind(column(deliveries, |(_, it)| &it.id))
            .bind(column(deliveries, |(_, it)| it.reached))
            .bind(column(deliveries, |(_, it)| it.give_up_at))
            .bind(column(deliveries, |(_, it)| it.skipped_because.as_deref()))
            .bind(column(deliveries, |(_, it)| &it.body));
        connection.execute(query.bind(ready).bind(settled)).await?;
        marked = &[];
    }
    Ok(())
}

/// Lets the users' queues that wait for the time `settled` go at once.
pub async fn mark_settled(postgres: &Postgres, users: &[UserId], settled: Instant) -> Result<()> {
    let query = sqlx::query(
        "UPDATE queues SET settled_ms = 0 FROM set_config('synchronous_commit', 'off', true)
         WHERE (user_id, webhook_id) IN (SELECT user_id, webhook_id FROM queues WHERE user_id = ANY($1)
             AND settled_ms = $2 ORDER BY user_id, webhook_id FOR UPDATE)",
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
    connection.execute(query.bind(give_up_at)).await
}
