//! What a request is called in logs and metrics: its id and its route.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use axum::http::{HeaderMap, HeaderName, Method};

use crate::logging::RequestTag;

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");

/// Counts up from a random start, which is cheaper than a UUID for each request.
pub struct RequestIds(AtomicU64);

impl RequestIds {
    pub fn new() -> Self {
        Self(fastrand::u64(..).into())
    }

    pub fn tag(&self, headers: &HeaderMap) -> RequestTag {
        RequestTag { id: self.for_request(headers), trace_id: trace_id(headers) }
    }

    /// The caller's own id is kept if it is safe to log.
    fn for_request(&self, headers: &HeaderMap) -> Arc<str> {
        let is_plain = |id: &&str| {
            (1..=128).contains(&id.len())
                && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:/+=".contains(&byte))
        };
        match headers.get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_plain) {
            Some(id) => id.into(),
            None => format!("{:016x}", self.0.fetch_add(1, Ordering::Relaxed)).into(),
        }
    }
}

/// The trace id of a W3C `traceparent`, which reads `00-{trace id}-{parent id}-{flags}`.
fn trace_id(headers: &HeaderMap) -> Option<Arc<str>> {
    let id = headers.get(TRACEPARENT)?.to_str().ok()?.split('-').nth(1)?;
    let is_hex = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hex && id.bytes().any(|byte| byte != b'0')).then(|| id.to_ascii_lowercase().into())
}

/// Finds the pattern of a path, which unlike the path holds no user id.
pub struct RouteNames(matchit::Router<&'static str>);

impl RouteNames {
    pub fn new(patterns: impl IntoIterator<Item = String>) -> Self {
        let mut names = matchit::Router::new();
        for pattern in patterns {
            let pattern: &str = pattern.leak();
            names.insert(pattern, pattern).expect("the router accepted the same patterns");
        }
        Self(names)
    }

    pub fn of(&self, path: &str) -> &'static str {
        self.0.at(path).map_or("other", |found| found.value)
    }
}

pub fn method_label(method: &Method) -> &'static str {
    let known = ["GET", "PUT", "POST", "PATCH", "DELETE", "HEAD", "OPTIONS"];
    known.into_iter().find(|name| *name == method.as_str()).unwrap_or("other")
}
