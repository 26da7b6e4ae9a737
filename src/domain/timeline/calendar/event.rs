//! The values of one parsed component, as our own types.

use calcard::{
    common::PartialDateTime,
    icalendar::{
        ICalendarComponent, ICalendarDuration, ICalendarEntry, ICalendarParameterValue,
        ICalendarPeriod, ICalendarValue,
    },
};
use jiff::{
    Span,
    civil::{self, DateTime},
    tz::Offset,
};

use super::names::MS_PARAMETER;
use crate::domain::{Duration, Invalid};

#[derive(Clone, Copy)]
pub struct Component<'a>(pub &'a ICalendarComponent);

/// A DATE or DATE-TIME as the file wrote it.
#[derive(Clone, Copy)]
pub struct WrittenTime<'a> {
    pub wall: DateTime,
    pub is_date: bool,
    pub offset: Option<Offset>,
    pub tzid: Option<&'a str>,
    property: &'a ICalendarEntry,
}

#[derive(Clone, Copy)]
pub enum End<'a> {
    At(WrittenTime<'a>),
    After(Duration),
}

impl<'a> Component<'a> {
    fn properties(self, name: &'static str) -> impl Iterator<Item = &'a ICalendarEntry> {
        self.0.entries.iter().filter(move |it| it.name.as_str().eq_ignore_ascii_case(name))
    }

    fn values(
        self,
        name: &'static str,
    ) -> impl Iterator<Item = (&'a ICalendarEntry, &'a ICalendarValue)> {
        let values = self
            .properties(name)
            .flat_map(|property| property.values.iter().map(move |it| (property, it)));
        values.filter(|(_, value)| value.as_text().is_none_or(|text| !text.trim().is_empty()))
    }

    fn value(self, name: &'static str) -> Option<&'a ICalendarValue> {
        self.values(name).next().map(|(_, value)| value)
    }

    pub fn has(self, name: &'static str) -> bool {
        self.value(name).is_some()
    }

    pub fn text(self, name: &'static str) -> Option<&'a str> {
        self.value(name)?.as_text()
    }

    /// Refuses an encoded value that is no text.
    pub fn check_texts(self) -> Result<(), Invalid> {
        let is_bytes = |value: &ICalendarValue| matches!(value, ICalendarValue::Binary(_));
        match self.0.entries.iter().find(|property| property.values.iter().any(is_bytes)) {
            Some(property) => Err(Invalid::field(
                property.name.as_str(),
                "it is not UTF-8, and names no other CHARSET",
            )),
            None => Ok(()),
        }
    }

    pub fn sequence(self) -> i64 {
        self.value("SEQUENCE").and_then(ICalendarValue::as_integer).unwrap_or(0)
    }

    pub fn is_cancelled(self) -> bool {
        self.text("STATUS").is_some_and(|status| status.trim().eq_ignore_ascii_case("CANCELLED"))
    }

    /// Each RRULE's text.
    pub fn rules(self) -> impl Iterator<Item = &'a str> {
        self.values("X-RRULE").filter_map(|(_, value)| value.as_text())
    }

    pub fn offset(self, name: &'static str) -> Result<Offset, Invalid> {
        let offset =
            self.value(name).and_then(ICalendarValue::as_partial_date_time).and_then(offset);
        offset.ok_or_else(|| Invalid::field(name, "expected an offset such as +0100"))
    }

    pub fn time(self, name: &'static str) -> Result<Option<WrittenTime<'a>>, Invalid> {
        Ok(self.times(name)?.first().map(|(time, _)| *time))
    }

    pub fn start(self) -> Result<WrittenTime<'a>, Invalid> {
        self.time("DTSTART")?.ok_or_else(|| Invalid::new("it has no DTSTART"))
    }

    /// Each value of each such property, with its end if it is a period.
    pub fn times(
        self,
        name: &'static str,
    ) -> Result<Vec<(WrittenTime<'a>, Option<End<'a>>)>, Invalid> {
        let read = |(property, value): (&'a ICalendarEntry, &ICalendarValue)| {
            let time = |parts| WrittenTime::new(parts, property);
            Some(match value {
                ICalendarValue::PartialDateTime(parts) => (time(parts)?, None),
                ICalendarValue::Period(ICalendarPeriod::Range { start, end }) => {
                    (time(start)?, Some(End::At(time(end)?)))
                }
                ICalendarValue::Period(ICalendarPeriod::Duration { start, duration: length }) => {
                    (time(start)?, Some(End::After(duration(length)?)))
                }
                _ => return None,
            })
        };
        let times = self.values(name).map(read).collect::<Option<_>>();
        times.ok_or_else(|| {
            Invalid::field(name, "expected a date or a time such as 20270301T090000")
        })
    }

    /// Whether its start, its end or its length is more than whole dates.
    pub fn has_time_of_day(self) -> bool {
        let end_has = |end| match end {
            // Some programs end a whole date in its last minute.
            End::At(end) => ![(0, 0), (23, 59)].contains(&(end.wall.hour(), end.wall.minute())),
            End::After(length) => length.0.get_seconds() % 86_400 != 0,
        };
        self.start().is_ok_and(|start| !start.is_date)
            || self.end().is_ok_and(|it| it.is_some_and(end_has))
    }

    pub fn end(self) -> Result<Option<End<'a>>, Invalid> {
        let length = self.value("DURATION").map(|value| match value {
            ICalendarValue::Duration(length) => duration(length),
            _ => None,
        });
        let length = length.map(|it| {
            it.ok_or_else(|| Invalid::field("DURATION", "expected a duration such as PT1H"))
        });
        Ok(self.time("DTEND")?.map(End::At).or(length.transpose()?.map(End::After)))
    }
}

impl<'a> WrittenTime<'a> {
    fn new(parts: &PartialDateTime, property: &'a ICalendarEntry) -> Option<Self> {
        let small = |part: Option<u8>| i8::try_from(part?).ok();
        let date =
            civil::Date::new(parts.year?.try_into().ok()?, small(parts.month)?, small(parts.day)?)
                .ok()?;
        let ms = parameter(property, MS_PARAMETER)
            .and_then(|value| value.as_text()?.parse::<i32>().ok());
        let [hour, minute, second] =
            [parts.hour, parts.minute, parts.second].map(|it| small(it.or(Some(0))));
        // RFC 5545 allows a leap second.
        let second = second.map(|second| second - i8::from(second == 60));
        let time =
            civil::Time::new(hour?, minute?, second?, ms.unwrap_or(0).checked_mul(1_000_000)?)
                .ok()?;
        Some(Self {
            wall: date.to_datetime(time),
            is_date: parts.hour.is_none(),
            offset: offset(parts),
            tzid: text_parameter(property, "TZID"),
            property,
        })
    }

