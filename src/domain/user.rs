//! A user as a whole: all that is stored for them, in a form that can be written to another id.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{
    Context, Date, InField, Instant, Invalid, List, Object, Offset, ReadOnly, RefType, Revision,
    Timeline, UserId, UserTime,
    clock::{
        memory::ZoneMemory,
        now::{StoredTime, TimeSettings},
        travel::OffsetInput,
    },
    context::ContextInput,
    convert_each, refuse_field,
    time::{
        day::{HeldDay, possible_dates},
        wall_clock::{EarlierZone, MAX_EARLIER_ZONES},
    },
    timeline::{
        input::TimelineInput,
        size::{MAX_BYTES, MAX_TIMELINES},
    },
};

/// Of the JSON that GET gives and PUT takes: twice the largest timeline.
pub const MAX_USER_BYTES: usize = 2 * MAX_BYTES;

/// What its timelines may take of that. The rest is for the context, the offset, the remembered changes
/// and the seeds.
pub const MAX_TIMELINES_BYTES: usize = MAX_USER_BYTES - 384 * 1024;

pub fn too_large() -> Invalid {
    let limit = "the limit is 32 MiB for a user as a whole; take the timelines one at a time";
    Invalid::field("timelines", limit)
}

/// A date that had begun when the user went west, and which lasts until the next begins there.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HeldDate {
    date: Date,
    starts_at: Instant,
}

/// All of a user but their timelines.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UserHead {
    user_id: UserId,
    #[schema(required)]
    context: Option<Context>,
    offset: Offset,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    held_date: Option<HeldDate>,
    /// The user's earlier zones, day starts and times, oldest first, which place their schedules' past.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    zone_changes: Vec<EarlierZone>,
}

impl UserHead {
    pub fn new(context: Option<Context>, time: &UserTime) -> Self {
        let ZoneMemory { held, earlier } = time.memory();
        Self {
            user_id: time.offset.user_id.clone(),
            context,
            offset: time.offset.clone(),
            held_date: held.map(|HeldDay { date, starts_at, .. }| HeldDate { date, starts_at }),
            zone_changes: earlier.zones().to_vec(),
        }
    }

    pub fn is_stored(&self) -> bool {
        self.context.is_some() || self.offset.version > 0
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UserSummary<'a> {
    pub user_id: &'a UserId,
}

#[derive(Serialize, ToSchema)]
pub struct User<'a> {
    #[serde(flatten)]
    pub head: UserHead,
    pub timelines: Vec<Timeline<'a>>,
}

/// A user as the history shows them: with each timeline's number of entries in place of the timeline.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CountedUser<'a> {
    #[serde(flatten)]
    pub head: &'a UserHead,
    pub entry_counts: &'a BTreeMap<RefType, i64>,
}

/// What is left out is deleted.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({
    "context": {"timeZone": "Asia/Seoul"}, "timelines": [{"refType": "trial", "startDate": "today", "days": 30}]
})))]
#[expect(dead_code, reason = "read-only fields are ignored")]
pub struct UserInput {
    #[schema(value_type = Option<ContextInput>)]
    context: Option<Object<ContextInput>>,
    /// One that is off real time needs the right to move this user's clock.
    #[schema(value_type = Option<OffsetInput>)]
    offset: Option<Object<OffsetInput>>,
    #[schema(value_type = Option<HeldDate>)]
    held_date: Option<Object<HeldDate>>,
    #[schema(value_type = Option<Vec<EarlierZone>>, max_items = 128)]
    #[serde(default)]
    zone_changes: List<Object<EarlierZone>, MAX_EARLIER_ZONES>,
    #[schema(value_type = Option<Vec<TimelineInput>>, max_items = 256)]
    #[serde(default)]
    timelines: List<Box<RawValue>, MAX_TIMELINES>,
    #[schema(read_only, value_type = Option<String>)]
    user_id: ReadOnly,
}

/// A user whose context and clock have passed every check.
pub struct NewUser {
    pub context: Option<Context>,
    /// With version 0 if no offset is to be stored.
    pub time: UserTime,
    /// Each a [`TimelineInput`]. Parsed, they can take twenty times as much, so that is done one at a time.
    pub timelines: Vec<Box<RawValue>>,
}

impl UserInput {
    pub fn is_off_real_time(&self) -> bool {
        self.offset.as_ref().is_some_and(|offset| offset.0.is_off_real_time())
    }

    pub fn resolve(self, revision: &Revision) -> Result<NewUser, Invalid> {
        let context = self.context.map(|input| input.0.apply(None, revision));
        let context = context.transpose().in_field("context")?;
        let days = context.as_ref().map(Context::routine).unwrap_or_default().days;
        let copy = |input: Object<OffsetInput>| {
            input.0.apply_as_copy(revision.user.clone(), &days.zone, revision.at)
        };
        let offset =
            self.offset.map(copy).transpose().in_field("offset")?.filter(Offset::is_off_real_time);
        let offset = offset
            .map_or_else(|| Offset::real_time(revision.user.clone()), |it| it.written(revision));

        let zones = convert_each("zoneChanges", self.zone_changes.0, |Object(zone)| {
            zone.times.check().in_field("times").map(|()| zone)
        })?;
        let held = self.held_date.map(|Object(HeldDate { date, starts_at })| HeldDay {
            date,
            starts_at,
            lapses_at: None,
        });
        if !zones.is_sorted_by_key(|zone| zone.until) {
            refuse_field!("zoneChanges", "must be in order, oldest first");
        }
        if held.is_some_and(|held| !possible_dates(held.starts_at).contains(&held.date)) {
            refuse_field!("heldDate.startsAt", "must be when `date` began in some zone");
        }
        // A copy whose clock is behind the original's changes has moved back, and so forgets them.
        let last_change =
            zones.iter().map(|zone| zone.until).chain(held.map(|held| held.starts_at)).max();
        let memory = if last_change <= Some(offset.reading(revision.at)) {
            ZoneMemory::new(held, zones, &offset)
        } else {
            ZoneMemory::default()
        };
        let settings = context.as_ref().map(TimeSettings::from);
        let time = UserTime::new(StoredTime { settings, memory, offset }, revision.at);
        Ok(NewUser { context, time, timelines: self.timelines.0 })
    }
}
