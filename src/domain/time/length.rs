//! Exact lengths of time, such as that of a window.

use std::{fmt, str::FromStr};

use jiff::{SignedDuration, SpanRelativeTo};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::domain::{Duration, Invalid, Stored, quoted, wire::stored::stored_text};

/// Whole seconds, from one up to `MAX_HOURS`. Unlike in a [`Duration`], a day is always 24 hours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Length<const MAX_HOURS: i64>(SignedDuration);

/// The longest `openFor`.
pub const MAX_WINDOW_HOURS: i64 = 7 * 24;
pub type WindowLength = Length<MAX_WINDOW_HOURS>;

impl<const MAX_HOURS: i64> Length<MAX_HOURS> {
    pub fn seconds(self) -> i64 {
        self.0.as_secs()
    }

    pub fn ms(self) -> i64 {
        self.seconds() * 1000
    }

    fn refusal(shown: &str) -> Invalid {
        let (most, unit) =
            if MAX_HOURS > 24 { (MAX_HOURS / 24, "days") } else { (MAX_HOURS, "hours") };
        Invalid::new(format!(
            "{shown} is not a length in whole seconds from 1 second to {most} {unit}, such as PT1H or 30m"
        ))
    }
}

/// `text` as a signed, exact length in whole seconds. Months and years have none.
pub fn exact(text: &str) -> Option<SignedDuration> {
    let span = text.parse::<Duration>().ok()?.0;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok().filter(|it| it.subsec_nanos() == 0)
}

impl<const MAX_HOURS: i64> FromStr for Length<MAX_HOURS> {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let length = exact(text).filter(|it| (1..=MAX_HOURS * 3600).contains(&it.as_secs()));
        length.map(Self).ok_or_else(|| Self::refusal(&quoted(text)))
    }
}

impl<const MAX_HOURS: i64> fmt::Display for Length<MAX_HOURS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)
    }
}

impl<const MAX_HOURS: i64> Serialize for Length<MAX_HOURS> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(self)
    }
}

impl<'de, const MAX_HOURS: i64> Deserialize<'de> for Length<MAX_HOURS> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = String::deserialize(input).map_err(|_| Self::refusal("this"));
        text.and_then(|text| text.parse()).map_err(de::Error::custom)
    }
}

impl<const MAX_HOURS: i64> Stored for Length<MAX_HOURS> {
    fn deserialize_stored<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        stored_text(input, |text| text.parse().map(Self).map_err(|_| Self::refusal(&quoted(text))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_read_as_typed_and_written_in_one_way() {
        for (typed, written) in [
            ("30m", "PT30M"),
            (" pt90m ", "PT1H30M"),
            ("1.5 hours", "PT1H30M"),
            ("P1D", "PT24H"),
            ("1 week", "PT168H"),
        ] {
            assert_eq!(typed.parse::<WindowLength>().unwrap().to_string(), written);
        }
        for bad in ["", "30", "0s", "-1h", "PT0.5S", "P1M", "1M", "P7DT1S"] {
            assert!(bad.parse::<WindowLength>().unwrap_err().message.contains("7 days"), "{bad}");
        }
    }
}
