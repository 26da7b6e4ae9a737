//! Pools of connections to Postgres, in which every wait is bounded.
//!
//! The pool is deadpool's rather than sqlx's, which pings on every acquire and release, and waits
//! for the second ping without a time-out.

use std::sync::Arc;

use serde::Serialize;
use sqlx::postgres::{PgListener, PgPoolOptions};

use super::{
    connection::Connection,
    connector::Connector,
    monitor::Monitor,
    slots::Slots,
    statement::{Row, Statement},
};
use crate::{
    config::Database,
    domain::{Item, Limit, Page, time::real::REAL_TIME},
    error::Result,
    metrics::{Metrics, PoolLabels},
    shares::{self, Resource},
};

#[derive(Clone)]
pub struct Postgres {
    slots: Arc<Slots>,
    direct: Arc<Connector>,
    pub monitor: Arc<Monitor>,
    /// Absent for background work, which would drown out the queries that requests cause.
    metrics: Option<Arc<Metrics>>,
}

impl Postgres {
    pub fn new(database: &Database, size: u16, metrics: &Arc<Metrics>) -> anyhow::Result<Self> {
        let connector = Connector::new(database)?;
        Ok(Self {
            monitor: Arc::new(Monitor::new(connector.clone())),
            direct: Arc::new(connector.clone().direct(database)?),
            slots: Slots::new(connector, size),
            metrics: Some(metrics.clone()),
        })
    }

    /// The same database over one connection of its own, for background work.
    pub fn background_pool(&self) -> Self {
        Self { slots: Slots::new(Connector::clone(&self.direct), 1), ..self.without_metrics() }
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
        self.slots.pool.status().max_size
    }

    pub async fn connection(&self) -> Result<Connection> {
        let take = async {
            let of_share = shares::take(Resource::PostgresConnections).await?;
            let slot = self.slots.take().await?;
            let queries = self.metrics.as_ref().map(|it| it.postgres_queries.clone());
            Ok(Connection::new(slot, of_share, self.slots.clone(), self.monitor.clone(), queries))
        };
        tokio::select! {
            biased;
            cause = self.monitor.until_unreachable() => Err(cause.into()),
            taken = Box::pin(take) => taken,
        }
    }

    pub async fn rows<T: Row>(&self, statement: Statement<'_>) -> Result<Vec<T>> {
        self.connection().await?.rows(statement).await
    }

    pub async fn row<T: Row>(&self, statement: Statement<'_>) -> Result<Option<T>> {
        self.connection().await?.row(statement).await
    }

    pub async fn one_row<T: Row>(&self, statement: Statement<'_>) -> Result<T> {
        self.connection().await?.one_row(statement).await
    }

    pub async fn execute(&self, statement: Statement<'_>) -> Result<()> {
        self.connection().await?.execute(statement).await
    }

    pub async fn rows_changed(&self, statement: Statement<'_>) -> Result<u64> {
        self.connection().await?.rows_changed(statement).await
    }

    /// Tells an outage from a failure that one user's rows have caused.
    pub async fn check_takes_writes(&self) -> Result<()> {
        self.execute(sqlx::query("SELECT nextval('versions')")).await
    }

    /// For a statement that yields `position` and `json`, in order, and whose last parameter is its LIMIT.
    pub async fn page<P: Serialize>(&self, statement: Statement<'_>, limit: Limit) -> Result<Page>
    where
        Item<P>: Row,
    {
        Ok(Page::new::<P>(self.rows(statement.bind(i64::from(limit.to_fetch()))).await?, limit))
    }

    pub fn update_gauges(&self) {
        let Some(metrics) = &self.metrics else { return };
        metrics.clock_skew.set(REAL_TIME.skew().as_secs_f64());
        metrics.clock_corrected.set(REAL_TIME.is_corrected().into());
        metrics.postgres_up.set(self.monitor.problem().is_none().into());
        let (pool, waiting) = (self.slots.pool.status(), self.slots.waiting());
        let busy = pool.size - pool.available;
        for (state, count) in [("idle", pool.available), ("busy", busy), ("waiting", waiting)] {
            let gauge = metrics.postgres_pool.get_or_create(&PoolLabels { state });
            gauge.set(count.try_into().unwrap_or(i64::MAX));
        }
    }
}
