//! A delivery as the log shows it.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray, VariantNames};
use utoipa::ToSchema;

use crate::domain::{Caller, Date, EntryId, Instant, Name, RefType, UserId, quoted, shortened};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema, IntoStaticStr, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    /// Tried, or held back by a disabled webhook, and given up on.
    Failed,
    /// Never tried, or withdrawn.
    Skipped,
}

/// Why a delivery is `skipped` or `failed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    Passed,
    Closed,
    Withdrawn,
    Unlistable,
    TooLate,
    BacklogFull,
    Disabled,
}

impl Reason {
    /// For `lastError`.
    pub fn explain(self) -> &'static str {
        match self {
            Self::Passed => "a write put it behind the user's clock",
            Self::Closed => "its window has closed",
            Self::Withdrawn => "a write cancelled it, or put it ahead of the user's clock",
            Self::Unlistable => {
                "this series, and perhaps others of its timeline, take too many steps to work out, \
                 and are not being sent; end long rules with UNTIL rather than COUNT"
            }
            Self::TooLate => "it is later than the webhook's maxLateSeconds",
            Self::BacklogFull => "the user's backlog is full",
            Self::Disabled => "the webhook is disabled, since its receiver answered 410",
        }
    }
}

/// One occurrence on its way to one webhook.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// Its `webhook-id`.
    pub id: String,
    #[schema(value_type = Name)]
    pub webhook: String,
    #[schema(value_type = UserId)]
    pub user_id: String,
    #[schema(value_type = RefType)]
    pub ref_type: String,
    #[schema(value_type = EntryId)]
    pub entry_id: String,
    /// The occurrence, on the user's clock.
    pub at: Instant,
    /// There if a change of zone, day start or times jumped over the time that it was planned for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub planned_at: Option<Instant>,
    /// When it ends, or its window closes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub until: Option<Instant>,
    /// There if it is sent only before `until`. That is left out while an open pause keeps the window open.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub has_window: bool,
    #[schema(required)]
    pub day: Option<i64>,
    /// For a schedule item: the user's date that it belongs to, wherever their own times or a flight put it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub date: Option<Date>,
    #[schema(required)]
    pub title: Option<String>,
    #[schema(value_type = DeliveryStatus)]
    pub status: String,
    /// Why it is `skipped` or `failed`: `passed`, `closed`, `withdrawn`, `unlistable`, `too_late`,
    /// `backlog_full` or `disabled`. Later releases may add more.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, examples("closed"))]
    pub reason: Option<String>,
    pub attempts: i32,
    /// The real time at which the user's clock reached it.
    pub reached_at: Instant,
    /// The real time of the attempt that was accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub sent_at: Option<Instant>,
    /// From then to its last attempt.
    #[schema(required)]
    pub lateness_ms: Option<i64>,
    /// When it is tried again after a failure. `null` once that is due, and it only waits for its turn.
    #[schema(required)]
    pub retry_at: Option<Instant>,
    /// The HTTP status of the receiver's last reply.
    #[schema(required)]
    pub last_status: Option<i32>,
    #[schema(required)]
    pub last_error: Option<String>,
    /// How the receiver's last refusal began. A user's log leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub last_reply: Option<String>,
}

impl Delivery {
    /// The receiver's own text is not for a token that reaches only its own user.
    pub fn shown_to(self, caller: &Caller) -> Self {
        Self { last_reply: self.last_reply.filter(|_| caller.reaches_all_users()), ..self }
    }

    /// Names the occurrence and what became of it.
    pub fn explain(&self) -> String {
        let Self { ref_type, at, webhook, .. } = self;
        let outcome = self.last_error.as_deref().unwrap_or("it has not been answered in time");
        let reply = self.last_reply.as_ref().map(|text| format!(": {}", shortened(text, 300)));
        let reply = reply.unwrap_or_default();
        format!(
            "{} of `{ref_type}` at {at} was not delivered to `{webhook}` for {}: {outcome}{reply}",
            quoted(&self.entry_id),
            quoted(self.user_id.as_str())
        )
    }
}
