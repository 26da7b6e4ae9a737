//! What writes, and the background work that follows from them, need of the running service.

use std::sync::Arc;

use super::signals::Signals;
use crate::{
    domain::{AllowedHosts, delivery::decide::Decision},
    metrics::{DeliveryResult, Metrics},
    store::Store,
};

pub struct Writer {
    pub store: Arc<Store>,
    pub signals: Signals,
    pub webhook_hosts: AllowedHosts,
    pub metrics: Arc<Metrics>,
}

impl Writer {
    /// Those of a webhook that has just been deleted are not counted.
    pub fn count_deliveries(&self, webhook_id: i64, result: DeliveryResult, count: usize) {
        if let Some(endpoint) = self.store.endpoints.last_seen().with_id(webhook_id) {
            self.metrics.webhooks.count(endpoint.webhook.name.as_str(), result, count);
        }
    }

    /// Tells this instance's sender and collector of `decisions`, which have been committed.
    pub fn announce(&self, decisions: &[Decision]) {
        let rows = decisions.iter().flat_map(|it| &it.deliveries);
        for (row, skipped) in rows.filter_map(|row| Some((row, row.skipped.as_ref()?))) {
            let result =
                if skipped.was_passed { DeliveryResult::Passed } else { DeliveryResult::Skipped };
            self.count_deliveries(row.webhook_id, result, skipped.count);
        }
        if decisions.iter().any(Decision::has_queued) {
            self.signals.sender.notify_one();
        }
        if let Some(wake) = decisions.iter().filter_map(|it| it.watermark.wake).min() {
            self.signals.collect_at(wake);
        }
    }
}
