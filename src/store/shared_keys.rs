//! The `Idempotency-Key` of a POST to what all users share. It is kept beside those of users, and as long.

use sqlx::FromRow;

use super::{
    Postgres,
    idempotency::{Idempotency, KEPT_MS},
    postgres::Statement,
};
use crate::{
    domain::{Instant, Name},
    error::Result,
};

/// What a key is unique for.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Webhook(&'a Name),
    Template(&'a Name),
}

pub struct SharedKey<'a> {
    pub postgres: &'a Postgres,
    pub subject: Subject<'a>,
    pub request: &'a Idempotency,
}

/// The request that has used a key first.
#[derive(FromRow)]
pub struct FirstUse {
    pub fingerprint: Vec<u8>,
    pub at: Instant,
    /// `None` while it has had none.
    pub reply: Option<Vec<u8>>,
}

impl SharedKey<'_> {
    /// Notes that the key is in use. Returns its earlier use, if there is one.
    pub async fn take(&self) -> Result<Option<FirstUse>> {
        let (now, fingerprint) = (Instant::now(), &self.request.fingerprint);
        let add = "INSERT INTO idempotency AS i (user_id, key, fingerprint, version, created_ms) VALUES ($1, $2, $3, 0, $4)
                   ON CONFLICT (user_id, key) DO UPDATE SET fingerprint = $3, document = NULL, created_ms = $4
                   WHERE i.created_ms <= $4 - $5";
        let read = "SELECT fingerprint, created_ms AS at, document AS reply FROM idempotency WHERE user_id = $1 AND key = $2";
        // Again, if an earlier use is refused between the two.
        loop {
            let add = self.query(add).bind(fingerprint).bind(now).bind(KEPT_MS);
            if self.postgres.rows_changed(add).await? > 0 {
                return Ok(None);
            }
            if let earlier @ Some(_) = self.postgres.row(self.query(read)).await? {
                return Ok(earlier);
            }
        }
    }

    /// Returns the reply that is kept, which is that of whichever request has ended first.
    pub async fn keep(&self, reply: Vec<u8>) -> Result<Vec<u8>> {
        let sql = "UPDATE idempotency SET document = coalesce(document, $3) WHERE user_id = $1 AND key = $2 RETURNING document";
        let kept = self.postgres.row(self.query(sql).bind(&reply)).await?;
        Ok(kept.map_or(reply, |(kept,)| kept))
    }

    pub async fn give_back(&self) -> Result<()> {
        let sql = "DELETE FROM idempotency WHERE user_id = $1 AND key = $2 AND document IS NULL";
        self.postgres.execute(self.query(sql)).await
    }

    fn query(&self, sql: &'static str) -> Statement<'static> {
        // No user id has a control character.
        let in_place_of_a_user = match self.subject {
            Subject::Webhook(name) => format!("webhook\n{name}"),
            Subject::Template(name) => format!("template\n{name}"),
        };
        sqlx::query(sql).bind(in_place_of_a_user).bind(&self.request.key)
    }
}
