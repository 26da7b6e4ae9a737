//! What `/metrics` reports. No label holds anything that a caller chose, but the name of a webhook.

mod webhooks;

use std::{sync::atomic::AtomicU64, time::Duration};

use prometheus_client::{
    encoding::{EncodeLabelSet, text},
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::{Metric, Registry},
};
use strum::{IntoStaticStr, VariantNames};

pub use self::webhooks::DeliveryResult;
use self::webhooks::WebhookMetrics;

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct RequestLabels {
    pub method: &'static str,
    pub route: &'static str,
    pub status: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct ReadLabels {
    pub resource: &'static str,
    pub result: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct PoolLabels {
    pub state: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct LineLabels {
    pub line: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct WorkLabels {
    work: &'static str,
}

/// Background work that goes through many users.
#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Work {
    Collecting,
    Rollout,
    ZoneRules,
    AbandonedClocks,
    TravelUsers,
}

pub struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels, Counter>,
    latency: Family<RequestLabels, Histogram, fn() -> Histogram>,
    pub cache_reads: Family<ReadLabels, Counter>,
    pub cache_trusted: Gauge,
    pub write_waits: Counter,
    pub outbox_depth: Gauge,
    pub outbox_age: Gauge<f64, AtomicU64>,
    pub clock_skew: Gauge<f64, AtomicU64>,
    pub clock_corrected: Gauge,
    pub postgres_up: Gauge,
    pub postgres_queries: Counter,
    pub postgres_pool: Family<PoolLabels, Gauge>,
    pub redis_connections: Gauge,
    pub event_streams: Gauge,
    pub webhooks: WebhookMetrics,
    pub delivery_lateness: Histogram,
    pub deliveries_pending: Gauge,
    pub delivery_wait: Gauge<f64, AtomicU64>,
    pub collector_wait: Family<LineLabels, Gauge<f64, AtomicU64>>,
    set_aside: Family<WorkLabels, Counter>,
}

const LATENCY_BUCKETS: [f64; 12] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0];

const LATENESS_BUCKETS: [f64; 10] = [0.01, 0.05, 0.1, 0.25, 1.0, 5.0, 15.0, 60.0, 600.0, 3600.0];

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("timemachine");
        macro_rules! metric {
            ($name:literal, $help:literal) => {
                register(&mut registry, $name, $help, Default::default())
            };
            ($name:literal, $help:literal, $metric:expr) => {
                register(&mut registry, $name, $help, $metric)
            };
        }
        let histogram: fn() -> Histogram = || Histogram::new(LATENCY_BUCKETS);
        let set_aside: Family<WorkLabels, Counter> =
            metric!("set_aside", "Times that background work failed on one user");
        // From 0, so that an alert sees the first.
        for work in Work::VARIANTS {
            drop(set_aside.get_or_create(&WorkLabels { work }));
        }
        Self {
            requests: metric!("http_requests", "Requests answered"),
            latency: metric!(
                "http_request_duration_seconds",
                "Time until the reply's head is ready",
                Family::new_with_constructor(histogram)
            ),
            cache_reads: metric!("cache_reads", "Reads by where they came from"),
            cache_trusted: metric!("cache_trusted", "1 while hits are served"),
            write_waits: metric!("write_waits", "Writes that waited for every lease to end"),
            outbox_depth: metric!("outbox_depth", "Writes awaiting invalidation"),
            outbox_age: metric!("outbox_age_seconds", "Age of the oldest of them"),
            clock_skew: metric!("clock_skew_seconds", "The system's clock less Postgres's"),
            clock_corrected: metric!("clock_corrected", "1 while Postgres's clock is used"),
            postgres_up: metric!("postgres_up", "1 while Postgres answers"),
            postgres_queries: metric!("postgres_queries", "Queries for requests"),
            postgres_pool: metric!("postgres_pool", "Connections and waiters"),
            redis_connections: metric!("redis_connections", "Pooled connections"),
            event_streams: metric!("event_streams", "Open event streams"),
            webhooks: WebhookMetrics::new(&mut registry),
            delivery_lateness: metric!(
                "delivery_lateness_seconds",
                "From being reached to the first attempt",
                Histogram::new(LATENESS_BUCKETS)
            ),
            deliveries_pending: metric!("deliveries_pending", "Deliveries not yet made"),
            delivery_wait: metric!("delivery_wait_seconds", "The longest wait for a first attempt"),
            collector_wait: metric!("collector_wait_seconds", "The longest wait to be collected"),
            set_aside,
            registry,
        }
    }

    pub fn observe_request(&self, labels: &RequestLabels, took: Duration) {
        self.requests.get_or_create(labels).inc();
        self.latency.get_or_create(labels).observe(took.as_secs_f64());
    }

    pub fn count_set_aside(&self, work: Work) {
        self.set_aside.get_or_create(&WorkLabels { work: work.into() }).inc();
    }

    pub fn render(&self) -> String {
        let mut output = String::new();
        text::encode(&mut output, &self.registry).expect("writing to a string cannot fail");
        output
    }
}

fn register<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}
