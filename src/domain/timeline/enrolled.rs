//! Who is where on a template, each by their own clock.

use std::{ops::Range, str::FromStr};

use serde::Serialize;
use utoipa::ToSchema;

use super::programme::{Programme, ProgrammeDay, ProgrammeStatus};
use crate::domain::{
    Bound, Date, InField, Instant, Invalid, RefType, UserId, UserTime, deserialize_from_text,
    time::day::possible_dates,
};

/// A timeline that is on a template, with its user's time.
pub struct Enrolled {
    pub ref_type: RefType,
    /// The last of its `templateVersions`.
    pub version: i64,
    pub edition: i64,
    pub programme: Programme,
    pub time: UserTime,
}

/// Where one user is in a template's programme.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateUser<'a> {
    user_id: &'a UserId,
    /// The timeline that is enrolled. A user with several has an item for each.
    ref_type: &'a RefType,
    /// The version of the template that it follows, or after a rollout will follow from its next day.
    #[schema(examples(12))]
    version: i64,
    /// Which of the template's versions that is, counted from 1.
    #[schema(examples(2))]
    edition: i64,
    #[serde(flatten)]
    day: ProgrammeDay,
}

/// A `dayIndex` in a query.
#[derive(Clone, Copy)]
pub struct DayIndex(pub i64);

const DAY_INDEX: &str = "a whole number from 0 up";

impl FromStr for DayIndex {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let index = text.trim().parse::<u32>().map(|index| Self(index.into()));
        index.map_err(|_| Invalid::new(format!("expected {DAY_INDEX}")))
    }
}

deserialize_from_text!(DayIndex, DAY_INDEX);

/// All that is given must hold.
#[derive(Clone, Copy, Default)]
pub struct Filter {
    pub status: Option<ProgrammeStatus>,
    pub day: Option<i64>,
    pub ends_before: Option<Bound>,
}

impl Filter {
    /// The start dates that can put a user on real time on its `day` at `real`, whatever their zone. With pauses, an
    /// earlier one can too. `None` if it rules out no start date.
    pub fn start_dates(self, real: Instant) -> Option<Range<Date>> {
        let days_before = self.day.filter(|day| *day > 0)? - 1;
        let (earliest, latest) = possible_dates(real).into_inner();
        Some(earliest.plus_days(-days_before)..latest.plus_days(1 - days_before))
    }
}

impl Enrolled {
    /// `None` unless it passes `filter`.
    pub fn shown(&self, filter: Filter) -> Result<Option<TemplateUser<'_>>, Invalid> {
        let Self { ref_type, version, edition, programme, time } = self;
        let day = programme.on(time.day(), &time.wall_clock());
        let bound = filter.ends_before.map(|it| it.resolve(time.zone(), time.reading()));
        let bound = bound.transpose().in_field("endsBefore")?;
        let passes = filter.status.is_none_or(|status| status == day.status)
            && filter.day.is_none_or(|index| index == day.day_index)
            && bound.is_none_or(|bound| day.ends_at.is_some_and(|end| end < bound));
        Ok(passes.then_some(TemplateUser {
            user_id: time.user(),
            ref_type,
            version: *version,
            edition: *edition,
            day,
        }))
    }
}
