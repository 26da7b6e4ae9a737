//! One item of a schedule, as it is stored and as callers give it.

use std::{collections::HashSet, ops::RangeInclusive};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{follows::Follows, programme::MAX_DAYS, size::occurrence_bytes};
use crate::domain::{
    AnyCase, Date, DayCount, Duration, EntryId, Invalid, JsonObject, List, Object, Text, TimeOfDay,
    Whole, convert_each, refuse_field, stored,
    time::length::{Length, WindowLength},
};

/// Something that happens on programme days, at a time on the user's own wall clock.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleItem {
    #[serde(deserialize_with = "stored")]
    pub id: EntryId,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub day: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub from_end: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub time: Option<TimeOfDay>,
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, value_type = Option<String>, examples("wake+2h"))]
    pub follows: Option<Follows>,
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, value_type = Option<Duration>)]
    pub random_within: Option<Length<12>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub every_days: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub every_months: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub last_day: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub weekdays: Option<Vec<Weekday>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub open_days: Option<i64>,
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, value_type = Option<Duration>)]
    pub open_for: Option<WindowLength>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub open_until: Option<TimeOfDay>,
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub title: Option<Text>,
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub data: Option<JsonObject>,
}

/// In the order in which jiff counts from Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(description = "A day of the week.")]
pub enum Weekday {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

impl ScheduleItem {
    pub fn occurrence_bytes(&self) -> usize {
        occurrence_bytes(self.title.as_ref(), self.data.as_ref())
    }

    /// The days between which it repeats, in a programme of `days` days. `None` if it counts from an end
    /// that there is not.
    pub fn days(&self, days: Option<i64>) -> Option<RangeInclusive<i64>> {
        let first = match self.from_end {
            Some(from_end) => days? + from_end,
            None => self.day.unwrap_or(1),
        };
        let end = days.filter(|_| !self.starts_after_the_end());
        let last = if self.repeats() { self.last_day.or(end).unwrap_or(i64::MAX) } else { first };
        Some(first..=last.max(first))
    }

    /// Whether it goes on for good once its programme has ended, as the renewals after a trial do.
    pub fn repeats_after_the_end(&self) -> bool {
        self.starts_after_the_end() && self.repeats() && self.last_day.is_none()
    }

    /// Whether each of its occurrences is owed, as a bill is, so that one which an edit puts on a past date
    /// gets a row in the log. The past days of a daily diary get none.
    pub fn is_owed(&self) -> bool {
        self.every_days.is_none() || self.from_end.is_some()
    }

    fn repeats(&self) -> bool {
        self.every_days.or(self.every_months).is_some()
    }

    fn starts_after_the_end(&self) -> bool {
        self.from_end.is_some_and(|days| days > 0)
    }

    pub fn allows(&self, date: Date) -> bool {
        let weekday = date.0.weekday().to_monday_zero_offset();
        self.weekdays.as_ref().is_none_or(|days| days.iter().any(|day| *day as i8 == weekday))
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"id": "lesson", "day": 1, "time": "09:00", "everyDays": 7, "lastDay": 36})))]
pub struct ScheduleItemInput {
    /// Unique among the timeline's entries and items.
    id: EntryId,
    /// Its first programme day; 1 by default. It may lie past the timeline's `days`.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 36_525)]
    day: Option<DayCount>,
    /// In place of `day`: 0 is the last programme day, -3 is three days before it, and 1 is the day after. It needs
    /// `days`, and moves with it.
    #[schema(value_type = Option<i64>, minimum = -36_525, maximum = 36_525)]
    from_end: Option<Whole<{ -MAX_DAYS }, MAX_DAYS>>,
    /// The user's `dayStart` by default. A time before that is on the next morning.
    time: Option<TimeOfDay>,
    /// The name of one of the user's `times`, with up to 12 hours on the wall clock after or before it. The
    /// item moves to the coming of that wall time which is nearest its own `time`. For a user with no such
    /// name, it stays at `time`.
    #[schema(value_type = Option<String>, examples("wake", "wake+2h", "bed-90m"))]
    follows: Option<Follows>,
    /// Puts it later by less than this, up to 12 hours, as drawn from the timeline's `seed`, its id and the day.
    #[schema(value_type = Option<Duration>)]
    random_within: Option<Length<12>>,
    /// It repeats after this many programme days. With neither this nor `everyMonths`, it happens once.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 36_525)]
    every_days: Option<DayCount>,
    /// In place of `everyDays`: it repeats on the same day of the month as it first came, or on the last of a shorter
    /// month. A pause skips the repeats within it. Unless it has a window, its `until` is when the next one is due.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 1200)]
    every_months: Option<Whole<1, 1200>>,
    /// The last day on which it may repeat: the timeline's `days` by default, or never if there are none or
    /// `fromEnd` is above 0.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 36_525)]
    last_day: Option<DayCount>,
    /// It repeats only on dates that are one of these.
    #[schema(value_type = Option<Vec<Weekday>>, min_items = 1, max_items = 7)]
    weekdays: Option<List<AnyCase<Weekday>, 7>>,
    /// A window: puts `until` at the end of this many programme days, its own included.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 36_525)]
    open_days: Option<DayCount>,
    /// A window: puts `until` exactly this long after the planned instant, up to 7 days.
    #[schema(value_type = Option<Duration>)]
    open_for: Option<WindowLength>,
    /// A window: puts `until` at the first coming of this wall time after the item's own `time`.
    open_until: Option<TimeOfDay>,
    title: Option<Text>,
    data: Option<JsonObject>,
}

