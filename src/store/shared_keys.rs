//! The `Idempotency-Key` of a POST to what all users share. It is kept beside those of users, and as long.

use sqlx::FromRow;

use super::{
    Connection, Postgres,
    idempotency::{Idempotency, KEPT_MS},
    postgres::Statement,
};
use crate::{
    domain::{Instant, Name},
    error::Result,
};

/// What a key is unique for.
#[derive(Clone, Copy)]
pub enum KeyOwner<'a> {
    Webhook(&'a Name),
    Template(&'a Name),
}

impl KeyOwner<'_> {
    /// No user id has a control character.
    fn in_place_of_a_user(self) -> String {
        match self {
            Self::Webhook(name) => format!("webhook\n{name}"),
            Self::Template(name) => format!("template\n{name}"),
        }
    }
}

/// Forgets the keys of a deleted template or webhook, so that another of the same name starts afresh.
pub async fn delete_all(connection: &mut Connection, owner: KeyOwner<'_>) -> Result<()> {
    let query = sqlx::query("DELETE FROM idempotency WHERE user_id = $1");
    connection.execute(query.bind(owner.in_place_of_a_user())).await
}

pub struct SharedKey<'a> {
    pub postgres: &'a Postgres,
    pub owner: KeyOwner<'a>,
    pub request: &'a Idempotency,
}

/// The request that has used a key first.
#[derive(FromRow)]
pub struct FirstUse {
    pub is_same_request: bool,
    pub at: Instant,
    /// `None` while it has had none.
    pub reply: Option<Vec<u8>>,
}

impl SharedKey<'_> {
    /// Notes that the key is in use. Returns its earlier use, if there is one.
    pub async fn take(&self) -> Result<Option<FirstUse>> {
        let add = "INSERT INTO idempotency AS i (user_id, key, fingerprint, version, created_ms) VALUES ($1, $2, $3, 0, $4)
                   ON CONFLICT (user_id, key) DO UPDATE SET fingerprint = $3, version = 0, document = NULL, created_ms = $4
                   WHERE i.created_ms <= $4 - $5";
        let read = "SELECT fingerprint = $3 AS is_same_request, created_ms AS at, document AS reply
                    FROM idempotency WHERE user_id = $1 AND key = $2";
        // Again, if an earlier use is refused between the two.
        loop {
            let add = self.query(add).bind(Instant::now()).bind(KEPT_MS);
            if self.postgres.rows_changed(add).await? > 0 {
                return Ok(None);
            }
            if let earlier @ Some(_) = self.postgres.row(self.query(read)).await? {
                return Ok(earlier);
            }
        }
    }

    /// In the transaction that applies the request as `version`. Returns false if an earlier one already has.
    pub async fn mark_applied(&self, connection: &mut Connection, version: i64) -> Result<bool> {
        // The row is gone if a request with the same key has been refused meanwhile.
        let sql = "INSERT INTO idempotency AS i (user_id, key, fingerprint, version, created_ms) VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (user_id, key) DO UPDATE SET version = coalesce(nullif(i.version, 0), $4)
                   WHERE i.fingerprint = $3 RETURNING version <> $4";
        let query = self.query(sql).bind(version).bind(Instant::now());
        Ok(connection.row(query).await? != Some((true,)))
    }

    /// Returns the reply that is kept, which is that of whichever request has ended first.
    pub async fn keep(&self, reply: Vec<u8>) -> Result<Vec<u8>> {
        let sql = "UPDATE idempotency SET document = coalesce(document, $4)
                   WHERE user_id = $1 AND key = $2 AND fingerprint = $3 RETURNING document";
        let kept = self.postgres.row(self.query(sql).bind(&reply)).await?;
        Ok(kept.map_or(reply, |(kept,)| kept))
    }

    pub async fn give_back(&self) -> Result<()> {
        let sql = "DELETE FROM idempotency WHERE user_id = $1 AND key = $2 AND fingerprint = $3
                   AND version = 0 AND document IS NULL";
        self.postgres.execute(self.query(sql)).await
    }

    fn query(&self, sql: &'static str) -> Statement<'static> {
        let Idempotency { key, fingerprint } = self.request;
        sqlx::query(sql).bind(self.owner.in_place_of_a_user()).bind(key).bind(fingerprint)
    }
}
