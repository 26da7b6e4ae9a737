//! Connections to Postgres. Every wait is bounded, and a connection that was left in the middle of something is closed.
//!
//! The pool is deadpool's rather than sqlx's, which pings on every acquire and release, and waits
//! for the second ping without a time-out.

use std::{sync::Arc, time::Duration};

use deadpool::managed::{Object, Pool, PoolError, TimeoutType};
use sqlx::{
    AssertSqlSafe, Execute, Executor, PgConnection, Row,
    postgres::{PgListener, PgPoolOptions, PgRow},
};
use tokio::{sync::watch, time::timeout};

use super::{
    connector::Connector,
    monitor::{Monitor, Reconnections},
    statement::{Statement, lock_number},
};
use crate::{
    config::Database,
    domain::wire::page::{Item, Limit, Page},
    logging::Outage,
    metrics::{Metrics, PoolLabels},
    store::{Error, Result, overload::Overload, workers::Workers},
};

const MAX_WAITERS: usize = 1024;
/// A little longer than `statement_timeout`, so that it only ends a wait on a silent link.
const QUERY_TIMEOUT: Duration = Duration::from_secs(6);

static NO_CONNECTION: Outage = Outage::new("cannot open a connection to Postgres");

#[derive(Clone)]
pub struct Postgres {
    pool: Pool<Connector>,
    direct: Arc<Connector>,
    /// While this is false, requests are refused without waiting.
    reachable: watch::Receiver<bool>,
    pub reconnections: Reconnections,
    /// Absent for background work, which would drown out the queries that requests cause.
    metrics: Option<Arc<Metrics>>,
}

impl Postgres {
    pub fn open(
        database: &Database,
        size: u16,
        metrics: &Arc<Metrics>,
        workers: &Workers,
    ) -> anyhow::Result<Self> {
        let (connector, direct) =
            (Connector::new(database)?, Arc::new(Connector::direct(database)?));
        let reconnections = Reconnections::default();
        let monitor = Arc::new(Monitor::new(connector.clone(), reconnections.clone()));
        let reachable = monitor.subscribe();
        workers.start("Postgres monitor", &monitor, Monitor::run);
        Ok(Self {
            pool: connector.pool(size),
            direct,
            reachable,
            reconnections,
            metrics: Some(metrics.clone()),
        })
    }

    /// The same database over one connection of its own, for background work.
    pub fn background_pool(&self) -> Self {
        Self { pool: Connector::clone(&self.direct).pool(1), ..self.without_metrics() }
    }

    /// The same for statements that take batches of keys.
    pub fn batch_pool(&self) -> Self {
        let connector = Connector::clone(&self.direct).for_batches();
        Self { pool: connector.pool(1), ..self.without_metrics() }
    }

    /// The same pool, for background work that is too brief to need a connection of its own.
    pub fn without_metrics(&self) -> Self {
        Self { metrics: None, ..self.clone() }
    }

    /// A connection of its own that listens on `channel`.
    pub async fn listener(&self, channel: &str) -> sqlx::Result<PgListener> {
        // A listener can only be made from a pool of sqlx's.
        let pool =
            PgPoolOptions::new().max_connections(1).connect_lazy_with(self.direct.options.clone());
        let mut listener = Box::pin(PgListener::connect_with(&pool)).await?;
        listener.listen(channel).await?;
        Ok(listener)
    }

    pub fn max_connections(&self) -> usize {
        self.pool.status().max_size
    }

    pub fn is_reachable(&self) -> bool {
        *self.reachable.borrow()
    }

    pub async fn connection(&self) -> Result<Connection<'_>> {
        if self.pool.status().waiting >= MAX_WAITERS {
            return Err(Error::Overloaded(Overload::PoolQueue));
        }
        let object =
            self.while_reachable(Box::pin(self.pool.get())).await?.map_err(
                |error| match error {
                    PoolError::Timeout(TimeoutType::Wait) => {
                        Error::Overloaded(Overload::PoolTimeout)
                    }
                    other => {
                        NO_CONNECTION.failed(&other);
                        Error::Unavailable(other.to_string())
                    }
                },
            )?;
        Ok(Connection { postgres: self, object: Some(object), busy: false, in_transaction: false })
    }

    pub async fn rows(&self, query: Statement<'_>) -> Result<Vec<PgRow>> {
        self.connection().await?.rows(query).await
    }

    pub async fn one_row(&self, query: Statement<'_>) -> Result<PgRow> {
        self.connection().await?.one_row(query).await
    }

    pub async fn execute(&self, query: Statement<'_>) -> Result<u64> {
        self.connection().await?.execute(query).await
    }

    /// For a statement that yields a name and JSON, in order, and whose last parameter is its LIMIT.
    pub async fn page(&self, statement: Statement<'_>, limit: Limit) -> Result<Page> {
        let rows = self.rows(statement.bind(i64::from(limit.to_fetch()))).await?;
        let items = rows
            .iter()
            .map(|row| Ok(Item::<&str> { position: row.try_get(0)?, json: row.try_get(1)? }));
        Ok(Page::new(items.collect::<Result<_>>()?, limit))
    }

    async fn while_reachable<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let mut reachable = self.reachable.clone();
        tokio::select! {
            biased;
            _ = reachable.wait_for(|reachable| !reachable) => Err(Error::Unavailable("it is down".into())),
            done = timeout(QUERY_TIMEOUT, work) => done.map_err(|_| Error::Unavailable("it is silent".into())),
        }
    }

    pub fn update_gauges(&self) {
        let Some(metrics) = &self.metrics else { return };
        metrics.postgres_up.set(self.is_reachable().into());
        let pool = self.pool.status();
        let busy = pool.size - pool.available;
        for (state, count) in [("idle", pool.available), ("busy", busy), ("waiting", pool.waiting)]
        {
            let gauge = metrics.postgres_pool.get_or_create(&PoolLabels { state });
            gauge.set(count.try_into().unwrap_or(i64::MAX));
        }
    }
}

