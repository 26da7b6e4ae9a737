//! JWTs. A token is verified once and remembered until it expires, in a cache of bounded size.

use std::sync::Arc;

use anyhow::ensure;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind};
use quick_cache::sync::Cache;

use super::{
    claims::ClaimNames,
    identity::{Fingerprint, Identity, unauthenticated},
    jwks::Provider,
};
use crate::{
    api::http::{Problem, Result},
    config::{AccessSettings, given},
    domain::Instant,
    trust::Authorities,
};

/// RFC 7518 asks for a secret as long as the hash.
const MIN_SECRET_BYTES: usize = 32;
const REMEMBERED_TOKENS: usize = 50_000;
/// A token is often used the moment it is made, on a machine whose clock is slightly behind.
const NOT_BEFORE_LEEWAY_MS: i64 = 5000;

pub struct Tokens {
    secret: Option<DecodingKey>,
    pub provider: Option<Arc<Provider>>,
    issuer: Option<String>,
    claim_names: ClaimNames,
    /// With the generation of the provider's keys under which each was verified.
    verified: Cache<Fingerprint, (Identity, u64)>,
}

impl Tokens {
    /// `None` when JWTs are not configured.
    pub async fn new(
        settings: &AccessSettings,
        trusted: &Authorities,
    ) -> anyhow::Result<Option<Self>> {
        // One that is read from a file ends in a line break.
        let secret = settings.jwt_secret.as_deref().filter(|it| !it.is_empty()).map(str::trim);
        let url = given(settings.jwks_url.as_ref());
        let issuer = given(settings.jwt_issuer.as_ref()).map(str::to_owned);
        let claim_names = ClaimNames::new(settings);
        ensure!(
            claim_names.has_audience() || given(settings.jwt_audience.as_ref()).is_none(),
            "TIMEMACHINE_JWT_AUDIENCE has only commas"
        );
        if secret.is_none() && url.is_none() {
            ensure!(
                issuer.is_none() && !claim_names.has_audience(),
                "a JWT issuer or audience is set, but neither TIMEMACHINE_JWT_SECRET nor TIMEMACHINE_JWKS_URL"
            );
            return Ok(None);
        }
        ensure!(
            secret.is_none_or(|secret| secret.len() >= MIN_SECRET_BYTES),
            "TIMEMACHINE_JWT_SECRET must be at least {MIN_SECRET_BYTES} bytes; `openssl rand -hex 32` makes one"
        );
        ensure!(
            url.is_none() || (issuer.is_some() && claim_names.has_audience()),
            "TIMEMACHINE_JWKS_URL needs TIMEMACHINE_JWT_ISSUER and TIMEMACHINE_JWT_AUDIENCE: \
             a provider signs tokens for other apps with the same keys"
        );
        let provider = match url {
            Some(url) => Some(Arc::new(Provider::new(url, trusted).await?)),
            None => None,
        };
        let secret =
            secret.map(|secret| DecodingKey::from_secret(secret.as_bytes())).transpose()?;
        Ok(Some(Self {
            secret,
            provider,
            issuer,
            claim_names,
            verified: Cache::new(REMEMBERED_TOKENS),
        }))
    }

    pub async fn identify(&self, token: &str, fingerprint: Fingerprint) -> Result<Identity> {
        // When the provider withdraws a key, what was verified with it must be verified again.
        let generation = self.provider.as_ref().map_or(0, |provider| provider.generation());
        let identity = match self.verified.get(&fingerprint) {
            Some((identity, verified_in)) if verified_in == generation => identity,
            _ => {
                let identity = Box::pin(self.verify(token)).await?;
                self.verified.insert(fingerprint, (identity.clone(), generation));
                identity
            }
        };
        if identity.expires_at <= Some(Instant::now()) {
            return Err(unauthenticated("the token has expired"));
        }
        Ok(identity)
    }

    async fn verify(&self, token: &str) -> Result<Identity> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| {
            unauthenticated("the bearer token is neither an API key nor a signed JWT")
        })?;
        // The algorithm picks the kind of key, so a public key is never taken for a secret.
        let key = match (header.alg, &self.secret, &self.provider) {
            (Algorithm::HS256, Some(secret), _) => secret.clone(),
            (
                Algorithm::RS256 | Algorithm::ES256 | Algorithm::ES384 | Algorithm::EdDSA,
                _,
                Some(provider),
            ) => provider.key(header.kid.as_deref(), header.alg).await?,
            _ => return Err(refusal(&ErrorKind::InvalidAlgorithm)),
        };
        let claims =
            jsonwebtoken::decode::<serde_json::Value>(token, &key, &self.validation(header.alg));
        let claims = claims.map_err(|error| refusal(error.kind()))?.claims;
        let caller = self.claim_names.caller(&claims).map_err(|detail| unauthenticated(&detail))?;
        if time_claim(&claims, "nbf")? > Some(Instant::now().plus_ms(NOT_BEFORE_LEEWAY_MS)) {
            return Err(unauthenticated("the token's `nbf` has not come yet"));
        }
        let expires_at = time_claim(&claims, "exp")?;
        Ok(Identity { caller: Arc::new(caller), expires_at })
    }

    fn validation(&self, algorithm: Algorithm) -> Validation {
        let mut validation = Validation::new(algorithm);
        // `exp` and `nbf` are checked by real time, where jsonwebtoken would use the system's clock. It still requires an `exp`.
        validation.validate_exp = false;
        // The audience may be in another claim, so it is checked with those.
        validation.validate_aud = false;
        // A claim that is absent passes its check unless it is also required.
        if let Some(issuer) = &self.issuer {
            validation.set_issuer(&[issuer]);
            validation.required_spec_claims.insert("iss".into());
        }
        validation
    }
}

fn time_claim(claims: &serde_json::Value, name: &str) -> Result<Option<Instant>> {
    let Some(value) = claims.get(name) else { return Ok(None) };
    let seconds = value.as_f64().ok_or_else(|| {
        unauthenticated(&format!("a claim is malformed: `{name}` must be a number"))
    })?;
    #[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
    Ok(Some(Instant::clamped((seconds * 1000.0) as i64)))
}

fn refusal(kind: &ErrorKind) -> Problem {
    unauthenticated(&match kind {
        ErrorKind::InvalidIssuer => "the token's `iss` is not this service's issuer".into(),
        ErrorKind::InvalidAlgorithm => {
            "the token's `alg` is not one that this service is set up for".into()
        }
        ErrorKind::MissingRequiredClaim(claim) => format!("the token has no `{claim}`"),
        ErrorKind::Json(_) | ErrorKind::InvalidClaimFormat(_) => {
            "a claim is malformed: `sub` must be a user id as a string, and `exp` a number".into()
        }
        _ => "the token's signature does not verify".to_owned(),
    })
}
