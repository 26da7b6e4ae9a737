//! What happens round every request: admission, the request id, the log line and the metrics.
//!
//! A plain function outside the router, because each layer inside it is cloned and boxed for every
//! request, which measurably slows a cached read.

use std::{panic::AssertUnwindSafe, time::Instant};

use axum::{
    Router,
    extract::Request,
    http::{HeaderValue, Method, header},
    response::{IntoResponse, Response},
};
use futures_util::FutureExt;
use hyper::body::Incoming;
use jiff::fmt::rfc2822::DateTimePrinter;
use tower::Service;

use super::{
    access::authorization,
    http::{
        Cause, Problem, Result,
        finishing::Finishing,
        labels::{REQUEST_ID, method_label},
    },
    sending,
};
use crate::{
    api::app::App,
    domain::{self, time::real::REAL_TIME},
    metrics::RequestLabels,
    shares::Ticket,
};

pub async fn observe(app: App, router: Router, request: Request<Incoming>) -> Response {
    let tag = app.request_ids.tag(request.headers());
    let id = HeaderValue::from_str(&tag.id).expect("an id is plain text");
    let route = app.route_names.of(request.uri().path());
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD) || route == "/v1/now";
    let answer = answer(app.clone(), router, request, route, is_read);
    let mut response = if is_read {
        Finishing::new(tag.without_span(answer), &app.tasks).await
    } else {
        Finishing::new(tag.in_span(answer), &app.tasks).await
    };
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id);
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("private, no-cache"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if REAL_TIME.was_ever_corrected() {
        // hyper takes it from the system's clock, and keeps it when that is put back.
        headers.extend(http_date().map(|now| (header::DATE, now)));
    }
    response
}

fn http_date() -> Option<HeaderValue> {
    let now = domain::Instant::now().timestamp();
    DateTimePrinter::new().timestamp_to_rfc9110_string(&now).ok()?.try_into().ok()
}

/// Runs the request's handler within its caller's share.
async fn admit_and_route(
    app: &App,
    mut router: Router,
    mut request: Request<Incoming>,
    route: &'static str,
    is_read: bool,
) -> Result {
    app.access.check_site(request.uri().path(), request.headers())?;
    if let Some(query) = request.uri().query() {
        app.queries.check(request.method(), route, query)?;
    }
    // Probes and scrapes have no caller, and must get through when the service is busiest.
    let (ticket, _place) = if route.starts_with("/v1/") {
        let identity = app.access.identify(authorization(request.headers())).await?;
        let ticket = Ticket::new(&app.shares, &identity.caller);
        request.extensions_mut().insert(identity);
        match ticket.admit().await {
            Ok(place) => (ticket, Some(place)),
            // Connections are limited too, and this one is more than its caller can use.
            Err(error) => {
                return Ok(([(header::CONNECTION, "close")], Problem::from(error)).into_response());
            }
        }
    } else {
        (
            Ticket::for_anyone(&app.shares, if route == "/metrics" { "metrics" } else { "pages" }),
            None,
        )
    };
    let accepted = request.headers().get(header::ACCEPT_ENCODING).cloned();
    let answered = ticket.charge(AssertUnwindSafe(router.call(request)).catch_unwind()).await;
    let Ok(response) = answered.map_err(|_| Problem::internal("the handler panicked"))?;
    if !sending::is_large(&response) {
        return Ok(response);
    }
    Box::pin(ticket.charge(sending::large(response, &ticket, accepted, is_read))).await
}

async fn answer(
    app: App,
    router: Router,
    request: Request<Incoming>,
    route: &'static str,
    is_read: bool,
) -> Response {
    let (started, method) = (Instant::now(), method_label(request.method()));
    let response = admit_and_route(&app, router, request, route, is_read).await.into_response();

    let (status, took) = (response.status(), started.elapsed());
    macro_rules! log {
        ($level:ident) => {
            tracing::$level!(
                method,
                route,
                status = status.as_u16(),
                ms = took.as_micros() as f64 / 1000.0,
                cause = response.extensions().get::<Cause>().map(|cause| &*cause.0),
                "request"
            )
        };
    }
    #[expect(clippy::cast_precision_loss, reason = "no request takes 2^52 microseconds")]
    if status.is_server_error() {
        log!(error);
    } else if is_read {
        log!(debug);
    } else {
        log!(info);
    }
    app.metrics.observe_request(&RequestLabels { method, route, status: status.as_u16() }, took);
    response
}
