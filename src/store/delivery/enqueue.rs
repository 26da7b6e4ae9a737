//! Turns what clocks have reached into rows, and moves the users' watermarks past it.

use std::sync::Arc;

use sqlx::Row;

use super::reached::Listed;
use crate::{
    domain::{
        Instant, UserId,
        delivery::{
            passage::{NewDelivery, Passage, Watermark},
            webhook::Endpoint,
        },
    },
    store::{
        error::Result,
        postgres::{
            pool::{Connection, Postgres},
            statement::column,
        },
    },
};

/// How many deliveries a fast clock may have pending.
const MAX_BACKLOG: usize = 10_000;

/// Deliveries and watermarks that are saved together.
#[derive(Default)]
pub struct Collected {
    pub deliveries: Vec<NewDelivery>,
    pub watermarks: Vec<(UserId, Watermark)>,
    /// How many deliveries were dropped for a full backlog.
    pub skipped: usize,
    /// For a write: by when it will have settled the cache, even if Redis is down or its instance dies.
    pub settled_ms: i64,
}

impl Collected {
    /// Adds what a running clock passed, and returns where that leaves its user.
    pub async fn add_passage(
        &mut self,
        connection: &mut Connection<'_>,
        passage: &Passage,
        listed: &Listed,
        endpoints: &[Arc<Endpoint>],
        unused_epoch: i64,
    ) -> Result<Watermark> {
        let passed =
            listed.items.iter().filter(|item| passage.span.contains(&item.position.at.ms()));
        let mut deliveries: Vec<_> =
            passed.flat_map(|item| passage.deliveries(item, endpoints)).collect();
        let mut room = deliveries.len().saturating_sub(listed.is_incomplete.into());
        if passage.time.offset.rate.is_fast() && !deliveries.is_empty() {
            let query = sqlx::query(
                "SELECT count(*) FROM deliveries WHERE user_id = $1 AND status = 'pending'",
            );
            let row = connection.one_row(query.bind(passage.user().as_str())).await?;
            let pending: i64 = row.try_get(0)?;
            room = room.min(MAX_BACKLOG.saturating_sub(pending.try_into().unwrap_or(0)));
        }
        let mut watermark = passage.watermark(listed.next, unused_epoch);
        let skipped = deliveries.len() - room;
        if let Some(first) = deliveries.get_mut(room) {
            // One row stands for them all, and the next comes no sooner than in a second.
            let or_more = if listed.is_incomplete { " or more" } else { "" };
            first.skipped_because = Some(format!(
                "the user's backlog is full, so {skipped}{or_more} were skipped from this one on"
            ));
            watermark.wake = watermark.wake.map(|wake| wake.max(watermark.collected.plus_ms(1000)));
            self.skipped += skipped;
        }
        self.deliveries.extend(deliveries.into_iter().take(room + 1));
        Ok(watermark)
    }

    /// Queues that are not in use are worked on in the order of `ready`.
    pub async fn save(&self, connection: &mut Connection<'_>, ready: Instant) -> Result<()> {
        // In pieces, so that no statement grows with the work. The watermarks go with the first.
        for start in (0..self.deliveries.len().max(1)).step_by(1000) {
            let deliveries = &self.deliveries[start..self.deliveries.len().min(start + 1000)];
            let watermarks = if start == 0 { &self.watermarks[..] } else { &[] };
            let query = sqlx::query(SAVE)
                .bind(column(watermarks, |it| it.0.as_str()))
                .bind(column(watermarks, |it| it.1.collected.ms()))
                .bind(column(watermarks, |it| it.1.epoch))
                .bind(column(watermarks, |it| it.1.wake.map(Instant::ms)))
                .bind(column(deliveries, |it| it.user.as_str()))
                .bind(column(deliveries, |it| it.webhook_id))
                .bind(column(deliveries, |it| it.id.as_str()))
                .bind(column(deliveries, |it| it.reached.ms()))
                .bind(column(deliveries, |it| it.give_up_at.ms()))
                .bind(column(deliveries, |it| it.skipped_because.as_deref()))
                .bind(column(deliveries, |it| it.body.as_str()))
                .bind(ready.ms())
                .bind(self.settled_ms);
            connection.execute(query).await?;
        }
        Ok(())
    }

    /// For a write that has settled the cache: lets its deliveries go without waiting for `settled_ms`.
    pub async fn mark_settled(&self, postgres: &Postgres) {
        if !self.deliveries.is_empty() {
            let query = sqlx::query(
                "UPDATE queues SET settled_ms = 0 FROM set_config('synchronous_commit', 'off', true)
                 WHERE (user_id, webhook_id) IN (SELECT user_id, webhook_id FROM queues WHERE user_id = ANY($1)
                     AND settled_ms = $2 ORDER BY user_id, webhook_id FOR UPDATE)",
            );
            // If this fails, they go a little later.
            let _ = postgres
                .execute(
                    query.bind(column(&self.watermarks, |it| it.0.as_str())).bind(self.settled_ms),
                )
                .await;
        }
    }
}

/// Puts the rows `added` at the ends of their queues, which are locked in the order that the sender locks them in.
macro_rules! add_to_queues {
    ($ready_and_settled:literal) => {
        concat!(
            "INSERT INTO queues (user_id, webhook_id, after_seq, last_seq, ready_ms, settled_ms)
             SELECT user_id, webhook_id, min(seq) - 1, max(seq), ",
            $ready_and_settled,
            " FROM added
             WHERE status = 'pending' GROUP BY user_id, webhook_id ORDER BY user_id, webhook_id
             ON CONFLICT (user_id, webhook_id) DO UPDATE
             SET last_seq = excluded.last_seq, settled_ms = greatest(queues.settled_ms, excluded.settled_ms)"
        )
    };
}

const SAVE: &str = concat!(
    "WITH marked AS (
         INSERT INTO watermarks (user_id, collected_ms, epoch, wake_ms)
         SELECT * FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[])
         ON CONFLICT (user_id) DO UPDATE
         SET collected_ms = excluded.collected_ms, epoch = excluded.epoch, wake_ms = excluded.wake_ms
     ), added AS (
         INSERT INTO deliveries (user_id, webhook_id, id, reached_ms, give_up_ms, last_error, body, seq, status)
         SELECT *, nextval('versions'), CASE WHEN error IS NULL THEN 'pending' ELSE 'skipped' END
         FROM unnest($5::text[], $6::bigint[], $7::text[], $8::bigint[], $9::bigint[], $10::text[], $11::text[])
              AS new (user_id, webhook_id, id, reached_ms, give_up_ms, error, body)
         ON CONFLICT (id) DO NOTHING RETURNING user_id, webhook_id, seq, status
     ) ",
    add_to_queues!("$12, $13")
);

/// Puts the users' undelivered deliveries after `$2` back in their queues, ahead of the rest.
pub const QUEUE_AGAIN: &str = concat!(
    "WITH again AS (
         SELECT user_id, seq, nextval('versions') AS new_seq FROM (
             SELECT user_id, seq FROM deliveries WHERE user_id = ANY($1) AND seq > $2
             AND (retry_ms IS NOT NULL OR status IN ('failed', 'skipped')) ORDER BY seq) AS undelivered
     ), added AS (
         UPDATE deliveries d SET seq = again.new_seq, status = 'pending', retry_ms = NULL,
             last_error = NULL, last_reply = NULL, give_up_ms = greatest(give_up_ms, $3)
         FROM again WHERE d.user_id = again.user_id AND d.seq = again.seq AND d.status <> 'delivered'
         RETURNING d.user_id, d.webhook_id, d.seq, d.status
     ) ",
    add_to_queues!("0, 0")
);
