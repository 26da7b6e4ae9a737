//! The fixed headers of a webhook. Their values are secrets, so no refusal or log repeats one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::{Invalid, quoted, refuse};

const MAX_HEADERS: usize = 16;
const MAX_NAME_BYTES: usize = 128;
pub const MAX_VALUE_BYTES: usize = 4096;

/// Those that sign a call or frame its body.
const RESERVED: [&str; 15] = [
    "webhook-id",
    "webhook-signature",
    "webhook-timestamp",
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "expect",
    "host",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// By their names, in lower case.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Headers(BTreeMap<String, String>);

impl Headers {
    /// It takes any JSON, since serde's own refusal of a wrong type would quote the value.
    pub fn read(input: &Value) -> Result<Self, Invalid> {
        let Some(given) = input.as_object() else {
            refuse!(r#"expected an object, such as {{"Authorization": "Bearer …"}}"#);
        };
        if given.len() > MAX_HEADERS {
            refuse!("the limit is {MAX_HEADERS} headers");
        }
        let mut headers = BTreeMap::new();
        for (name, value) in given {
            let lower = read_name(name)?;
            let value = read_value(value).map_err(|invalid| invalid.within(name.trim()))?;
            if headers.insert(lower, value).is_some() {
                refuse!("{} is given twice; names are the same in any letter case", quoted(name));
            }
        }
        Ok(Self(headers))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// For a receiver's reply, which may repeat a value, or only its token, or that with its punctuation escaped.
    /// Very short parts are no secrets, and hiding them would garble the reply.
    pub fn hide_in(&self, reply: String) -> String {
        let values = self.0.values().map(String::as_str);
        let parts = values
            .clone()
            .flat_map(|it| it.split(|it: char| !it.is_alphanumeric()))
            .filter(|it| it.len() >= 7);
        let words = values.clone().flat_map(str::split_whitespace).filter(|it| it.len() >= 7);
        let mut secrets: Vec<_> =
            values.filter(|it| it.len() >= 4).chain(words).chain(parts).collect();
        // One may be a part of another.
        secrets.sort_by_key(|it| std::cmp::Reverse(it.len()));
        secrets
            .into_iter()
            .fold(reply, |reply, secret| reply.replace(secret, &"*".repeat(secret.len())))
    }
}

/// A refusal does not repeat a malformed name, which may be a whole header with its value.
fn read_name(name: &str) -> Result<String, Invalid> {
    let lower = name.trim().to_ascii_lowercase();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    if !(1..=MAX_NAME_BYTES).contains(&lower.len()) || !lower.bytes().all(is_allowed) {
        refuse!(
            "a name must be 1 to {MAX_NAME_BYTES} ASCII letters, digits and marks such as -, with no colon or space"
        );
    }
    if RESERVED.contains(&lower.as_str()) {
        refuse!("{} cannot be set, since it signs or frames the call", quoted(name));
    }
    Ok(lower)
}

fn read_value(value: &Value) -> Result<String, Invalid> {
    let Some(text) = value.as_str().map(str::trim) else {
        refuse!("expected a string");
    };
    if !(1..=MAX_VALUE_BYTES).contains(&text.len()) {
        refuse!("expected 1 to {MAX_VALUE_BYTES} characters");
    }
    if !text.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') {
        refuse!("must be printable ASCII, on one line");
    }
    Ok(text.to_owned())
}
