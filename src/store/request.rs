//! What a write carries besides its change.

use std::sync::Arc;

use super::error::{Error, Result};
use crate::domain::{UserId, wire::input::Text};

pub const IDEMPOTENCY_MS: i64 = 24 * 3_600_000;

#[derive(Clone, Debug)]
pub struct WriteRequest {
    pub user: UserId,
    pub caller: Arc<str>,
    /// Whether the caller may move any user's clock, which moving a shared one takes.
    pub may_move_all: bool,
    pub reason: Option<Text>,
    pub precondition: Precondition,
    pub idempotency: Option<Idempotency>,
}

impl WriteRequest {
    /// With the reason in a body, which wins over one in the query.
    pub fn because(self, reason: Option<Text>) -> Self {
        Self { reason: reason.or(self.reason), ..self }
    }

    /// A write with no precondition, for which no client is waiting.
    pub fn by(caller: Arc<str>, user: UserId) -> Self {
        Self {
            user,
            caller,
            may_move_all: false,
            reason: None,
            precondition: Precondition::default(),
            idempotency: None,
        }
    }
}

/// What a write carries that is to something all users share, such as a template.
#[derive(Clone, Debug)]
pub struct SharedWrite {
    pub caller: Arc<str>,
    pub reason: Option<Text>,
    pub precondition: Precondition,
}

#[derive(Clone, Debug, Default)]
pub struct Precondition {
    pub if_match: Option<Versions>,
    pub if_none_match: Option<Versions>,
}

impl Precondition {
    pub fn check(&self, current: i64, exists: bool) -> Result<()> {
        let Precondition { if_match, if_none_match } = self;
        let holds = if_match.as_ref().is_none_or(|versions| versions.includes(current, exists))
            && if_none_match.as_ref().is_none_or(|versions| !versions.includes(current, exists));
        if holds {
            Ok(())
        } else {
            Err(Error::PreconditionFailed(format!("the version is {current}; read it again")))
        }
    }
}

#[derive(Clone, Debug)]
pub enum Versions {
    /// Any stored version.
    Any,
    OneOf(Vec<VersionTag>),
}

/// What an ETag says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersionTag {
    pub version: i64,
    /// For a reply that depends on more than its resource: a digest of the rest.
    pub variant: Option<u32>,
}

impl Versions {
    pub fn includes(&self, version: i64, exists: bool) -> bool {
        match self {
            Self::Any => exists,
            Self::OneOf(versions) => versions.iter().any(|tag| tag.version == version),
        }
    }

    pub fn includes_exactly(&self, tag: VersionTag) -> bool {
        match self {
            Self::Any => tag.version > 0,
            Self::OneOf(tags) => tags.contains(&tag),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Idempotency {
    pub key: String,
    /// A digest of the route and the body.
    pub fingerprint: Vec<u8>,
}
