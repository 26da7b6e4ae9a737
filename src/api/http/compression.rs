//! Compresses large replies. It is no layer of the router, so that a small reply pays nothing for it.

use std::{convert::Infallible, future::ready};

use axum::{
    body::{Body, HttpBody},
    http::{HeaderValue, Request, header},
    response::Response,
};
use tower::{ServiceExt, service_fn};
use tower_http::{CompressionLevel, compression::Compression};

/// Below this, sending takes less time than compressing.
const MIN_BYTES: u64 = 32 * 1024;

pub fn is_worth_compressing(response: &Response) -> bool {
    response.body().size_hint().lower() >= MIN_BYTES
}

/// `accepted` is the request's `Accept-Encoding`. If it allows neither gzip nor plain text, the reply
/// goes as plain text all the same: the 406 that tower-http would give hides that a write was applied.
pub async fn compressed(response: Response, accepted: HeaderValue) -> Response {
    let (status, mut request) = (response.status(), Request::new(()));
    let mut response = Some(response);
    request.headers_mut().insert(header::ACCEPT_ENCODING, accepted);
    let answer =
        service_fn(move |_| ready(Ok::<_, Infallible>(response.take().unwrap_or_default())));
    let Ok(mut response) =
        Compression::new(answer).quality(CompressionLevel::Fastest).oneshot(request).await;
    *response.status_mut() = status;
    response.map(Body::new)
}
