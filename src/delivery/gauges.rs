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

static FAILING: Outage = Outage::new("cannot measure the backlog of deliveries; trying again");

pub async fn measure_forever(writer: Arc<Writer>) {
    let (postgres, metrics) = (writer.store.postgres.without_metrics(), &writer.metrics);
    loop {
        let now = Instant::now();
        if let Some(waits) = FAILING.watch(backlog::of_everyone(&postgres).await) {
            let Waits { pending, queued_since, front_due, back_due } = waits;
            let [queued, front, back] = [queued_since, front_due, back_due]
                .map(|since| now.seconds_since(since.unwrap_or(now)));
            metrics.deliveries_pending.set(pending);
            metrics.delivery_wait.set(queued.max(front).max(back));
            for (line, seconds) in [("front", front), ("back", back)] {
                metrics.collector_wait.get_or_create(&LineLabels { line }).set(seconds);
            }
        }
        sleep(INTERVAL).await;
    }
}
