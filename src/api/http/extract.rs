//! Paths, queries and headers, read into types that can only be valid.

use std::str::FromStr;

use axum::{
    extract::{FromRequestParts, RawPathParams},
    http::{HeaderMap, HeaderName, header, request::Parts},
};
use serde::{Deserialize, de::DeserializeOwned};

use super::problem::{Code, Problem, Result};
use crate::{
    domain::{
        EntryId, InField, Invalid, Name, RefType, Text,
        revision::{VersionTag, Versions},
        wire::input::invalid_at,
    },
    store::Freshness,
};

/// The path's parameter `name`, percent-decoded once.
pub async fn path_parameter<T: FromStr<Err = Invalid>>(parts: &mut Parts, name: &str) -> Result<T> {
    let parameters = RawPathParams::from_request_parts(parts, &()).await;
    let parameters =
        parameters.map_err(|error| Problem::new(Code::InvalidPath, error.body_text()))?;
    let text = parameters.iter().find(|(key, _)| *key == name).map_or("", |(_, text)| text);
    text.parse().in_field(name).map_err(|invalid| Problem::invalid(Code::InvalidPath, &invalid))
}

/// What a path can name, besides its user.
pub trait InPath: FromStr<Err = Invalid> {
    const PARAMETER: &str;
}

impl InPath for RefType {
    const PARAMETER: &str = "refType";
}

impl InPath for EntryId {
    const PARAMETER: &str = "id";
}

impl InPath for Name {
    const PARAMETER: &str = "name";
}

pub struct Path<T>(pub T);

impl<T: InPath, S: Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        path_parameter(parts, T::PARAMETER).await.map(Self)
    }
}

/// What `T` names of the query string, which has no unknown parameter. An empty value counts as absent.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parse_query(parts).map(Self)
    }
}

/// A write's `?reason=`.
pub fn reason(parts: &Parts) -> Result<Option<Text>> {
    #[derive(Deserialize)]
    struct Reason {
        reason: Option<Text>,
    }
    Ok(parse_query::<Reason>(parts)?.reason)
}

fn parse_query<T: DeserializeOwned>(parts: &Parts) -> Result<T> {
    let pairs = parts.uri.query().into_iter().flat_map(|query| query.split('&'));
    let is_given = |pair: &&str| pair.split_once('=').is_none_or(|(_, value)| !value.is_empty());
    let query = pairs.filter(is_given).collect::<Vec<_>>().join("&");
    let reader = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(reader)
        .map_err(|error| Problem::invalid(Code::InvalidQuery, &invalid_at(&error)))
}

/// What a read's headers ask for.
pub struct ReadOptions {
    pub freshness: Freshness,
    pub if_none_match: Option<Versions>,
}

impl<S: Sync> FromRequestParts<S> for ReadOptions {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let no_cache = list(&parts.headers, header::CACHE_CONTROL)
            .any(|it| it.eq_ignore_ascii_case(b"no-cache"));
        // `fetch` adds this pair by itself, to get past the browser's cache and not ours.
        let has = |name: &str| parts.headers.contains_key(name);
        let no_cache =
            no_cache && !(has("pragma") && (has("if-none-match") || has("sec-fetch-mode")));
        Ok(Self {
            freshness: if no_cache { Freshness::FromPostgres } else { Freshness::Cached },
            if_none_match: versions(&parts.headers, header::IF_NONE_MATCH),
        })
    }
}

/// The versions that a conditional header names. Proxies weaken ETags or add their compression, and
/// shells eat quotes, so `W/"7"`, `"7-gzip"` and `7` all mean `"7"`, and `"*"` means `*`.
/// A tag that is not one of ours matches nothing.
pub fn versions(headers: &HeaderMap, name: HeaderName) -> Option<Versions> {
    let tags: Vec<_> = list(headers, name).collect();
    let version = |tag: &&[u8]| {
        let tag = str::from_utf8(tag).ok()?.trim_start_matches("W/");
        let tag = tag.split('-').next()?.trim_matches('"');
        let (version, variant) =
            tag.split_once('.').map_or((tag, None), |(version, rest)| (version, Some(rest)));
        let variant = variant.map(|hex| u32::from_str_radix(hex, 16)).transpose().ok()?;
        Some(VersionTag { version: version.parse().ok()?, variant })
    };
    if tags.iter().any(|tag| matches!(*tag, b"*" | b"\"*\"")) {
        return Some(Versions::Any);
    }
    (!tags.is_empty()).then(|| Versions::OneOf(tags.iter().filter_map(version).collect()))
}

fn list(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &[u8]> {
    let lines = headers.get_all(name).into_iter();
    lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b',')).map(<[u8]>::trim_ascii)
}
