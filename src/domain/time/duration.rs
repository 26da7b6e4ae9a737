//! Durations: days and above follow the calendar, hours and below are exact.

use std::str::FromStr;

use jiff::Span;
use utoipa::ToSchema;

use crate::domain::{Instant, Invalid, Zone, deserialize_from_text, quoted};

/// ISO 8601 (`P1D`, `-PT90M`) or words (`3d 4h`). Days, weeks, months and years follow the
/// calendar in the zone that applies; hours and below are exact.
#[derive(Clone, Copy, Debug, ToSchema)]
#[schema(value_type = String, examples("P1D", "-PT90M", "3d 4h"))]
pub struct Duration(pub Span);

impl Duration {
    pub fn after(self, instant: Instant, zone: &Zone) -> Result<Instant, Invalid> {
        let moved = instant.timestamp().to_zoned_datetime(zone.rules().clone()).checked_add(self.0);
        Instant::from_ms(moved.map_err(|_| Instant::out_of_range())?.timestamp().as_millisecond())
    }

    pub fn is_whole_days(self) -> bool {
        let span = self.0;
        span.years(0).months(0).weeks(0).days(0).is_zero()
    }

    pub fn negated(self) -> Self {
        Self(self.0.negate())
    }
}

const EXPECTED: &str = "a duration in range, such as P1D, -PT90M, 3d 4h, 10min or 2mo";

impl FromStr for Duration {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        // In words, units are lower case. `1M` is left to be refused: it may be a month or a minute.
        let is_ambiguous = text.split(|it: char| !it.is_alphabetic()).any(|unit| unit == "M");
        let span =
            if is_ambiguous { text.trim().parse() } else { text.trim().to_lowercase().parse() };
        span.map(Self).map_err(|_| Invalid::new(format!("{} is not {EXPECTED}", quoted(text))))
    }
}

deserialize_from_text!(Duration, EXPECTED);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::When;

    fn add(wall: &str, duration: &str) -> Result<String, Invalid> {
        let zone = "Europe/Berlin".parse()?;
        let start = wall.parse::<When>()?.resolve(&zone)?;
        Ok(zone.local(duration.parse::<Duration>()?.after(start, &zone)?))
    }

    #[test]
    fn days_follow_the_calendar_and_hours_do_not() {
        for (start, duration, end) in [
            ("2027-03-27 08:00", "P1D", "2027-03-28T08:00:00.000+02:00"),
            ("2027-03-27 08:00", "PT24H", "2027-03-28T09:00:00.000+02:00"),
            ("2027-03-27 08:00", "3d 4h", "2027-03-30T12:00:00.000+02:00"),
            ("2027-03-27 08:00", "1D 2H", "2027-03-28T10:00:00.000+02:00"),
            ("2027-03-27 08:00", "+1 week", "2027-04-03T08:00:00.000+02:00"),
            ("2027-03-28 08:00", "-p1d", "2027-03-27T08:00:00.000+01:00"),
            ("2027-03-27 02:30", "P1D", "2027-03-28T03:30:00.000+02:00"),
            ("2027-10-31T02:30+01:00", "PT1M", "2027-10-31T02:31:00.000+01:00"),
            ("2027-01-31", "P1M", "2027-02-28T00:00:00.000+01:00"),
            ("2028-02-29", "P1Y", "2029-02-28T00:00:00.000+01:00"),
        ] {
            assert_eq!(add(start, duration).unwrap(), end, "{start} + {duration}");
        }
    }

    #[test]
    fn refusals_name_the_format_or_the_range() {
        for (duration, cause) in [
            ("86400", "P1D"),
            ("", "P1D"),
            ("1M", "2mo"),
            ("P9000Y", "range"),
            ("P99999Y", "range"),
        ] {
            assert!(add("2027-03-01", duration).unwrap_err().message.contains(cause), "{duration}");
        }
    }
}
