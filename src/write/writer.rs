//! What writes, and the background work that follows from them, need of the running service.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::signals::Signals;
use crate::{
    domain::{AllowedHosts, delivery::decide::Decision},
    error::Result,
    metrics::Metrics,
    store::Store,
};

pub struct Writer {
    pub store: Arc<Store>,
    pub signals: Signals,
    pub webhook_hosts: AllowedHosts,
    pub metrics: Arc<Metrics>,
}

impl Writer {
    /// Runs background `writes` side by side. They take at most the pool's size divided by `pool_divisor`
    /// connections, which leaves the rest to requests.
    pub async fn write_all(
        &self,
        pool_divisor: usize,
        writes: Vec<impl Future<Output = Result<()>>>,
    ) -> Result<()> {
        let at_once = self.store.postgres.max_connections().div_ceil(pool_divisor);
        stream::iter(writes).buffer_unordered(at_once).try_collect().await
    }

    /// Tells this instance's sender and collector of `decisions`, which have been committed.
    pub fn announce(&self, decisions: &[Decision]) {
        let rows = decisions.iter().flat_map(|it| &it.deliveries);
        for skipped in rows.filter_map(|it| it.skipped.as_ref()) {
            let result = if skipped.was_passed { "passed" } else { "skipped" };
            self.metrics.count_deliveries(result, skipped.count);
        }
        if decisions.iter().any(Decision::has_queued) {
            self.signals.sender.notify_one();
        }
        if let Some(wake) = decisions.iter().filter_map(|it| it.watermark.wake).min() {
            self.signals.collect_at(wake);
        }
    }
}
