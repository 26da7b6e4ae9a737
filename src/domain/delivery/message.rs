//! What a webhook is sent.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::occurrence::{Occurrence, Subject};
use crate::domain::{
    Entry, Instant, Offset, Position, RefType, UserId, short_digest, to_json, wire::json::Members,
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

/// For an occurrence that the clock `offset` got to at the real time `reached`.
pub fn body(occurrence: &Occurrence, offset: &Offset, reached: Instant) -> String {
    let data = ReachedEntry {
        entry: serde_json::from_str(&occurrence.json).expect("an occurrence is a JSON object"),
        ref_type: &occurrence.subject.ref_type,
        user_id: &offset.user_id,
        shifted: offset.is_off_real_time(),
    };
    to_json(&WebhookEvent { r#type: "entry.due", timestamp: reached, data })
}

/// What makes a delivery's id, besides its occurrence.
#[derive(Clone, Copy)]
pub struct Recipient<'a> {
    pub webhook_id: i64,
    pub user: &'a UserId,
    pub epoch: i64,
}

impl Recipient<'_> {
    /// The same however often the occurrence is reached, and wherever on its date an item is moved.
    pub fn id_of(self, subject: &Subject, position: &Position) -> String {
        match subject.date {
            Some(date) => self.id_from(&(&subject.ref_type, &subject.id, date)),
            None => self.id_from(position),
        }
    }

    pub fn id_from(self, name: &impl Serialize) -> String {
        format!("msg_{}", short_digest(&to_json(&(self.webhook_id, self.user, self.epoch, name))))
    }
}

/// What a message is about.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MessageSubject {
    pub user_id: String,
    pub ref_type: String,
    pub id: String,
    pub at: Instant,
    pub until: Option<Instant>,
    pub planned_at: Option<Instant>,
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
