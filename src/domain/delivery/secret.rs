//! A webhook's secrets, and the signatures that they make, as Standard Webhooks describes.

use std::{fmt, str::FromStr};

use aws_lc_rs::hmac;
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD},
};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    Instant, Invalid, Stored, deserialize_from_text, serialize_as_text, stored,
    wire::stored::stored_text,
};

/// How long the secret before a change goes on signing.
const OVERLAP_MS: i64 = 86_400_000;

/// `whsec_` and then 24 to 64 bytes in base64.
#[derive(Clone, PartialEq, Eq, ToSchema)]
#[schema(value_type = String, as = WebhookSecret, examples("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"))]
pub struct Secret(Vec<u8>);

impl Secret {
    pub fn random() -> Self {
        let mut bytes = vec![0; 32];
        aws_lc_rs::rand::fill(&mut bytes).expect("the system has randomness");
        Self(bytes)
    }

    fn read(text: &str) -> Result<Self, Invalid> {
        let encoded = text.trim().trim_start_matches("whsec_").trim_end_matches('=');
        BASE64_STANDARD_NO_PAD.decode(encoded).map(Self).map_err(|_| refusal())
    }
}

const EXPECTED: &str = "whsec_ and then 24 to 64 bytes in base64; leave it out to have one made";

/// Never repeats the text, which may be nearly a secret.
fn refusal() -> Invalid {
    Invalid::new(format!("expected {EXPECTED}"))
}

impl FromStr for Secret {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Some(Self::read(text)?)
            .filter(|secret| (24..=64).contains(&secret.0.len()))
            .ok_or_else(refusal)
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "whsec_{}", BASE64_STANDARD.encode(&self.0))
    }
}

deserialize_from_text!(Secret, EXPECTED);
serialize_as_text!(Secret);

impl Stored for Secret {
    fn deserialize_stored<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        stored_text(input, Self::read)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Secrets {
    #[serde(deserialize_with = "stored")]
    pub current: Secret,
    earlier: Vec<EarlierSecret>,
}

#[derive(Clone, Serialize, Deserialize)]
struct EarlierSecret {
    #[serde(deserialize_with = "stored")]
    secret: Secret,
    until: Instant,
}

impl Secrets {
    /// With none `given`, the secret stays as it is, or is made.
    pub fn after(before: Option<&Self>, given: Option<Secret>, now: Instant) -> Self {
        let Some(before) = before else {
            return Self { current: given.unwrap_or_else(Secret::random), earlier: Vec::new() };
        };
        let current = given.unwrap_or_else(|| before.current.clone());
        let replaced =
            EarlierSecret { secret: before.current.clone(), until: now.plus_ms(OVERLAP_MS) };
        let earlier = [replaced].into_iter().chain(before.earlier.iter().cloned());
        // A few, so that the header stays short however often the secret changes.
        let earlier = earlier.filter(|it| it.secret != current && now < it.until).take(4).collect();
        Self { current, earlier }
    }

    /// The `webhook-signature` of a message that is sent at `now`.
    pub fn sign(&self, id: &str, now: Instant, body: &str) -> String {
        let content = format!("{id}.{}.{body}", now.ms() / 1000);
        let earlier = self.earlier.iter().filter(|it| now < it.until).map(|it| &it.secret);
        let signatures = [&self.current].into_iter().chain(earlier).map(|secret| {
            let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &secret.0), content.as_bytes());
            format!("v1,{}", BASE64_STANDARD.encode(tag))
        });
        signatures.collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_secret_before_a_change_signs_too_for_a_day() {
        let now = Instant::clamped(1_803_859_200_000);
        let old = Secrets::after(None, None, now);
        let kept = Secrets::after(Some(&old), None, now);
        assert_eq!(kept.sign("id", now, "{}"), old.sign("id", now, "{}"));

        let new = Secrets::after(Some(&old), Some(Secret::random()), now);
        let (last, over) = (now.plus_ms(OVERLAP_MS - 1), now.plus_ms(OVERLAP_MS));
        assert!(new.sign("id", last, "{}").ends_with(&format!(" {}", old.sign("id", last, "{}"))));
        assert!(!new.sign("id", over, "{}").contains(' '));
    }
}
