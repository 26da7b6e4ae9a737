//! Measures how far behind collecting and sending are. It runs beside both, so it neither slows them
//! nor falls silent when they are stuck.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use crate::{
    domain::{Instant, delivery::health::WebhookHealth},
    error::Result,
    logging::Outage,
    metrics::LineLabels,
    store::{
        Postgres, column,
        delivery::{
            backlog::{self, Waits},
            health,
        },
    },
    write::Writer,
};

const INTERVAL: Duration = Duration::from_secs(5);

static FAILING: Outage = Outage::new("cannot measure how long deliveries wait; trying again");
static COUNT_FAILING: Outage = Outage::new("cannot count the pending deliveries; trying again");

pub async fn measure_forever(writer: Arc<Writer>) {
    let (postgres, metrics) = (writer.store.postgres.without_metrics(), &writer.metrics);
    loop {
        let now = Instant::now();
        if let Some(waits) = FAILING.watch(backlog::waits(&postgres).await) {
            let Waits { queued, ordinary, heavy, fast } = waits;
            let seconds = |since: Option<Instant>| now.seconds_since(since.unwrap_or(now));
            metrics.delivery_wait.set(seconds(queued).max(seconds(ordinary)));
            for (line, due) in [("ordinary", ordinary), ("heavy", heavy), ("fast", fast)] {
                metrics.collector_wait.get_or_create(&LineLabels { line }).set(seconds(due));
            }
        }
        COUNT_FAILING.watch(measure_webhooks(&writer, &postgres).await);
        sleep(INTERVAL).await;
    }
}

async fn measure_webhooks(
    Writer { store, metrics, .. }: &Writer,
    postgres: &Postgres,
) -> Result<()> {
    let endpoints = store.endpoints.current(&mut postgres.connection().await?).await?;
    metrics.webhooks.keep_only(&column(&endpoints.0, |it| it.webhook.name.as_str()));
    let mut all_pending = 0;
    for endpoint in &endpoints.0 {
        let WebhookHealth { pending, oldest_pending_seconds, backing_off, .. } =
            health::at_present(postgres, endpoint).await?;
        let (name, oldest) = (endpoint.webhook.name.as_str(), oldest_pending_seconds.unwrap_or(0));
        metrics.webhooks.set_gauges(name, pending, oldest, backing_off);
        all_pending += pending;
    }
    metrics.deliveries_pending.set(all_pending.min(health::MOST_COUNTED));
    Ok(())
}
