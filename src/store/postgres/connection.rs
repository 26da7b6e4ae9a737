//! Running statements on one connection. One that is left in the middle of something is closed.

use std::{sync::Arc, time::Duration};

use deadpool::managed::{Object, Pool};
use prometheus_client::metrics::counter::Counter;
use sqlx::{AssertSqlSafe, Execute, Executor, PgConnection, postgres::PgRow};
use tokio::time::timeout;

use super::{
    connector::Connector,
    monitor::Monitor,
    statement::{Row, Statement},
};
use crate::error::{Error, Overload, Result};

/// A little longer than `statement_timeout`, so that it only ends a wait on a silent link.
const QUERY_TIMEOUT: Duration = Duration::from_secs(6);

pub struct Connection {
    object: Option<Object<Connector>>,
    pool: Pool<Connector>,
    monitor: Arc<Monitor>,
    queries: Option<Counter>,
    is_busy: bool,
    in_transaction: bool,
}

/// The rows of several statements that went in one round trip, to be read in order.
pub struct Rows(std::vec::IntoIter<PgRow>);

impl Connection {
    pub(super) fn new(
        object: Object<Connector>,
        pool: Pool<Connector>,
        monitor: Arc<Monitor>,
        queries: Option<Counter>,
    ) -> Self {
        Self { object: Some(object), pool, monitor, queries, is_busy: false, in_transaction: false }
    }

    pub async fn rows<T: Row>(&mut self, statement: Statement<'_>) -> Result<Vec<T>> {
        self.fetch(statement).await?.rest()
    }

    pub async fn row<T: Row>(&mut self, statement: Statement<'_>) -> Result<Option<T>> {
        Ok(self.rows(statement).await?.pop())
    }

    /// For a statement that always yields a row.
    pub async fn one_row<T: Row>(&mut self, statement: Statement<'_>) -> Result<T> {
        self.fetch(statement).await?.next_row()
    }

    /// For a statement that yields one column.
    pub async fn values<T>(&mut self, statement: Statement<'_>) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        Ok(self.rows(statement).await?.into_iter().map(|(value,)| value).collect())
    }

    /// For a statement that yields one column of one row.
    pub async fn value<T>(&mut self, statement: Statement<'_>) -> Result<T>
    where
        (T,): Row,
    {
        self.one_row(statement).await.map(|(value,)| value)
    }

    pub async fn execute(&mut self, statement: Statement<'_>) -> Result<()> {
        self.rows_changed(statement).await.map(drop)
    }

    pub async fn rows_changed(&mut self, statement: Statement<'_>) -> Result<u64> {
        let (monitor, is_enclosed) = (self.monitor.clone(), self.enclose().await?);
        let changed = while_reachable(&monitor, self.start().execute(statement)).await?;
        let changed = changed.map_err(|error| failure(&error))?.rows_affected();
        self.done(is_enclosed).await?;
        Ok(changed)
    }

    /// Begins a transaction, unless one is open, and runs `statements` in the same round trip. They can
    /// take no parameters, so only numbers may be written into them.
    pub async fn in_transaction(&mut self, statements: &str) -> Result<Rows> {
        let begin = if self.in_transaction { String::new() } else { self.pool.manager().begin() };
        self.in_transaction = true;
        self.send(AssertSqlSafe(format!("{begin} {statements}")))
            .await
            .inspect(|_| self.is_busy = false)
    }

    pub async fn end(mut self, commit: bool) -> Result<()> {
        self.send(if commit { "COMMIT" } else { "ROLLBACK" }).await?;
        (self.is_busy, self.in_transaction) = (false, false);
        Ok(())
    }

    async fn fetch(&mut self, statement: Statement<'_>) -> Result<Rows> {
        let is_enclosed = self.enclose().await?;
        let rows = self.send(statement).await?;
        self.done(is_enclosed).await?;
        Ok(rows)
    }

    /// A statement takes two round trips, and with no session only a transaction keeps both on one
    /// server. Returns whether it began one.
    async fn enclose(&mut self) -> Result<bool> {
        if self.in_transaction || self.pool.manager().has_session {
            return Ok(false);
        }
        self.send(AssertSqlSafe(self.pool.manager().begin())).await.map(|_| true)
    }

    async fn done(&mut self, is_enclosed: bool) -> Result<()> {
        if is_enclosed {
            self.send("COMMIT").await?;
        }
        self.is_busy = false;
        Ok(())
    }

    async fn send<'q>(&mut self, sql: impl Execute<'q, sqlx::Postgres> + 'q) -> Result<Rows> {
        let monitor = self.monitor.clone();
        let rows = while_reachable(&monitor, self.start().fetch_all(sql)).await?;
        Ok(Rows(rows.map_err(|error| failure(&error))?.into_iter()))
    }

    fn start(&mut self) -> &mut PgConnection {
        self.queries.as_ref().map(Counter::inc);
        self.is_busy = true;
        self.object.as_mut().expect("only `drop` takes the connection")
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.is_busy || self.in_transaction {
            drop(self.object.take().map(Object::take));
        }
    }
}

impl Rows {
    pub fn next_row<T: Row>(&mut self) -> Result<T> {
        let row = self.0.next().ok_or(sqlx::Error::RowNotFound);
        row.and_then(|row| T::from_row(&row)).map_err(|error| failure(&error))
    }

    pub fn rest<T: Row>(self) -> Result<Vec<T>> {
        self.0.map(|row| T::from_row(&row).map_err(|error| failure(&error))).collect()
    }
}

/// Gives up on `work` as soon as Postgres is known to be down, or has been silent for too long.
pub async fn while_reachable<T>(monitor: &Monitor, work: impl Future<Output = T>) -> Result<T> {
    tokio::select! {
        biased;
        () = monitor.until_unreachable() => Err(Error::Unavailable("it is down".into())),
        done = timeout(QUERY_TIMEOUT, work) => done.map_err(|_| Error::Unavailable("it is silent".into())),
    }
}

fn failure(error: &sqlx::Error) -> Error {
    /// Connection lost, a standby, a read-only or timed-out session, out of resources, shutting down.
    const UNAVAILABLE_CLASSES: [&str; 5] = ["08", "0A", "25", "53", "57"];
    const LOCK_NOT_AVAILABLE: &str = "55P03";
    const DEADLOCK_DETECTED: &str = "40P01";
    const QUERY_CANCELED: &str = "57014";
    let code = error.as_database_error().and_then(sqlx::error::DatabaseError::code);
    match (error, code.as_deref()) {
        (_, Some(LOCK_NOT_AVAILABLE | DEADLOCK_DETECTED)) => {
            Error::Overloaded(Overload::LockTimeout)
        }
        (_, Some(QUERY_CANCELED)) => Error::Overloaded(Overload::StatementTimeout),
        (_, Some(code)) if UNAVAILABLE_CLASSES.iter().any(|it| code.starts_with(it)) => {
            Error::Unavailable(error.to_string())
        }
        (sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::Protocol(_), _) => {
            Error::Unavailable(error.to_string())
        }
        _ => Error::Internal(error.to_string()),
    }
}