    pub fn parameter(&self, name: &str) -> Option<&'a str> {
        text_parameter(self.property, name)
    }

    /// A floating time is in the zone of its event's `start`.
    pub fn within(self, start: &Self) -> Self {
        let is_floating = self.offset.is_none() && self.tzid.is_none() && !start.is_date;
        if is_floating { Self { offset: start.offset, tzid: start.tzid, ..self } } else { self }
    }

    pub fn has_parameter(&self, name: &str) -> bool {
        parameter(self.property, name).is_some()
    }
}

fn parameter<'a>(property: &'a ICalendarEntry, name: &str) -> Option<&'a ICalendarParameterValue> {
    let found = property.params.iter().find(|it| it.name.as_str().eq_ignore_ascii_case(name));
    found.map(|it| &it.value)
}

fn text_parameter<'a>(property: &'a ICalendarEntry, name: &str) -> Option<&'a str> {
    parameter(property, name)?.as_text().map(str::trim).filter(|text| !text.is_empty())
}

fn offset(parts: &PartialDateTime) -> Option<Offset> {
    let seconds = i32::from(parts.tz_hour?) * 3600 + i32::from(parts.tz_minute.unwrap_or(0)) * 60;
    Offset::from_seconds(if parts.tz_minus { -seconds } else { seconds }).ok()
}

fn duration(length: &ICalendarDuration) -> Option<Duration> {
    let days = Span::new().try_days(i64::from(length.weeks) * 7 + i64::from(length.days)).ok()?;
    let seconds =
        i64::from(length.hours) * 3600 + i64::from(length.minutes) * 60 + i64::from(length.seconds);
    let span = days.try_seconds(seconds).ok()?;
    Some(Duration(if length.neg { span.negate() } else { span }))
}
