//! The error replies, each with an example of its own status.

use utoipa::{
    ToSchema,
    openapi::{Content, Ref, Response},
};

use crate::{
    api::http::{Code, Problem},
    domain::Invalid,
};

/// The reply that all operations share for one status.
pub struct SharedError {
    pub name: &'static str,
    description: &'static str,
    pub code: Code,
    /// The example's `field`, if it has one, and its message.
    example: (&'static str, &'static str),
}

pub const ERRORS: [SharedError; 12] = [
    SharedError {
        name: "BadRequest",
        description: "The body is unreadable, or the path, the query or a header is bad",
        code: Code::InvalidQuery,
        example: ("limit", "expected a whole number from 1 to 1000"),
    },
    SharedError {
        name: "Unauthenticated",
        description: "The credential is missing or not valid",
        code: Code::Unauthenticated,
        example: ("", "the token has expired"),
    },
    SharedError {
        name: "Forbidden",
        description: "The caller may not do this, or this user's clock may not move",
        code: Code::Forbidden,
        example: ("", "this needs an API key with the role `travel`"),
    },
    SharedError {
        name: "RequestTimeout",
        description: "The body took too long to arrive",
        code: Code::RequestTimeout,
        example: ("", "the body did not arrive in time"),
    },
    SharedError {
        name: "Conflict",
        description: "Something else stands in the way, and `detail` says what",
        code: Code::Conflict,
        example: ("", "`qa-carer` is already on the clock `ward`"),
    },
    SharedError {
        name: "PreconditionFailed",
        description: "`If-Match` is not the current version",
        code: Code::PreconditionFailed,
        example: ("", "the current version is 8"),
    },
    SharedError {
        name: "BodyTooLarge",
        description: "The body is over its limit",
        code: Code::BodyTooLarge,
        example: ("", "the limit for this body is 64 KiB"),
    },
    SharedError {
        name: "InvalidValue",
        description: "A value is bad or past a limit, or a field is unknown",
        code: Code::InvalidValue,
        example: ("timeZone", "`Seoul` is not an IANA time zone name; did you mean Asia/Seoul?"),
    },
    SharedError {
        name: "DeliveryFailed",
        description: "A step was not delivered; `detail` says which and why",
        code: Code::DeliveryFailed,
        example: ("", "`tips` of `trial` was not delivered to `app`: the receiver answered 500"),
    },
    SharedError {
        name: "RateLimited",
        description: "Over the rate limit, or the caller's share of the instance; see `Retry-After`",
        code: Code::RateLimited,
        example: ("", "the limit is 600 writes a minute for each caller and user"),
    },
    SharedError {
        name: "Internal",
        description: "The service failed",
        code: Code::Internal,
        example: ("", "the service failed; its log has the cause under this X-Request-Id"),
    },
    SharedError {
        name: "Unavailable",
        description: "Postgres is unreachable or read-only, or the service is overloaded; see `Retry-After`",
        code: Code::Unavailable,
        example: ("", "the database cannot be reached; try again shortly"),
    },
];

impl SharedError {
    pub fn response(&self) -> Response {
        let (field, message) = self.example;
        response(self.description, &Problem::invalid(self.code, &Invalid::field(field, message)))
    }
}

/// Each operation says for itself what can be missing.
pub fn not_found(description: &str) -> Response {
    response(description, &Problem::new(Code::NotFound, description))
}

fn response(description: &str, example: &Problem) -> Response {
    let mut content = Content::new(Some(Ref::from_schema_name(Problem::name())));
    content.example = serde_json::to_value(example).ok();
    let mut response = Response::new(description);
    response.content.insert("application/problem+json".into(), content.into());
    response
}
