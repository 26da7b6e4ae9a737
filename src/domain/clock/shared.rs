//! Shared clocks: several users on one date.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    Instant, Invalid, List, Name, ReadOnly, UserId, convert_each, quoted, refuse_field,
};

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct SharedClock {
    pub name: Name,
    /// Erasing a member takes them out, which can leave only one.
    pub user_ids: Vec<UserId>,
    pub version: i64,
    pub updated_at: Instant,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"userIds": ["qa-patient", "qa-carer"]})))]
#[expect(dead_code, reason = "read-only fields are ignored")]
pub struct SharedClockInput {
    /// A new clock takes the first one's offset.
    #[schema(value_type = Vec<UserId>, min_items = 2, max_items = 100)]
    user_ids: List<UserId, 100>,
    #[schema(read_only, value_type = Option<String>)]
    name: ReadOnly,
    #[schema(read_only, required = false, value_type = i64)]
    version: ReadOnly,
    #[schema(read_only, value_type = Option<String>)]
    updated_at: ReadOnly,
}

impl SharedClockInput {
    pub fn members(self) -> Result<Vec<UserId>, Invalid> {
        if self.user_ids.0.len() < 2 {
            refuse_field!("userIds", "name 2 to 100 users; DELETE ends the sharing");
        }
        let mut seen = HashSet::new();
        convert_each("userIds", self.user_ids.0, |user| {
            let twice = || Invalid::new(format!("{} is named twice", quoted(user.as_str())));
            seen.insert(user.clone()).then(|| user.clone()).ok_or_else(twice)
        })
    }
}
