//! The ways people write an instant.

use std::{borrow::Cow, str::FromStr};

use jiff::{
    civil::{Date, DateTime, Time},
    fmt::temporal::{Pieces, PiecesOffset},
};
use utoipa::ToSchema;

use super::{
    civil::mend_date,
    instant::{FORMAT, unreadable},
};
use crate::domain::{Instant, Invalid, Zone, deserialize_from_text, quoted, refuse};

/// An RFC 3339 instant, or a wall time or date with no offset, which is read in the zone that
/// applies: the timeline's for its entries, else the user's, else UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ToSchema)]
#[schema(value_type = String, examples("2027-03-29T09:00:00+09:00", "2027-03-29 09:00"))]
pub struct When(Written);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Written {
    Exact(Instant),
    Wall(DateTime),
    Date(Date),
}

impl When {
    pub fn resolve(self, zone: &Zone) -> Result<Instant, Invalid> {
        match self.0 {
            Written::Exact(instant) => Ok(instant),
            Written::Wall(wall) => zone.resolve(wall),
            Written::Date(date) => zone.resolve(date.into()),
        }
    }

    /// The instant, if it was written so that no zone is needed to find it.
    pub fn exact(self) -> Option<Instant> {
        match self.0 {
            Written::Exact(instant) => Some(instant),
            Written::Wall(_) | Written::Date(_) => None,
        }
    }

    /// The wall time, if it was written with no offset. Finer than seconds is dropped.
    pub fn wall(self) -> Option<DateTime> {
        match self.0 {
            Written::Exact(_) => None,
            Written::Wall(wall) => wall.with().subsec_nanosecond(0).build().ok(),
            Written::Date(date) => Some(date.into()),
        }
    }

    /// The date, if it was written with no time.
    pub fn date(self) -> Option<Date> {
        match self.0 {
            Written::Date(date) => Some(date),
            _ => None,
        }
    }
}

impl From<Instant> for When {
    fn from(instant: Instant) -> Self {
        Self(Written::Exact(instant))
    }
}

impl From<Date> for When {
    fn from(date: Date) -> Self {
        Self(Written::Date(date))
    }
}

const AFTER_DATE: usize = "2027-03-01T".len();

impl FromStr for When {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let text = text.trim();
        if text.parse::<f64>().is_ok_and(f64::is_finite) {
            refuse!("a bare number could be seconds or milliseconds; send {FORMAT}");
        }
        let spaced = mend_date(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        let padded = pad_hour(&spaced);
        let mended = mend_offset(&padded);
        let pieces = Pieces::parse(mended.as_ref()).map_err(|_| unreadable(text))?;
        let wall = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
        let zone = pieces.to_time_zone().map_err(|_| {
            Invalid::new(format!("the [zone] of {} is not an IANA name", quoted(text)))
        })?;
        let zone = zone.map(Zone::from_rules).transpose()?;
        let instant = match (pieces.to_numeric_offset(), &zone) {
            (Some(offset), _) => Instant::at_offset(wall, offset)?,
            (None, Some(zone)) => zone.resolve(wall)?,
            (None, None) if pieces.time().is_none() => return Ok(wall.date().into()),
            (None, None) => return Ok(Self(Written::Wall(wall))),
        };
        if let (Some(PiecesOffset::Numeric(written)), Some(zone)) = (pieces.offset(), &zone)
            && written.offset() != zone.offset_at(instant)
        {
            refuse!(
                "the offset and the [zone] of {} disagree; send only one of them",
                quoted(text)
            );
        }
        Ok(instant.into())
    }
}

deserialize_from_text!(When, FORMAT);

/// Turns `2027-03-01 9:00` into `2027-03-01 09:00`.
fn pad_hour(text: &str) -> Cow<'_, str> {
    match text.split_at_checked(AFTER_DATE) {
        Some((date, time)) if time.find(':') == Some(1) => format!("{date}0{time}").into(),
        _ => text.into(),
    }
}

