//! Setting and adjusting a clock.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{
    expiry::ExpiryInput,
    offset::{MAX_OFFSET_MS, Rate},
};
use crate::domain::{
    InField, Instant, Invalid, Object, Offset, Patch, ReadOnly, Text, UserId, When, Whole, Zone,
};

/// Takes exactly one of `offsetMs` and `at`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"at": "2027-03-29T09:00", "rate": 0, "expiry": {"idleSeconds": 86400}})))]
#[expect(dead_code, reason = "read-only fields are ignored")]
pub struct OffsetInput {
    /// How far from real time the clock should be, at most 100 years.
    #[schema(value_type = Option<i64>, minimum = -3_155_760_000_000_i64, maximum = 3_155_760_000_000_i64)]
    offset_ms: Option<Whole<{ -MAX_OFFSET_MS }, MAX_OFFSET_MS>>,
    /// What the clock should read.
    at: Option<When>,
    /// 1 by default.
    rate: Option<Rate>,
    /// Without it, the clock stays for good.
    #[schema(value_type = Option<ExpiryInput>)]
    expiry: Option<Object<ExpiryInput>>,
    /// Shown in the history.
    pub reason: Option<Text>,
    /// As GET gave it. Sent back with its `offsetMs` and `rate`, it leaves the clock's reading as it is.
    #[serde(default)]
    #[schema(value_type = Option<Instant>)]
    anchored_at: Option<serde_json::Value>,
    #[schema(read_only, value_type = Option<String>)]
    user_id: ReadOnly,
    #[schema(read_only, value_type = Option<String>)]
    clock: ReadOnly,
    #[schema(read_only, value_type = Option<String>)]
    expires_at: ReadOnly,
    #[schema(read_only, required = false, value_type = i64)]
    version: ReadOnly,
    #[schema(read_only, value_type = Option<String>)]
    updated_at: ReadOnly,
}

impl OffsetInput {
    pub fn is_off_real_time(&self) -> bool {
        self.at.is_some()
            || self.offset_ms.is_some_and(|ms| ms.0 != 0)
            || self.rate.is_some_and(|rate| rate != Rate::REAL)
    }

    /// For a copy of another user's clock, which reads as that one does because it keeps its anchor.
    pub fn apply_as_copy(
        self,
        user: UserId,
        zone: &Zone,
        real: Instant,
    ) -> Result<Offset, Invalid> {
        let original = Offset {
            offset_ms: self.offset_ms.map_or(0, |ms| ms.0),
            rate: self.rate.unwrap_or(Rate::REAL),
            anchored_at: self.anchor(),
            ..Offset::real_time(user)
        };
        self.apply(&original, zone, real)
    }

    fn anchor(&self) -> Option<Instant> {
        self.anchored_at.as_ref()?.as_str()?.parse().ok()
    }

    pub fn apply(self, current: &Offset, zone: &Zone, real: Instant) -> Result<Offset, Invalid> {
        let (rate, anchor) = (self.rate.unwrap_or(Rate::REAL), self.anchor());
        let (expiry, deadline) =
            self.expiry.map_or((None, None), |it| it.0.apply(None, None, real));
        let offset = Offset { rate, expiry, deadline, ..current.clone() };
        match (self.offset_ms, self.at) {
            (Some(Whole(offset_ms)), None) => {
                // A frozen clock that is read and sent back must not move by the time in between.
                let sent_back = (offset_ms, rate, anchor)
                    == (current.offset_ms, current.rate, current.anchored_at);
                let anchored_at = anchor.filter(|_| sent_back).or(Some(real));
                Ok(Offset { offset_ms, anchored_at, ..offset })
            }
            (None, Some(at)) => {
                at.resolve(zone).and_then(|at| offset.set_to(at, real)).in_field("at")
            }
            _ => Err(Invalid::new("send exactly one of `offsetMs` and `at`")),
        }
    }
}

