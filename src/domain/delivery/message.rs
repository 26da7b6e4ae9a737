//! What a webhook is sent.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::domain::{
    Entry, Instant, RefType, UserId, short_digest,
    timeline::range::Position,
    wire::json::{to_json, with_member},
};

/// The body of a delivery.
#[derive(ToSchema)]
#[expect(dead_code, reason = "describes JSON that is put together from stored text")]
pub struct WebhookEvent {
    /// Later releases may add more types.
    #[schema(examples("entry.due"))]
    r#type: String,
    /// The real time at which the user's clock reached the occurrence.
    timestamp: Instant,
    data: ReachedEntry,
}

/// The item as `due` gives it, with its user.
#[derive(ToSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "describes JSON that is put together from stored text")]
struct ReachedEntry {
    #[serde(flatten)]
    entry: Entry,
    ref_type: RefType,
    user_id: UserId,
    /// There if the user's clock is off real time.
    #[serde(default)]
    shifted: bool,
}

/// `item` is the occurrence as `due` gives it.
pub fn message_body(item: &str, user: &UserId, reached: Instant, is_shifted: bool) -> String {
    let mut data = with_member(item, "userId", &to_json(user));
    if is_shifted {
        data = with_member(&data, "shifted", "true");
    }
    format!(r#"{{"type":"entry.due","timestamp":"{reached}","data":{data}}}"#)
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
