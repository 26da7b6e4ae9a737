//! The one path of every write: lock the user, apply the change, keep their deliveries and history,
//! commit, settle the cache.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use sqlx::{Row, postgres::PgRow};

use super::{
    Document, Error, Result, Store,
    cache::Invalidation,
    clock::stored::{StoredClock, stored_clocks},
    delivery::{ClockChange, Tracked, endpoints::SELECT_VERSIONS, enqueue::Collected},
    lock::{Locked, Turn},
    postgres::{pool::Connection, statement::Statement},
    request::{IDEMPOTENCY_MS, Idempotency, WriteRequest},
};
use crate::domain::{Instant, Revision, UserId, UserTime};

/// A write in progress, holding its user's lock.
pub(super) struct Transaction<'a> {
    pub connection: Connection<'a>,
    turn: Turn<'a>,
    pub store: &'a Store,
    pub request: &'a WriteRequest,
    pub revision: Revision,
    pub invalidation: Invalidation,
    /// For a move of a shared clock: the other members, who are locked too, as they were.
    pub others: Vec<UserTime>,
    /// Each user's row for their history, as JSON.
    pub history: BTreeMap<UserId, String>,
    /// The locked users whom a webhook is for, until the write has dealt with their deliveries.
    pub tracked: Vec<Tracked>,
    pub collected: Vec<Collected>,
    changed: bool,
}

impl Store {
    /// A write whose reply is given again for a repeated `Idempotency-Key`.
    pub(super) async fn write<F>(
        &self,
        request: WriteRequest,
        invalidation: Invalidation,
        change: F,
    ) -> Result<Document>
    where
        F: for<'t> FnOnce(&'t mut Transaction<'_>) -> BoxFuture<'t, Result<Document>>
            + Send
            + 'static,
    {
        let transaction = self.begin(&request, invalidation).await?;
        transaction.run(|tx| Box::pin(tx.once(change))).await
    }

    /// The same for a write that may move the user's clock, and so anyone's who shares it.
    pub(super) async fn write_clock<F>(
        &self,
        request: WriteRequest,
        invalidation: Invalidation,
        change: F,
    ) -> Result<Document>
    where
        F: for<'t> FnOnce(&'t mut Transaction<'_>) -> BoxFuture<'t, Result<Document>>
            + Send
            + 'static,
    {
        let transaction = self.begin_clock(&request, invalidation).await?;
        transaction.run(|tx| Box::pin(tx.once(change))).await
    }

    async fn begin<'a>(
        &'a self,
        request: &'a WriteRequest,
        invalidation: Invalidation,
    ) -> Result<Transaction<'a>> {
        let locked =
            self.user_turns.lock(&self.postgres, request.user.as_str(), SELECT_VERSIONS).await?;
        Transaction::new(self, request, invalidation, locked, &[]).await
    }
}

impl<'a> Transaction<'a> {
    /// `locked` has the locks of the request's user and of `others`, and its row is from [`SELECT_VERSIONS`].
    pub async fn new(
        store: &'a Store,
        request: &'a WriteRequest,
        invalidation: Invalidation,
        locked: Locked<'a>,
        others: &[UserId],
    ) -> Result<Self> {
        let Locked { turn, mut connection, version, row } = locked;
        let revision = Revision { user: request.user.clone(), version, at: Instant::now() };
        let endpoints = store.endpoints.as_of(&mut connection, row.try_get(0)?).await?;
        let mut transaction = Self {
            connection,
            turn,
            store,
            request,
            revision,
            invalidation,
            others: Vec::new(),
            history: BTreeMap::new(),
            tracked: Vec::new(),
            collected: Vec::new(),
            changed: false,
        };
        if others.is_empty() && endpoints.of(&request.user).is_empty() {
            return Ok(transaction);
        }
        let users = [std::slice::from_ref(&request.user), others].concat();
        let clocks = stored_clocks(&mut transaction.connection, &users).await?;
        let time = |it: &StoredClock| {
            store.parse_time(&it.user, &it.context, &it.offset, transaction.revision.at)
        };
        transaction.others = clocks[1..].iter().map(time).collect::<Result<_>>()?;
        Box::pin(transaction.begin_tracking(clocks, &endpoints)).await?;
        Ok(transaction)
    }

    /// Dropping this half way is as safe as a crash: the outbox finishes what was committed.
    pub async fn run<T, F>(mut self, change: F) -> Result<T>
    where
        F: for<'t> FnOnce(&'t mut Transaction<'_>) -> BoxFuture<'t, Result<T>> + Send,
    {
        let outcome = change(&mut self).await;
        if outcome.as_ref().is_err_and(Error::is_failure) {
            return outcome;
        }
        let commits = outcome.is_ok() && self.changed;
        if commits {
            self.end_tracking(ClockChange::None).await?;
            self.save_history_and_outbox().await?;
        }
        let users = self.users();
        let Self { connection, turn, store, invalidation, revision, collected, .. } = self;
        connection.end(commits).await?;
        drop(turn);
        // A refusal settles the cache too: it may be reporting the row of a writer that died.
        store.cache.settle(invalidation, commits.then_some(revision.version)).await;
        if commits {
            for user in &users {
                store.changes.announce(user);
            }
            // Only now, so that a receiver which reads the user's time finds this write.
            for collected in &collected {
                collected.mark_settled(&store.postgres).await;
                store.announce_collected(collected);
            }
        }
        outcome
    }

