//! An entry as callers and calendar files give it, and how that becomes a stored one.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{
    entry::Override,
    programme::DayCount,
    range::Order,
    recurrence::{Budget, rule::Rule},
};
use crate::domain::{
    Bound, Date, Duration, Entry, EntryId, EntryZone, InField, Instant, Invalid, JsonObject, List,
    Object, ReadOnly, Text, TimeOfDay, When, Zone, convert_each, refuse, refuse_field,
    time::length::WindowLength,
};

/// Of each kind, for one entry.
pub const MAX_EXCEPTIONS: usize = 5000;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(
    json!({"id": "call", "at": "2027-03-23 09:00", "title": "Call with support"}),
    json!({"id": "diary", "at": "2027-03-01 21:00", "rrule": "FREQ=DAILY;COUNT=42", "exdates": ["2027-03-10"]})
))]
#[expect(dead_code, reason = "read-only fields are ignored")]
pub struct EntryInput {
    /// Made for you when left out.
    pub id: Option<EntryId>,
    pub at: Bound,
    /// When the entry ends, exclusive; not before `at`.
    pub until: Option<Bound>,
    /// A window, in place of `until`: the entry ends exactly this long after `at`, up to 7 days, and is
    /// sent to webhooks only until then.
    #[schema(value_type = Option<Duration>)]
    pub open_for: Option<WindowLength>,
    pub title: Option<Text>,
    pub data: Option<JsonObject>,
    /// Where this entry's wall times are read and where it recurs; the timeline's zone by default.
    pub time_zone: Option<EntryZone>,
    /// `at` and `until` are then dates, and `until` is the day after `at` by default.
    pub all_day: Option<bool>,
    pub rrule: Option<Rule>,
    /// As GET returned it. Ignored unless a DST gap moves this time to `at`.
    pub wall_time: Option<TimeOfDay>,
    /// For a series with an `until`: this much of each occurrence's length goes by the calendar.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 36_525)]
    pub calendar_days: Option<DayCount>,
    /// Occurrences to leave out. A date stands for every occurrence on it.
    #[serde(default)]
    #[schema(value_type = Option<Vec<When>>, max_items = 5000)]
    pub exdates: List<When, MAX_EXCEPTIONS>,
    /// Occurrences besides the rule's. A date takes the entry's time of day.
    #[serde(default)]
    #[schema(value_type = Option<Vec<When>>, max_items = 5000)]
    pub rdates: List<When, MAX_EXCEPTIONS>,
    #[serde(default)]
    #[schema(value_type = Option<Vec<OverrideInput>>, max_items = 5000)]
    pub overrides: List<Object<OverrideInput>, MAX_EXCEPTIONS>,
    #[schema(read_only, value_type = Option<String>)]
    ref_type: ReadOnly,
    #[schema(read_only, required = false, value_type = i64)]
    version: ReadOnly,
    #[schema(read_only, value_type = Option<String>)]
    updated_at: ReadOnly,
}

/// Moves or changes one occurrence. What is left out stays as the series has it.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OverrideInput {
    /// Where the series puts the occurrence. A date takes the entry's time of day.
    pub recurrence_id: When,
    pub at: Option<Bound>,
    pub until: Option<Bound>,
    pub all_day: Option<bool>,
    /// Where its dates are if it lasts all day; the entry's zone by default.
    pub time_zone: Option<EntryZone>,
    pub title: Option<Text>,
    pub data: Option<JsonObject>,
}

/// An entry that has passed every check.
pub struct ValidEntry {
    pub entry: Entry,
    /// For a recurring entry: no occurrence starts later.
    pub last_start: Option<Instant>,
}

impl ValidEntry {
    pub fn new(entry: Entry, budget: &mut Budget) -> Result<Self, Invalid> {
        Ok(Self { last_start: entry.last_start(budget)?, entry })
    }
}

impl EntryInput {
    pub fn at(at: When) -> Self {
        Self {
            id: None,
            at: at.into(),
            until: None,
            open_for: None,
            title: None,
            data: None,
            time_zone: None,
            all_day: None,
            rrule: None,
            wall_time: None,
            calendar_days: None,
            exdates: List::default(),
            rdates: List::default(),
            overrides: List::default(),
            ref_type: None,
            version: None,
            updated_at: None,
        }
    }

