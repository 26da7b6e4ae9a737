//! What writes, and the background work that follows from them, need of the running service.

use std::sync::Arc;

use super::signals::Signals;
use crate::{
    domain::{AllowedHosts, delivery::decide::Decision},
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
