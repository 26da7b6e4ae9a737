//! Versions: what a write marks its changes with, and what a caller can ask of them.

use super::{Instant, UserId};

#[derive(Clone, Debug)]
pub struct Revision {
    pub user: UserId,
    pub version: i64,
    /// Real time.
    pub at: Instant,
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
    /// `version` is `None` for something that has none.
    pub fn includes(&self, version: Option<i64>, exists: bool) -> bool {
        match self {
            Self::Any => exists,
            Self::OneOf(versions) => versions.iter().any(|tag| Some(tag.version) == version),
        }
    }

    pub fn includes_exactly(&self, tag: VersionTag) -> bool {
        match self {
            Self::Any => tag.version > 0,
            Self::OneOf(tags) => tags.contains(&tag),
        }
    }
}
