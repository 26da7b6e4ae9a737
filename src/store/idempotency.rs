//! What is kept under each `Idempotency-Key`. A large reply is no copy of its resource: its large members
//! are in [`chunks`], and a timeline's entries stay where they are.

use serde::Serialize;
use sqlx::FromRow;

use super::{Connection, Document, chunks, timeline::earlier_entries};
use crate::{
    domain::{RefType, Revision, to_json, verbatim, wire::json::Members},
    error::Result,
    shares::off_thread_if_large,
};

pub const KEPT_MS: i64 = 24 * 3_600_000;

/// What the `version` column holds for a plan, which has none.
const NO_VERSION: i64 = -1;

#[derive(Clone, Debug)]
pub struct Idempotency {
    pub key: String,
    /// A digest of the route and the body.
    pub fingerprint: Vec<u8>,
}

pub enum Kept {
    Reply(Document),
    /// JSON that says how to go on with a request that has had no reply yet.
    Plan(Vec<u8>),
}

#[derive(FromRow)]
struct KeptRow {
    fingerprint: Vec<u8>,
    version: i64,
    /// NULL if it is large, and so has the rest.
    document: Option<Vec<u8>>,
    outline: Option<String>,
    chunks: Vec<Vec<u8>>,
    timeline_id: Option<i64>,
}

/// With the fingerprint of the request that it is for.
pub async fn read(
    connection: &mut Connection,
    Revision { user, at, .. }: &Revision,
    key: &str,
) -> Result<Option<(Vec<u8>, Kept)>> {
    let query = sqlx::query(include_str!("kept_reply.sql")).bind(user).bind(key);
    let Some(row) = connection.row(query.bind(at.plus_ms(-KEPT_MS))).await? else {
        return Ok(None);
    };
    let KeptRow { fingerprint, version, document, outline, chunks, timeline_id } = row;
    let body = match (document, timeline_id) {
        (Some(plan), _) if version == NO_VERSION => {
            return Ok(Some((fingerprint, Kept::Plan(plan))));
        }
        (Some(whole), _) => whole,
        (None, None) => chunks::join(&outline.unwrap_or_default(), chunks)?.into_bytes(),
        (None, Some(timeline)) => {
            let head = chunks::join(&outline.unwrap_or_default(), chunks)?;
            let entries = earlier_entries::at_version(connection, user, timeline, version).await?;
            let bytes = head.len() + entries.iter().map(String::len).sum::<usize>();
            off_thread_if_large(bytes, move || with_entries(&head, &entries)).await??.into_bytes()
        }
    };
    let reply = Document { version, body: body.into(), ..Document::default() };
    Ok(Some((fingerprint, Kept::Reply(reply))))
}

/// If what is `kept` is one of the user's timelines as it is stored now, `timeline` names that.
pub async fn save(
    connection: &mut Connection,
    Revision { user, at, .. }: &Revision,
    request: &Idempotency,
    kept: &Kept,
    timeline: Option<&RefType>,
) -> Result<()> {
    let query = sqlx::query(include_str!("keep_reply.sql")).bind(user).bind(&request.key);
    let (version, whole, outline, timeline) = match kept {
        Kept::Plan(json) => (NO_VERSION, Some(&json[..]), None, None),
        Kept::Reply(Document { version, body, .. })
            if body.len() <= chunks::LONGEST_INLINE_BYTES =>
        {
            (*version, Some(&body[..]), None, None)
        }
        Kept::Reply(Document { version, body, .. }) => {
            let (body, is_timeline) = (body.clone(), timeline.is_some());
            let json =
                off_thread_if_large(body.len(), move || to_store(&body, is_timeline)).await??;
            (*version, None, Some(chunks::save(connection, user, *at, json, &[]).await?), timeline)
        }
    };
    let (outline, digests) = outline.map_or((None, None), |it| (Some(it.json), it.chunks));
    let query = query.bind(&request.fingerprint).bind(version).bind(whole).bind(*at);
    connection.execute(query.bind(outline).bind(digests).bind(timeline)).await
}

/// The reply, without its entries if it is a timeline.
fn to_store(reply: &[u8], is_timeline: bool) -> Result<String> {
    let mut members: Members = serde_json::from_slice(reply)?;
    members.retain(|name, _| !(is_timeline && *name == "entries"));
    Ok(to_json(&members))
}

fn with_entries(head: &str, entries: &[String]) -> Result<String> {
    #[derive(Serialize)]
    struct Timeline<'a> {
        #[serde(flatten)]
        head: Members<'a>,
        #[serde(serialize_with = "verbatim")]
        entries: &'a [String],
    }
    Ok(to_json(&Timeline { head: serde_json::from_str(head)?, entries }))
}
