//! What a credential turns out to be.

use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use axum::http::{HeaderMap, header};

use crate::{
    api::http::{Code, Problem},
    domain::{Caller, Instant},
};

/// A credential's SHA-256. Credentials are compared and remembered only in this form.
pub type Fingerprint = [u8; 32];

pub fn fingerprint(credential: &str) -> Fingerprint {
    digest(&SHA256, credential.as_bytes()).as_ref().try_into().expect("SHA-256 has 32 bytes")
}

#[derive(Clone)]
pub struct Identity {
    pub caller: Arc<Caller>,
    /// When a token stops being valid, in real time.
    pub expires_at: Option<Instant>,
}

pub fn authorization(headers: &HeaderMap) -> Option<&str> {
    headers.get(header::AUTHORIZATION)?.to_str().ok()
}

pub fn unauthenticated(detail: &str) -> Problem {
    Problem::new(Code::Unauthenticated, detail)
}
