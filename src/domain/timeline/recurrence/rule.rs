//! An RRULE as text: its pattern, and the COUNT or UNTIL that ends it.

use std::{fmt, str::FromStr};

use jiff::{
    SignedDuration,
    civil::{self, DateTime},
    tz::Offset,
};
use serde::Deserializer;
use utoipa::ToSchema;

use super::{
    Budget,
    pattern::{Frequency, Pattern, Skip},
    pattern_input::{WEEKDAYS, check_limits, count_in_minutes, read_pattern},
};
use crate::domain::{
    Instant, Invalid, Stored, Zone, deserialize_from_text, quoted, refuse, serialize_as_text,
    wire::stored::stored_text,
};

const MAX_COUNT: u32 = 100_000;
const COUNT_RANGE: &str = "COUNT is from 1 to 100,000";
const PARTS: [&str; 16] = [
    "FREQ",
    "INTERVAL",
    "COUNT",
    "UNTIL",
    "WKST",
    "BYSECOND",
    "BYMINUTE",
    "BYHOUR",
    "BYDAY",
    "BYMONTHDAY",
    "BYYEARDAY",
    "BYWEEKNO",
    "BYMONTH",
    "BYSETPOS",
    "RSCALE",
    "SKIP",
];

/// An RFC 5545 recurrence rule, which repeats at most once a minute. It may have RFC 7529's `RSCALE=GREGORIAN` and `SKIP`.
#[derive(Clone, Debug, ToSchema)]
#[schema(value_type = String, as = RecurrenceRule, examples("FREQ=DAILY;COUNT=42"))]
pub struct Rule(Box<Parsed>);

#[derive(Clone, Debug)]
struct Parsed {
    /// Each `NAME=VALUE`, in the order given.
    parts: Vec<String>,
    pattern: Pattern,
    count: Option<u32>,
    until: Option<Until>,
}

#[derive(Clone, Copy, Debug)]
pub enum Until {
    Date(civil::Date),
    Wall(DateTime),
    Utc(DateTime),
}

impl Rule {
    pub fn count(&self) -> Option<u32> {
        self.0.count
    }

    /// The wall time between occurrences, if it is always the same.
    pub fn even_step_ms(&self) -> Option<i64> {
        let minutes = match self.0.pattern.frequency {
            Frequency::Weekly => 7 * 1440,
            Frequency::Daily => 1440,
            Frequency::Hourly => 60,
            Frequency::Minutely => 1,
            _ => return None,
        };
        let is_even = !self.0.parts.iter().any(|part| part.starts_with("BY"));
        is_even.then(|| self.0.pattern.interval.saturating_mul(minutes * 60_000))
    }

    /// The last millisecond that UNTIL allows.
    pub fn until_ms(&self, zone: &Zone, all_day: bool) -> Option<i64> {
        let end_of = |date: civil::Date| zone.resolve_ms(date.at(23, 59, 59, 0));
        Some(match self.0.until? {
            Until::Date(date) => end_of(date),
            Until::Wall(wall) => zone.resolve_ms(wall),
            Until::Utc(utc) if all_day => end_of(authors_date(utc)),
            Until::Utc(utc) => Zone::UTC.resolve_ms(utc),
        })
    }

    /// The same rule, ending at `until` whatever ended it before.
    pub fn ending(&self, until: Until) -> Self {
        let mut parts = self.0.parts.clone();
        parts.retain(|part| !is_end(part));
        parts.push(format!("UNTIL={until}"));
        Self(Box::new(Parsed {
            parts,
            pattern: self.0.pattern.clone(),
            count: None,
            until: Some(until),
        }))
    }

