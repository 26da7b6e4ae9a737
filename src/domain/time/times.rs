//! A user's own times of day, such as when they wake, which schedule items can follow.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type, schema::SchemaType},
};

use crate::domain::{Invalid, Patch, TimeOfDay, quoted, refuse};

const MAX_TIMES: usize = 16;
const NAME: &str = "a name of 1 to 64 of a-z, 0-9 and _";

/// Up to 16 of the user's own times of day. A name is 1 to 64 of `a-z`, `0-9` and `_`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(value_type = BTreeMap<String, TimeOfDay>, examples(json!({"wake": "06:30", "bed": "23:00"})))]
pub struct Times(Arc<BTreeMap<String, TimeOfDay>>);

#[derive(Debug, Default, Deserialize)]
pub struct TimesInput(BTreeMap<String, Option<TimeOfDay>>);

impl ToSchema for TimesInput {}

impl PartialSchema for TimesInput {
    fn schema() -> RefOr<Schema> {
        let time =
            ObjectBuilder::new().schema_type(SchemaType::from_iter([Type::String, Type::Null]));
        ObjectBuilder::new()
            .description(Some(
                "Up to 16 of the user's own times of day, for schedule items to follow. \
                 A name is 1 to 64 of `a-z`, `0-9` and `_`, and a `null` removes it.",
            ))
            .additional_properties(Some(time))
            .examples([serde_json::json!({"wake": "06:30"})])
            .into()
    }
}

pub fn check_name(name: &str) -> Result<(), Invalid> {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
    if !(1..=64).contains(&name.len()) || !name.bytes().all(is_allowed) {
        refuse!("{} is not {NAME}", quoted(name));
    }
    Ok(())
}

impl Times {
    pub fn get(&self, name: &str) -> Option<TimeOfDay> {
        self.0.get(name).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn check(&self) -> Result<(), Invalid> {
        if self.0.len() > MAX_TIMES {
            refuse!("the limit is {MAX_TIMES} times");
        }
        self.0.keys().try_for_each(|name| check_name(name))
    }

    /// These with a merge patch laid over them.
    pub fn patched(mut self, patch: Patch<TimesInput>) -> Result<Self, Invalid> {
        let Some(changes) = patch.apply(Some(TimesInput::default()), |changes| changes) else {
            return Ok(Self::default());
        };
        for (name, time) in changes.0 {
            check_name(&name)?;
            self.set(&name, time);
        }
        self.check().map(|()| self)
    }

    /// Does nothing if a new name would pass the limit.
    pub fn set_if_room(&mut self, name: &str, time: Option<TimeOfDay>) {
        if self.0.len() < MAX_TIMES || self.0.contains_key(name) {
            self.set(name, time);
        }
    }

    fn set(&mut self, name: &str, time: Option<TimeOfDay>) {
        let times = Arc::make_mut(&mut self.0);
        match time {
            Some(time) => times.insert(name.to_owned(), time),
            None => times.remove(name),
        };
    }

    /// The names that have another time in `other`, or that only one of the two has.
    pub fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let added = other.0.keys().filter(|name| self.get(name).is_none());
        let changed = self.0.keys().filter(|name| self.get(name) != other.get(name));
        changed.chain(added).map(String::as_str)
    }
}
