//! A time that may be given by the user's clock.

use std::str::FromStr;

use utoipa::ToSchema;

use crate::domain::{Duration, Instant, Invalid, When, Zone, deserialize_from_text};

/// An instant, a wall time or a date; or `now`, `now-P7D` or `now+PT1H` on the user's clock.
#[derive(Clone, Copy, Debug, ToSchema)]
#[schema(value_type = String, examples("now-P7D"))]
pub struct Bound(Reference);

#[derive(Clone, Copy, Debug)]
enum Reference {
    Fixed(When),
    Clock(Option<Duration>),
}

impl Bound {
    pub const NOW: Self = Self(Reference::Clock(None));

    /// The instant, if neither a zone nor the user's clock is needed to find it.
    pub fn exact(self) -> Option<Instant> {
        match self.0 {
            Reference::Fixed(when) => when.exact(),
            Reference::Clock(_) => None,
        }
    }

    pub fn needs_clock(self) -> bool {
        matches!(self.0, Reference::Clock(_))
    }

    /// As it was written, or else the instant that it names while the user's clock reads `clock`.
    pub fn fixed(self, zone: &Zone, clock: Instant) -> Result<When, Invalid> {
        match self.0 {
            Reference::Fixed(when) => Ok(when),
            Reference::Clock(_) => self.resolve(zone, clock).map(When::from),
        }
    }

    pub fn resolve(self, zone: &Zone, clock: Instant) -> Result<Instant, Invalid> {
        match self.0 {
            Reference::Fixed(when) => when.resolve(zone),
            Reference::Clock(by) => by.map_or(Ok(clock), |by| by.after(clock, zone)),
        }
    }
}

impl From<When> for Bound {
    fn from(when: When) -> Self {
        Self(Reference::Fixed(when))
    }
}

impl FromStr for Bound {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let rest = match text.trim().split_at_checked(3) {
            Some((word, rest)) if word.eq_ignore_ascii_case("now") => rest,
            _ => {
                let hint = |it: Invalid| Invalid::new(format!("{it}; or now, now-P7D or now+PT1H"));
                return text.parse::<When>().map(Self::from).map_err(hint);
            }
        };
        // A `+` in a query string arrives as a space.
        let by = match rest.trim_start().strip_prefix('-') {
            _ if rest.is_empty() => None,
            Some(duration) => Some(duration.parse::<Duration>()?.negated()),
            None => Some(rest.trim_start().trim_start_matches('+').parse()?),
        };
        Ok(Self(Reference::Clock(by)))
    }
}

deserialize_from_text!(Bound, "an RFC 3339 instant, or now, now-P7D or now+PT1H");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_bounds_follow_the_clock_and_its_calendar() {
        let zone = "Europe/Berlin".parse().unwrap();
        let clock = "2027-03-28T12:00:00Z".parse().unwrap();
        for (text, expected) in [
            ("now", "2027-03-28T12:00:00.000Z"),
            ("NOW+PT1H", "2027-03-28T13:00:00.000Z"),
            ("now PT1H", "2027-03-28T13:00:00.000Z"),
            ("now + 1h", "2027-03-28T13:00:00.000Z"),
            ("now-P7D", "2027-03-21T13:00:00.000Z"),
            ("now - 7d", "2027-03-21T13:00:00.000Z"),
            ("2027-03-01", "2027-02-28T23:00:00.000Z"),
        ] {
            let instant = text.parse::<Bound>().unwrap().resolve(&zone, clock).unwrap();
            assert_eq!(instant.to_string(), expected, "{text}");
        }
        for bad in ["now-", "now+7", "nowhere", "noé", "1803859200"] {
            assert!(bad.parse::<Bound>().is_err(), "{bad}");
        }
    }
}
