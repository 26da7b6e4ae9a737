//! What is kept under each `Idempotency-Key`.

use sqlx::FromRow;

use super::{Connection, Document};
use crate::{domain::Revision, error::Result};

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
    document: Vec<u8>,
}

/// With the fingerprint of the request that it is for.
pub async fn read(
    connection: &mut Connection,
    revision: &Revision,
    key: &str,
) -> Result<Option<(Vec<u8>, Kept)>> {
    let query = sqlx::query(
        "SELECT fingerprint, version, document FROM idempotency
         WHERE user_id = $1 AND key = $2 AND created_ms > $3",
    );
    let query = query.bind(&revision.user).bind(key).bind(revision.at.plus_ms(-KEPT_MS));
    Ok(connection.row(query).await?.map(|KeptRow { fingerprint, version, document }| {
        let kept = match version {
            NO_VERSION => Kept::Plan(document),
            _ => Kept::Reply(Document { version, body: document.into(), ..Document::default() }),
        };
        (fingerprint, kept)
    }))
}

pub async fn save(
    connection: &mut Connection,
    revision: &Revision,
    request: &Idempotency,
    kept: &Kept,
) -> Result<()> {
    let (version, document) = match kept {
        Kept::Reply(reply) => (reply.version, &reply.body[..]),
        Kept::Plan(json) => (NO_VERSION, &json[..]),
    };
    let query = sqlx::query(
        "INSERT INTO idempotency (user_id, key, fingerprint, version, document, created_ms)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (user_id, key) DO UPDATE
         SET fingerprint = $3, version = $4, document = $5, created_ms = $6",
    );
    let query = query.bind(&revision.user).bind(&request.key).bind(&request.fingerprint);
    connection.execute(query.bind(version).bind(document).bind(revision.at)).await
}
