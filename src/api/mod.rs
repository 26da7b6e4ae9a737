//! All HTTP. A route and its OpenAPI entry are registered in one call, so they cannot part ways.

mod access;
mod body;
mod context;
mod cors;
mod entry;
mod extract;
mod now;
mod observe;
mod offset;
mod problem;
mod reply;
mod service;
mod spec;
mod timeline;
mod user;

use std::{sync::Arc, time::Duration};

use axum::{Router, http::Method, middleware};
use tokio::sync::Semaphore;
use utoipa_axum::{router::OpenApiRouter, routes};

use self::problem::{Code, Problem};
pub use self::{access::Access, spec::openapi_yaml};
use crate::{config::Settings, metrics::Metrics, store::Store};

/// What every handler can reach.
type App = Arc<Shared>;

struct Shared {
    store: Arc<Store>,
    access: Access,
    metrics: Arc<Metrics>,
    /// One permit for each request in progress.
    admission: Semaphore,
    /// One permit for each KiB of large request bodies in memory.
    body_budget: Arc<Semaphore>,
    client_timeout: Duration,
    request_ids: observe::RequestIds,
}

fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(now::get_now))
        .routes(routes!(now::get_now_for_users))
        .routes(routes!(
            context::get_context,
            context::put_context,
            context::patch_context,
            context::delete_context
        ))
        .routes(routes!(
            offset::get_offset,
            offset::put_offset,
            offset::patch_offset,
            offset::delete_offset
        ))
        .routes(routes!(offset::advance_offset))
        .routes(routes!(offset::touch_offset))
        .routes(routes!(offset::list_offset_history))
        .routes(routes!(offset::list_offsets))
        .routes(routes!(timeline::list_timelines))
        .routes(routes!(timeline::get_timeline, timeline::put_timeline, timeline::delete_timeline))
        .routes(routes!(timeline::get_day))
        .routes(routes!(entry::list_entries))
        .routes(routes!(entry::get_entry, entry::put_entry, entry::delete_entry))
        .routes(routes!(entry::shift_entry))
        .routes(routes!(entry::list_due))
        .routes(routes!(user::erase_user))
        .routes(routes!(service::get_health))
        .routes(routes!(service::get_readiness))
}

pub fn router(
    store: Arc<Store>,
    access: Access,
    metrics: Arc<Metrics>,
    settings: &Settings,
) -> Router {
    let cors = access.origins.layer();
    let app = Arc::new(Shared {
        store,
        access,
        metrics,
        admission: Semaphore::new(settings.max_requests as usize),
        body_budget: Arc::new(Semaphore::new(body::BUDGET_KIB)),
        client_timeout: Duration::from_secs(settings.client_timeout_seconds.into()),
        request_ids: observe::RequestIds::new(),
    });
    let router = Router::from(routes())
        .merge(service::pages())
        .fallback(async || {
            Problem::new(Code::RouteNotFound, "there is no such route; /docs lists them")
        })
        .method_not_allowed_fallback(async |method: Method| {
            let detail = format!("this route has no {method}; the Allow header lists its methods");
            Problem::new(Code::MethodNotAllowed, detail)
        })
        .layer(middleware::from_fn_with_state(app.clone(), observe::observe))
        .with_state(app);
    match cors {
        Some(cors) => router.layer(cors),
        None => router,
    }
}
