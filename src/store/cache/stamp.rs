//! The mark that tells what this release wrote in this term from anything else.

use std::sync::Arc;

use crate::store::redis::Link;

/// Raise this when the layout of a value or any cached JSON changes: releases then ignore each other's values.
const FORMAT: char = '5';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// What a value starts with.
    pub value: String,
    /// What a token starts with.
    pub token: String,
}

impl Stamp {
    pub fn new(term: i64) -> Self {
        let stamp = format!("{FORMAT}{term:015x}");
        Self { value: format!("V{stamp}"), token: format!("T{stamp}") }
    }

    pub fn new_token(&self) -> String {
        format!("{}{}", self.token, uuid::Uuid::new_v4().simple())
    }
}

/// A link, with the stamp of the term that names its server.
pub struct StampedLink {
    pub link: Arc<Link>,
    pub stamp: Stamp,
}

impl std::ops::Deref for StampedLink {
    type Target = Link;

    fn deref(&self) -> &Link {
        &self.link
    }
}
