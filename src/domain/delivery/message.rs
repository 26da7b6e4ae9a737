//! What a webhook is sent.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    Entry, Instant, Position, RefType, UserId, short_digest, to_json, wire::json::Members,
};

/// The body of a delivery.
#[derive(Serialize, ToSchema)]
pub struct WebhookEvent<'a> {
    /// Later releases may add more types.
    #[schema(examples("entry.due"))]
    pub r#type: &'static str,
    /// The real time at which the user's clock reached the occurrence.
    pub timestamp: Instant,
    pub data: ReachedEntry<'a>,
}

/// The item as `due` gives it, with its user.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReachedEntry<'a> {
    #[serde(flatten)]
    #[schema(value_type = Entry)]
    pub entry: Members<'a>,
    pub ref_type: &'a RefType,
    pub user_id: &'a UserId,
    /// There if the user's clock is off real time.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub shifted: bool,
}

/// The same however often the occurrence is collected, until the user's `epoch` changes.
pub fn message_id(webhook_id: i64, user: &UserId, epoch: i64, occurrence: &Position) -> String {
    format!("msg_{}", short_digest(&to_json(&(webhook_id, user, epoch, occurrence))))
}

/// What a message is about.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MessageSubject {
    pub user_id: String,
    pub ref_type: String,
    pub id: String,
    pub at: Instant,
    pub day: Option<i64>,
    pub title: Option<String>,
}

impl MessageSubject {
    pub fn of(body: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Body {
            data: MessageSubject,
        }
        serde_json::from_str(body).map(|Body { data }| data)
    }
}
