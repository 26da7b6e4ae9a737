//! Why a read or a write was refused, or failed.

mod overload;
mod unavailable;

pub use self::{overload::Overload, unavailable::Unavailable};
use crate::domain::{Invalid, delivery::log::Delivery};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    /// A stepping advance has stopped, at that delivery if there is one.
    #[error("{0}")]
    DeliveryFailed(String, Option<Box<Delivery>>),
    #[error("the clock was moved, or expired, during this advance")]
    ClockMoved,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    TravelNotAllowed(String),
    #[error("If-Match or If-None-Match does not hold: {0}")]
    PreconditionFailed(String),
    #[error("the idempotency key was used for another request")]
    IdempotencyKeyReused,
    /// The caller has more in progress than their share of the instance allows.
    #[error("{0}")]
    PastShare(String),
    #[error(transparent)]
    Overloaded(Overload),
    #[error("the instance is stopping; repeat the request with the same Idempotency-Key to go on")]
    Stopping,
    #[error("Postgres is unavailable: {}", .0.cause())]
    Unavailable(Unavailable),
    /// The cause is for the log, never for a reply.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    /// Whether the service failed, as opposed to refusing. The connection is then in doubt.
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::Overloaded(_) | Self::Internal(_))
    }

    /// Places a refusal inside the field `parent`.
    pub fn within(self, parent: &str) -> Self {
        match self {
            Self::Invalid(invalid) => invalid.within(parent).into(),
            other => other,
        }
    }
}

impl From<Unavailable> for Error {
    fn from(cause: Unavailable) -> Self {
        Self::Unavailable(cause)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(format!("a stored document cannot be read: {error}"))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Internal(error.to_string())
    }
}
