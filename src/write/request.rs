//! What a write carries besides its change.

use std::sync::Arc;

use crate::{
    domain::{Caller, Text, UserId, revision::Versions},
    error::{Error, Result},
    store::idempotency::Idempotency,
};

#[derive(Clone, Debug)]
pub struct WriteRequest {
    pub user: UserId,
    pub caller: Arc<Caller>,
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
    pub caller: Arc<Caller>,
    pub reason: Option<Text>,
    pub precondition: Precondition,
}

impl SharedWrite {
    /// One that the service makes by itself under `name`, with no reason and no precondition.
    pub fn by(name: &str) -> Self {
        Self {
            caller: Arc::new(Caller::admin(name)),
            reason: None,
            precondition: Precondition::default(),
        }
    }

    pub fn to(self, user: UserId) -> WriteRequest {
        let Self { caller, reason, precondition } = self;
        WriteRequest { user, caller, reason, precondition, idempotency: None }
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
        self.require(Some(current), exists, || format!("the version is {current}; read it again"))
    }

    /// For a user as a whole, who has the version 0 while nothing is stored, and none after that.
    pub fn check_user(&self, exists: bool) -> Result<()> {
        let refusal = if exists {
            "something is stored, and a user as a whole has no version"
        } else {
            "nothing is stored for this user"
        };
        self.require((!exists).then_some(0), exists, || refusal.to_owned())
    }

    fn require(
        &self,
        version: Option<i64>,
        exists: bool,
        refusal: impl FnOnce() -> String,
    ) -> Result<()> {
        let includes = |versions: &Versions| versions.includes(version, exists);
        let holds = self.if_match.as_ref().is_none_or(includes)
            && !self.if_none_match.as_ref().is_some_and(includes);
        if holds { Ok(()) } else { Err(Error::PreconditionFailed(refusal())) }
    }
}