    /// The rule for the rest of a series from `start`, from its occurrence `next` on. `None` if there is no such rule.
    pub fn resumed(
        &self,
        start: DateTime,
        next: DateTime,
        budget: &mut Budget,
    ) -> Result<Option<Self>, Invalid> {
        if self.0.pattern.skip == Skip::Omit {
            return Ok(Some(self.clone()));
        }
        // SKIP may have put `next` off the day that the rule takes from its start.
        let (pattern, mut parts) = (&self.0.pattern, self.0.parts.clone());
        let Pattern { months, month_days, .. } = pattern.clone().completed_from(start);
        parts.extend(
            (month_days != pattern.month_days).then(|| format!("BYMONTHDAY={}", start.day())),
        );
        parts.extend((months != pattern.months).then(|| format!("BYMONTH={}", start.month())));
        let (resumed, mut expected) = (Self::read(&parts.join(";"))?, Vec::new());
        self.expand(start, next, budget, |wall| {
            expected.extend((wall > next).then_some(wall));
            expected.len() < 50
        })?;
        let found = resumed.first(next, 51, budget)?.into_iter().filter(|wall| *wall > next);
        Ok(found.take(50).eq(expected).then_some(resumed))
    }

    /// The same rule for a series from `start`, with the parts that programs fill in differently.
    pub fn spelt_out(&self, start: DateTime) -> Result<Self, Invalid> {
        let (pattern, mut parts) = (&self.0.pattern, self.0.parts.clone());
        let Pattern { months, week_numbers, year_days, month_days, weekdays, .. } = pattern;
        // BYMONTH would make a numbered weekday count within the month.
        let is_in_any_month = months.is_empty() && weekdays.iter().all(|(number, _)| *number == 0);
        if pattern.frequency == Frequency::Yearly
            && is_in_any_month
            && !month_days.is_empty()
            && week_numbers.is_empty()
            && year_days.is_empty()
        {
            parts.push("BYMONTH=1,2,3,4,5,6,7,8,9,10,11,12".into());
        }
        if !week_numbers.is_empty() && pattern.clone().completed_from(start).weekdays != *weekdays {
            let index = start.weekday().to_monday_zero_offset().unsigned_abs();
            parts.push(format!("BYDAY={}", WEEKDAYS[usize::from(index)]));
        }
        if parts.len() == self.0.parts.len() {
            Ok(self.clone())
        } else {
            Self::read(&parts.join(";"))
        }
    }

    pub fn sets_the_time(&self) -> bool {
        let Pattern { frequency, hours, minutes, seconds, .. } = &self.0.pattern;
        *frequency > Frequency::Daily
            || [hours, minutes, seconds].iter().any(|list| !list.is_empty())
    }

    /// The instant that UNTIL names, if it names one and is all that ends the rule.
    pub fn until_instant(&self) -> Option<Instant> {
        match self.0.until.filter(|_| self.0.count.is_none())? {
            Until::Utc(utc) => Zone::UTC.resolve(utc).ok(),
            Until::Date(_) | Until::Wall(_) => None,
        }
    }

    /// The pattern's first `count` wall times from `start` on.
    pub fn first(
        &self,
        start: DateTime,
        count: usize,
        budget: &mut Budget,
    ) -> Result<Vec<DateTime>, Invalid> {
        let mut walls = Vec::new();
        self.expand(start, start, budget, |wall| {
            walls.push(wall);
            walls.len() < count
        })?;
        Ok(walls)
    }

    /// As [`Pattern::expand`].
    pub fn expand(
        &self,
        start: DateTime,
        near: DateTime,
        budget: &mut Budget,
        visit: impl FnMut(DateTime) -> bool,
    ) -> Result<(), Invalid> {
        self.0.pattern.expand(start, near, budget, visit)
    }
}

/// The date that a time in UTC stands for, where RFC 5545 wants a date. Programs write the first or last
/// second of the day in their own zone, which lies between 10 hours west and 13 hours east of UTC.
pub fn authors_date(utc: DateTime) -> civil::Date {
    // Offsets are whole quarter hours, so only a last second falls in the minute before one.
    let hours = if utc.minute() % 15 == 14 { 13 - 24 } else { 13 };
    utc.saturating_add(SignedDuration::from_mins(hours * 60 + 30)).date()
}

