//! Compresses a reply. It is no layer of the router, so that a small reply pays nothing for it, and a large
//! one is compressed off the async threads.

use std::{convert::Infallible, future::ready};

use axum::http::{HeaderMap, HeaderValue, Request, Response, header};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use tokio::runtime::Handle;
use tower::{ServiceExt, service_fn};
use tower_http::{CompressionLevel, compression::Compression};

/// The headers and the body for a request whose `Accept-Encoding` is `accepted`. It blocks.
///
/// If that allows neither gzip nor plain text, they are for plain text all the same: the 406 that tower-http
/// would give hides that a write was applied.
pub fn compressed(
    headers: &HeaderMap,
    body: &Bytes,
    accepted: HeaderValue,
) -> Option<(HeaderMap, Bytes)> {
    let mut request = Request::new(());
    request.headers_mut().insert(header::ACCEPT_ENCODING, accepted);
    let answer = service_fn(|_| {
        let mut response = Response::new(Full::new(body.clone()));
        response.headers_mut().clone_from(headers);
        ready(Ok::<_, Infallible>(response))
    });
    Handle::current().block_on(async {
        let Ok(response) =
            Compression::new(answer).quality(CompressionLevel::Fastest).oneshot(request).await;
        let (parts, body) = response.into_parts();
        Some((parts.headers, body.collect().await.ok()?.to_bytes()))
    })
}
