//! Running statements on one connection. One that is left in the middle of something is closed.

use std::{sync::Arc, time::Duration};

use deadpool::managed::Object;
use prometheus_client::metrics::counter::Counter;
use sqlx::{
    AssertSqlSafe, Connection as _, Execute, Executor, PgConnection, Row as _, postgres::PgRow,
};
use tokio::time::timeout;

use super::{
    connector::Connector,
    failure,
    monitor::Monitor,
    slots::{Slot, Slots},
    statement::{Row, Statement},
};
use crate::{
    error::{Error, Result, Unavailable},
    shares::{self, Held},
};

/// A little longer than `statement_timeout`, so that it only ends a wait on a silent link.
const QUERY_TIMEOUT: Duration = Duration::from_secs(6);

pub struct Connection {
    slot: Option<Slot>,
    /// Its place in the share of the request's caller.
    of_share: Option<Held>,
    slots: Arc<Slots>,
    monitor: Arc<Monitor>,
    queries: Option<Counter>,
    is_busy: bool,
    in_transaction: bool,
}

/// The rows of several statements that went in one round trip, to be read in order.
pub struct Rows(std::vec::IntoIter<PgRow>);

impl Connection {
    pub(super) fn new(
        slot: Slot,
        of_share: Option<Held>,
        slots: Arc<Slots>,
        monitor: Arc<Monitor>,
        queries: Option<Counter>,
    ) -> Self {
        Self {
            slot: Some(slot),
            of_share,
            slots,
            monitor,
            queries,
            is_busy: false,
            in_transaction: false,
        }
    }

    pub async fn rows<T: Row>(&mut self, statement: Statement<'_>) -> Result<Vec<T>> {
        self.fetch(statement).await?.rest()
    }

    pub async fn row<T: Row>(&mut self, statement: Statement<'_>) -> Result<Option<T>> {
        Ok(self.rows(statement).await?.pop())
    }

    /// For a statement whose rows may be very large. It is given the most bytes that it may yield, and its first
    /// column says how many it needs. If that is more than a little, it runs again once they are reserved.
    pub async fn large_rows<T: Row>(
        &mut self,
        most_bytes: usize,
        statement: impl Fn(i64) -> Statement<'static>,
    ) -> Result<Vec<T>> {
        const A_LITTLE: usize = 1024 * 1024;
        let with_room = |bytes: usize| statement(bytes.try_into().unwrap_or(i64::MAX));
        let rows = self.fetch(with_room(A_LITTLE)).await?;
        let needed = rows.0.as_slice().first().and_then(|row| row.try_get::<i64, _>(0).ok());
        let needed = needed.and_then(|it| usize::try_from(it).ok()).unwrap_or(0);
        if needed <= A_LITTLE || needed > most_bytes {
            return rows.rest();
        }
        shares::reserve_for_json(needed).await?;
        self.rows(with_room(most_bytes)).await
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
        let changed = changed.map_err(|error| self.failure(&error))?.rows_affected();
        self.done(is_enclosed).await?;
        Ok(changed)
    }

    /// Begins a transaction, unless one is open, and runs `statements` in the same round trip. They can
    /// take no parameters, so only numbers may be written into them.
    pub async fn in_transaction(&mut self, statements: &str) -> Result<Rows> {
        // Behind a pooler, what begins it would override the operator's setting.
        if !self.connector().has_session && self.monitor.problem() == Some(Unavailable::ReadOnly) {
            return Err(Unavailable::ReadOnly.into());
        }
        let begin = if self.in_transaction { String::new() } else { self.connector().begin() };
        self.in_transaction = true;
        self.send(AssertSqlSafe(format!("{begin} {statements}")))
            .await
            .inspect(|_| self.is_busy = false)
    }

    /// For long work between two statements, for which Postgres would end the transaction as idle.
    pub async fn keep_alive(&mut self) -> Result<()> {
        self.execute(sqlx::query("SELECT")).await
    }

    pub async fn end(mut self, commit: bool) -> Result<()> {
        self.send(if commit { "COMMIT" } else { "ROLLBACK" }).await?;
        (self.is_busy, self.in_transaction) = (false, false);
        Ok(())
    }

    /// Reserves memory for the rows before anything is made of them. It waits for that with the connection
    /// in hand, which bounds how many rows a caller can have waiting.
    async fn fetch(&mut self, statement: Statement<'_>) -> Result<Rows> {
        let is_enclosed = self.enclose().await?;
        let rows = self.send(statement).await?;
        self.done(is_enclosed).await?;
        shares::reserve_for_json(rows.bytes()).await?;
        Ok(rows)
    }

    /// A statement takes two round trips, and with no session only a transaction keeps both on one
    /// server. Returns whether it began one.
    async fn enclose(&mut self) -> Result<bool> {
        if self.in_transaction || self.connector().has_session {
            return Ok(false);
        }
        self.send(AssertSqlSafe(self.connector().begin())).await.map(|_| true)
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
        Ok(Rows(rows.map_err(|error| self.failure(&error))?.into_iter()))
    }

    fn start(&mut self) -> &mut PgConnection {
        self.queries.as_ref().map(Counter::inc);
        self.is_busy = true;
        &mut self.slot.as_mut().expect("only `drop` takes the connection").connection
    }

    fn connector(&self) -> &Connector {
        self.slots.pool.manager()
    }

    fn failure(&self, error: &sqlx::Error) -> Error {
        let error = failure::of_statement(error);
        if matches!(error, Error::Unavailable(Unavailable::ReadOnly)) {
            self.monitor.note_read_only_session();
        }
        error
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let Some(mut slot) = self.slot.take() else { return };
        if self.is_busy || self.in_transaction {
            drop(Object::take(slot.connection));
        } else if self.of_share.is_some() {
            // What the request has made them grow to would no longer be charged to anyone.
            slot.connection.shrink_buffers();
        }
    }
}

impl Rows {
    fn bytes(&self) -> usize {
        let of_value =
            |row: &PgRow, index| Some(row.try_get_raw(index).ok()?.as_bytes().ok()?.len());
        let of_row = |row: &PgRow| (0..row.len()).filter_map(|it| of_value(row, it)).sum::<usize>();
        self.0.as_slice().iter().map(of_row).sum()
    }

    pub fn next_row<T: Row>(&mut self) -> Result<T> {
        let row = self.0.next().ok_or(sqlx::Error::RowNotFound);
        row.and_then(|row| T::from_row(&row)).map_err(|error| failure::of_statement(&error))
    }

    pub fn rest<T: Row>(self) -> Result<Vec<T>> {
        self.0.map(|row| T::from_row(&row).map_err(|error| failure::of_statement(&error))).collect()
    }
}

/// Gives up on `work` as soon as Postgres is known to be down, or has been silent for too long.
async fn while_reachable<T>(monitor: &Monitor, work: impl Future<Output = T>) -> Result<T> {
    let silent = |_| Unavailable::Unreachable("it is silent".into()).into();
    tokio::select! {
        biased;
        cause = monitor.until_unreachable() => Err(cause.into()),
        done = timeout(QUERY_TIMEOUT, work) => done.map_err(silent),
    }
}
