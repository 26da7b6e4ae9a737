//! One entry of a timeline, plain or recurring.

use std::ops::Not;

use jiff::{Span, civil::DateTime};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    range::Position,
    recurrence::{
        Budget,
        rule::{Rule, Until},
        series::Series,
    },
};
use crate::domain::{
    Date, Duration, EntryId, EntryZone, Instant, Invalid, JsonObject, Text, TimeOfDay, Zone,
    refuse, stored, time::length::WindowLength,
};

/// An entry as it is stored. In the reply of a range query, each occurrence of a recurring entry
/// is an item of its own, with a `recurrenceId` and with no rule or exceptions. So is each
/// occurrence of a schedule item, with its `day`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(deserialize_with = "stored")]
    pub id: EntryId,
    pub at: Instant,
    #[schema(required)]
    pub until: Option<Instant>,
    #[schema(required)]
    #[serde(default, deserialize_with = "stored")]
    pub title: Option<Text>,
    #[serde(deserialize_with = "stored")]
    pub data: JsonObject,
    /// There if `until` closes a window, after which the entry is not sent to webhooks.
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, value_type = Option<Duration>)]
    pub open_for: Option<WindowLength>,
    /// Always there if the entry recurs or lasts all day.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub time_zone: Option<EntryZone>,
    /// `at` and `until` are then the starts of days in the entry's zone.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub all_day: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    #[serde(default, deserialize_with = "stored")]
    pub rrule: Option<Rule>,
    /// The time at which the entry recurs, if a DST gap moved its first occurrence off it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub wall_time: Option<TimeOfDay>,
    /// This much of each occurrence's length goes by the calendar, and the rest is exact.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub calendar_days: Option<i64>,
    /// Occurrences that are left out, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exdates: Vec<Instant>,
    /// Occurrences besides the rule's, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rdates: Vec<Instant>,
    /// Occurrences that were moved or changed, by `recurrenceId`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overrides: Vec<Override>,
    /// On an occurrence: where its series puts it, which is its `at` unless it was moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub recurrence_id: Option<Instant>,
    /// On an occurrence of a schedule item: its programme day.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, examples(29))]
    pub day: Option<i64>,
    /// On such an occurrence that a change of zone, day start or times jumped over: when it was
    /// planned for. Its `at` is then the moment of the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub planned_at: Option<Instant>,
    /// On an occurrence of a monthly item whose `until` is when the next is due. Any other item's `until` closes a window.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub until_next: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
// Generated Java would take `Override` for its own annotation.
#[schema(as = EntryOverride)]
pub struct Override {
    /// Where the series puts the occurrence.
    pub recurrence_id: Instant,
    pub at: Instant,
    #[schema(required)]
    pub until: Option<Instant>,
    pub all_day: bool,
    /// Where its dates are, if it lasts all day in another zone than the entry's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub time_zone: Option<EntryZone>,
    /// `null` for the entry's own.
    #[schema(required)]
    #[serde(default, deserialize_with = "stored")]
    pub title: Option<Text>,
    /// `null` for the entry's own.
    #[schema(required)]
    #[serde(default, deserialize_with = "stored")]
    pub data: Option<JsonObject>,
}

/// What a shift does with an override that leaves its occurrence's start where the series puts it.
/// One that moves its occurrence always stays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnmovedOverrides {
    Follow,
    Stay,
}

/// As much of a stored entry as placing it needs.
#[derive(Deserialize)]
pub struct Extent {
    #[serde(deserialize_with = "stored")]
    pub id: EntryId,
    pub at: Instant,
    pub until: Option<Instant>,
}

impl Entry {
    pub fn new(id: EntryId, at: Instant) -> Self {
        Self {
            id,
            at,
            until: None,
            title: None,
            data: JsonObject::default(),
            open_for: None,
            time_zone: None,
            all_day: false,
            rrule: None,
            wall_time: None,
            calendar_days: None,
            exdates: Vec::new(),
            rdates: Vec::new(),
            overrides: Vec::new(),
            recurrence_id: None,
            day: None,
            planned_at: None,
            until_next: false,
        }
    }

