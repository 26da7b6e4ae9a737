//! Request bodies, bounded in size and in time. Their memory is reserved before they are read, and again
//! before they are parsed.
//!
//! A body is its handler's last argument, so it is read only after its caller was let in.

use aws_lc_rs::digest::{SHA256, digest};
use axum::{
    body::HttpBody,
    extract::{FromRequest, Request},
    http::{HeaderName, Method, header},
};
use http_body_util::BodyExt;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use tokio::time::timeout;

use super::http::{Code, Problem, Result};
use crate::{
    api::app::App,
    domain::{Invalid, timeline::size::MAX_BYTES, wire::input::parse_object},
    shares::{self, COPIES_OF_JSON},
    store::idempotency::Idempotency,
};

pub const SMALL: usize = 64 * 1024;
pub const LARGE: usize = MAX_BYTES;

/// What parsing makes of each object, value, parameter or line, however short its text is.
const BYTES_A_PART: usize = 256;

const COMPRESSIONS: [&str; 6] = ["gzip", "x-gzip", "deflate", "br", "zstd", "compress"];

const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

/// A body of at most `LIMIT` bytes.
pub struct Body<const LIMIT: usize> {
    bytes: Vec<u8>,
}

impl<const LIMIT: usize> FromRequest<App> for Body<LIMIT> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let encoding =
            request.headers().get(header::CONTENT_ENCODING).and_then(|value| value.to_str().ok());
        let mut encodings = encoding.unwrap_or_default().split(',').map(str::trim);
        if let Some(name) = encodings
            .find_map(|given| COMPRESSIONS.into_iter().find(|it| it.eq_ignore_ascii_case(given)))
        {
            let detail = format!("a {name} body is not read; send it uncompressed");
            let invalid = Invalid::field("Content-Encoding", detail);
            return Err(Problem::invalid(Code::UnreadableBody, &invalid));
        }
        timeout(app.client_timeout, Self::read(request.into_body())).await.map_err(|_| {
            let seconds = app.client_timeout.as_secs();
            let detail = format!("the body must arrive within {seconds} seconds");
            Problem::new(Code::RequestTimeout, detail)
        })?
    }
}

impl<const LIMIT: usize> Body<LIMIT> {
    async fn read(mut body: axum::body::Body) -> Result<Self> {
        let too_large = || {
            let limit = if LIMIT < 1 << 20 {
                format!("{} KiB", LIMIT >> 10)
            } else {
                format!("{} MiB", LIMIT >> 20)
            };
            Problem::new(Code::BodyTooLarge, format!("the limit for this body is {limit}"))
        };
        let declared = usize::try_from(body.size_hint().lower()).ok().filter(|it| *it <= LIMIT);
        let declared = declared.ok_or_else(too_large)?;
        shares::reserve_for_body(declared).await?;
        let mut bytes = Vec::with_capacity(declared);
        while let Some(frame) = body.frame().await {
            let frame =
                frame.map_err(|_| Problem::new(Code::UnreadableBody, "the body broke off"))?;
            let Some(data) = frame.data_ref() else { continue };
            if bytes.len() + data.len() > LIMIT {
                return Err(too_large());
            }
            shares::reserve_for_body(bytes.len() + data.len()).await?;
            bytes.extend_from_slice(data);
        }
        Ok(Self { bytes })
    }

    /// Reads the body with `parse`, off the async threads if it is large.
    pub async fn parse<T: Send + 'static>(self, parse: fn(&[u8]) -> Result<T>) -> Result<T> {
        let (Self { bytes }, length) = (&self, self.bytes.len());
        let parts = bytes.iter().filter(|byte| matches!(byte, b'{' | b',' | b';' | b'\n')).count();
        let needed = (length * COPIES_OF_JSON).max(length + parts * BYTES_A_PART);
        shares::reserve_for_body(needed).await?;
        shares::off_thread_if_large(length, move || parse(&self.bytes)).await?
    }
}

/// A JSON object, whatever the `Content-Type` says: `curl -d` calls everything a form.
pub struct Json<T, const LIMIT: usize = SMALL>(pub T);

impl<T: DeserializeOwned + Send + 'static, const LIMIT: usize> FromRequest<App> for Json<T, LIMIT> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        Body::<LIMIT>::from_request(request, app).await?.parse(parse_json).await.map(Self)
    }
}

/// The body of a POST, which may be empty, with the request's `Idempotency-Key`.
pub struct PostBody<T>(pub T, pub Option<Idempotency>);

impl<T: DeserializeOwned> FromRequest<App> for PostBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        debug_assert_eq!(request.method(), Method::POST);
        let key = request.headers().get(IDEMPOTENCY_KEY).map(|key| {
            let key = key.to_str().ok().filter(|key| (1..=255).contains(&key.len()));
            key.map(str::to_owned).ok_or_else(|| {
                let invalid =
                    Invalid::field("Idempotency-Key", "expected 1 to 255 ASCII characters");
                Problem::invalid(Code::InvalidHeader, &invalid)
            })
        });
        let key = key.transpose()?;
        let path = percent_encoding::percent_decode_str(request.uri().path())
            .decode_utf8_lossy()
            .into_owned();
        let body = Body::<SMALL>::from_request(request, app).await?;
        let bytes = if body.bytes.trim_ascii().is_empty() { b"{}" } else { &body.bytes[..] };
        let input = parse_json(bytes)?;
        let Some(key) = key else { return Ok(Self(input, None)) };
        // A retry is the same request however its JSON is spaced or ordered.
        let mut canonical: serde_json::Value = parse_json(bytes)?;
        canonical.sort_all_objects();
        let fingerprint =
            digest(&SHA256, format!("{path}\n{canonical}").as_bytes()).as_ref().to_vec();
        Ok(Self(input, Some(Idempotency { key, fingerprint })))
    }
}

/// The body of a DELETE, which must say nothing. Passing over `{"dryRun": true}` would delete for real.
pub struct NoBody;

impl FromRequest<App> for NoBody {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let body = match Body::<SMALL>::from_request(request, app).await {
            Err(problem) if problem.is_temporary() => return Err(problem),
            body => body,
        };
        let says_nothing = |bytes: &[u8]| {
            bytes.trim_ascii().is_empty()
                || serde_json::from_slice::<Option<Nothing>>(bytes).is_ok()
        };
        let detail = "a DELETE takes no body; a reason goes in `?reason=`";
        let is_empty = body.is_ok_and(|body| says_nothing(&body.bytes));
        is_empty.then_some(Self).ok_or_else(|| Problem::new(Code::UnreadableBody, detail))
    }
}

fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let unreadable = |error: &dyn std::fmt::Display| {
        let detail = format!("the body must be a JSON object in UTF-8: {error}");
        Problem::new(Code::UnreadableBody, detail)
    };
    let text =
        str::from_utf8(bytes).map_err(|error| unreadable(&error))?.trim_start_matches('\u{feff}');
    // Syntax first, so that a broken body is a 400 wherever it breaks.
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| unreadable(&error))?;
    Ok(parse_object(text)?)
}

/// A body that takes nothing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}
