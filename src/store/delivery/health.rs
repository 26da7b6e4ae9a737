//! How a webhook is doing: its receiver's last answers, and counts from its log.

use sqlx::FromRow;
use strum::VariantArray;

use crate::{
    domain::{
        Endpoint, Instant,
        delivery::{
            health::{DeliveryCount, WebhookHealth},
            log::{DeliveryStatus, Reason},
        },
    },
    error::Result,
    store::{Postgres, column},
};

/// Where each count stops.
pub const MOST_COUNTED: i64 = 1_000_000;
/// An instance that is backing off says so every second, until it stops or dies.
const BACKING_OFF_MS: i64 = 5000;
const DAY_MS: i64 = 86_400_000;

/// What one instance has seen of a receiver.
#[derive(Clone, Default)]
pub struct Sighting {
    pub success: Option<Instant>,
    pub error: Option<(Instant, String)>,
    pub backing_off_since: Option<Instant>,
    /// When it last stopped backing off.
    pub resumed: Option<Instant>,
}

/// Keeps what other instances have saved, where that is later. Returns the latest `resumed` of any.
pub async fn save(
    postgres: &Postgres,
    webhook_id: i64,
    seen: &Sighting,
) -> Result<Option<Instant>> {
    let query = sqlx::query(
        "INSERT INTO webhook_health AS h (webhook_id, success_ms, error_ms, error, backing_off_ms, resumed_ms)
         SELECT $1, $2, $3, $4, CASE WHEN $5::bigint IS NOT NULL THEN $7::bigint END, $6 FROM set_config('synchronous_commit', 'off', true)
         ON CONFLICT (webhook_id) DO UPDATE SET success_ms = greatest(h.success_ms, $2), error_ms = greatest(h.error_ms, $3),
             error = CASE WHEN $3 >= coalesce(h.error_ms, $3) THEN $4 ELSE h.error END,
             backing_off_ms = CASE WHEN $5 >= coalesce(h.resumed_ms, $5) THEN $7 ELSE h.backing_off_ms END,
             resumed_ms = greatest(h.resumed_ms, $6)
         RETURNING resumed_ms",
    );
    let (error_at, error) = seen.error.clone().unzip();
    let query = query.bind(webhook_id).bind(seen.success).bind(error_at).bind(error);
    let query = query.bind(seen.backing_off_since).bind(seen.resumed).bind(Instant::now());
    postgres.connection().await?.value(query).await
}

/// All of its health but the counts of the last 24 hours.
pub async fn at_present(postgres: &Postgres, endpoint: &Endpoint) -> Result<WebhookHealth> {
    #[derive(FromRow)]
    struct HealthRow {
        pending: i64,
        oldest_ms: Option<Instant>,
        success_ms: Option<Instant>,
        error_ms: Option<Instant>,
        error: Option<String>,
        backing_off_ms: Option<Instant>,
        resumed_ms: Option<Instant>,
    }
    let query = sqlx::query(
        "SELECT waiting.*, success_ms, error_ms, error, backing_off_ms, resumed_ms
         FROM (SELECT count(*) AS pending, min(reached_ms) AS oldest_ms FROM (
             SELECT reached_ms FROM deliveries WHERE webhook_id = $1 AND status = 'pending' ORDER BY reached_ms LIMIT $2) AS oldest
         ) AS waiting LEFT JOIN webhook_health ON webhook_id = $1",
    );
    let row: HealthRow = postgres.one_row(query.bind(endpoint.id).bind(MOST_COUNTED)).await?;
    let now = Instant::now();
    Ok(WebhookHealth {
        pending: row.pending,
        oldest_pending_seconds: row.oldest_ms.map(|it| (now.ms() - it.ms()).max(0) / 1000),
        last_24_hours: Vec::new(),
        last_success_at: row.success_ms,
        last_error_at: row.error_ms,
        last_error: row.error,
        backing_off: row.backing_off_ms > row.resumed_ms.max(Some(now.plus_ms(-BACKING_OFF_MS))),
        disabled: endpoint.webhook.disabled,
    })
}

pub async fn read(postgres: &Postgres, endpoint: &Endpoint) -> Result<WebhookHealth> {
    use DeliveryStatus::{Delivered, Failed, Pending, Skipped};
    let reasons = |status| Reason::VARIANTS.iter().map(move |it| (status, Some(*it)));
    let kinds = [(Pending, None), (Delivered, None)].into_iter();
    let kinds = kinds.chain(reasons(Failed)).chain(reasons(Skipped));
    let mut counts: Vec<_> = kinds
        .map(|(status, reason)| DeliveryCount {
            status: status.into(),
            reason: reason.map(Into::into),
            count: 0,
        })
        .collect();
    let query = sqlx::query(include_str!("counts.sql")).bind(endpoint.id);
    let query = query.bind(column(&counts, |it| it.status)).bind(column(&counts, |it| it.reason));
    let query = query.bind(Instant::now().plus_ms(-DAY_MS)).bind(MOST_COUNTED);
    for (kind, (count,)) in counts.iter_mut().zip(postgres.rows(query).await?) {
        kind.count = count;
    }
    counts.retain(|it| it.count > 0);
    Ok(WebhookHealth { last_24_hours: counts, ..at_present(postgres, endpoint).await? })
}
