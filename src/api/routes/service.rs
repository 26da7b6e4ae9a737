//! The routes about the service itself. They need no credentials and show no user's data.

use axum::{Json, extract::State, http::header::CONTENT_TYPE, response::IntoResponse};
use serde::Serialize;
use utoipa::ToSchema;

use super::{App, Result};
use crate::{domain::TZDB_VERSION, error::Error, store::postgres::clock_problem};

#[derive(Serialize, ToSchema)]
pub struct Health {
    #[schema(examples("ok"))]
    status: &'static str,
}

/// Check that the process is alive
#[utoipa::path(get, path = "/healthz", tag = "Service",
    responses((status = 200, description = "It is", body = Health)))]
pub async fn get_health() -> Json<Health> {
    Json(Health { status: "ok" })
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Readiness {
    #[schema(examples("ok"))]
    status: &'static str,
    #[schema(examples("up"))]
    postgres: &'static str,
    /// `up`, `down`, or `off` when the service runs uncached.
    #[schema(examples("up"))]
    redis: &'static str,
    /// Why Redis is `down`, such as a command that it refuses.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    redis_problem: Option<String>,
    /// There while the system's clock is too far from Postgres's, which the instance then goes by.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    clock_problem: Option<String>,
    /// Whether this instance is serving hits.
    cache_trusted: bool,
    /// The release of the IANA time zone database inside the binary.
    #[schema(examples("2026f"))]
    tzdb: &'static str,
    #[schema(examples("0.3.0"))]
    version: &'static str,
}

/// Check that the service can answer
///
/// It can while Postgres answers and takes writes, with or without Redis. A 503 gives the cause.
#[utoipa::path(get, path = "/readyz", tag = "Service",
    responses((status = 200, description = "It can", body = Readiness), (status = 503)))]
pub async fn get_readiness(app: State<App>) -> Result<Json<Readiness>> {
    let cache = &app.store.cache;
    if let Some(problem) = app.store.postgres.monitor.problem() {
        return Err(Error::Unavailable(problem).into());
    }
    Ok(Json(Readiness {
        status: "ok",
        postgres: "up",
        redis: cache.is_connected().map_or("off", |is_up| if is_up { "up" } else { "down" }),
        redis_problem: cache.redis_problem(),
        clock_problem: clock_problem(),
        cache_trusted: cache.trusted_link().is_some(),
        tzdb: TZDB_VERSION,
        version: env!("CARGO_PKG_VERSION"),
    }))
}

/// For scrapers, and so not in the OpenAPI description.
pub async fn metrics(app: State<App>) -> impl IntoResponse {
    app.store.postgres.update_gauges();
    app.store.cache.update_gauges();
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(CONTENT_TYPE, format)], app.metrics.render())
}