/// Undoes a space before the offset: one that was typed, or a `+` that a query string decoded.
fn mend_offset(text: &str) -> Cow<'_, str> {
    let Some((date, rest)) = text.split_at_checked(AFTER_DATE) else { return text.into() };
    let Some((time, offset)) = rest.split_once(' ') else { return text.into() };
    match offset.chars().next() {
        Some('0'..='9') => format!("{date}{time}+{offset}").into(),
        _ if offset.eq_ignore_ascii_case("UTC") => format!("{date}{time}Z").into(),
        _ => format!("{date}{time}{offset}").into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, zone: &str) -> Result<String, Invalid> {
        Ok(text.parse::<When>()?.resolve(&zone.parse()?)?.to_string())
    }

    #[test]
    fn every_spelling_gives_the_same_instant() {
        for text in [
            "2027-03-01T00:00:00Z",
            "2027-03-01t00:00:00z",
            "2027-03-01 00:00Z",
            " 2027-03-01T00:00:00.000999999Z\n",
            "2027-03-01T09:00:00+0900",
            "2027-03-01T09:00:00 09:00",
            "2027-03-01 09:00:00 +0900",
            "2027-03-01 00:00:00 UTC",
            "2027-02-28 19:00:00 -05:00",
            "2027-03-01T09:00:00+09:00[Asia/Seoul]",
            "2027-03-01T09:00:00 09:00[Asia/Seoul]",
            "2027-03-01T00:00:00Z[Asia/Seoul]",
            "2027-03-01T09:00[Asia/Seoul]",
            "2027-03-01 01:00",
            "2027-03-01 1:00",
            "2027-03-01  01:00",
            "2027-03-01\t09:00\u{a0} +09:00",
            "2027-3-1T1:00",
            "2027/03/01 09:00[Asia/Seoul]",
        ] {
            assert_eq!(read(text, "Europe/Berlin").unwrap(), "2027-03-01T00:00:00.000Z", "{text}");
        }
        assert_eq!(read("2027-03-01", "Asia/Seoul").unwrap(), "2027-02-28T15:00:00.000Z");
    }

    #[test]
    fn a_gap_moves_forward_and_a_fold_takes_the_first() {
        assert_eq!(read("2027-03-28 02:30", "Europe/Berlin").unwrap(), "2027-03-28T01:30:00.000Z");
        assert_eq!(read("2027-10-31 02:30", "Europe/Berlin").unwrap(), "2027-10-31T00:30:00.000Z");
    }

    #[test]
    fn finer_input_is_truncated_before_1970_too() {
        assert_eq!(read("1969-12-31T23:59:59.9999Z", "UTC").unwrap(), "1969-12-31T23:59:59.999Z");
    }

    #[test]
    fn refusals_name_their_cause() {
        for (text, cause) in [
            ("1803859200", "RFC 3339"),
            ("20270301", "bare number"),
            ("03/01/2027", "RFC 3339"),
            ("2027-02-30", "RFC 3339"),
            ("2027-03-01 9:00 PM", "RFC 3339"),
            ("9999-12-31T23:59:59Z", "out of range"),
            ("0001-01-01T00:00:00", "out of range"),
            ("2027-03-01T09:00+01:00[Asia/Seoul]", "disagree"),
            ("2027-03-01T09:00[Mars/Olympus]", "IANA"),
            ("2027-03-01T09:00[Etc/Unknown]", "IANA"),
        ] {
            let message = read(text, "UTC").unwrap_err().message;
            assert!(message.contains(cause), "{text}: {message}");
        }
    }

    #[test]
    fn the_range_is_whole_years() {
        assert_eq!(Instant::MIN.to_string(), "0002-01-01T00:00:00.000Z");
        assert_eq!(Instant::MAX.to_string(), "9998-12-31T23:59:59.999Z");
    }
}
