//! The names that callers choose: users, timelines, entries and templates.

use std::{fmt, str::FromStr, sync::Arc};

use aws_lc_rs::digest::{SHA256, digest};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserializer, Serialize};
use sqlx::{
    Type,
    postgres::{PgHasArrayType, PgTypeInfo},
};
use utoipa::ToSchema;

use super::{Invalid, Stored, deserialize_from_text, quoted, wire::stored::stored_text};

/// Your own id for a user: 1 to 256 bytes with no control characters, case-sensitive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ToSchema, Type)]
#[sqlx(transparent, no_pg_array)]
#[schema(value_type = String, min_length = 1, max_length = 256, examples("qa-1"))]
pub struct UserId(Arc<str>);

/// An entry's id within its timeline: 1 to 256 bytes with no control characters, case-sensitive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ToSchema, Type)]
#[sqlx(transparent, no_pg_array)]
#[schema(value_type = String, min_length = 1, max_length = 256, examples("r1"))]
pub struct EntryId(Arc<str>);

/// The name of one of a user's timelines.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ToSchema, Type)]
#[sqlx(transparent, no_pg_array)]
#[schema(value_type = String, pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$", examples("trial"))]
pub struct RefType(Arc<str>);

/// The name of something that all users share, such as a template.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ToSchema, Type)]
#[sqlx(transparent, no_pg_array)]
#[schema(value_type = String, pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$", examples("cbti"))]
pub struct Name(Arc<str>);

impl EntryId {
    pub fn used_twice(&self) -> Invalid {
        let id = quoted(self.as_str());
        let rule = "ids must be unique among entries and schedule items";
        Invalid::field("id", format!("{id} is used twice; {rule}"))
    }

    pub fn random() -> Self {
        Self(uuid::Uuid::new_v4().to_string().into())
    }
}

/// 24 characters of a SHA-256 of `text`, for an id that must be the same whenever it is made.
pub fn short_digest(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(&digest(&SHA256, text.as_bytes()).as_ref()[..18])
}

const OPAQUE: &str = "a string of 1 to 256 bytes with no control characters";
const NAME: &str = "1 to 64 of A-Z a-z 0-9 . _ -, starting with a letter or digit";

fn is_opaque(text: &str) -> bool {
    (1..=256).contains(&text.len()) && !text.chars().any(char::is_control)
}

/// A name has no colon, so `{userId}:{refType}` in a Redis key splits in only one way.
fn is_name(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

macro_rules! id {
    ($type:ident, $is_valid:ident, $expected:ident) => {
        impl $type {
            /// An id that was checked when it was stored.
            pub fn from_stored(text: &str) -> Self {
                Self(text.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $type {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                if $is_valid(text) {
                    Ok(Self(text.into()))
                } else {
                    Err(Invalid::new(format!("{} is not {}", quoted(text), $expected)))
                }
            }
        }

        impl Stored for $type {
            fn deserialize_stored<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                stored_text(input, |text| Ok(Self::from_stored(text)))
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        impl PgHasArrayType for $type {
            fn array_type_info() -> PgTypeInfo {
                String::array_type_info()
            }
        }

        deserialize_from_text!($type, $expected);
    };
}

id!(UserId, is_opaque, OPAQUE);
id!(EntryId, is_opaque, OPAQUE);
id!(RefType, is_name, NAME);
id!(Name, is_name, NAME);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn user_ids_are_measured_in_bytes_and_hold_no_control_characters() {
        assert!("é".repeat(128).parse::<UserId>().is_ok());
        for bad in ["", "a\nb", "a\0", "a\u{85}", &"é".repeat(129)] {
            assert!(bad.parse::<UserId>().is_err(), "{bad:?}");
        }
    }

    #[test]
    fn ref_types_cannot_collide_in_a_key() {
        assert!("cbt-i.v2_b".parse::<RefType>().is_ok());
        for bad in ["", "a:b", ".hidden", "día", &"a".repeat(65)] {
            assert!(bad.parse::<RefType>().is_err(), "{bad:?}");
        }
    }
}
