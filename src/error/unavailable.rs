//! Why Postgres cannot do what is asked of it.

/// The text is for replies, so it names no address.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    /// With the cause, which is for the log.
    #[error("the database cannot be reached")]
    Unreachable(String),
    #[error("the database is a read-only standby, and the service needs the primary")]
    Standby,
    #[error("the database is read-only, so nothing can be written")]
    ReadOnly,
    #[error("the database has no more connections to give")]
    OutOfConnections,
    #[error("the database is out of disk space or memory")]
    OutOfSpace,
}

impl Unavailable {
    /// For the log.
    pub fn cause(&self) -> String {
        match self {
            Self::Unreachable(cause) => cause.clone(),
            other => other.to_string(),
        }
    }
}