pub type ScheduleInput = List<Object<ScheduleItemInput>, 500>;

pub fn resolve_items(schedule: ScheduleInput) -> Result<Vec<ScheduleItem>, Invalid> {
    let mut ids = HashSet::new();
    convert_each("schedule", schedule.0, |Object(input)| {
        let [day, every_days, last_day, open_days] =
            [input.day, input.every_days, input.last_day, input.open_days]
                .map(|it| it.map(|count| count.0));
        let weekdays: Option<Vec<_>> =
            input.weekdays.map(|days| days.0.iter().map(|day| day.0).collect());
        if !ids.insert(input.id.clone()) {
            return Err(input.id.used_twice());
        }
        let (from_end, every_months) =
            (input.from_end.map(|it| it.0), input.every_months.map(|it| it.0));
        if from_end.is_some() && day.is_some() {
            refuse_field!("fromEnd", "is in place of `day`; leave one of them out");
        }
        if every_months.is_some() && every_days.is_some() {
            refuse_field!("everyMonths", "is in place of `everyDays`; leave one of them out");
        }
        if last_day.is_some() && last_day < day {
            refuse_field!("lastDay", "must not be before `day`");
        }
        if weekdays.as_ref().is_some_and(Vec::is_empty) {
            refuse_field!("weekdays", "name at least one, or leave it out");
        }
        if weekdays.is_some() && every_days.is_none() {
            refuse_field!("weekdays", "needs `everyDays`: 1 gives each of these weekdays");
        }
        let ScheduleItemInput {
            id,
            time,
            follows,
            random_within,
            open_for,
            open_until,
            title,
            data,
            ..
        } = input;
        let windows = [
            ("openDays", open_days.is_some()),
            ("openFor", open_for.is_some()),
            ("openUntil", open_until.is_some()),
        ];
        let mut windows =
            windows.into_iter().filter_map(|(name, is_given)| is_given.then_some(name));
        if let (Some(first), Some(second)) = (windows.next(), windows.next()) {
            refuse_field!(second, "an item has at most one window, and this one has `{first}`");
        }
        Ok(ScheduleItem {
            id,
            day,
            from_end,
            time,
            follows,
            random_within,
            every_days,
            every_months,
            last_day,
            weekdays,
            open_days,
            open_for,
            open_until,
            title,
            data,
        })
    })
}

/// Refuses an item that cannot do what it says in a programme of `days` days.
pub fn check_fits(schedule: &[ScheduleItem], days: Option<i64>) -> Result<(), Invalid> {
    for (index, item) in schedule.iter().enumerate() {
        let field = |name| format!("schedule[{index}].{name}");
        if item.days(days).is_none() {
            refuse_field!(&field("fromEnd"), "needs `days`, to have an end to count from");
        }
        let is_past_the_end = item.day.zip(days).is_some_and(|(day, days)| day > days);
        if is_past_the_end && item.every_months.is_some() && item.last_day.is_none() {
            refuse_field!(
                &field("day"),
                "lies past `days`, where `everyMonths` stops; use `fromEnd` to go on after the end, or give a `lastDay`"
            );
        }
    }
    Ok(())
}
