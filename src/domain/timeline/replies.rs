//! Timelines and entries as they are served. What is stored as JSON goes out as it is.

use std::ops::Not;

use serde::Serialize;
use utoipa::ToSchema;

use super::{calendar::left_out::LeftOut, head::TimelineHead};
use crate::domain::{Entry, Instant, RefType, verbatim, wire::json::Members};

#[derive(Serialize, ToSchema)]
pub struct Timeline<'a> {
    #[serde(flatten)]
    pub head: TimelineHead,
    /// Sorted by `at`, and then by `id` bytewise.
    #[schema(value_type = Vec<Entry>)]
    #[serde(serialize_with = "verbatim")]
    pub entries: &'a [String],
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportedTimeline<'a> {
    #[serde(flatten)]
    pub timeline: Timeline<'a>,
    pub left_out: LeftOut,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TimelineSummary<'a> {
    #[serde(flatten)]
    #[schema(value_type = TimelineHead)]
    pub head: Members<'a>,
    #[schema(examples(1))]
    pub entry_count: i64,
    /// There if the timeline has a template or schedule items of its own.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub has_schedule: bool,
}

/// An entry, with the version of its timeline.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionedEntry<'a> {
    #[serde(flatten)]
    #[schema(value_type = Entry)]
    pub entry: Members<'a>,
    pub version: i64,
    pub updated_at: Instant,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DueEntry<'a> {
    #[serde(flatten)]
    #[schema(value_type = Entry)]
    pub entry: Members<'a>,
    pub ref_type: &'a RefType,
}