    pub fn position(&self) -> Position {
        Position {
            recurrence_id: self.recurrence_id,
            day: self.day,
            ..Position::new(self.at, self.id.clone())
        }
    }

    pub fn recurs(&self) -> bool {
        self.rrule.is_some()
            || !self.rdates.is_empty()
            || !self.exdates.is_empty()
            || !self.overrides.is_empty()
    }

    /// The zone of an entry that recurs or lasts all day.
    pub fn zone(&self) -> Zone {
        self.time_zone.as_ref().map_or(Zone::UTC, |zone| zone.0.clone())
    }

    /// The wall time that `at` stands for.
    pub fn wall(&self, zone: &Zone) -> DateTime {
        let shown = zone.wall(self.at);
        let Some(time) = self.wall_time else { return shown };
        // A gap can carry a time over midnight, or over a whole day.
        let mut meant = [-1, 0].into_iter().map(|days| Date(shown.date()).plus_days(days).at(time));
        meant.find(|wall| zone.resolve_ms(*wall) == self.at.ms()).unwrap_or(shown)
    }

    /// Notes the wall time that `at` was meant to have, unless `at` shows it.
    pub fn keep_wall_time(&mut self, meant: TimeOfDay, zone: &Zone) {
        self.wall_time = Some(meant);
        if self.rrule.is_none() || self.wall(zone) == zone.wall(self.at) {
            self.wall_time = None;
        }
    }

    pub fn series<'a>(&'a self, zone: &'a Zone) -> Option<Series<'a>> {
        let rule = self.rrule.as_ref()?;
        Some(Series { rule, zone, first: self.at, wall: self.wall(zone), all_day: self.all_day })
    }

    /// Each occurrence lasts as long as the first: as many days if all day, else the same
    /// `calendar_days` and exact time.
    pub fn end_if_at(&self, at: Instant) -> Option<Instant> {
        Some(self.end_if_moved(self.at, self.until?, at))
    }

    /// The end of an occurrence from `from` to `until`, once it starts at `at`.
    fn end_if_moved(&self, from: Instant, until: Instant, at: Instant) -> Instant {
        if !self.all_day {
            let exact_ms = until.ms() - self.after_calendar_days(from).ms();
            return self.after_calendar_days(at).plus_ms(exact_ms);
        }
        let zone = self.zone();
        let end = zone.date(at).plus_days(zone.date(until).days_since(zone.date(from)));
        Instant::clamped(zone.resolve_ms(end.at(TimeOfDay::default())))
    }

    /// When the wall clock shows the time of `at` again, `calendar_days` later.
    pub fn after_calendar_days(&self, at: Instant) -> Instant {
        let Some(days) = self.calendar_days else { return at };
        let (zone, wall) = (self.zone(), self.zone().wall(at));
        Instant::clamped(
            zone.resolve_ms(Date(wall.date()).plus_days(days).at(TimeOfDay(wall.time()))),
        )
    }

    /// No occurrence starts later than this; `None` for a plain entry. Refuses a rule that never matches.
    pub fn last_start(&self, budget: &mut Budget) -> Result<Option<Instant>, Invalid> {
        let zone = self.zone();
        let end = self
            .series(&zone)
            .map(|series| series.first_match(budget).and_then(|_| series.end_or_later(budget)));
        let end = end.transpose().map_err(|invalid| invalid.within("rrule"))?;
        let others = self.rdates.iter().copied().chain(self.overrides.iter().map(|moved| moved.at));
        Ok(others.chain(end).chain([self.at]).max().filter(|_| self.recurs()))
    }

