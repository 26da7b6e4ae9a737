//! The windows that return a forgotten clock to real time. They count real seconds.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Instant, Patch, Whole, stored};

/// Up to 100 years of 365.25 days.
type Seconds = Whole<1, 3_155_760_000>;

/// With both windows, the clock expires when the first of them ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Expiry {
    /// A sliding window, which each write to the offset and each touch restarts.
    #[schema(value_type = Option<i64>, required, examples(86_400))]
    #[serde(default, deserialize_with = "stored")]
    idle_seconds: Option<Seconds>,
    /// A fixed window, counted from when it was set.
    #[schema(value_type = Option<i64>, required, examples(604_800))]
    #[serde(default, deserialize_with = "stored")]
    max_seconds: Option<Seconds>,
}

impl Expiry {
    pub fn idle_end(self, from: Instant) -> Option<Instant> {
        self.idle_seconds.map(|seconds| from.plus_ms(seconds.0 * 1000))
    }
}

/// One window or both. In a PATCH, a window that is left out is kept and a `null` one removed.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ExpiryInput {
    /// A sliding window, which each write to the offset and each touch restarts.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 3_155_760_000_i64)]
    #[serde(default)]
    idle_seconds: Patch<Seconds>,
    /// A fixed window, counted from this request.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 3_155_760_000_i64)]
    #[serde(default)]
    max_seconds: Patch<Seconds>,
}

impl ExpiryInput {
    /// The new windows, and where the fixed one now ends.
    pub fn apply(
        self,
        current: Option<Expiry>,
        deadline: Option<Instant>,
        now: Instant,
    ) -> (Option<Expiry>, Option<Instant>) {
        let deadline = self.max_seconds.clone().apply(deadline, |max| now.plus_ms(max.0 * 1000));
        let idle_seconds = self.idle_seconds.apply(current.and_then(|it| it.idle_seconds), |it| it);
        let max_seconds = self.max_seconds.apply(current.and_then(|it| it.max_seconds), |it| it);
        (idle_seconds.or(max_seconds).map(|_| Expiry { idle_seconds, max_seconds }), deadline)
    }
}
