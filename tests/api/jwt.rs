//! JWTs, signed here without the library that verifies them.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread,
};

use aws_lc_rs::{
    hmac,
    rand::SystemRandom,
    rsa::KeySize,
    signature::{
        ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair, RSA_PKCS1_SHA256, RsaKeyPair,
    },
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use crate::harness::{App, eventually};

pub const SECRET: &str = "a shared secret of at least 32 bytes";

pub fn in_seconds(seconds: i64) -> i64 {
    jiff::Timestamp::now().as_second() + seconds
}

fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

/// `exp` is in an hour unless the claims say otherwise. A `null` claim is left out.
fn token(header: Value, mut claims: Value, sign: impl Fn(&[u8]) -> Vec<u8>) -> String {
    let members = claims.as_object_mut().unwrap();
    members.entry("exp").or_insert(in_seconds(3600).into());
    members.retain(|_, value| !value.is_null());
    let message = format!("{}.{}", base64(header.to_string()), base64(claims.to_string()));
    format!("{message}.{}", base64(sign(message.as_bytes())))
}

pub fn hs256(claims: Value, secret: &str) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
    token(json!({"alg": "HS256"}), claims, |message| hmac::sign(&key, message).as_ref().to_vec())
}

enum Signer {
    Rsa(RsaKeyPair),
    Curve(EcdsaKeyPair),
}

impl Signer {
    fn jwk(&self, id: &str) -> Value {
        match self {
            Self::Rsa(pair) => {
                let public = pair.public_key();
                let n = base64(public.modulus().big_endian_without_leading_zero());
                json!({"kty": "RSA", "use": "sig", "kid": id, "n": n, "e": "AQAB"})
            }
            Self::Curve(pair) => {
                let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
                json!({"kty": "EC", "crv": "P-256", "kid": id, "x": base64(x), "y": base64(y)})
            }
        }
    }

    fn sign(&self, id: &str, subject: &str) -> String {
        let claims = json!({"sub": subject, "iss": "provider", "aud": ["other", "time"]});
        match self {
            Self::Rsa(pair) => token(json!({"alg": "RS256", "kid": id}), claims, |message| {
                let mut signature = vec![0; pair.public_modulus_len()];
                pair.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message, &mut signature)
                    .unwrap();
                signature
            }),
            Self::Curve(pair) => token(json!({"alg": "ES256", "kid": id}), claims, |message| {
                pair.sign(&SystemRandom::new(), message).unwrap().as_ref().to_vec()
            }),
        }
    }
}

/// An identity provider on loopback, which fails while it has no key set.
#[derive(Default)]
struct Provider {
    keys: Mutex<Option<Value>>,
    fetches: AtomicUsize,
}

impl Provider {
    fn with_app(keys: Option<Value>) -> (Arc<Self>, App) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/jwks.json", listener.local_addr().unwrap());
        let provider = Arc::new(Self { keys: Mutex::new(keys), ..Self::default() });
        let served = provider.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                served.fetches.fetch_add(1, SeqCst);
                let keys = served.keys.lock().unwrap().clone();
                let status = if keys.is_some() { 200 } else { 500 };
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} X\r\nConnection: close\r\n\r\n{}",
                    json!({"keys": keys})
                );
            }
        });
        let settings = [
            ("TIMEMACHINE_JWKS_URL", &*url),
            ("TIMEMACHINE_JWT_ISSUER", "provider"),
            ("TIMEMACHINE_JWT_AUDIENCE", "time"),
            ("TIMEMACHINE_HEARTBEAT_SECONDS", "1"),
        ];
        (provider, App::with(&settings))
    }

    fn publish(&self, keys: Option<Value>) {
        *self.keys.lock().unwrap() = keys;
    }
}

fn curve() -> Signer {
    Signer::Curve(EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap())
}