/// A pooled connection. Dropped in the middle of a query or a transaction, it is closed.
pub struct Connection<'a> {
    postgres: &'a Postgres,
    object: Option<Object<Connector>>,
    busy: bool,
    in_transaction: bool,
}

impl Connection<'_> {
    pub async fn rows<'q>(
        &mut self,
        query: impl Execute<'q, sqlx::Postgres> + 'q,
    ) -> Result<Vec<PgRow>> {
        let (postgres, is_enclosed) = (self.postgres, self.enclose().await?);
        let rows = postgres.while_reachable(self.start().fetch_all(query)).await??;
        self.done(is_enclosed).await?;
        Ok(rows)
    }

    /// For a statement that always yields a row.
    pub async fn one_row(&mut self, query: Statement<'_>) -> Result<PgRow> {
        Ok(self.rows(query).await?.pop().ok_or(sqlx::Error::RowNotFound)?)
    }

    /// Returns how many rows the statement changed.
    pub async fn execute<'q>(
        &mut self,
        query: impl Execute<'q, sqlx::Postgres> + 'q,
    ) -> Result<u64> {
        let (postgres, is_enclosed) = (self.postgres, self.enclose().await?);
        let changed = postgres.while_reachable(self.start().execute(query)).await??;
        self.done(is_enclosed).await?;
        Ok(changed.rows_affected())
    }

    /// A statement takes two round trips, and with no session only a transaction keeps both on one
    /// server. Returns whether it began one.
    async fn enclose(&mut self) -> Result<bool> {
        let (postgres, connector) = (self.postgres, self.postgres.pool.manager());
        if self.in_transaction || connector.has_session {
            return Ok(false);
        }
        postgres.while_reachable(self.start().execute(AssertSqlSafe(connector.begin()))).await??;
        Ok(true)
    }

    async fn done(&mut self, is_enclosed: bool) -> Result<()> {
        if is_enclosed {
            let postgres = self.postgres;
            postgres.while_reachable(self.start().execute("COMMIT")).await??;
        }
        self.busy = false;
        Ok(())
    }

    /// Begins a transaction, waits for the lock on `name` and takes a version, in one round trip.
    pub async fn begin_locked(&mut self, name: &str) -> Result<i64> {
        let lock = lock_number(name);
        let rows = self
            .begin_with(&format!("SELECT nextval('versions') FROM pg_advisory_xact_lock({lock})"))
            .await?;
        Ok(rows.first().ok_or(sqlx::Error::RowNotFound)?.try_get(0)?)
    }

    /// Begins a transaction and runs `statement` in it, in one round trip.
    pub async fn begin_with(&mut self, statement: &str) -> Result<Vec<PgRow>> {
        self.in_transaction = true;
        let begin = self.postgres.pool.manager().begin();
        self.rows(AssertSqlSafe(format!("{begin} {statement}"))).await
    }

    /// Commits if `outcome` is a success, and passes it on.
    pub async fn finish<T>(self, outcome: Result<T>) -> Result<T> {
        if !outcome.as_ref().is_err_and(Error::is_failure) {
            self.end(outcome.is_ok()).await?;
        }
        outcome
    }

    pub async fn end(mut self, commit: bool) -> Result<()> {
        self.execute(if commit { "COMMIT" } else { "ROLLBACK" }).await?;
        self.in_transaction = false;
        Ok(())
    }

    fn start(&mut self) -> &mut PgConnection {
        if let Some(metrics) = &self.postgres.metrics {
            metrics.postgres_queries.inc();
        }
        self.busy = true;
        self.object.as_mut().expect("only `drop` takes the connection")
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        if self.busy || self.in_transaction {
            drop(self.object.take().map(Object::take));
        }
    }
}
