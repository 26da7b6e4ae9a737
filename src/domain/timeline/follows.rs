//! A schedule item's tie to one of the user's own times.

use std::{fmt, str::FromStr};

use jiff::{SignedDuration, civil::DateTime, fmt::friendly};
use serde::Deserializer;

use crate::domain::{
    Invalid, Stored, deserialize_from_text, quoted, refuse, serialize_as_text,
    time::{
        length::exact,
        times::{Times, check_name},
    },
    wire::stored::stored_text,
};

const HALF_DAY_SECONDS: i64 = 12 * 3600;
const EXPECTED: &str = "like wake, wake+2h or bed-90m: a name among the user's `times`, and up to 12 hours with their unit";

/// The name of one of the user's `times`, with up to 12 hours on the wall clock after or before it.
#[derive(Clone, Debug)]
pub struct Follows {
    name: String,
    shift: SignedDuration,
}

impl Follows {
    /// The coming of the followed wall time that is nearest to `usual`, and the later of two.
    pub fn near(&self, usual: DateTime, times: &Times) -> DateTime {
        let Some(time) = times.get(&self.name) else { return usual };
        let ahead = (time.0.duration_since(usual.time()) + self.shift).as_secs();
        let nearest =
            HALF_DAY_SECONDS - (HALF_DAY_SECONDS - ahead).rem_euclid(2 * HALF_DAY_SECONDS);
        usual.saturating_add(SignedDuration::from_secs(nearest))
    }

    fn read(text: &str) -> Result<Self, Invalid> {
        // Word processors turn a hyphen into a dash or a minus sign.
        let plain = text.replace(['\u{2013}', '\u{2212}'], "-");
        let (name, shift) = plain.split_at(plain.find(['+', '-']).unwrap_or(plain.len()));
        let shift = match shift.split_at_checked(1) {
            None => Some(SignedDuration::ZERO),
            Some((sign, length)) => exact(&format!("{sign}{}", length.trim())),
        };
        let name = name.trim().to_ascii_lowercase();
        shift.map(|shift| Self { name, shift }).ok_or_else(|| Self::refusal(text))
    }

    fn refusal(text: &str) -> Invalid {
        Invalid::new(format!("{} is not {EXPECTED}", quoted(text)))
    }
}

impl FromStr for Follows {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let follows = Self::read(text)?;
        if check_name(&follows.name).is_err() || follows.shift.abs().as_secs() > HALF_DAY_SECONDS {
            refuse!("{}", Self::refusal(text));
        }
        Ok(follows)
    }
}

impl fmt::Display for Follows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const PRINTER: friendly::SpanPrinter = friendly::SpanPrinter::new()
            .spacing(friendly::Spacing::None)
            .direction(friendly::Direction::ForceSign);
        let shift = (!self.shift.is_zero()).then(|| PRINTER.duration_to_string(&self.shift));
        write!(f, "{}{}", self.name, shift.unwrap_or_default())
    }
}

impl Stored for Follows {
    fn deserialize_stored<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        stored_text(input, Self::read)
    }
}

deserialize_from_text!(Follows, EXPECTED);
serialize_as_text!(Follows);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_read_as_typed_and_written_in_one_way() {
        for (typed, written) in [
            ("wake", "wake"),
            (" Wake + 2H ", "wake+2h"),
            ("wake+PT2H", "wake+2h"),
            ("wake+0m", "wake"),
            ("bed-90m", "bed-1h30m"),
            ("bed \u{2212} 1h 30min", "bed-1h30m"),
            ("meal_2-12h", "meal_2-12h"),
        ] {
            assert_eq!(typed.parse::<Follows>().unwrap().to_string(), written);
        }
        for bad in ["", "+2h", "wake 2h", "wake+2", "wake+", "wake+-1h", "wake+12h1s", "07:00", "é"]
        {
            assert!(bad.parse::<Follows>().is_err(), "{bad}");
        }
    }

    #[test]
    fn the_nearest_coming_wins_and_the_later_of_two() {
        let times: Times = serde_json::from_str(r#"{"bed": "00:30"}"#).unwrap();
        for (follows, usual, moved) in [
            ("bed", "2027-03-01T23:00", "2027-03-02T00:30"),
            ("bed-1h", "2027-03-01T22:00", "2027-03-01T23:30"),
            ("bed-1h", "2027-03-01T01:00", "2027-02-28T23:30"),
            ("bed", "2027-03-01T12:30", "2027-03-02T00:30"),
            ("bed", "2027-03-01T12:29", "2027-03-01T00:30"),
            ("wake+2h", "2027-03-01T09:00", "2027-03-01T09:00"),
        ] {
            let found = follows.parse::<Follows>().unwrap().near(usual.parse().unwrap(), &times);
            assert_eq!(found, moved.parse::<DateTime>().unwrap(), "{follows} near {usual}");
        }
    }
}