#[test]
fn every_claim_is_checked_against_real_time() {
    let app = App::with(&[
        ("TIMEMACHINE_JWT_SECRET", SECRET),
        ("TIMEMACHINE_JWT_ISSUER", "app"),
        ("TIMEMACHINE_JWT_AUDIENCE", "time"),
    ]);
    let caller = |claim: &str, value: Value| {
        let mut claims = json!({"sub": "u", "iss": "app", "aud": "time"});
        claims[claim] = value;
        app.bearer(&hs256(claims, SECRET))
    };
    for (claim, value, words) in [
        ("exp", json!(in_seconds(-1)), "expired"),
        ("exp", json!(null), "no `exp`"),
        ("nbf", json!(in_seconds(60)), "`nbf`"),
        ("iss", json!("other"), "`iss`"),
        ("iss", json!(null), "no `iss`"),
        ("aud", json!("other"), "`aud`"),
        ("aud", json!(null), "no `aud`"),
        ("sub", json!(null), "no `sub`"),
    ] {
        caller(claim, value).get("u/now").problem(401, "unauthenticated", words);
    }
    let unsigned =
        token(json!({"alg": "none"}), json!({"sub": "u", "iss": "app", "aud": "time"}), |_| {
            Vec::new()
        });
    assert_eq!(app.bearer(&unsigned).get("u/now").status, 401);

    let traveller = caller("scp", json!(["time:travel"]));
    traveller.post("u/offset/advance", json!({"by": "P1Y"})).ok();
    assert_eq!(traveller.get("u/offset/history").each("caller"), ["jwt:u"]);

    let brief = caller("exp", json!(in_seconds(3)));
    brief.get("u/now").ok();
    eventually("a remembered token expires", || brief.get("u/now").status == 401);
}

#[test]
fn a_providers_keys_are_cached_rotated_and_kept_through_an_outage() {
    let (rsa, old, new) =
        (Signer::Rsa(RsaKeyPair::generate(KeySize::Rsa2048).unwrap()), curve(), curve());
    let (provider, app) =
        Provider::with_app(Some(json!([{"kty": "future"}, rsa.jwk("rsa"), old.jwk("old")])));
    let status = |token: &str| app.bearer(token).get("u/now").status;
    let old_token = old.sign("old", "u");
    assert_eq!(
        [status(&rsa.sign("rsa", "u")), status(&old_token), status(&new.sign("old", "u"))],
        [200, 200, 401]
    );
    let public_key_as_secret =
        hs256(json!({"sub": "u", "iss": "provider", "aud": "time"}), &rsa.jwk("rsa").to_string());
    assert_eq!(status(&public_key_as_secret), 401);
    assert_eq!(provider.fetches.load(SeqCst), 1);

    provider.publish(None);
    let started = std::time::Instant::now();
    assert!((0..50).all(|number| status(&new.sign(&format!("unknown-{number}"), "u")) == 401));
    let allowed = 2 + usize::try_from(started.elapsed().as_secs() / 5).unwrap();
    assert!(
        (2..=allowed).contains(&provider.fetches.load(SeqCst)),
        "unknown keys are looked up at a bounded rate"
    );
    assert_eq!(status(&old.sign("old", "u")), 200);

    provider.publish(Some(json!([new.jwk("new")])));
    eventually("the new key is found", || status(&new.sign("new", "u")) == 200);
    assert_eq!(status(&old_token), 401, "a withdrawn key's tokens are forgotten");
}

#[test]
fn the_service_starts_while_the_provider_is_down() {
    let (provider, app) = Provider::with_app(None);
    let signer = curve();
    let caller = app.bearer(&signer.sign("key", "u"));
    caller.get("u/now").problem(503, "unavailable", "identity provider");
    provider.publish(Some(json!([signer.jwk("key")])));
    eventually("the keys arrive", || caller.get("u/now").status == 200);
}

#[test]
fn a_key_set_with_no_usable_key_withdraws_them_all() {
    let signer = curve();
    for none in [json!([]), json!([{"kty": "future"}])] {
        let (provider, app) = Provider::with_app(Some(json!([signer.jwk("key")])));
        let caller = app.bearer(&signer.sign("key", "u"));
        let mut stream = caller.open("GET", "u/events", b"").unwrap();
        assert_eq!(stream.status(), 200);
        provider.publish(Some(none));
        // An unknown key has the set fetched now.
        assert_eq!(app.bearer(&signer.sign("unknown", "u")).get("u/now").status, 401);
        caller.get("u/now").problem(401, "unauthenticated", "not among");
        stream.body_mut().read_to_string().expect("the stream ends");
    }
}
