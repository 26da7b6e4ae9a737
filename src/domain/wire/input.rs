//! Building blocks for request fields, each of which refuses bad input by saying what it accepts.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeOwned, IgnoredAny, IntoDeserializer, value::MapAccessDeserializer},
};
use utoipa::ToSchema;

use super::stored::{Stored, stored_as_inner};
use crate::domain::Invalid;

/// Reads `$type` from a JSON string through its `FromStr`. `$expected` answers any other JSON type.
macro_rules! deserialize_from_text {
    ($type:ty, $expected:expr) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                struct FromText;
                impl serde::de::Visitor<'_> for FromText {
                    type Value = $type;
                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str($expected)
                    }
                    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<$type, E> {
                        text.parse().map_err(E::custom)
                    }
                }
                input.deserialize_str(FromText)
            }
        }
    };
}

/// Writes `$type` as a JSON string through its `Display`.
macro_rules! serialize_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.collect_str(self)
            }
        }
    };
}

pub(crate) use {deserialize_from_text, serialize_as_text};

/// Accepted so that a reply can be sent back as it is, and ignored.
pub type ReadOnly = Option<IgnoredAny>;

/// A whole number in a range. `7.0` counts, since many languages write whole numbers that way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Whole<const MIN: i64, const MAX: i64>(pub i64);

impl<'de, const MIN: i64, const MAX: i64> Deserialize<'de> for Whole<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Range<const MIN: i64, const MAX: i64>;
        impl<const MIN: i64, const MAX: i64> de::Visitor<'_> for Range<MIN, MAX> {
            type Value = Whole<MIN, MAX>;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "a whole number in the range {MIN} to {MAX}")
            }
            fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
                let whole = (MIN..=MAX).contains(&number).then_some(Whole(number));
                whole.ok_or_else(|| E::invalid_value(de::Unexpected::Signed(number), &self))
            }
            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
                match i64::try_from(number) {
                    Ok(number) => self.visit_i64(number),
                    Err(_) => Err(E::invalid_value(de::Unexpected::Unsigned(number), &self)),
                }
            }
            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
                match number.to_string().parse() {
                    Ok(number) => self.visit_i64(number),
                    Err(_) => Err(E::invalid_value(de::Unexpected::Float(number), &self)),
                }
            }
        }
        input.deserialize_i64(Range)
    }
}

impl<const MIN: i64, const MAX: i64> Stored for Whole<MIN, MAX> {
    fn deserialize_stored<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        i64::deserialize(input).map(Self)
    }
}

/// Free text of at most 1,024 characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(max_length = 1024)]
pub struct Text(String);

impl Text {
    pub fn cut_to_fit(text: &str) -> Self {
        Self(text.chars().take(1024).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::str::FromStr for Text {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.chars().nth(1024) {
            None => Ok(Self(text.to_owned())),
            Some(_) => Err(Invalid::new("the limit is 1,024 characters")),
        }
    }
}

deserialize_from_text!(Text, "a string");
stored_as_inner!(Text);

/// Names the field at which serde stopped.
pub fn invalid_at<E: std::fmt::Display>(error: &serde_path_to_error::Error<E>) -> Invalid {
    let (path, message) = (error.path(), error.inner().to_string());
    // The path says where better than a line and column do.
    let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
    let invalid =
        match message.strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`')) {
            Some(field) => Invalid::field(field, "this field is required"),
            None => Invalid::new(message),
        };
    if path.iter().next().is_some() { invalid.within(&path.to_string()) } else { invalid }
}

/// Reads `json`, whose syntax has been checked, as the object `T`.
pub fn parse_object<T: de::DeserializeOwned>(json: &str) -> Result<T, Invalid> {
    let object = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json));
    object.map(|Object(value)| value).map_err(|error| invalid_at(&error))
}

/// A struct that must be written as a JSON object; serde alone would also read it from an array.
#[derive(Clone, Debug)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Members<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Members<T> {
            type Value = T;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a JSON object")
            }
            fn visit_map<A: de::MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(members))
            }
        }
        input.deserialize_map(Members(PhantomData)).map(Self)
    }
}

/// A list that stops reading at its limit, so that an endless one costs no memory. `null` is empty.
#[derive(Clone, Debug)]
pub struct List<T, const MAX: usize>(pub Vec<T>);

impl<T, const MAX: usize> Default for List<T, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for List<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Items<T, const MAX: usize>(Vec<T>);
        impl<'de, T: Deserialize<'de>, const MAX: usize> de::Visitor<'de> for Items<T, MAX> {
            type Value = Vec<T>;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "an array of at most {MAX} items")
            }
            fn visit_unit<E>(self) -> Result<Vec<T>, E> {
                Ok(self.0)
            }
            fn visit_seq<A: de::SeqAccess<'de>>(
                mut self,
                mut items: A,
            ) -> Result<Vec<T>, A::Error> {
                while let Some(item) = items.next_element()? {
                    if self.0.len() == MAX {
                        return Err(de::Error::custom(format!("the limit is {MAX} items")));
                    }
                    self.0.push(item);
                }
                Ok(self.0)
            }
        }
        input.deserialize_any(Items::<T, MAX>(Vec::new())).map(Self)
    }
}

/// An enum's variant in any letter case.
#[derive(Clone, Copy, Debug)]
pub struct AnyCase<T>(pub T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for AnyCase<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let name = String::deserialize(input)?.trim().to_lowercase();
        T::deserialize(name.into_deserializer()).map(Self)
    }
}

/// One member of a merge patch (RFC 7396).
#[derive(Clone, Debug, Default)]
pub enum Patch<T> {
    #[default]
    Keep,
    Clear,
    Set(T),
}

impl<T> Patch<T> {
    /// The field's value after the patch.
    pub fn apply<U>(self, current: Option<U>, convert: impl FnOnce(T) -> U) -> Option<U> {
        match self {
            Self::Keep => current,
            Self::Clear => None,
            Self::Set(value) => Some(convert(value)),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Patch<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(input)?.map_or(Self::Clear, Self::Set))
    }
}

/// Converts each item of the list `field`, naming the one that is refused.
pub fn convert_each<T, U>(
    field: &str,
    items: Vec<T>,
    mut convert: impl FnMut(T) -> Result<U, Invalid>,
) -> Result<Vec<U>, Invalid> {
    let items = items.into_iter().enumerate();
    items
        .map(|(index, item)| {
            convert(item).map_err(|invalid| invalid.within(&format!("{field}[{index}]")))
        })
        .collect()
}

/// A yes or no in a query string, where a name with no value means yes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flag(pub bool);

impl std::str::FromStr for Flag {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match text.trim().to_ascii_lowercase().as_str() {
            "" | "true" | "1" => Ok(Self(true)),
            "false" | "0" => Ok(Self(false)),
            _ => Err(Invalid::new("expected true or false")),
        }
    }
}

deserialize_from_text!(Flag, "true or false");
