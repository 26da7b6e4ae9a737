//! Dates and times of day, which mean nothing until a zone places them.

use std::{fmt, str::FromStr};

use jiff::{SignedDuration, Span, civil};
use utoipa::ToSchema;

use crate::domain::{Invalid, deserialize_from_text, quoted, serialize_as_text};

/// A calendar date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ToSchema)]
// Generated TypeScript would take `Date` for its own class.
#[schema(value_type = String, as = CalendarDate, format = Date, examples("2027-03-01"))]
pub struct Date(pub civil::Date);

impl Date {
    /// Stops at the ends of the calendar.
    pub fn plus_days(self, days: i64) -> Self {
        Self(self.0.saturating_add(SignedDuration::from_secs(days.saturating_mul(86_400))))
    }

    pub fn days_since(self, earlier: Self) -> i64 {
        self.0.duration_since(earlier.0).as_hours() / 24
    }

    /// The same day of the month, or the month's last where it has none. Stops at the ends of the calendar.
    pub fn plus_months(self, months: i64) -> Self {
        const MOST: i64 = 12 * 19_998;
        Self(self.0.saturating_add(Span::new().months(months.clamp(-MOST, MOST))))
    }

    /// The most months that [`Self::plus_months`] can add to `earlier` without passing this date.
    pub fn months_since(self, earlier: Self) -> i64 {
        let month = |date: Self| i64::from(date.0.year()) * 12 + i64::from(date.0.month());
        let months = month(self) - month(earlier);
        months - i64::from(earlier.plus_months(months) > self)
    }

    pub fn at(self, time: TimeOfDay) -> civil::DateTime {
        self.0.to_datetime(time.0)
    }
}

const DATE: &str = "a date such as 2027-03-01, with no time, in the range of years 0001 to 9999";

impl FromStr for Date {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        // jiff would drop a time of day, and with it the offset that says which date was meant.
        let date = Some(mend_date(text.trim()))
            .filter(|text| text.len() == "2027-03-01".len() && text.contains('-'))
            .and_then(|text| text.parse::<civil::Date>().ok())
            .filter(|date| date.year() > 0);
        date.map(Self).ok_or_else(|| Invalid::new(format!("{} is not {DATE}", quoted(text))))
    }
}

/// Turns a leading `2027/3/1` into `2027-03-01`. With the year first, the order is not in doubt.
pub fn mend_date(text: &str) -> String {
    let (date, rest) = text.split_at(text.find(['T', 't', ' ', '[']).unwrap_or(text.len()));
    match date.splitn(4, ['-', '/', '.']).collect::<Vec<_>>()[..] {
        [year, month, day] if year.len() == 4 => format!("{year}-{month:0>2}-{day:0>2}{rest}"),
        _ => text.to_owned(),
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

deserialize_from_text!(Date, DATE);
serialize_as_text!(Date);

/// A wall time on the 24-hour clock; seconds are optional.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ToSchema)]
#[schema(value_type = String, examples("04:00"))]
pub struct TimeOfDay(pub civil::Time);

const TIME: &str = "a time of day from 00:00 to 23:59, such as 04:00";

impl FromStr for TimeOfDay {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let trimmed = text.trim();
        let format = if trimmed.len() > "04:00".len() { "%H:%M:%S" } else { "%H:%M" };
        civil::Time::strptime(format, trimmed)
            .map(Self)
            .map_err(|_| Invalid::new(format!("{} is not {TIME}", quoted(text))))
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format = if self.0.second() == 0 { "%H:%M" } else { "%H:%M:%S" };
        self.0.strftime(format).fmt(f)
    }
}

deserialize_from_text!(TimeOfDay, TIME);
serialize_as_text!(TimeOfDay);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_of_day_are_read_as_typed() {
        for text in ["04:00", "4:00", "04:00:00", " 04:00 "] {
            assert_eq!(text.parse::<TimeOfDay>().unwrap().to_string(), "04:00");
        }
        for bad in ["24:00", "4", "04:00Z", "4:00 PM", ""] {
            assert!(bad.parse::<TimeOfDay>().is_err(), "{bad}");
        }
    }

    #[test]
    fn dates_with_the_year_first_are_read_as_typed() {
        for text in ["2027-3-1", "2027/03/01", " 2027.3.01 "] {
            assert_eq!(text.parse::<Date>().unwrap().to_string(), "2027-03-01");
        }
        for bad in ["27-3-1", "2027--1", "2027-3-1-1", "2027-3-1 9"] {
            assert!(bad.parse::<Date>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_date_with_a_time_is_ambiguous() {
        assert_eq!("2027-03-01".parse::<Date>().unwrap().plus_days(-1).to_string(), "2027-02-28");
        for bad in ["2027-03-01T23:00:00-05:00", "20270301T1", "0000-01-01", "01/02/2027"] {
            assert!(bad.parse::<Date>().is_err(), "{bad}");
        }
    }
}
