//! What reaching the stored data takes: the two servers, and what this instance keeps in memory.

use std::sync::Arc;

use super::{
    Postgres,
    cache::Cache,
    changes::Changes,
    lock::WaitingLines,
    memory::{
        index_fills::IndexFills, recent_requests::RecentRequests, templates::KnownTemplates,
        webhooks::KnownEndpoints,
    },
    redis::Address,
};
use crate::{
    config::{Database, Settings},
    domain::{Instant, access::UserPatterns},
    metrics::Metrics,
};

pub struct Store {
    pub postgres: Postgres,
    pub cache: Arc<Cache>,
    pub changes: Arc<Changes>,
    pub waiting_lines: WaitingLines,
    pub templates: KnownTemplates,
    pub endpoints: KnownEndpoints,
    pub(super) index_fills: IndexFills,
    pub(super) recent_requests: RecentRequests,
    /// Whose clock may move. Anyone else is on real time, whatever was stored for them.
    pub travel_users: UserPatterns,
    /// When this instance began to go by that.
    pub started: Instant,
}

impl Store {
    /// Connects to nothing yet.
    pub fn new(
        database: &Database,
        redis: Option<Address>,
        settings: &Settings,
        metrics: &Arc<Metrics>,
    ) -> anyhow::Result<Self> {
        let postgres = Postgres::new(database, settings.database_connections, metrics)?;
        Ok(Self {
            cache: Arc::new(Cache::new(redis, settings.cache.clone(), &postgres, metrics)),
            changes: Arc::new(Changes::new(postgres.background_pool())),
            waiting_lines: WaitingLines::default(),
            templates: KnownTemplates::new(postgres.monitor.clone()),
            endpoints: KnownEndpoints::new(postgres.monitor.clone()),
            index_fills: IndexFills::default(),
            recent_requests: RecentRequests::default(),
            travel_users: settings.access.travel_users.join(",").into(),
            started: Instant::now(),
            postgres,
        })
    }
}
