//! What an instance knows about the cache, and whether it may serve hits now.

use std::{sync::Arc, time::Duration};

use tokio::sync::Semaphore;

use super::{
    Coalescer, Read, Source, StampedLink,
    lease::{LEASE, Lease},
    load::Loader,
    outbox::SettledRows,
};
use crate::{
    config::{CacheSettings, RedisServers},
    metrics::{Metrics, ReadLabels},
    store::{
        Result,
        document::Document,
        postgres::pool::Postgres,
        redis::{
            address::Address,
            link::{CONNECTIONS, Link},
            monitor::Redis,
        },
        workers::Workers,
    },
};

/// How long a token lasts if its holder never fills the key.
pub const TOKEN_TTL_MS: u32 = 5000;

pub struct Cache {
    pub(super) settings: CacheSettings,
    /// `None` when the service runs uncached.
    pub(super) redis: Option<Arc<Redis>>,
    pub(super) postgres: Postgres,
    pub(super) loader: Arc<Loader>,
    pub(super) lease: Lease,
    pub(super) settled: SettledRows,
    pub(super) loads: Coalescer<Result<Read<Document>>>,
    /// A long queue of large replies would outlast Redis's time-out, and break the link for all.
    pub(super) large_lookups: Semaphore,
    pub(super) metrics: Arc<Metrics>,
}

impl Cache {
    pub async fn open(
        redis: &RedisServers,
        settings: CacheSettings,
        postgres: &Postgres,
        metrics: &Arc<Metrics>,
        workers: &Workers,
    ) -> anyhow::Result<Arc<Self>> {
        let cache = Arc::new(Self {
            redis: Address::new(redis)?
                .map(|address| Redis::start(address, &settings.key_prefix, workers)),
            settings,
            postgres: postgres.clone(),
            loader: Loader::start(postgres.clone(), workers),
            lease: Lease::default(),
            settled: SettledRows::new(postgres.batch_pool()),
            loads: Coalescer::default(),
            large_lookups: Semaphore::new(16),
            metrics: metrics.clone(),
        });
        if cache.redis.is_none() {
            tracing::warn!("running uncached, with no rate limits: there is no Redis");
        }
        workers.start("outbox sweep", &cache, Self::sweep_forever);
        workers.start("outbox clearing", &cache, async |cache: Arc<Self>| {
            cache.settled.delete_forever().await;
        });
        // Waits briefly for the lease, so that the first requests find the cache working.
        let started = tokio::time::Instant::now();
        while cache.lease.held().is_none() && started.elapsed() < 2 * LEASE {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(cache)
    }

    pub async fn close(&self) {
        self.settled.delete().await;
    }

    pub fn link(&self) -> Option<Arc<Link>> {
        self.redis.as_ref()?.link()
    }

    /// The link, if its hits may be served. Call this before the GET, never after.
    pub fn trusted_link(&self) -> Option<Arc<StampedLink>> {
        self.lease.held()?.link.clone().filter(|link| link.is_usable())
    }

    /// The link, if unverified hits are allowed while Postgres is down and the last known term names its server.
    pub(super) fn unverified_link(&self) -> Option<StampedLink> {
        let last =
            self.lease.last_held()?.link.clone().filter(|_| self.settings.serve_unverified)?;
        let link = self.link().filter(|link| link.server_id == last.server_id)?;
        Some(StampedLink { link, stamp: last.stamp.clone() })
    }

    /// `None` when the service runs uncached.
    pub fn is_connected(&self) -> Option<bool> {
        self.redis.as_ref().map(|redis| redis.link().is_some())
    }

    pub fn redis_problem(&self) -> Option<String> {
        self.redis.as_ref()?.problem()
    }

    pub fn update_gauges(&self) {
        self.metrics.cache_trusted.set(self.trusted_link().is_some().into());
        self.metrics.redis_connections.set(self.link().map_or(0, |_| CONNECTIONS));
    }

    pub(super) fn count(&self, resource: &'static str, source: Source) {
        let result = match source {
            Source::Hit => "hit",
            Source::Miss => "miss",
            Source::Bypass => "bypass",
            Source::Unverified => "unverified",
        };
        self.metrics.cache_reads.get_or_create(&ReadLabels { resource, result }).inc();
    }
}
