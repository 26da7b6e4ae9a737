//! Reading values back from stored rows. No input limit applies there, so a release can tighten a
//! limit and still open every row that an earlier one wrote.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, de};

use crate::domain::Invalid;

/// A type whose `Deserialize` enforces a limit on input.
pub trait Stored: Sized {
    fn deserialize_stored<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error>;
}

/// For `#[serde(deserialize_with = "stored")]`, on each such field of a struct that is stored.
pub fn stored<'de, T: Stored, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    T::deserialize_stored(input)
}

/// Reads the stored form of a `$type(Inner)` as any `Inner`.
macro_rules! stored_as_inner {
    ($type:ty) => {
        impl $crate::domain::Stored for $type {
            fn deserialize_stored<'de, D: serde::Deserializer<'de>>(
                input: D,
            ) -> Result<Self, D::Error> {
                serde::Deserialize::deserialize(input).map(Self)
            }
        }
    };
}

pub(crate) use stored_as_inner;

/// Reads a JSON string with `read`.
pub fn stored_text<'de, T, D: Deserializer<'de>>(
    input: D,
    read: fn(&str) -> Result<T, Invalid>,
) -> Result<T, D::Error> {
    #[derive(Deserialize)]
    struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);
    read(&Borrowed::deserialize(input)?.0).map_err(de::Error::custom)
}

impl<T: Stored> Stored for Option<T> {
    fn deserialize_stored<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(bound = "")]
        struct Present<T: Stored>(#[serde(deserialize_with = "stored")] T);
        Ok(Option::<Present<T>>::deserialize(input)?.map(|it| it.0))
    }
}
