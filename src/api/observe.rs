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
use tower::Service;

use super::http::{
    Cause, Problem,
    compression::{compressed, is_worth_compressing},
    labels::{REQUEST_ID, method_label},
    reply,
};
use crate::{api::app::App, error::Overload, metrics::RequestLabels};

pub async fn observe(app: App, router: Router, request: Request<Incoming>) -> Response {
    let tag = app.request_ids.tag(request.headers());
    let id = HeaderValue::from_str(&tag.id).expect("an id is plain text");
    let route = app.route_names.of(request.uri().path());
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD) || route == "/v1/now";
    let mut response = if is_read {
        tag.without_span(answer(app, router, request, route, true)).await
    } else {
        // In a task of its own, a write is finished, logged and counted even if its client hangs up.
        let tasks = app.tasks.clone();
        let write = tasks.spawn(tag.in_span(answer(app, router, request, route, false)));
        write.await.unwrap_or_else(|error| Problem::internal(&error.to_string()).into_response())
    };
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id);
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

async fn answer(
    app: App,
    mut router: Router,
    request: Request<Incoming>,
    route: &'static str,
    is_read: bool,
) -> Response {
    let (started, method) = (Instant::now(), method_label(request.method()));
    let accepted = request.headers().get(header::ACCEPT_ENCODING).cloned();

    // Probes and scrapes must get through when the service is busiest.
    let permit = route.starts_with("/v1/").then(|| app.admission.try_acquire()).transpose();
    let mut is_large = false;
    let checked = app.access.check_site(request.headers()).and_then(|()| {
        let query = request.uri().query();
        query.map_or(Ok(()), |query| app.queries.check(request.method(), route, query))
    });
    let mut response = match (checked, permit) {
        (Err(problem), _) => problem.into_response(),
        (_, Err(_)) => Problem::overloaded(Overload::Requests).into_response(),
        (Ok(()), Ok(_permit)) => {
            let answered = AssertUnwindSafe(router.call(request)).catch_unwind().await;
            is_large = matches!(&answered, Ok(Ok(response)) if is_worth_compressing(response));
            match answered {
                // A write has happened by now, so its reply is never refused.
                Ok(Ok(response)) if is_read => reply::within_budget(response, &app.reply_budget),
                Ok(Ok(response)) => response,
                Err(_) => Problem::internal("the handler panicked").into_response(),
            }
        }
    };

    if let Some(accepted) = accepted.filter(|_| is_large) {
        response = Box::pin(compressed(response, accepted)).await;
    }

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
