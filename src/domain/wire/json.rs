//! JSON that belongs to the caller. It is kept as text, so numbers, escapes and order survive.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;

use super::{input::Patch, stored::stored_as_inner};
use crate::domain::{Invalid, refuse};

const MAX_BYTES: usize = 8 * 1024;
const MAX_DEPTH: usize = 32;

/// Any JSON object of yours, up to 8 KiB without white space and nested up to 32 deep.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(value_type = std::collections::HashMap<String, Value>)]
pub struct JsonObject(Box<RawValue>);

impl JsonObject {
    pub fn new(json: &RawValue) -> Result<Self, Invalid> {
        if !json.get().starts_with('{') {
            refuse!("expected a JSON object");
        }
        let compact = RawValue::from_string(compact(json.get())?);
        compact.map(Self).map_err(|error| Invalid::new(error.to_string()))
    }

    pub fn bytes(&self) -> usize {
        self.0.get().len()
    }

    /// What a `metadata` field holds after `patch`, which is merged if there is something to merge with.
    pub fn patched(current: Option<Self>, patch: Patch<Self>) -> Result<Option<Self>, Invalid> {
        match (patch, current) {
            (Patch::Set(patch), Some(current)) => current.merged(&patch).map(Some),
            (patch, current) => Ok(patch.apply(current, |object| object)),
        }
    }

    /// Applies a merge patch (RFC 7396).
    fn merged(&self, patch: &Self) -> Result<Self, Invalid> {
        let merged = merge(Some(&self.0), &patch.0);
        Self::new(&merged.map_err(|error| Invalid::new(error.to_string()))?)
    }
}

impl Default for JsonObject {
    fn default() -> Self {
        Self(RawValue::from_string("{}".to_owned()).expect("an empty object is JSON"))
    }
}

impl<'de> Deserialize<'de> for JsonObject {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::new(<&RawValue>::deserialize(input)?).map_err(de::Error::custom)
    }
}

stored_as_inner!(JsonObject);

/// Drops the white space of valid JSON, so that indentation counts against no limit.
fn compact(json: &str) -> Result<String, Invalid> {
    let mut compact = String::with_capacity(json.len().min(MAX_BYTES));
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    for character in json.chars() {
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => in_string = !in_string,
            _ if in_string => {}
            '{' | '[' => depth += 1,
            '}' | ']' => depth -= 1,
            ' ' | '\t' | '\r' | '\n' => continue,
            _ => {}
        }
        compact.push(character);
        if depth > MAX_DEPTH {
            refuse!("the limit is nesting {MAX_DEPTH} deep");
        }
        if compact.len() > MAX_BYTES {
            refuse!("the limit is 8 KiB");
        }
    }
    Ok(compact)
}

fn merge(target: Option<&RawValue>, patch: &RawValue) -> serde_json::Result<Box<RawValue>> {
    type Merged = IndexMap<String, Box<RawValue>>;
    let is_object = |json: &RawValue| json.get().starts_with('{');
    if !is_object(patch) {
        return Ok(patch.to_owned());
    }
    let target = target.filter(|json| is_object(json)).map_or("{}", RawValue::get);
    let mut members: Merged = serde_json::from_str(target)?;
    for (name, value) in serde_json::from_str::<Merged>(patch.get())? {
        if value.get() == "null" {
            members.shift_remove(&name);
        } else {
            let merged = merge(members.get(&name).map(AsRef::as_ref), &value)?;
            members.insert(name, merged);
        }
    }
    to_raw_value(&members)
}

/// Our own types as JSON text.
pub fn to_json(value: &impl Serialize) -> String {
    // Most replies fit, which spares them growing step by step.
    let mut json = Vec::with_capacity(512);
    value
        .serialize(&mut serde_json::Serializer::with_formatter(&mut json, BytesAreJson))
        .expect("our types have only string keys");
    String::from_utf8(json).expect("JSON is UTF-8")
}

/// For `#[serde(serialize_with)]`, on JSON that we wrote earlier. [`to_json`] copies it unread, where
/// `RawValue` would check it again, which is a tenth of the time that a range takes.
pub fn verbatim<S: Serializer>(items: &[String], output: S) -> Result<S::Ok, S::Error> {
    struct AsBytes<'a>(&'a str);
    impl Serialize for AsBytes<'_> {
        fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            output.serialize_bytes(self.0.as_bytes())
        }
    }
    output.collect_seq(items.iter().map(|json| AsBytes(json)))
}

/// Writes the bytes that [`verbatim`] hands it as they are.
struct BytesAreJson;

impl serde_json::ser::Formatter for BytesAreJson {
    fn write_byte_array<W: Write + ?Sized>(&mut self, to: &mut W, json: &[u8]) -> io::Result<()> {
        to.write_all(json)
    }
}

/// A stored JSON object whose values are left unread. With `#[serde(flatten)]` it is part of a reply.
pub type Members<'a> = IndexMap<&'a str, &'a RawValue>;

#[cfg(test)]
mod tests {
    use super::*;

    fn object(json: &str) -> serde_json::Result<JsonObject> {
        serde_json::from_str(json)
    }

    #[test]
    fn only_white_space_between_tokens_is_dropped() {
        let given = "{ \"z\" : 1e100000,\r\n\t\"a \\\" {\": [ \"\\u0000 \\\\\", 12345678901234567890123 ] }";
        let kept = r#"{"z":1e100000,"a \" {":["\u0000 \\",12345678901234567890123]}"#;
        assert_eq!(object(given).unwrap().0.get(), kept);
    }

    #[test]
    fn limits_are_exact() {
        let nested =
            |depth: usize| format!("{{\"a\":{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
        let sized = |bytes: usize| format!("{{\"a\":   \"{}\"}}", "x".repeat(bytes - 8));
        assert!(object(&nested(32)).is_ok() && object(&sized(8192)).is_ok());
        assert!(object(&nested(33)).unwrap_err().to_string().contains("32 deep"));
        assert!(object(&sized(8193)).unwrap_err().to_string().contains("8 KiB"));
    }

    #[test]
    fn a_merge_patch_sets_merges_and_removes() {
        let target = object(r#"{"a":{"b":1,"c":2},"big":1e400,"gone":true,"list":[1]}"#).unwrap();
        let patch = object(r#"{"a":{"c":null,"d":{"e":null}},"gone":null,"list":[null]}"#).unwrap();
        let merged = r#"{"a":{"b":1,"d":{}},"big":1e400,"list":[null]}"#;
        assert_eq!(target.merged(&patch).unwrap().0.get(), merged);
    }
}
