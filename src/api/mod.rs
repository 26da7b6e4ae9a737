//! All HTTP.

mod access;
mod app;
mod body;
mod connections;
mod http;
mod observe;
mod permit;
mod routes;
mod sending;
mod spec;

use std::{sync::Arc, time::Duration};

use axum::{Router, http::Method, routing::get};
use futures_util::FutureExt;
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::{Layer, service_fn, util::option_layer};

pub use self::{
    access::{Access, Provider},
    connections::listen,
};
use self::{
    app::Shared,
    http::{
        Code, Problem,
        labels::{RequestIds, RouteNames},
        queries::KnownQueries,
    },
    observe::observe,
    routes::{console, reference, service, table::all_routes},
};
use crate::{
    config::Settings,
    shares::{Limits, Shares},
    write::Writer,
};

pub fn openapi_yaml() -> String {
    spec::to_yaml(&spec::openapi())
}

/// Serves until `stopping` is cancelled. Returns the connections that are still open, and the writes
/// that outlive theirs.
pub async fn serve(
    listener: TcpListener,
    writer: Arc<Writer>,
    access: Access,
    limits: &Limits,
    settings: &Settings,
    stopping: CancellationToken,
) -> TaskTracker {
    let (router, spec) = (Router::from(all_routes()), spec::openapi());
    let cors = option_layer(access.origins.layer());
    let app = Arc::new(Shared {
        store: writer.store.clone(),
        metrics: writer.metrics.clone(),
        writer,
        access,
        shares: Shares::new(limits),
        client_timeout: Duration::from_secs(settings.client_timeout_seconds.into()),
        heartbeat_ms: i64::from(settings.heartbeat_seconds) * 1000,
        stopping,
        tasks: TaskTracker::new(),
        request_ids: RequestIds::new(),
        queries: KnownQueries::new(&spec),
        route_names: RouteNames::new(spec.paths.paths.keys().cloned()),
    });
    let router = router
        .merge(reference::pages(spec::to_yaml(&spec)))
        .merge(console::pages())
        .route("/metrics", get(service::metrics))
        .fallback(async || {
            Problem::new(Code::RouteNotFound, "there is no such route; /docs lists them")
        })
        .method_not_allowed_fallback(async |method: Method| {
            let detail = format!("this route has no {method}; the Allow header lists its methods");
            Problem::new(Code::MethodNotAllowed, detail)
        })
        .with_state(app.clone());
    let observed = app.clone();
    let api = cors.layer(service_fn(move |request| {
        observe(observed.clone(), router.clone(), request).map(Ok)
    }));
    let accept = connections::accept_forever(listener, limits.connections, &app, api);
    app.stopping.run_until_cancelled(accept).await;
    app.tasks.clone()
}
