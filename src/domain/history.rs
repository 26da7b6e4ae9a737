//! The record that each write leaves in its user's history, and what it says of their clock.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{Caller, Instant, MoveKind, Offset, Text, clock::offset::Rate, stored};

/// One write.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HistoryItem<'a> {
    /// The real time of the write.
    pub at: Instant,
    /// An API key's name, `jwt:` and a token's subject, or `anonymous` on an open service. This and
    /// `reason` are `null` if the reader may not see them, or their user was erased.
    #[schema(required, value_type = Option<String>, examples("qa-suite"))]
    pub caller: Option<Cow<'a, str>>,
    #[schema(required)]
    #[serde(deserialize_with = "stored")]
    pub reason: Option<Text>,
    /// The path under the user, such as `context` or `timelines/trial/entries/r1`; `user` for all of it.
    #[schema(value_type = String, examples("timelines/trial"))]
    pub resource: Cow<'a, str>,
    /// `set`, `adjust`, `delete`, `correct`, `advance`, `touch`, `reset`, `shift`, `import`, `pause`,
    /// `resume`, `rollout`, `rezone`, `join` or `leave`. Later releases may add more.
    #[schema(examples("pause"))]
    pub action: &'a str,
    /// On a move of a clock that a webhook was for: `after` or `step` if what it passed was sent, and `none`
    /// if not. Later releases may add more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, examples("step"))]
    pub deliver: Option<&'a str>,
    /// The resource before; `null` if there was none. A timeline has `entryCount` for its entries, and
    /// an offset has its `reading`.
    #[schema(required, value_type = Option<std::collections::HashMap<String, Value>>)]
    #[serde(borrow)]
    pub before: Option<&'a RawValue>,
    /// The same, after.
    #[schema(required, value_type = Option<std::collections::HashMap<String, Value>>)]
    pub after: Option<&'a RawValue>,
    pub version: i64,
}

/// The `before` or `after` of an offset.
#[derive(Serialize)]
pub struct OffsetWithReading<'a> {
    #[serde(flatten)]
    pub offset: &'a Offset,
    pub reading: Instant,
}

/// As much of either as a change of clock shows. The oldest rows have no more than this.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClockState {
    reading: Instant,
    #[serde(default, deserialize_with = "stored")]
    rate: Option<Rate>,
    expires_at: Option<Instant>,
}

/// One change of a user's clock.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct OffsetChange {
    /// The real time of the change.
    at: Instant,
    action: Action,
    /// As in the user's history.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, examples("step"))]
    deliver: Option<String>,
    /// As in the user's history.
    #[schema(required, examples("qa-suite"))]
    caller: Option<String>,
    #[schema(required)]
    reason: Option<Text>,
    /// The clock's reading before.
    from: Instant,
    /// The clock's reading after.
    to: Instant,
    rate: Rate,
    #[schema(required)]
    expires_at: Option<Instant>,
    version: i64,
}

/// PUT is `set`, PATCH is `adjust` and DELETE is `reset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Set,
    Adjust,
    Advance,
    Reset,
}

impl HistoryItem<'_> {
    /// Who wrote and why is a note among staff. A token that reaches only its own user sees that of its own writes.
    pub fn seen_by(self, reader: &Caller) -> Self {
        if self.caller.as_deref() == Some(&reader.name) || reader.reaches_all_users() {
            return self;
        }
        Self { caller: None, reason: None, ..self }
    }

    /// `None` unless this write changed the user's clock.
    pub fn offset_change(&self) -> Option<OffsetChange> {
        let (action, before, after) = match &*self.resource {
            "offset" => {
                let state = |json: Option<&RawValue>| serde_json::from_str(json?.get()).ok();
                let action = match self.action.parse().ok()? {
                    MoveKind::Set | MoveKind::Join => Action::Set,
                    MoveKind::Adjust => Action::Adjust,
                    MoveKind::Advance => Action::Advance,
                    MoveKind::Reset => Action::Reset,
                    MoveKind::Touch | MoveKind::Leave => return None,
                };
                (action, state(self.before)?, state(self.after)?)
            }
            "user" => self.change_within_user()?,
            _ => return None,
        };
        Some(OffsetChange {
            at: self.at,
            action,
            deliver: self.deliver.map(str::to_owned),
            caller: self.caller.as_deref().map(str::to_owned),
            reason: self.reason.clone(),
            from: before.reading,
            to: after.reading,
            rate: after.rate.unwrap_or(Rate::REAL),
            expires_at: after.expires_at,
            version: self.version,
        })
    }

    fn change_within_user(&self) -> Option<(Action, ClockState, ClockState)> {
        #[derive(Deserialize)]
        struct User {
            offset: Offset,
        }
        let [before, after] = [self.before, self.after].map(|json| {
            let User { offset } = serde_json::from_str(json?.get()).ok()?;
            Some(offset).filter(|offset| offset.version > 0)
        });
        if before.as_ref().map(|it| it.version) == after.as_ref().map(|it| it.version) {
            return None;
        }
        let is_set = after.as_ref().is_some_and(Offset::is_off_real_time);
        let state = |offset: Option<Offset>| ClockState {
            reading: offset.as_ref().map_or(self.at, |it| it.reading(self.at)),
            rate: offset.as_ref().map(|it| it.rate),
            expires_at: offset.and_then(|it| it.expires_at),
        };
        Some((if is_set { Action::Set } else { Action::Reset }, state(before), state(after)))
    }
}
