//! Keeps the large members of a user's history items and replies once, however many documents have them.
//!
//! Such a member is cut into chunks at places that its content decides, so a change to it makes only the
//! chunks round that change new. What is left of the document is its *outline*. There the member is `null`,
//! followed by a line break for each chunk. Our JSON has no other line break, and an outline is still JSON.

use std::{collections::HashMap, ops::Range};

use aws_lc_rs::digest::{SHA256, digest};
use fastcdc::v2020::FastCDC;

use super::{Connection, column};
use crate::{
    domain::{Instant, UserId, wire::json::Members},
    error::{Error, Result},
    shares::off_thread_if_large,
};

/// A member that is no longer than this stays where it is.
pub const LONGEST_INLINE_BYTES: usize = 2048;
/// By how much `used_ms` may be behind, which spares most writes from updating it.
pub const USE_NOTED_WITHIN_MS: i64 = 3_600_000;

/// The start of a SHA-256. Chunks are one user's, so a collision could only harm whoever made it.
pub type Digest = [u8; 16];

pub struct Outline {
    pub json: String,
    /// In order. `None` if `json` is the whole document.
    pub chunks: Option<Vec<Digest>>,
}

/// Saves the large members of the object `json`. With names in `within`, it takes those of these members.
pub async fn save(
    connection: &mut Connection,
    user: &UserId,
    now: Instant,
    json: String,
    within: &'static [&'static str],
) -> Result<Outline> {
    if json.len() <= LONGEST_INLINE_BYTES {
        return Ok(Outline { json, chunks: None });
    }
    let (json, (outline, places)) =
        off_thread_if_large(json.len(), move || cut(&json, within).map(|it| (json, it))).await??;
    let places = Vec::from_iter(places);
    for batch in places.chunks(256) {
        let query = sqlx::query(
            "INSERT INTO chunks (user_id, digest, content, used_ms) SELECT $1, *, $4 FROM unnest($2::bytea[], $3::bytea[])
             ON CONFLICT (user_id, digest) DO UPDATE SET used_ms = $4 WHERE chunks.used_ms < $4 - $5",
        );
        let query = query.bind(user).bind(column(batch, |(digest, _)| *digest));
        let query = query.bind(column(batch, |(_, place)| &json.as_bytes()[place.clone()]));
        connection.execute(query.bind(now).bind(USE_NOTED_WITHIN_MS)).await?;
    }
    Ok(outline)
}

/// With where in `json` each of its different chunks is.
fn cut(json: &str, within: &[&str]) -> Result<(Outline, HashMap<Digest, Range<usize>>)> {
    let (mut outline, mut digests, mut places) = (String::new(), Vec::new(), HashMap::new());
    let mut copied = 0;
    for member in large_members(json, within)? {
        let start = member.as_ptr().addr() - json.as_ptr().addr();
        outline.extend([&json[copied..start], "null"]);
        for chunk in FastCDC::new(member.as_bytes(), 4096, 16_384, 65_536) {
            let place = start + chunk.offset..start + chunk.offset + chunk.length;
            let hash = digest(&SHA256, &json.as_bytes()[place.clone()]);
            let digest = *hash.as_ref().first_chunk().expect("SHA-256 has 32 bytes");
            outline.push('\n');
            digests.push(digest);
            places.insert(digest, place);
        }
        copied = start + member.len();
    }
    outline.push_str(&json[copied..]);
    Ok((Outline { json: outline, chunks: (!digests.is_empty()).then_some(digests) }, places))
}

/// Each is a part of `json`.
fn large_members<'a>(json: &'a str, within: &[&str]) -> Result<Vec<&'a str>> {
    let mut found = Vec::new();
    for (name, value) in serde_json::from_str::<Members>(json)? {
        match value.get() {
            value if value.len() <= LONGEST_INLINE_BYTES => {}
            value if within.is_empty() => found.push(value),
            value if within.contains(&name) => found.extend(large_members(value, &[])?),
            _ => {}
        }
    }
    Ok(found)
}

/// The document that `outline` and the `contents` of its chunks were cut from.
pub fn join(outline: &str, contents: Vec<Vec<u8>>) -> Result<String> {
    let damaged = || Error::Internal("a stored document lacks some of its chunks".into());
    let mut lines = outline.split('\n');
    let mut json = Vec::with_capacity(outline.len() + contents.iter().map(Vec::len).sum::<usize>());
    for content in contents {
        let line = lines.next().ok_or_else(damaged)?;
        json.extend([line.strip_suffix("null").unwrap_or(line).as_bytes(), &content].concat());
    }
    let (Some(last), None) = (lines.next(), lines.next()) else { return Err(damaged()) };
    json.extend(last.as_bytes());
    String::from_utf8(json).map_err(|_| damaged())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn text(seed: u64, length: usize) -> String {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..length).map(|_| random.choice(['a', 'é', '\n', '"', '시', 'z']).unwrap()).collect()
    }

    #[test]
    fn a_document_comes_back_byte_for_byte_and_only_whole() {
        let item = json!({"after": {"a": text(1, 90_000), "b": null, "c": text(2, 3000)},
                          "before": null, "reason": text(3, 3000)});
        let json = item.to_string();
        for (within, keeps_reason) in [(&["before", "after"][..], true), (&[], false)] {
            let (outline, places) = cut(&json, within).unwrap();
            let left: serde_json::Value = serde_json::from_str(&outline.json).unwrap();
            assert_eq!(
                (left["reason"].is_string(), &left["after"]["a"]),
                (keeps_reason, &json!(null))
            );
            let content = |it| json.as_bytes()[places[&it].clone()].to_vec();
            let contents: Vec<_> = outline.chunks.unwrap().into_iter().map(content).collect();
            assert!(join(&outline.json, contents[1..].to_vec()).is_err());
            assert_eq!(join(&outline.json, contents).unwrap(), json);
        }
    }

    #[test]
    fn an_insertion_makes_only_the_chunks_round_it_new() {
        let (start, end) = (text(1, 200_000), text(2, 200_000));
        let [before, after] = ["", "inserted"].map(|middle| {
            cut(&json!({"a": format!("{start}{middle}{end}")}).to_string(), &[]).unwrap().1
        });
        let new = after.keys().filter(|digest| !before.contains_key(*digest)).count();
        assert!(before.len() > 20 && (1..=3).contains(&new), "{new} of {}", before.len());
    }
}
