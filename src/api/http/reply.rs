//! Successful replies, with their ETag and `Cache-Status`.

use axum::{
    body::Body,
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use serde::Serialize;

use super::{extract::ReadOptions, problem::Problem};
use crate::{
    domain::{revision::VersionTag, to_json},
    error,
    store::{Document, Read, Source},
};

pub const CACHE_STATUS: HeaderName = HeaderName::from_static("cache-status");

/// Room for every header that a reply gets, so that the map is allocated once.
const HEADERS: usize = 6;

pub fn json(body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Body::from(body.into()));
    *response.headers_mut() = HeaderMap::with_capacity(HEADERS);
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

pub fn with_tag(mut response: Response, VersionTag { version, variant }: VersionTag) -> Response {
    let etag = match variant {
        None => format!("\"{version}\""),
        Some(variant) => format!("\"{version}.{variant:x}\""),
    };
    response
        .headers_mut()
        .insert(header::ETAG, HeaderValue::try_from(etag).expect("digits are a valid header"));
    response
}

fn with_etag(response: Response, version: i64) -> Response {
    with_tag(response, VersionTag { version, variant: None })
}

pub fn with_source(mut response: Response, source: Source) -> Response {
    let status = HeaderValue::from_static(match source {
        Source::Hit => "timemachine; hit",
        Source::Miss => "timemachine; fwd=miss",
        Source::Bypass => "timemachine; fwd=bypass",
        Source::Unverified => "timemachine; hit; detail=unverified",
    });
    response.headers_mut().insert(CACHE_STATUS, status);
    response
}

/// The reply to a PUT, PATCH or POST.
pub fn written(document: Document) -> Response {
    with_etag(json(document.body), document.version)
}

/// The same, for what all users share.
pub fn saved(version: i64, resource: &impl Serialize) -> Response {
    with_etag(json(to_json(resource)), version)
}

pub fn deleted<T>(_: T) -> Response {
    StatusCode::NO_CONTENT.into_response()
}

/// A stored resource, or 304 if the caller has this version.
pub fn document(read: Read<Document>, options: &ReadOptions) -> Response {
    let Document { version, body, .. } = read.value;
    let is_known = options
        .if_none_match
        .as_ref()
        .is_some_and(|known| known.includes(Some(version), version > 0));
    let response = if is_known { StatusCode::NOT_MODIFIED.into_response() } else { json(body) };
    with_source(with_etag(response, version), read.source)
}

/// The same for what all users share, which is never cached.
pub fn shared(version: i64, resource: &impl Serialize, options: &ReadOptions) -> Response {
    let value = Document::new(version, to_json(resource));
    document(Read { value, source: Source::Bypass }, options)
}

/// The same for a resource that may not exist: a 404 also says where it came from.
pub fn document_if_found(read: Read<error::Result<Document>>, options: &ReadOptions) -> Response {
    match read.value {
        Ok(value) => document(Read { value, source: read.source }, options),
        Err(error) => with_source(Problem::from(error).into_response(), read.source),
    }
}

/// JSON that was worked out for this request, and so has no version.
pub fn computed(read: Read<String>) -> Response {
    with_source(json(read.value), read.source)
}

/// JSON from a route that is never cached.
pub fn uncached(json: String) -> Response {
    computed(Read { value: json, source: Source::Bypass })
}
