//! What every handler can reach.

use std::{sync::Arc, time::Duration};

use tokio::sync::Semaphore;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    access::Access,
    http::{
        labels::{RequestIds, RouteNames},
        queries::KnownQueries,
        streams::StreamLimits,
    },
};
use crate::{metrics::Metrics, store::Store, write::Writer};

pub type App = Arc<Shared>;

pub struct Shared {
    pub store: Arc<Store>,
    pub writer: Arc<Writer>,
    pub access: Access,
    pub metrics: Arc<Metrics>,
    /// One permit for each request in progress.
    pub admission: Semaphore,
    /// One permit for each KiB of large request bodies in memory.
    pub body_budget: Arc<Semaphore>,
    /// The same for large replies that are still being sent.
    pub reply_budget: Arc<Semaphore>,
    /// An export can take a core for a second or two, so some threads are always left for the rest.
    pub exports: Arc<Semaphore>,
    pub client_timeout: Duration,
    pub heartbeat_ms: i64,
    /// Cancelled at shutdown, which ends the event streams.
    pub stopping: CancellationToken,
    /// What shutdown waits for.
    pub tasks: TaskTracker,
    pub streams: StreamLimits,
    pub request_ids: RequestIds,
    pub route_names: RouteNames,
    pub queries: KnownQueries,
}
