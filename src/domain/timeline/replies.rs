//! Timelines and entries as they are served. What is stored as JSON goes out as it is.

use std::ops::Not;

use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{calendar::left_out::LeftOut, head::TimelineHead};
use crate::domain::{Entry, Instant, RefType, wire::json::Members};

#[derive(Serialize, ToSchema)]
pub struct Timeline<'a> {
    #[serde(flatten)]
    head: TimelineHead,
    /// Sorted by `at`, and then by `id` bytewise.
    #[schema(value_type = Vec<Entry>)]
    entries: Vec<&'a RawValue>,
}

impl<'a> Timeline<'a> {
    pub fn new(head: TimelineHead, entries: &'a [String]) -> serde_json::Result<Self> {
        let entries = entries.iter().map(|json| serde_json::from_str(json));
        Ok(Self { head, entries: entries.collect::<Result<_, _>>()? })
    }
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
