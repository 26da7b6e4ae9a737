//! The access settings, and how they identify the caller of a request.

use std::{net::SocketAddr, sync::Arc};

use anyhow::ensure;
use axum::http::{HeaderMap, header};

use super::{
    api_keys::ApiKeys,
    identity::{Identity, fingerprint, unauthenticated},
    jwks::Provider,
    jwt::Tokens,
};
use crate::{
    api::http::{
        Code, Problem, Result,
        cors::{Origins, is_address, is_bare_name, is_loopback},
    },
    config::{AccessSettings, given},
    domain::{AllowedHosts, Caller, InField},
    trust::Authorities,
};

/// Kubernetes and Prometheus call these at an instance's own address, which no setting could list.
const CALLED_BY_ADDRESS: [&str; 3] = ["/healthz", "/readyz", "/metrics"];

pub struct Access {
    keys: ApiKeys,
    tokens: Option<Tokens>,
    /// Who everyone is while neither keys nor JWTs are configured.
    anonymous: Option<Identity>,
    /// The names besides loopback that an open service answers to.
    hosts: AllowedHosts,
    /// Set if it may be reached from other machines, and `hosts` is empty.
    answers_to_addresses_and_bare_names: bool,
    pub origins: Origins,
    pub writes_per_minute: u32,
    pub reads_per_minute: u32,
}

impl Access {
    pub async fn new(
        settings: &AccessSettings,
        listen: SocketAddr,
        trusted: &Authorities,
    ) -> anyhow::Result<Self> {
        let keys = ApiKeys::parse(given(settings.api_keys.as_ref()).unwrap_or_default())?;
        let tokens = Tokens::new(settings, trusted).await?;
        let hosts =
            AllowedHosts::new(&settings.allowed_hosts).in_field("TIMEMACHINE_ALLOWED_HOSTS")?;
        let is_open = keys.is_empty() && tokens.is_none();
        ensure!(
            !is_open || settings.allow_open || listen.ip().is_loopback(),
            "with no API keys or JWTs anyone could move any clock, so the service listens only on \
             loopback: set TIMEMACHINE_API_KEYS, or TIMEMACHINE_ALLOW_OPEN=true, to listen on {listen}"
        );
        if is_open && settings.allow_open {
            tracing::warn!(
                "the service is open: whoever reaches it can read and change every user"
            );
        }
        let anonymous = is_open
            .then(|| Identity { caller: Arc::new(Caller::admin("anonymous")), expires_at: None });
        Ok(Self {
            keys,
            tokens,
            anonymous,
            answers_to_addresses_and_bare_names: settings.allow_open && hosts.is_empty(),
            hosts,
            origins: Origins::new(&settings.cors_origins, settings.cors_localhost)?,
            writes_per_minute: settings.writes_per_minute,
            reads_per_minute: settings.reads_per_minute,
        })
    }

    /// The identity provider, if there is one.
    pub fn provider(&self) -> Option<&Arc<Provider>> {
        self.tokens.as_ref()?.provider.as_ref()
    }

    /// An open service has no credential to keep web pages out. A page could reach it by pointing
    /// its own name at 127.0.0.1, or with a POST that needs no preflight.
    pub fn check_site(&self, path: &str, headers: &HeaderMap) -> Result<()> {
        if self.anonymous.is_none() {
            return Ok(());
        }
        let host =
            headers.get(header::HOST).map_or("localhost", |host| host.to_str().unwrap_or_default());
        let is_answered = is_loopback(host)
            || self.hosts.includes(host)
            || (self.answers_to_addresses_and_bare_names
                && (is_address(host) || is_bare_name(host)))
            || (CALLED_BY_ADDRESS.contains(&path) && is_address(host));
        if !is_answered {
            let detail = "an open service does not answer this Host, which could be a web page's; \
                          add it to TIMEMACHINE_ALLOWED_HOSTS, or set TIMEMACHINE_API_KEYS";
            return Err(Problem::new(Code::Forbidden, detail));
        }
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
        let is_own =
            origin.to_str().ok().and_then(|it| it.split_once("://")).is_some_and(|it| it.1 == host)
                || headers.get("sec-fetch-site").is_some_and(|site| site == "same-origin");
        if is_own || self.origins.allows(origin) {
            return Ok(());
        }
        Err(Problem::new(Code::Forbidden, "this page's Origin is not in TIMEMACHINE_CORS_ORIGINS"))
    }

    /// `authorization` is the header of that name.
    pub async fn identify(&self, authorization: Option<&str>) -> Result<Identity> {
        if let Some(anonymous) = &self.anonymous {
            return Ok(anonymous.clone());
        }
        let bearer = authorization.and_then(|value| value.split_once(' '));
        let Some((_, credential)) = bearer.filter(|it| it.0.eq_ignore_ascii_case("bearer")) else {
            return Err(unauthenticated("send `Authorization: Bearer` with an API key or a JWT"));
        };
        let credential = credential.trim();
        let fingerprint = fingerprint(credential);
        match (self.keys.find(&fingerprint), &self.tokens) {
            (Some(caller), _) => Ok(Identity { caller, expires_at: None }),
            (None, Some(tokens)) => tokens.identify(credential, fingerprint).await,
            (None, None) => {
                Err(unauthenticated("the bearer token is not one of this service's API keys"))
            }
        }
    }
}
