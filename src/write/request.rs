//! What a write carries besides its change.

use std::sync::Arc;

use crate::{
    domain::{Text, UserId, revision::Versions},
    error::{Error, Result},
    store::idempotency::Idempotency,
};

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
}

/// What a write carries that is to something all users share, such as a template.
#[derive(Clone, Debug)]
pub struct SharedWrite {
    pub caller: Arc<str>,
    pub reason: Option<Text>,
    pub precondition: Precondition,
}

impl SharedWrite {
    /// With no reason and no precondition.
    pub fn by(caller: impl Into<Arc<str>>) -> Self {
        Self { caller: caller.into(), reason: None, precondition: Precondition::default() }
    }

    pub fn to(self, user: UserId) -> WriteRequest {
        let Self { caller, reason, precondition } = self;
        WriteRequest { user, caller, may_move_all: false, reason, precondition, idempotency: None }
    }
}

/// `If-Match` and `If-None-Match`.
#[derive(Clone, Debug, Default)]
pub struct Precondition {
    pub if_match: Option<Versions>,
    pub if_none_match: Option<Versions>,
}

impl Precondition {
    /// Against the version that the write replaces, which is 0 if nothing is stored.
    pub fn check(&self, current: i64) -> Result<()> {
        self.check_part(current, current > 0)
    }

    /// The same for a part of a resource, which has the whole's version and may not exist.
    pub fn check_part(&self, current: i64, exists: bool) -> Result<()> {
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
