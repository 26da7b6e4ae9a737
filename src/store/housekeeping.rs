//! Deleting rows that no reply depends on any more. Any number of instances may do so at once.

use std::{sync::Arc, time::Duration};

use super::{Postgres, Store, chunks, idempotency};
use crate::{domain::Instant, error::Result};

/// Room for instances whose clocks disagree about whether something has expired.
const SKEW_MS: i64 = 60_000;

// Each deletes a batch of the rows from before `$1`.
const HISTORY: &str = "DELETE FROM history WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM history WHERE created_ms < $1 LIMIT 5000 FOR UPDATE SKIP LOCKED))";
const IDEMPOTENCY: &str = "DELETE FROM idempotency WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM idempotency WHERE created_ms < $1 LIMIT 5000 FOR UPDATE SKIP LOCKED))";
const CHUNKS: &str = "DELETE FROM chunks WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM chunks WHERE used_ms < $1 LIMIT 500 FOR UPDATE SKIP LOCKED))";
const EARLIER_ENTRIES: &str = "DELETE FROM earlier_entries WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM earlier_entries WHERE created_ms < $1 LIMIT 5000 FOR UPDATE SKIP LOCKED))";
/// An expired clock is needed until what it reached has been collected, and while it is shared.
const OFFSETS: &str = "DELETE FROM offsets WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM offsets WHERE expires_ms < $1 AND clock IS NULL AND NOT EXISTS (
        SELECT FROM watermarks w, webhooks WHERE w.user_id = offsets.user_id AND w.wake_ms <= expires_ms)
    LIMIT 5000 FOR UPDATE SKIP LOCKED))";
/// A row is what keeps its occurrence from going out twice, so it stays for as long as an edit could send that.
const DELIVERIES: &str = "DELETE FROM deliveries WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM deliveries WHERE greatest(reached_ms, tried_ms, closes_ms) < $1 AND (status <> 'pending' OR give_up_ms < $1)
    LIMIT 5000 FOR UPDATE SKIP LOCKED))";
const DELETED_TIMELINES: &str = "DELETE FROM deleted_timelines WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM deleted_timelines WHERE revised_s < $1 / 1000 LIMIT 5000 FOR UPDATE SKIP LOCKED))";
const QUEUES: &str = "DELETE FROM queues WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM queues WHERE ready_ms < $1 AND webhook_id NOT IN (SELECT id FROM webhooks)
    LIMIT 5000 FOR UPDATE SKIP LOCKED))";
const WEBHOOK_HEALTH: &str = "DELETE FROM webhook_health
    WHERE greatest(success_ms, error_ms) < $1 AND webhook_id NOT IN (SELECT id FROM webhooks)";
const WATERMARKS: &str = "DELETE FROM watermarks WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM watermarks WHERE collected_ms < $1 AND NOT EXISTS (SELECT FROM webhooks)
    LIMIT 5000 FOR UPDATE SKIP LOCKED))";

/// For how many days rows are kept.
#[derive(Clone, Copy)]
pub struct Retention {
    pub history_days: u16,
    pub delivery_days: u16,
}

pub async fn clear_forever(store: Arc<Store>, retention: Retention) {
    let postgres = store.postgres.background_pool();
    loop {
        if let Err(error) = delete_old_rows(&postgres, retention).await {
            tracing::warn!(%error, "could not clear old rows; trying again in a minute");
        }
        store.recent_requests.forget_idle();
        tokio::time::sleep(Duration::from_mins(1)).await;
    }
}

async fn delete_old_rows(postgres: &Postgres, retention: Retention) -> Result<()> {
    let (now, history_ms) = (Instant::now(), i64::from(retention.history_days) * 86_400_000);
    for (sql, age_ms) in [
        (HISTORY, history_ms),
        (IDEMPOTENCY, idempotency::KEPT_MS),
        (CHUNKS, history_ms.max(idempotency::KEPT_MS) + chunks::USE_NOTED_WITHIN_MS + SKEW_MS),
        (EARLIER_ENTRIES, idempotency::KEPT_MS + SKEW_MS),
        (OFFSETS, SKEW_MS),
        (DELIVERIES, i64::from(retention.delivery_days) * 86_400_000),
        (DELETED_TIMELINES, SKEW_MS),
        (QUEUES, 0),
        (WEBHOOK_HEALTH, 0),
        (WATERMARKS, SKEW_MS),
    ] {
        while postgres.rows_changed(sqlx::query(sql).bind(now.plus_ms(-age_ms))).await? > 0 {}
    }
    Ok(())
}