    pub fn shifted(
        self,
        by: Duration,
        timeline_zone: &Zone,
        unmoved: UnmovedOverrides,
    ) -> Result<Self, Invalid> {
        let zone = self.time_zone.as_ref().map_or(timeline_zone, |zone| &zone.0).clone();
        if self.all_day && !by.is_whole_days() {
            refuse!("an all-day entry moves only by whole days, such as P1D");
        }
        if self.recurs() && by.after(self.at, &zone)?.ms() % 1000 != 0 {
            refuse!("a recurring entry moves only by whole seconds");
        }
        if self.recurs() || self.all_day {
            return self.shifted_on_the_wall(by, &zone, unmoved);
        }
        let at = by.after(self.at, &zone)?;
        // A gap can push the start past the end of a short entry.
        let until =
            self.until.map(|until| by.after(until, &zone)).transpose()?.map(|end| end.max(at));
        let until = self.open_for.map(|length| at.plus_ms(length.ms())).or(until);
        Ok(Self { at, until, ..self })
    }

    /// What takes each occurrence to its place in the series that starts at `new`: a shift of a
    /// month moves a monthly series by months, and a weekly one by as many days as it moves its start.
    fn step_for_all(&self, by: Duration, old: DateTime, new: DateTime) -> Result<Span, Invalid> {
        let days = old.until(new).map_err(|_| Instant::out_of_range())?;
        let Some(rule) = &self.rrule else { return Ok(days) };
        let budget = &mut Budget::default();
        let (before, after) = (rule.first(old, 50, budget)?, rule.first(new, 50, budget)?);
        let fits = |step: &Span| {
            before
                .iter()
                .zip(&after)
                .all(|(old, new)| old.checked_add(*step).is_ok_and(|it| it == *new))
        };
        [days, by.0].into_iter().find(fits).ok_or_else(|| {
            Invalid::new(
                "the entry's `rrule` would not move every occurrence by this; \
                 PUT the entry with a new rule",
            )
        })
    }

    /// Moves a series by changing its wall times, and takes its exceptions and its end along.
    fn shifted_on_the_wall(
        mut self,
        by: Duration,
        zone: &Zone,
        unmoved: UnmovedOverrides,
    ) -> Result<Self, Invalid> {
        let old = if self.all_day {
            zone.date(self.at).at(TimeOfDay::default())
        } else {
            self.wall(zone)
        };
        let new = old.checked_add(by.0).map_err(|_| Instant::out_of_range())?;
        let step = self.step_for_all(by, old, new)?;
        let shift = |instant: Instant| {
            // An instant that a gap moved off the series' wall time goes by that wall time.
            let usual = zone.wall(instant).date().to_datetime(old.time());
            let wall =
                if zone.resolve_ms(usual) == instant.ms() { usual } else { zone.wall(instant) };
            zone.resolve(wall.checked_add(step).map_err(|_| Instant::out_of_range())?)
        };
        if let Some(rule) = &mut self.rrule
            && rule.count().is_none()
            && let Some(end) = rule.until_ms(zone, self.all_day)
            && let Ok(end) = Instant::from_ms(end).and_then(shift)
        {
            *rule = rule.ending(Until::at(end, zone, self.all_day));
        }
        for instant in self.exdates.iter_mut().chain(&mut self.rdates) {
            *instant = shift(*instant)?;
        }
        let mut overrides = std::mem::take(&mut self.overrides);
        for changed in &mut overrides {
            let (from, at) = (changed.recurrence_id, shift(changed.recurrence_id)?);
            let is_unmoved = changed.at == from
                && changed.all_day == self.all_day
                && changed.time_zone.is_none();
            if is_unmoved && unmoved == UnmovedOverrides::Follow {
                changed.until = changed.until.map(|end| self.end_if_moved(from, end, at).max(at));
                changed.at = at;
            }
            changed.recurrence_id = at;
        }
        self.overrides = overrides;
        self.exdates.sort_unstable();
        self.rdates.sort_unstable();
        self.overrides.sort_by_key(|moved| moved.recurrence_id);
        let at = zone.resolve(new)?;
        (self.until, self.at) = (self.end_if_at(at), at);
        self.keep_wall_time(TimeOfDay(new.time()), zone);
        Ok(self)
    }
}
