//! How a webhook is doing, for whoever is on call.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::Instant;

/// A webhook's state on all instances together. Each count stops at a million.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookHealth {
    /// How many deliveries wait for a first attempt or a retry.
    pub pending: i64,
    /// How long ago the oldest of them was reached.
    #[schema(required)]
    pub oldest_pending_seconds: Option<i64>,
    /// What became of the deliveries that were reached in the last 24 hours.
    pub last_24_hours: Vec<DeliveryCount>,
    /// The real time of the last attempt that got a 2xx.
    #[schema(required)]
    pub last_success_at: Option<Instant>,
    /// The real time of the last attempt that did not.
    #[schema(required)]
    pub last_error_at: Option<Instant>,
    #[schema(required, examples("the receiver answered 503"))]
    pub last_error: Option<String>,
    /// An instance takes the receiver to be down, and sends it only probes.
    pub backing_off: bool,
    /// The receiver answered 410. Nothing is sent until the next PUT.
    pub disabled: bool,
}

/// How many rows of the log have one status and reason.
#[derive(Serialize, ToSchema)]
pub struct DeliveryCount {
    #[schema(value_type = super::log::DeliveryStatus)]
    pub status: &'static str,
    /// As in the log.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, examples("closed"))]
    pub reason: Option<&'static str>,
    pub count: i64,
}
