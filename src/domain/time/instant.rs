//! Instants, to the millisecond.

use std::{fmt, ops::Range, str::FromStr};

use jiff::{
    Timestamp,
    civil::DateTime,
    fmt::{StdIoWrite, temporal::DateTimePrinter},
    tz::Offset,
};
use serde::{Serialize, Serializer, ser};
use utoipa::ToSchema;

use super::real::REAL_TIME;
use crate::domain::{Invalid, deserialize_from_text, quoted};

/// RFC 3339 in UTC, with milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ToSchema, sqlx::Type)]
#[sqlx(transparent)]
#[schema(value_type = String, format = DateTime, examples("2027-03-01T00:00:00.000Z"))]
pub struct Instant(i64);

pub const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));

impl Instant {
    /// The years 0002 to 9998 leave room to find the day before and after in any zone.
    pub const MIN: Self = Self(-62_104_060_800_000);
    pub const MAX: Self = Self(253_370_764_799_999);

    /// Every instant, as milliseconds.
    pub const ALL: Range<i64> = Self::MIN.0..Self::MAX.0 + 1;

    /// The start of 1970, which is before any real time that the service has seen.
    pub const ZERO: Self = Self(0);

    /// Real time. Rules never call this: they are handed the time.
    pub fn now() -> Self {
        Self::clamped(REAL_TIME.now_ms())
    }

    pub fn from_ms(ms: i64) -> Result<Self, Invalid> {
        let instant = Self::clamped(ms);
        if instant.0 == ms { Ok(instant) } else { Err(Self::out_of_range()) }
    }

    pub fn clamped(ms: i64) -> Self {
        Self(ms.clamp(Self::MIN.0, Self::MAX.0))
    }

    pub fn out_of_range() -> Invalid {
        Invalid::new(format!("out of range: instants run from {} to {}", Self::MIN, Self::MAX))
    }

    /// The instant at which clocks `offset` from UTC show `wall`, truncated to the millisecond.
    pub fn at_offset(wall: DateTime, offset: Offset) -> Result<Self, Invalid> {
        Self::from_ms(epoch_ms(wall, offset))
    }

    pub fn ms(self) -> i64 {
        self.0
    }

    /// Stops at the ends of the range.
    pub fn plus_ms(self, ms: i64) -> Self {
        Self::clamped(self.0.saturating_add(ms))
    }

    /// 0 if `earlier` is in fact later.
    pub fn seconds_since(self, earlier: Self) -> f64 {
        std::time::Duration::from_millis((self.0 - earlier.0).try_into().unwrap_or(0)).as_secs_f64()
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).expect("our range lies inside jiff's")
    }
}

pub fn epoch_ms(wall: DateTime, offset: Offset) -> i64 {
    let whole = wall.date().at(wall.hour(), wall.minute(), wall.second(), 0);
    let seconds = whole.duration_since(jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0)).as_secs();
    (seconds - i64::from(offset.seconds())) * 1000 + i64::from(wall.millisecond())
}

impl fmt::Display for Instant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&PRINTER.timestamp_to_string(&self.timestamp()))
    }
}

impl Serialize for Instant {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        // Printed on the stack: a reply has several of these.
        let mut text = *b"0000-00-00T00:00:00.000Z";
        PRINTER
            .print_timestamp(&self.timestamp(), StdIoWrite(&mut text[..]))
            .map_err(ser::Error::custom)?;
        output.serialize_str(str::from_utf8(&text).map_err(ser::Error::custom)?)
    }
}

/// Reads what `Display` wrote. Callers' input goes through `When`.
impl FromStr for Instant {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let timestamp: Timestamp = text.parse().map_err(|_| unreadable(text))?;
        Self::from_ms(timestamp.as_millisecond())
    }
}

deserialize_from_text!(Instant, FORMAT);

pub const FORMAT: &str = "an RFC 3339 instant such as 2027-03-01T09:00:00+09:00, \
                          a wall time such as 2027-03-01T09:00, or a date";

pub fn unreadable(text: &str) -> Invalid {
    Invalid::new(format!("{} is no such time, or is not {FORMAT}", quoted(text)))
}
