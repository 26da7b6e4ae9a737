//! An identity provider's public keys. The last set that it gave is kept through any outage.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::Context;
use http_body_util::{BodyExt, Limited};
use jsonwebtoken::{
    Algorithm, DecodingKey,
    jwk::{Jwk, PublicKeyUse},
};
use parking_lot::RwLock;
use reqwest::Url;
use serde::Deserialize;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep},
};

use super::identity::unauthenticated;
use crate::{
    api::http::{Code, Problem, Result},
    trust::Authorities,
};

/// How long a withdrawn key may still be accepted.
const REFRESH_INTERVAL: Duration = Duration::from_mins(5);
/// However many unknown keys callers name, they cause at most one fetch in this time.
const MIN_INTERVAL: Duration = Duration::from_secs(5);
const MAX_BYTES: usize = 1 << 20;

pub struct Provider {
    url: Url,
    client: reqwest::Client,
    keys: RwLock<Vec<Jwk>>,
    /// Rises whenever the keys change; 0 until the first fetch succeeds.
    generation: AtomicU64,
    /// When an unknown key last caused a fetch. Locked while any fetch runs.
    last_asked: Mutex<Option<Instant>>,
}

impl Provider {
    /// The provider need not be up.
    pub async fn new(url: &str, trusted: &Authorities) -> anyhow::Result<Self> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let provider = Self {
            url: url.context("TIMEMACHINE_JWKS_URL must be an https:// or http:// URL")?,
            client: trusted.http_client().timeout(Duration::from_secs(3)).build()?,
            keys: RwLock::default(),
            generation: AtomicU64::new(0),
            last_asked: Mutex::default(),
        };
        provider.refresh().await;
        Ok(provider)
    }

    pub async fn refresh_forever(self: Arc<Self>) {
        loop {
            sleep(REFRESH_INTERVAL).await;
            let _fetching = self.last_asked.lock().await;
            self.refresh().await;
        }
    }

    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::Acquire)
    }

    pub async fn key(&self, id: Option<&str>, algorithm: Algorithm) -> Result<DecodingKey> {
        if let Some(key) = self.find(id, algorithm) {
            return Ok(key);
        }
        let mut last_asked = self.last_asked.lock().await;
        if last_asked.is_none_or(|asked| asked.elapsed() >= MIN_INTERVAL) {
            // Noted before and after: a caller that hangs up must not undo the limit.
            *last_asked = Some(Instant::now());
            self.refresh().await;
            *last_asked = Some(Instant::now());
        }
        self.find(id, algorithm).ok_or_else(|| match self.generation() {
            0 => Problem::new(
                Code::Unavailable,
                "the identity provider's keys cannot be fetched; try again shortly",
            ),
            _ => unauthenticated("the token's `kid` is not among the identity provider's keys"),
        })
    }

    /// A token with no `kid` takes the first key of its kind.
    fn find(&self, id: Option<&str>, algorithm: Algorithm) -> Option<DecodingKey> {
        let keys = self.keys.read();
        keys.iter()
            .filter(|jwk| id.is_none() || jwk.common.key_id.as_deref() == id)
            .filter(|jwk| {
                jwk.common.public_key_use.as_ref().is_none_or(|it| *it == PublicKeyUse::Signature)
            })
            .filter_map(|jwk| DecodingKey::from_jwk(jwk).ok())
            .find(|key| key.family() == algorithm.family())
    }

    async fn refresh(&self) {
        match self.fetch().await {
            Ok(fetched) => {
                let mut keys = self.keys.write();
                if *keys != fetched || self.generation() == 0 {
                    *keys = fetched;
                    self.generation.fetch_add(1, Ordering::Release);
                }
            }
            Err(error) => {
                tracing::warn!("cannot fetch the keys at TIMEMACHINE_JWKS_URL: {error:#}");
            }
        }
    }

    async fn fetch(&self) -> anyhow::Result<Vec<Jwk>> {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<serde_json::Value>,
        }
        let reply = self.client.get(self.url.clone()).send().await;
        let reply = reply.and_then(reqwest::Response::error_for_status);
        // The URL may hold a secret.
        let body = reqwest::Body::from(reply.map_err(reqwest::Error::without_url)?);
        let body = Limited::new(body, MAX_BYTES).collect().await;
        let body = body.ok().context("the reply broke off or is too large")?;
        let set: KeySet = serde_json::from_slice(&body.to_bytes())?;
        // RFC 7517: a key that is not understood is ignored. A set with none withdraws them all.
        let keys: Vec<_> =
            set.keys.into_iter().filter_map(|key| serde_json::from_value(key).ok()).collect();
        if keys.is_empty() {
            tracing::warn!("TIMEMACHINE_JWKS_URL lists no usable key, so its tokens are refused");
        }
        Ok(keys)
    }
}