    /// Makes the change, unless the request's `Idempotency-Key` has had its reply.
    async fn once<F>(&mut self, change: F) -> Result<Document>
    where
        F: for<'t> FnOnce(&'t mut Transaction<'_>) -> BoxFuture<'t, Result<Document>>,
    {
        if let Some(reply) = self.replay().await? {
            return Ok(reply);
        }
        let reply = change(self).await?;
        self.remember(reply).await
    }

    /// The request's user, and then the others.
    pub fn users(&self) -> Vec<UserId> {
        let others = self.others.iter().map(|other| other.offset.user_id.clone());
        [self.request.user.clone()].into_iter().chain(others).collect()
    }

    /// A statement whose `$1` is the user.
    pub fn sql(&self, statement: &'static str) -> Statement<'static> {
        sqlx::query(statement).bind(self.request.user.as_str())
    }

    pub async fn rows(&mut self, query: Statement<'_>) -> Result<Vec<PgRow>> {
        self.connection.rows(query).await
    }

    pub async fn row(&mut self, query: Statement<'_>) -> Result<Option<PgRow>> {
        Ok(self.rows(query).await?.pop())
    }

    /// Runs a statement that changes rows.
    pub async fn save(&mut self, query: Statement<'_>) -> Result<()> {
        self.save_counting(query).await.map(drop)
    }

    /// The same, and says how many.
    pub async fn save_counting(&mut self, query: Statement<'_>) -> Result<u64> {
        let count = self.connection.execute(query).await?;
        self.changed |= count > 0;
        Ok(count)
    }

    /// Runs a statement that changes one row and returns it.
    pub async fn save_returning(&mut self, query: Statement<'_>) -> Result<PgRow> {
        self.changed = true;
        self.connection.one_row(query).await
    }

    /// Checks `If-Match` and `If-None-Match` against the version that this write replaces.
    pub fn check(&self, current: i64) -> Result<()> {
        self.check_part(current, current > 0)
    }

    /// The same for a part of a resource, which has the whole's version and may not exist.
    pub fn check_part(&self, current: i64, exists: bool) -> Result<()> {
        self.request.precondition.check(current, exists)
    }

    /// For a write whose reply vouches for earlier ones, as a replay or an erase does. If their
    /// instance died, only the outbox still knows which keys they made stale.
    pub async fn adopt_pending_keys(&mut self) -> Result<()> {
        let pending = self.sql("SELECT DISTINCT unnest(keys) FROM outbox WHERE user_id = $1");
        // Planned afresh each time: a plan kept from when the outbox was empty would scan all of it.
        for row in self.rows(pending.persistent(false)).await? {
            self.invalidation.add(row.try_get(0)?);
        }
        Ok(())
    }

    /// The reply that this request already got, if it is a repeat.
    pub async fn replay(&mut self) -> Result<Option<Document>> {
        let Some(Idempotency { key, fingerprint }) = &self.request.idempotency else {
            return Ok(None);
        };
        let query = self.sql(
            "SELECT fingerprint, version, document FROM idempotency
             WHERE user_id = $1 AND key = $2 AND created_ms > $3",
        );
        let oldest = self.revision.at.ms() - IDEMPOTENCY_MS;
        let Some(row) = self.row(query.bind(key).bind(oldest)).await? else { return Ok(None) };
        if row.try_get::<&[u8], _>(0)? != fingerprint {
            return Err(Error::IdempotencyKeyReused);
        }
        self.adopt_pending_keys().await?;
        let body = row.try_get::<Vec<u8>, _>(2)?.into();
        Ok(Some(Document { version: row.try_get(1)?, body, ..Document::default() }))
    }

    pub async fn remember(&mut self, reply: Document) -> Result<Document> {
        if let Some(Idempotency { key, fingerprint }) = &self.request.idempotency {
            let query = self.sql(
                "INSERT INTO idempotency (user_id, key, fingerprint, version, document, created_ms)
                 VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (user_id, key) DO UPDATE
                 SET fingerprint = $3, version = $4, document = $5, created_ms = $6",
            );
            let query = query.bind(key).bind(fingerprint).bind(reply.version).bind(&reply.body[..]);
            self.save(query.bind(self.revision.at.ms())).await?;
        }
        Ok(reply)
    }

    async fn save_history_and_outbox(&mut self) -> Result<()> {
        let query = self.sql(
            "WITH recorded AS (
                 INSERT INTO history (user_id, version, document, created_ms)
                 SELECT user_id, $2, document, $4 FROM unnest($5::text[], $6::text[]) AS new (user_id, document)
             ) INSERT INTO outbox (user_id, id, keys, created_ms) VALUES ($1, $2, $3, $4)",
        );
        let query = query.bind(self.revision.version).bind(self.invalidation.keys());
        let (users, documents): (Vec<_>, Vec<_>) =
            self.history.iter().map(|(user, json)| (user.as_str(), json.as_str())).unzip();
        self.connection
            .execute(query.bind(self.revision.at.ms()).bind(users).bind(documents))
            .await
            .map(drop)
    }
}
