//! Measures how far behind collecting and sending are. It runs beside both, so it neither slows them
//! nor falls silent when they are stuck.

use std::{sync::Arc, time::Duration};

use tokio::time::sleep;

use crate::{
    domain::Instant,
    logging::Outage,
    metrics::LineLabels,
    store::delivery::backlog::{self, Waits},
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
        if let Some(pending) = COUNT_FAILING.watch(backlog::count_pending(&postgres).await) {
            metrics.deliveries_pending.set(pending);
        }
        sleep(INTERVAL).await;
    }
}
