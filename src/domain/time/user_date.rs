//! The ways to name one of a user's dates.

use std::str::FromStr;

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, Ref, RefOr, Schema, Type, schema::AnyOfBuilder},
};

use super::day::Days;
use crate::domain::{Bound, Date, Instant, Invalid, deserialize_from_text, quoted};

#[derive(Clone, Copy, Debug)]
pub enum UserDate {
    Fixed(Date),
    Today,
    Tomorrow,
    /// The user's date at that time.
    At(Bound),
}

impl UserDate {
    /// For a user whose clock reads `reading`.
    pub fn resolve(self, days: &Days, reading: Instant) -> Result<Date, Invalid> {
        let date_at = |instant| days.containing(instant).date;
        Ok(match self {
            Self::Fixed(date) => date,
            Self::Today => date_at(reading),
            Self::Tomorrow => date_at(reading).plus_days(1),
            Self::At(time) => date_at(time.resolve(&days.zone, reading)?),
        })
    }
}

const EXPECTED: &str =
    "a date with the year first such as 2027-03-01, an instant, today or tomorrow";

impl FromStr for UserDate {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match text.trim().to_ascii_lowercase().as_str() {
            "today" => Ok(Self::Today),
            "tomorrow" => Ok(Self::Tomorrow),
            word if word.contains(':') || word.starts_with("now") => text.parse().map(Self::At),
            _ => text
                .parse()
                .map(Self::Fixed)
                .map_err(|_| Invalid::new(format!("{} is not {EXPECTED}", quoted(text)))),
        }
    }
}

deserialize_from_text!(UserDate, EXPECTED);

impl ToSchema for UserDate {}

impl PartialSchema for UserDate {
    fn schema() -> RefOr<Schema> {
        let word =
            ObjectBuilder::new().schema_type(Type::String).enum_values(Some(["today", "tomorrow"]));
        let [date, instant] = [Date::name(), Instant::name()].map(Ref::from_schema_name);
        let description = "A date; `today` or `tomorrow`, by the user's clock; or an instant, for the user's date at it.";
        AnyOfBuilder::new()
            .item(date)
            .item(word)
            .item(instant)
            .description(Some(description))
            .into()
    }
}
