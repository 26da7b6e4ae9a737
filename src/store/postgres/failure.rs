//! What an error from Postgres means for the service.

use sqlx::error::DatabaseError;

use crate::error::{Error, Overload, Unavailable};

/// Connection lost, a standby, a timed-out session, shutting down.
const UNREACHABLE_CLASSES: [&str; 4] = ["08", "0A", "25", "57"];
const OUT_OF_RESOURCES_CLASS: &str = "53";
const TOO_MANY_CONNECTIONS: &str = "53300";
const READ_ONLY_TRANSACTION: &str = "25006";
const LOCK_NOT_AVAILABLE: &str = "55P03";
const DEADLOCK_DETECTED: &str = "40P01";
const QUERY_CANCELED: &str = "57014";

pub fn of_statement(error: &sqlx::Error) -> Error {
    let code = error.as_database_error().and_then(DatabaseError::code).unwrap_or_default();
    let is_lost =
        matches!(error, sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::Protocol(_));
    match &*code {
        LOCK_NOT_AVAILABLE | DEADLOCK_DETECTED => Error::Overloaded(Overload::LockTimeout),
        QUERY_CANCELED => Error::Overloaded(Overload::StatementTimeout),
        READ_ONLY_TRANSACTION => Unavailable::ReadOnly.into(),
        TOO_MANY_CONNECTIONS => Unavailable::OutOfConnections.into(),
        code if code.starts_with(OUT_OF_RESOURCES_CLASS) => Unavailable::OutOfSpace.into(),
        code if is_lost || UNREACHABLE_CLASSES.iter().any(|it| code.starts_with(it)) => {
            Unavailable::Unreachable(error.to_string()).into()
        }
        _ => Error::Internal(error.to_string()),
    }
}

pub fn of_connecting(error: &sqlx::Error) -> Unavailable {
    if let sqlx::Error::Io(error) = error
        && let Some(ours) = error.get_ref().and_then(|it| it.downcast_ref::<Unavailable>())
    {
        return ours.clone();
    }
    match of_statement(error) {
        Error::Unavailable(cause) => cause,
        _ => Unavailable::Unreachable(error.to_string()),
    }
}
