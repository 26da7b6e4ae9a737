//! The series of each webhook, which last as long as it does, and their sums.

use std::collections::HashMap;

use parking_lot::RwLock;
use prometheus_client::{
    encoding::EncodeLabelSet,
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};
use strum::{EnumCount, IntoStaticStr, VariantArray};

const ATTEMPT_BUCKETS: [f64; 8] = [0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 15.0];

#[derive(Clone, Copy, IntoStaticStr, EnumCount, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum DeliveryResult {
    Delivered,
    Retrying,
    Failed,
    Skipped,
    Passed,
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct ResultLabels {
    result: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct WebhookLabels {
    webhook: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct WebhookResultLabels {
    webhook: String,
    result: &'static str,
}

pub struct WebhookMetrics {
    of_all: [Counter; DeliveryResult::COUNT],
    by_name: RwLock<HashMap<String, Series>>,
    results: Family<WebhookResultLabels, Counter>,
    attempts: Family<WebhookLabels, Histogram, fn() -> Histogram>,
    pending: Family<WebhookLabels, Gauge>,
    oldest_pending: Family<WebhookLabels, Gauge>,
    backing_off: Family<WebhookLabels, Gauge>,
}

struct Series {
    results: [Counter; DeliveryResult::COUNT],
    attempts: Histogram,
    pending: Gauge,
    oldest_pending: Gauge,
    backing_off: Gauge,
}

impl WebhookMetrics {
    pub(super) fn new(registry: &mut Registry) -> Self {
        let of_all = Family::<ResultLabels, Counter>::default();
        let metrics = Self {
            of_all: for_each_result(|result| of_all.get_or_create_owned(&ResultLabels { result })),
            by_name: RwLock::default(),
            results: Family::default(),
            attempts: Family::new_with_constructor(|| Histogram::new(ATTEMPT_BUCKETS)),
            pending: Family::default(),
            oldest_pending: Family::default(),
            backing_off: Family::default(),
        };
        let Self { results, attempts, pending, oldest_pending, backing_off, .. } = &metrics;
        registry.register("deliveries", "Attempts and what was given up on", of_all);
        registry.register("webhook_deliveries", "The same for each webhook", results.clone());
        registry.register("webhook_attempt_seconds", "How long attempts took", attempts.clone());
        for (name, help, gauge) in [
            ("webhook_pending", "Deliveries not yet made", pending),
            ("webhook_oldest_pending_seconds", "Age of the oldest of them", oldest_pending),
            ("webhook_backing_off", "1 while the receiver gets only probes", backing_off),
        ] {
            registry.register(name, help, gauge.clone());
        }
        metrics
    }

    pub fn count(&self, webhook: &str, result: DeliveryResult, count: usize) {
        self.of_all[result as usize].inc_by(count as u64);
        self.with(webhook, |series| _ = series.results[result as usize].inc_by(count as u64));
    }

    pub fn observe_attempt(&self, webhook: &str, seconds: f64) {
        self.with(webhook, |series| series.attempts.observe(seconds));
    }

    pub fn set_gauges(
        &self,
        webhook: &str,
        pending: i64,
        oldest_seconds: i64,
        is_backing_off: bool,
    ) {
        self.with(webhook, |series| {
            series.pending.set(pending);
            series.oldest_pending.set(oldest_seconds);
            series.backing_off.set(is_backing_off.into());
        });
    }

    /// Starts its series at 0, so that an alert sees its first failure.
    pub fn start(&self, webhook: &str) {
        self.with(webhook, |_| ());
    }

    /// Drops the series of every other.
    pub fn keep_only(&self, webhooks: &[&str]) {
        let mut by_name = self.by_name.write();
        for (webhook, _) in by_name.extract_if(|name, _| !webhooks.contains(&name.as_str())) {
            for_each_result(|result| {
                self.results.remove(&WebhookResultLabels { webhook: webhook.clone(), result })
            });
            let labels = WebhookLabels { webhook };
            self.attempts.remove(&labels);
            for gauges in [&self.pending, &self.oldest_pending, &self.backing_off] {
                gauges.remove(&labels);
            }
        }
    }

    fn with(&self, webhook: &str, change: impl FnOnce(&Series)) {
        if let Some(series) = self.by_name.read().get(webhook) {
            return change(series);
        }
        let labels = WebhookLabels { webhook: webhook.to_owned() };
        change(self.by_name.write().entry(webhook.to_owned()).or_insert_with(|| Series {
            results: for_each_result(|result| {
                let webhook = webhook.to_owned();
                self.results.get_or_create_owned(&WebhookResultLabels { webhook, result })
            }),
            attempts: self.attempts.get_or_create_owned(&labels),
            pending: self.pending.get_or_create_owned(&labels),
            oldest_pending: self.oldest_pending.get_or_create_owned(&labels),
            backing_off: self.backing_off.get_or_create_owned(&labels),
        }));
    }
}

fn for_each_result<T>(mut make: impl FnMut(&'static str) -> T) -> [T; DeliveryResult::COUNT] {
    std::array::from_fn(|index| make(DeliveryResult::VARIANTS[index].into()))
}
