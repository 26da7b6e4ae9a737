//! What writes, and the background work that follows from them, need of the running service.

use std::sync::Arc;

use super::signals::Signals;
use crate::{
    domain::{delivery::decide::Decision, hosts::AllowedHosts},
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
        self.metrics.count_deliveries("skipped", decisions.iter().map(|it| it.skipped).sum());
        if decisions.iter().any(|it| !it.deliveries.is_empty()) {
            self.signals.sender.notify_one();
        }
        if let Some(wake) = decisions.iter().filter_map(|it| it.watermark.wake).min() {
            self.signals.collect_at(wake);
        }
    }
}
