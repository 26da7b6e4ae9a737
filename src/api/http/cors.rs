//! Which pages on other origins may call.

use std::{net::IpAddr, sync::Arc, time::Duration};

use anyhow::Context;
use axum::http::{HeaderValue, Method, header};
use reqwest::Url;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::{labels::REQUEST_ID, reply::CACHE_STATUS};

const METHODS: [Method; 5] =
    [Method::GET, Method::PUT, Method::PATCH, Method::POST, Method::DELETE];

#[derive(Clone)]
pub struct Origins {
    /// As browsers write them, or `*`.
    listed: Arc<[String]>,
    localhost: bool,
}

impl Origins {
    pub fn new(origins: &[String], localhost: bool) -> anyhow::Result<Self> {
        let origins =
            origins.iter().map(|origin| origin.trim()).filter(|origin| !origin.is_empty());
        Ok(Self { listed: origins.map(normalize).collect::<anyhow::Result<_>>()?, localhost })
    }

    pub fn allows(&self, origin: &HeaderValue) -> bool {
        let origin = origin.to_str().unwrap_or_default();
        self.listed.iter().any(|listed| listed == "*" || listed == origin)
            || (self.localhost
                && origin.split_once("://").is_some_and(|(_, host)| is_loopback(host)))
    }

    /// `None` when no origin is allowed, so that requests pay nothing for it.
    pub fn layer(&self) -> Option<CorsLayer> {
        let origins = self.clone();
        (self.localhost || !self.listed.is_empty()).then(|| {
            CorsLayer::new()
                .allow_origin(AllowOrigin::predicate(move |origin, _| origins.allows(origin)))
                .allow_methods(METHODS)
                .allow_headers(AllowHeaders::mirror_request())
                .expose_headers([header::ETAG, CACHE_STATUS, header::RETRY_AFTER, REQUEST_ID])
                .max_age(Duration::from_hours(2))
        })
    }
}

fn normalize(origin: &str) -> anyhow::Result<String> {
    if origin == "*" {
        return Ok(origin.to_owned());
    }
    let url = Url::parse(origin).ok().filter(|url| url.has_host() && !origin.contains('*'));
    let url = url.with_context(|| {
        format!(
            "TIMEMACHINE_CORS_ORIGINS: `{origin}` is not an origin such as https://app.example.com"
        )
    })?;
    Ok(format!("{}://{}", url.scheme(), url.authority()))
}

/// Whether a `host[:port]` can only mean this machine.
pub fn is_loopback(authority: &str) -> bool {
    let (host, address) = host_and_address(authority);
    let last_label = host.rsplit('.').next().unwrap_or_default();
    last_label.eq_ignore_ascii_case("localhost") || address.is_some_and(|it| it.is_loopback())
}

/// No site can point an IP address at this machine.
pub fn is_address(authority: &str) -> bool {
    host_and_address(authority).1.is_some()
}

/// Nor can a site have a name with no dot.
pub fn is_bare_name(authority: &str) -> bool {
    !host_and_address(authority).0.contains('.')
}

fn host_and_address(authority: &str) -> (&str, Option<IpAddr>) {
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => host,
        _ => authority,
    };
    (host, host.trim_matches(['[', ']']).parse().ok())
}
