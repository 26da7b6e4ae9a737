//! Paging. A cursor names the last item seen, not a count, so it holds while the list changes.

use std::str::FromStr;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeOwned},
};

use super::{input::deserialize_from_text, json::to_json};
use crate::domain::Invalid;

#[derive(Clone, Copy, Debug)]
pub struct Limit(u16);

impl Limit {
    pub const ONE: Self = Self(1);

    /// How many items to fetch: one more than a page, to learn whether another page follows.
    pub fn to_fetch(self) -> u16 {
        self.0 + 1
    }
}

impl Default for Limit {
    fn default() -> Self {
        Self(100)
    }
}

const LIMIT: &str = "a whole number in the range 1 to 1000";

impl FromStr for Limit {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let limit = text.trim().parse().ok().filter(|limit| (1..=1000).contains(limit));
        limit.map(Self).ok_or_else(|| Invalid::new(format!("expected {LIMIT}")))
    }
}

deserialize_from_text!(Limit, LIMIT);

/// A position in a list, opaque to callers.
#[derive(Clone, Debug)]
pub struct Cursor<P>(pub P);

impl<P: DeserializeOwned> FromStr for Cursor<P> {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let json = BASE64_URL_SAFE_NO_PAD.decode(text).ok();
        let position = json.and_then(|json| serde_json::from_slice(&json).ok());
        position.map(Self).ok_or_else(|| Invalid::new("expected a `nextCursor` of this list"))
    }
}

impl<'de, P: DeserializeOwned> Deserialize<'de> for Cursor<P> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(de::Error::custom)
    }
}

/// One item of a list: where it stands, and its JSON.
#[derive(Clone, Debug, PartialEq, Eq, sqlx::FromRow)]
pub struct Item<P> {
    pub position: P,
    pub json: String,
}

#[derive(Debug)]
pub struct Page {
    /// Each as JSON.
    pub items: Vec<String>,
    pub next_cursor: Option<String>,
}

impl Page {
    pub fn new<P: Serialize>(mut items: Vec<Item<P>>, limit: Limit) -> Self {
        let has_more = items.len() > limit.0.into();
        items.truncate(limit.0.into());
        let page = Self::cut_short(items);
        Self { next_cursor: page.next_cursor.filter(|_| has_more), ..page }
    }

    /// A page that ends after `items` though more follow, because they are large.
    pub fn cut_short<P: Serialize>(items: Vec<Item<P>>) -> Self {
        Self {
            next_cursor: items.last().map(|it| cursor(&it.position)),
            ..Self::up_to(items, None)
        }
    }

    /// A page of what a search has found, which has got as far as `last`.
    pub fn up_to<P: Serialize>(items: Vec<Item<P>>, last: Option<&P>) -> Self {
        Self { items: items.into_iter().map(|it| it.json).collect(), next_cursor: last.map(cursor) }
    }
}

fn cursor(position: &impl Serialize) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(to_json(position))
}
