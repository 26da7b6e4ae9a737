//! Every error, as RFC 9457 `application/problem+json`.

use std::time::Duration;

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    domain::{Invalid, delivery::log::Delivery, shortened, to_json},
    error::{Error, Overload},
};

pub type Result<T = Response> = std::result::Result<T, Problem>;

/// What went wrong, for programs. Codes never change; later releases may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ProblemCode)]
pub enum Code {
    UnreadableBody,
    InvalidPath,
    InvalidQuery,
    InvalidHeader,
    Unauthenticated,
    Forbidden,
    TravelNotAllowed,
    NotFound,
    RouteNotFound,
    MethodNotAllowed,
    RequestTimeout,
    PreconditionFailed,
    BodyTooLarge,
    InvalidValue,
    IdempotencyKeyReused,
    RateLimited,
    Internal,
    Unavailable,
    Overloaded,
    Conflict,
    ClockMoved,
    DeliveryFailed,
}

impl Code {
    pub fn status(self) -> StatusCode {
        match self {
            Self::UnreadableBody | Self::InvalidPath | Self::InvalidQuery | Self::InvalidHeader => {
                StatusCode::BAD_REQUEST
            }
            Self::Unauthenticated => StatusCode::UNAUTHORIZED,
            Self::Forbidden | Self::TravelNotAllowed => StatusCode::FORBIDDEN,
            Self::NotFound | Self::RouteNotFound => StatusCode::NOT_FOUND,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
            Self::Conflict | Self::ClockMoved => StatusCode::CONFLICT,
            Self::DeliveryFailed => StatusCode::FAILED_DEPENDENCY,
            Self::PreconditionFailed => StatusCode::PRECONDITION_FAILED,
            Self::BodyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::InvalidValue | Self::IdempotencyKeyReused => StatusCode::UNPROCESSABLE_ENTITY,
            Self::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Unavailable | Self::Overloaded => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

/// An error, as RFC 9457 describes.
#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    #[schema(examples("about:blank"))]
    r#type: &'static str,
    #[schema(examples("Unprocessable Entity"))]
    title: &'static str,
    #[schema(examples(422))]
    status: u16,
    /// A `ProblemCode`. Later releases may add more, so a client must take any string.
    #[schema(value_type = String, examples("invalid_value"))]
    code: Code,
    /// What went wrong and what would be accepted, for people.
    #[schema(examples(
        "timeZone: `Seoul` is not an IANA time zone name; did you mean Asia/Seoul?"
    ))]
    detail: String,
    /// The field, parameter or header at fault.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[schema(examples("timeZone"))]
    field: String,
    /// With `delivery_failed`: the row that the advance stopped at, if it stopped at one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    delivery: Option<Box<Delivery>>,
    #[serde(skip)]
    retry_after_seconds: Option<u32>,
    #[serde(skip)]
    cause: Option<Cause>,
}

/// What lay behind a 5xx. It travels on the response to the request's log line, and no further.
#[derive(Clone, Debug)]
pub struct Cause(pub Box<str>);

impl Problem {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        let status = code.status();
        Self {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code,
            detail: detail.into(),
            field: String::new(),
            delivery: None,
            retry_after_seconds: (status == StatusCode::SERVICE_UNAVAILABLE).then_some(1),
            cause: None,
        }
    }

    /// Parsers repeat the input that they refuse, so both parts are kept short.
    pub fn invalid(code: Code, invalid: &Invalid) -> Self {
        let invalid = Invalid {
            field: shortened(&invalid.field, 200),
            message: shortened(&invalid.message, 600),
        };
        Self { field: invalid.field.clone(), ..Self::new(code, invalid.to_string()) }
    }

    fn overloaded(overload: Overload) -> Self {
        overload.log();
        Self::new(Code::Overloaded, "the service is too busy; try again shortly")
            .because(&overload.to_string())
    }

    pub fn internal(cause: &str) -> Self {
        let detail = "the service failed; its log has the cause under this X-Request-Id";
        Self::new(Code::Internal, detail).because(cause)
    }

    pub fn because(self, cause: &str) -> Self {
        Self { cause: Some(Cause(cause.into())), ..self }
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after_seconds: wait.as_millis().div_ceil(1000).try_into().ok(), ..self }
    }

    /// Whether the same request may pass later.
    pub fn is_temporary(&self) -> bool {
        self.retry_after_seconds.is_some()
    }

    /// For a route whose only input is its query, where a bad value is a 400.
    pub fn in_query(error: Error) -> Self {
        match error {
            Error::Invalid(invalid) => Self::invalid(Code::InvalidQuery, &invalid),
            other => other.into(),
        }
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Self {
        Self::invalid(Code::InvalidValue, &invalid)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(invalid) => invalid.into(),
            Error::NotFound(detail) => Self::new(Code::NotFound, detail),
            Error::Conflict(detail) => Self::new(Code::Conflict, detail),
            Error::DeliveryFailed(detail, delivery) => {
                Self { delivery, ..Self::new(Code::DeliveryFailed, detail) }
            }
            Error::ClockMoved => Self::new(Code::ClockMoved, error.to_string()),
            Error::Forbidden(detail) => Self::new(Code::Forbidden, detail),
            Error::TravelNotAllowed(detail) => Self::new(Code::TravelNotAllowed, detail),
            Error::PreconditionFailed(_) => Self::new(Code::PreconditionFailed, error.to_string()),
            Error::IdempotencyKeyReused => {
                let detail = "was used for another request in the last 24 hours; send a new key";
                Self::invalid(
                    Code::IdempotencyKeyReused,
                    &Invalid::field("Idempotency-Key", detail),
                )
            }
            Error::PastShare(detail) => {
                Self::new(Code::RateLimited, detail).retry_after(Duration::from_secs(1))
            }
            Error::Overloaded(overload) => Self::overloaded(overload),
            Error::Stopping => Self::new(Code::Unavailable, error.to_string()),
            Error::Unavailable(why) => {
                Self::new(Code::Unavailable, format!("{why}; try again shortly"))
                    .because(&why.cause())
            }
            Error::Internal(cause) => Self::internal(&cause),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response = (self.code.status(), content_type, to_json(&self)).into_response();
        if let Some(seconds) = self.retry_after_seconds {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if self.code == Code::Unauthenticated {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if let Some(cause) = self.cause {
            response.extensions_mut().insert(cause);
        }
        response
    }
}
