//! What an instance knows about the cache, and whether it may serve hits now.

use std::{sync::Arc, time::Duration};

use super::{
    keys::{Key, Subject},
    lease::{LEASE, Lease},
    left_behind::LeftBehind,
    load::Loader,
    outbox::SettledRows,
    source::{Read, Source},
    stamp::StampedLink,
};
use crate::{
    coalesce::Coalescer,
    config::CacheSettings,
    domain::{RefType, UserId},
    error::Result,
    metrics::{Metrics, ReadLabels},
    store::{
        Document, Postgres,
        redis::{Address, Link, Redis},
    },
};

/// How long a token lasts if its holder never fills the key.
pub const TOKEN_TTL_MS: u32 = 5000;

pub struct Cache {
    settings: CacheSettings,
    /// `None` when the service runs uncached.
    pub redis: Option<Arc<Redis>>,
    /// Tells this instance's keys from all others on the same Redis.
    pub(super) keys_id: String,
    pub(super) postgres: Postgres,
    pub loader: Arc<Loader>,
    pub(super) lease: Lease,
    pub settled: Arc<SettledRows>,
    pub(super) left_behind: LeftBehind,
    pub(super) loads: Coalescer<Result<Read<Document>>>,
    pub(super) metrics: Arc<Metrics>,
}

impl Cache {
    pub fn new(
        address: Option<Address>,
        settings: CacheSettings,
        postgres: &Postgres,
        metrics: &Arc<Metrics>,
    ) -> Self {
        let number = address.as_ref().map_or(0, Address::database_number);
        let redis = address.map(|it| Arc::new(Redis::new(it, &settings.key_prefix)));
        if redis.is_none() {
            tracing::warn!("running uncached: there is no Redis");
        }
        Self {
            redis,
            keys_id: format!("{number} {}", settings.key_prefix),
            settings,
            postgres: postgres.clone(),
            loader: Arc::new(Loader::new(postgres.clone())),
            lease: Lease::default(),
            settled: Arc::new(SettledRows::new(postgres.background_pool())),
            left_behind: LeftBehind::default(),
            loads: Coalescer::default(),
            metrics: metrics.clone(),
        }
    }

    /// Waits only briefly, since Redis need not be up.
    pub async fn await_lease(&self) {
        let started = tokio::time::Instant::now();
        while self.lease.held().is_none() && started.elapsed() < 2 * LEASE {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    pub fn key_prefix(&self) -> &str {
        &self.settings.key_prefix
    }

    pub fn key(&self, subject: &'static Subject, user: &UserId, ref_type: Option<&RefType>) -> Key {
        let name = self.key_name(subject.name, user, ref_type);
        Key { name, subject, user: user.clone(), ref_type: ref_type.cloned() }
    }

    pub fn key_name(&self, subject: &str, user: &UserId, ref_type: Option<&RefType>) -> String {
        let (colon, ref_type) = ref_type.map_or(("", ""), |ref_type| (":", ref_type.as_str()));
        [self.key_prefix(), subject, ":", user.as_str(), colon, ref_type].concat()
    }

    /// "Nothing is stored", which has version 0, is kept only briefly.
    pub fn ttl_seconds(&self, subject: &Subject, version: i64) -> u32 {
        if version == 0 {
            self.settings.empty_ttl_seconds
        } else {
            (subject.ttl_seconds)(&self.settings)
        }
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
        self.metrics.redis_connections.set(self.link().map_or(0, |link| link.connections()));
    }

    pub(super) fn count(&self, resource: &'static str, source: Source) {
        let result = source.into();
        self.metrics.cache_reads.get_or_create(&ReadLabels { resource, result }).inc();
    }
}
