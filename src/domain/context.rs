//! A user's context: their zone, their locale, when their day starts and their own times.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    AnyCase, InField, Instant, Invalid, JsonObject, Locale, Patch, ReadOnly, Revision, TimeOfDay,
    UserId, Zone, stored,
    time::{
        day::Days,
        times::{Times, TimesInput},
        wall_clock::Routine,
    },
};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    #[serde(deserialize_with = "stored")]
    pub user_id: UserId,
    pub time_zone: Zone,
    #[schema(required)]
    #[serde(default, deserialize_with = "stored")]
    pub locale: Option<Locale>,
    pub week_start: WeekStart,
    /// The wall time at which the user's day rolls over.
    pub day_start: TimeOfDay,
    #[serde(default, skip_serializing_if = "Times::is_empty")]
    pub times: Times,
    #[schema(required)]
    pub hour_cycle: Option<HourCycle>,
    #[serde(deserialize_with = "stored")]
    pub metadata: JsonObject,
    #[schema(examples(7))]
    pub version: i64,
    pub updated_at: Instant,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum WeekStart {
    #[default]
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

/// As in `Intl.DateTimeFormat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum HourCycle {
    H11,
    H12,
    H23,
    H24,
}

/// PUT needs `timeZone` and gives the rest their defaults. PATCH keeps what is left out, merges
/// `times` and `metadata`, and returns a `null` field to its default.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"timeZone": "Asia/Seoul", "locale": "ko-KR", "dayStart": "04:00"})))]
#[expect(dead_code, reason = "read-only fields are ignored")]
pub struct ContextInput {
    #[schema(value_type = Zone)]
    #[serde(default)]
    time_zone: Patch<Zone>,
    #[schema(value_type = Option<Locale>)]
    #[serde(default)]
    locale: Patch<Locale>,
    /// `monday` by default.
    #[schema(value_type = Option<WeekStart>)]
    #[serde(default)]
    week_start: Patch<AnyCase<WeekStart>>,
    /// `00:00` by default.
    #[schema(value_type = Option<TimeOfDay>)]
    #[serde(default)]
    day_start: Patch<TimeOfDay>,
    #[schema(value_type = Option<TimesInput>)]
    #[serde(default)]
    times: Patch<TimesInput>,
    #[schema(value_type = Option<HourCycle>)]
    #[serde(default)]
    hour_cycle: Patch<AnyCase<HourCycle>>,
    #[schema(value_type = Option<JsonObject>)]
    #[serde(default)]
    metadata: Patch<JsonObject>,
    #[schema(read_only, value_type = Option<String>)]
    user_id: ReadOnly,
    #[schema(read_only, required = false, value_type = i64)]
    version: ReadOnly,
    #[schema(read_only, value_type = Option<String>)]
    updated_at: ReadOnly,
}

impl ContextInput {
    pub fn names_times(&self) -> bool {
        !matches!(self.times, Patch::Keep)
    }

    /// The context that results from laying this input over `base`, or over the defaults.
    pub fn apply(self, base: Option<&Context>, revision: &Revision) -> Result<Context, Invalid> {
        let time_zone = self.time_zone.apply(base.map(|base| base.time_zone.clone()), |zone| zone);
        let metadata = base.map(|base| base.metadata.clone());
        let metadata = JsonObject::patched(metadata, self.metadata).in_field("metadata")?;
        let week_start = self.week_start.apply(base.map(|base| base.week_start), |day| day.0);
        let day_start = self.day_start.apply(base.map(|base| base.day_start), |time| time);
        let times = base.map(|base| base.times.clone()).unwrap_or_default();
        Ok(Context {
            user_id: revision.user.clone(),
            time_zone: time_zone.ok_or_else(|| {
                Invalid::field("timeZone", "required: an IANA time zone name such as Europe/Berlin")
            })?,
            locale: self.locale.apply(base.and_then(|base| base.locale.clone()), |locale| locale),
            week_start: week_start.unwrap_or_default(),
            day_start: day_start.unwrap_or_default(),
            times: times.patched(self.times).in_field("times")?,
            hour_cycle: self
                .hour_cycle
                .apply(base.and_then(|base| base.hour_cycle), |cycle| cycle.0),
            metadata: metadata.unwrap_or_default(),
            version: revision.version,
            updated_at: revision.at,
        })
    }
}

impl Context {
    pub fn routine(&self) -> Routine {
        let days = Days { zone: self.time_zone.clone(), start: self.day_start, held: None };
        Routine { days, times: self.times.clone() }
    }
}