const EXPECTED: &str = "an RFC 5545 rule such as FREQ=WEEKLY;BYDAY=MO,WE;COUNT=12";

fn refusal(cause: &dyn fmt::Display) -> Invalid {
    Invalid::new(format!("expected {EXPECTED}: {cause}"))
}

fn is_end(part: &str) -> bool {
    part.starts_with("COUNT=") || part.starts_with("UNTIL=")
}

impl FromStr for Rule {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.len() > 1024 {
            refuse!("the limit is 1,024 characters");
        }
        let rule = Self::read(text)?;
        if rule.count().is_some_and(|count| count > MAX_COUNT) {
            return Err(refusal(&COUNT_RANGE));
        }
        check_limits(&rule.0.pattern).map_err(|cause| Invalid::new(format!("the rule {cause}")))?;
        Ok(rule)
    }
}

impl Stored for Rule {
    fn deserialize_stored<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        stored_text(input, Self::read)
    }
}

impl Rule {
    fn read(text: &str) -> Result<Self, Invalid> {
        let text = text.trim().replace(' ', "").to_ascii_uppercase();
        let parts = text.trim_start_matches("RRULE:").split(';').filter(|part| !part.is_empty());
        let mut parts: Vec<_> = parts.map(str::to_owned).collect();
        count_in_minutes(&mut parts);
        let (mut count, mut until, mut names) = (None, None, Vec::new());
        for part in &parts {
            let is_plain = |value: &str| {
                !value.is_empty()
                    && value.bytes().all(|it| it.is_ascii_alphanumeric() || b"+-,".contains(&it))
            };
            let known = part.split_once('=').filter(|(name, value)| {
                PARTS.contains(name) && !names.contains(name) && is_plain(value)
            });
            let (name, value) = known.ok_or_else(|| {
                refusal(&format!("{} is unknown, repeated or malformed", quoted(part)))
            })?;
            names.push(name);
            match name {
                "COUNT" => {
                    let number = value.parse().ok().filter(|count| *count > 0);
                    count = Some(number.ok_or_else(|| refusal(&COUNT_RANGE))?);
                }
                "UNTIL" => until = Some(value.parse()?),
                _ => {}
            }
        }
        let pattern = read_pattern(&parts).map_err(|cause| refusal(&cause))?;
        Ok(Self(Box::new(Parsed { parts, pattern, count, until })))
    }
}

impl fmt::Display for Rule {
    /// FREQ comes first, as RFC 5545 asks, unless RSCALE was given first, as in RFC 7529.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = self.0.parts.clone();
        let kept = usize::from(parts[0].starts_with("RSCALE="));
        parts[kept..].sort_by_key(|part| !part.starts_with("FREQ="));
        f.write_str(&parts.join(";"))
    }
}

deserialize_from_text!(Rule, EXPECTED);
serialize_as_text!(Rule);

impl Until {
    /// As RFC 5545 wants it: a date for an all-day series, and otherwise UTC.
    pub fn at(last: Instant, zone: &Zone, all_day: bool) -> Self {
        if all_day {
            Self::Date(zone.wall(last).date())
        } else {
            Self::Utc(Offset::UTC.to_datetime(last.timestamp()))
        }
    }
}

impl FromStr for Until {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let until = match text.len() {
            8 => civil::Date::strptime("%Y%m%d", text).map(Self::Date),
            15 => DateTime::strptime("%Y%m%dT%H%M%S", text).map(Self::Wall),
            _ => DateTime::strptime("%Y%m%dT%H%M%SZ", text).map(Self::Utc),
        };
        until.map_err(|_| refusal(&"UNTIL is written as 20270315 or 20270315T090000Z"))
    }
}

impl fmt::Display for Until {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Date(date) => date.strftime("%Y%m%d").fmt(f),
            Self::Wall(wall) => wall.strftime("%Y%m%dT%H%M%S").fmt(f),
            Self::Utc(utc) => utc.strftime("%Y%m%dT%H%M%SZ").fmt(f),
        }
    }
}
