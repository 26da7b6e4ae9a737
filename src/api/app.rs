//! What every handler can reach.

use std::{sync::Arc, time::Duration};

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    access::Access,
    http::{
        labels::{RequestIds, RouteNames},
        queries::KnownQueries,
    },
};
use crate::{metrics::Metrics, shares::Shares, store::Store, write::Writer};

pub type App = Arc<Shared>;

pub struct Shared {
    pub store: Arc<Store>,
    pub writer: Arc<Writer>,
    pub access: Access,
    pub metrics: Arc<Metrics>,
    pub shares: Arc<Shares>,
    pub client_timeout: Duration,
    pub heartbeat_ms: i64,
    /// Cancelled at shutdown, which ends the event streams.
    pub stopping: CancellationToken,
    /// What shutdown waits for.
    pub tasks: TaskTracker,
    pub request_ids: RequestIds,
    pub route_names: RouteNames,
    pub queries: KnownQueries,
}
