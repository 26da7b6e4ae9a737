//! Request bodies, bounded in size, in time and in the memory that all of them take together.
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
use tokio::{sync::OwnedSemaphorePermit, time::timeout};

use super::http::{Code, Problem, Result, extract::invalid_at};
use crate::{
    api::app::App,
    domain::{Invalid, Object, timeline::size::MAX_BYTES},
    error::{Error, Overload},
    logging::spawn_blocking,
    store::idempotency::Idempotency,
};

pub const SMALL: usize = 64 * 1024;
pub const LARGE: usize = MAX_BYTES;
/// Four bodies of the largest size.
pub const BUDGET_KIB: usize = 4 * LARGE / 1024;

const COMPRESSIONS: [&str; 6] = ["gzip", "x-gzip", "deflate", "br", "zstd", "compress"];

const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

/// A body of at most `LIMIT` bytes. Keep it until the request is answered: it holds its budget.
pub struct Body<const LIMIT: usize> {
    bytes: Vec<u8>,
    _budget: Vec<OwnedSemaphorePermit>,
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
        timeout(app.client_timeout, Self::read(request.into_body(), app)).await.map_err(|_| {
            let seconds = app.client_timeout.as_secs();
            let detail = format!("the body must arrive within {seconds} seconds");
            Problem::new(Code::RequestTimeout, detail)
        })?
    }
}

impl<const LIMIT: usize> Body<LIMIT> {
    async fn read(mut body: axum::body::Body, app: &App) -> Result<Self> {
        let too_large = || {
            let limit = if LIMIT < 1 << 20 {
                format!("{} KiB", LIMIT >> 10)
            } else {
                format!("{} MiB", LIMIT >> 20)
            };
            Problem::new(Code::BodyTooLarge, format!("the limit for this body is {limit}"))
        };
        if body.size_hint().lower() > LIMIT as u64 {
            return Err(too_large());
        }
        let (mut bytes, mut budget) = (Vec::new(), Vec::new());
        while let Some(frame) = body.frame().await {
            let frame =
                frame.map_err(|_| Problem::new(Code::UnreadableBody, "the body broke off"))?;
            let Some(data) = frame.data_ref() else { continue };
            if bytes.len() + data.len() > LIMIT {
                return Err(too_large());
            }
            // Charged as it arrives, so that a slow sender holds no more than it has sent.
            let kib = u32::try_from((bytes.len() + data.len()) / 1024 - bytes.len() / 1024)
                .unwrap_or(u32::MAX);
            if kib > 0 {
                let permit = app.body_budget.clone().try_acquire_many_owned(kib);
                budget.push(permit.map_err(|_| Problem::overloaded(Overload::Bodies))?);
            }
            bytes.extend_from_slice(data);
        }
        Ok(Self { bytes, _budget: budget })
    }

    /// Reads the body with `parse`, off the async threads if it is large.
    pub async fn parse<T: Send + 'static>(&mut self, parse: fn(&[u8]) -> Result<T>) -> Result<T> {
        let bytes = std::mem::take(&mut self.bytes);
        if bytes.len() <= SMALL {
            return parse(&bytes);
        }
        spawn_blocking(move || parse(&bytes)).await.map_err(Error::from)?
    }
}

/// A JSON object, whatever the `Content-Type` says: `curl -d` calls everything a form.
pub struct Json<T, const LIMIT: usize = SMALL>(pub T, pub Body<LIMIT>);

impl<T: DeserializeOwned + Send + 'static, const LIMIT: usize> FromRequest<App> for Json<T, LIMIT> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let mut body = Body::from_request(request, app).await?;
        Ok(Self(body.parse(parse_json).await?, body))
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
        let body = Body::<SMALL>::from_request(request, app).await;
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
    let object = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
    object.map(|Object(value)| value).map_err(|error| invalid_at(&error).into())
}

/// A body that takes nothing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}