/// A merge patch of the speed or the expiry. The clock's reading stays where it is.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"rate": 0})))]
pub struct OffsetPatch {
    #[schema(value_type = Option<Rate>)]
    #[serde(default)]
    rate: Patch<Rate>,
    #[schema(value_type = Option<ExpiryInput>)]
    #[serde(default)]
    expiry: Patch<Object<ExpiryInput>>,
    /// Shown in the history.
    pub reason: Option<Text>,
}

impl OffsetPatch {
    pub fn apply(self, current: &Offset, real: Instant) -> Result<Offset, Invalid> {
        let rate = self.rate.apply(Some(current.rate), |rate| rate).unwrap_or(Rate::REAL);
        let kept = (current.expiry, current.deadline);
        let windows = self.expiry.apply(Some(kept), |it| it.0.apply(kept.0, kept.1, real));
        let (expiry, deadline) = windows.unwrap_or_default();
        Offset { rate, expiry, deadline, ..current.clone() }.set_to(current.reading(real), real)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::domain::Revision;

    fn second(seconds: i64) -> Instant {
        Instant::clamped(1_803_859_200_000 + seconds * 1000)
    }

    fn touch(offset: Offset, at: i64) -> Offset {
        let revision = Revision { user: offset.user_id.clone(), version: 1, at: second(at) };
        offset.written(&revision)
    }

    fn put(current: &Offset, body: Value, at: i64) -> Offset {
        let input: OffsetInput = serde_json::from_value(body).unwrap();
        touch(input.apply(current, &Zone::UTC, second(at)).unwrap(), at)
    }

    fn set(body: Value) -> Offset {
        put(&Offset::real_time("u".parse().unwrap()), body, 0)
    }

    fn patch(current: &Offset, body: Value, at: i64) -> Offset {
        let patch: OffsetPatch = serde_json::from_value(body).unwrap();
        touch(patch.apply(current, second(at)).unwrap(), at)
    }

    #[test]
    fn changing_speed_leaves_the_reading_where_it_is() {
        let fast = set(json!({"offsetMs": 5000, "rate": 60}));
        assert_eq!(fast.reading(second(10)), second(605));
        let frozen = patch(&fast, json!({"rate": 0}), 10);
        assert_eq!(frozen.reading(second(1_000_000)), second(605));
        assert_eq!(patch(&frozen, json!({"rate": 0.5}), 20).reading(second(30)), second(610));
    }

    #[test]
    fn a_frozen_clock_sent_back_stays_put() {
        let frozen = set(json!({"offsetMs": 5000, "rate": 0}));
        let sent_back = put(&frozen, serde_json::to_value(&frozen).unwrap(), 100);
        assert_eq!(sent_back.reading(second(200)), second(5));
    }

    #[test]
    fn a_fast_clock_stops_100_years_from_real_time() {
        let fast = set(json!({"offsetMs": 0, "rate": 86_400}));
        assert_eq!(fast.reading(second(86_400)), second(86_400).plus_ms(MAX_OFFSET_MS));
        assert_eq!(fast.reading(Instant::MAX), Instant::MAX);
    }

    #[test]
    fn a_touch_restarts_the_sliding_window_and_never_passes_the_fixed_one() {
        let clock = set(json!({"offsetMs": 1, "expiry": {"idleSeconds": 10, "maxSeconds": 25}}));
        assert_eq!(clock.expires_at, Some(second(10)));
        let touched = touch(touch(clock, 5), 5);
        assert_eq!(touched.expires_at, Some(second(15)));
        let late = patch(&touched, json!({"expiry": {"idleSeconds": 20}}), 14);
        assert_eq!(late.expires_at, Some(second(25)));
        assert_eq!(
            patch(&late, json!({"expiry": {"maxSeconds": null}}), 15).expires_at,
            Some(second(35))
        );
        assert_eq!(patch(&late, json!({"expiry": null}), 15).expires_at, None);
        assert!(late.clone().unless_expired(second(25).plus_ms(-1)).is_off_real_time());
        assert!(!late.unless_expired(second(25)).is_off_real_time());
    }
}