    /// Whether any of its times is given from `now`.
    pub fn needs_clock(&self) -> bool {
        let moved = self.overrides.0.iter().flat_map(|it| [it.0.at, it.0.until]);
        moved.chain([Some(self.at), self.until]).flatten().any(Bound::needs_clock)
    }

    /// For a request whose path names the entry.
    pub fn resolve_as(
        self,
        id: EntryId,
        zone: &Zone,
        clock: Instant,
    ) -> Result<ValidEntry, Invalid> {
        if self.id.as_ref().is_some_and(|given| *given != id) {
            refuse_field!("id", "must be the id in the path, or be left out");
        }
        Self { id: Some(id), ..self }.resolve(zone, clock, &mut Budget::default())
    }

    /// `clock` is the user's reading, which matters only if [`Self::needs_clock`].
    pub fn resolve(
        self,
        timeline_zone: &Zone,
        clock: Instant,
        budget: &mut Budget,
    ) -> Result<ValidEntry, Invalid> {
        let (exdates, rdates, overrides) = (self.exdates.0, self.rdates.0, self.overrides.0);
        let recurs = self.rrule.is_some() || exdates.len() + rdates.len() + overrides.len() > 0;
        let all_day = self.all_day.unwrap_or(false);
        if all_day && self.rrule.as_ref().is_some_and(Rule::sets_the_time) {
            refuse_field!("rrule", "an all-day entry recurs by days, not by hours or minutes");
        }
        let zone = self.time_zone.as_ref().map_or(timeline_zone, |zone| &zone.0).clone();
        let reader = TimeReader { zone: &zone, clock, all_day, recurs };
        let start = reader.fixed(self.at).in_field("at")?;
        let (at, until) = reader.extent(start, self.until)?;
        let window_end = self.open_for.map(|length| at.plus_ms(length.ms()));
        if window_end.is_some() && (all_day || self.calendar_days.is_some()) {
            refuse_field!(
                "openFor",
                "is an exact length, so it cannot go with `allDay` or `calendarDays`"
            );
        }
        // A reply has both, and can be sent back as it is.
        if window_end.zip(until).is_some_and(|(end, until)| end != until) {
            refuse_field!("openFor", "is in place of `until`; leave one of them out");
        }
        let until = until.or(window_end);
        let mut entry = Entry {
            until,
            open_for: self.open_for,
            title: self.title,
            data: self.data.unwrap_or_default(),
            time_zone: self
                .time_zone
                .or_else(|| (recurs || all_day).then(|| EntryZone(zone.clone()))),
            all_day,
            rrule: self.rrule,
            ..Entry::new(self.id.unwrap_or_else(EntryId::random), at)
        };
        if !recurs {
            return Ok(ValidEntry { entry, last_start: None });
        }
        let written = start.wall().map(|wall| TimeOfDay(wall.time()));
        if let Some(time) = written.or(self.wall_time).or(all_day.then(TimeOfDay::default)) {
            entry.keep_wall_time(time, &zone);
        }

        entry.calendar_days =
            self.calendar_days.map(|days| days.0).filter(|_| !all_day && until.is_some());
        if until.is_some_and(|until| until < entry.after_calendar_days(at)) {
            refuse_field!("calendarDays", "must not reach past `until`");
        }
        entry.rdates = convert_each("rdates", rdates, |when| reader.occurrence(&entry, when))?;
        let excluded =
            convert_each("exdates", exdates, |when| reader.excluded(&entry, when, budget))?;
        entry.exdates = excluded.into_iter().flatten().take(MAX_EXCEPTIONS + 1).collect();
        if entry.exdates.len() > MAX_EXCEPTIONS {
            refuse_field!("exdates", "the limit is {MAX_EXCEPTIONS} occurrences");
        }
        for instants in [&mut entry.rdates, &mut entry.exdates] {
            instants.sort_unstable();
            instants.dedup();
        }
        let mut overrides =
            convert_each("overrides", overrides, |input| reader.moved(&entry, input.0))?;
        overrides.retain(|moved| entry.exdates.binary_search(&moved.recurrence_id).is_err());
        overrides.sort_by_key(|moved| moved.recurrence_id);
        if let Some(pair) =
            overrides.windows(2).find(|pair| pair[0].recurrence_id == pair[1].recurrence_id)
        {
            refuse_field!("overrides", "two have the `recurrenceId` {}", pair[0].recurrence_id);
        }
        ValidEntry::new(Entry { overrides, ..entry }, budget)
    }
}

