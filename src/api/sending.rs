//! A large reply is compressed, and stays charged to its caller until its last byte is sent.

use axum::{
    body::{Body, HttpBody, to_bytes},
    http::HeaderValue,
    response::Response,
};
use bytes::Bytes;

use super::http::{Problem, Result, compression::compressed};
use crate::shares::{self, SMALL_BYTES, Ticket};

/// A smaller one also takes less time to send than to compress.
pub fn is_large(response: &Response) -> bool {
    response.body().size_hint().lower() >= SMALL_BYTES as u64
}

struct Charged {
    bytes: Bytes,
    _ticket: Ticket,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// `accepted` is the request's `Accept-Encoding`.
pub async fn large(
    response: Response,
    ticket: &Ticket,
    accepted: Option<HeaderValue>,
    is_read: bool,
) -> Result {
    let (mut parts, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await;
    let mut bytes = bytes.map_err(|error| Problem::internal(&error.to_string()))?;
    // Whatever built the reply has reserved for it. This is for one that was found ready, as a shared copy
    // or a page of the docs is. A write has happened by now, so its reply is never refused.
    shares::reserve(bytes.len())
        .await
        .or_else(|error| if is_read { Err(error) } else { Ok(()) })?;
    if let Some(accepted) = accepted {
        let (headers, plain) = (parts.headers.clone(), bytes.clone());
        let packed = shares::off_thread(move || compressed(&headers, &plain, accepted));
        // A caller with no thread to spare gets it as it is.
        if let Ok(Some(packed)) = packed.await {
            (parts.headers, bytes) = packed;
        }
    }
    ticket.keep_memory(bytes.len()).await;
    let charged = Bytes::from_owner(Charged { bytes, _ticket: ticket.clone() });
    Ok(Response::from_parts(parts, Body::from(charged)))
}