/// Reads one entry's times.
#[derive(Clone, Copy)]
struct TimeReader<'a> {
    zone: &'a Zone,
    clock: Instant,
    all_day: bool,
    recurs: bool,
}

impl TimeReader<'_> {
    /// For an all-day entry, `now+P3D` is the date then.
    fn fixed(self, time: Bound) -> Result<When, Invalid> {
        if self.all_day && time.needs_clock() {
            return Ok(self.zone.date(time.resolve(self.zone, self.clock)?).0.into());
        }
        time.fixed(self.zone, self.clock)
    }

    fn instant(self, when: When) -> Result<Instant, Invalid> {
        let instant = when.resolve(self.zone)?;
        if self.all_day && self.start_of(self.zone.date(instant))? != instant {
            refuse!(
                "an all-day entry takes a date such as 2027-05-05, and {instant} is not the start of a day in {}",
                self.zone
            );
        }
        // Rules and calendar files know nothing finer than seconds.
        Ok(if self.recurs { instant.plus_ms(-instant.ms().rem_euclid(1000)) } else { instant })
    }

    fn start_of(self, date: Date) -> Result<Instant, Invalid> {
        self.zone.resolve(date.at(TimeOfDay::default()))
    }

    fn extent(self, at: When, until: Option<Bound>) -> Result<(Instant, Option<Instant>), Invalid> {
        let until = until.map(|until| self.fixed(until)).transpose().in_field("until")?;
        let start = self.instant(at).in_field("at")?;
        let end = until.map(|until| self.instant(until)).transpose().in_field("until")?;
        let walls = at.wall().zip(until.and_then(When::wall));
        let end = match (end, walls) {
            // A gap can push the start past the end of a short entry, which keeps its length.
            (Some(end), Some((from, to))) if end < start && from <= to => {
                Some(start.plus_ms(to.duration_since(from).as_secs() * 1000))
            }
            (Some(end), _) if end < start => {
                refuse_field!("until", "must not be before `at`, {start}");
            }
            _ if self.all_day && end.is_none_or(|end| end == start) => {
                Some(self.start_of(self.zone.date(start).plus_days(1)).in_field("at")?)
            }
            _ => end,
        };
        Ok((start, end))
    }

    fn occurrence(self, entry: &Entry, when: When) -> Result<Instant, Invalid> {
        match when.date().filter(|_| !self.all_day) {
            Some(date) => self.zone.resolve(date.to_datetime(entry.wall(self.zone).time())),
            None => self.instant(when),
        }
    }

    fn excluded(
        self,
        entry: &Entry,
        when: When,
        budget: &mut Budget,
    ) -> Result<Vec<Instant>, Invalid> {
        let series = entry.series(self.zone).filter(|series| series.rule.sets_the_time());
        let (Some(date), Some(series)) = (when.date().map(Date), series) else {
            return Ok(vec![self.occurrence(entry, when)?]);
        };
        let day = self.start_of(date)?.ms()..self.start_of(date.plus_days(1))?.ms();
        Ok(series.instants(day, Order::Asc, usize::MAX, &|_| false, budget)?.into_iter().collect())
    }

    fn moved(self, entry: &Entry, input: OverrideInput) -> Result<Override, Invalid> {
        let recurrence_id = self.occurrence(entry, input.recurrence_id).in_field("recurrenceId")?;
        let all_day = input.all_day.unwrap_or(self.all_day);
        let time_zone = input.time_zone.filter(|zone| all_day && zone.0 != *self.zone);
        let reader = TimeReader {
            all_day,
            zone: time_zone.as_ref().map_or(self.zone, |zone| &zone.0),
            ..self
        };
        let at = match input.at.map(|at| reader.fixed(at)).transpose().in_field("at")? {
            Some(at) if at.date().is_some() => reader.occurrence(entry, at).in_field("at")?.into(),
            at => at.unwrap_or(recurrence_id.into()),
        };
        let (at, until) = reader.extent(at, input.until)?;
        let is_like_series =
            input.until.is_none() && all_day == self.all_day && time_zone.is_none();
        let until = if is_like_series { entry.end_if_at(at) } else { until };
        Ok(Override {
            recurrence_id,
            at,
            until,
            all_day,
            time_zone,
            title: input.title,
            data: input.data,
        })
    }
}
