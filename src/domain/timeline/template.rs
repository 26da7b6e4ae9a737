//! Templates: one schedule for many users, in versions that never change.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    programme::DayCount,
    schedule_item::{ScheduleInput, ScheduleItem, ScheduleItemInput, check_fits, resolve_items},
};
use crate::domain::{
    Instant, Invalid, List, Name, Object, ReadOnly, Text, convert_each, refuse_field, to_json,
};

const MAX_COPIES: usize = 1000;

/// One version of a template.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Template {
    pub name: Name,
    /// The default `title` of an enrolled timeline.
    #[schema(required)]
    pub title: Option<Text>,
    /// The default `days` of an enrolled timeline.
    #[schema(required, examples(42))]
    pub days: Option<i64>,
    #[schema(examples(12))]
    pub version: i64,
    /// Which of the template's versions this is, counted from 1.
    #[schema(examples(2))]
    pub edition: i64,
    pub updated_at: Instant,
    pub schedule: Vec<ScheduleItem>,
}

/// One version of a template, without its schedule.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateSummary {
    pub name: Name,
    #[schema(required)]
    pub title: Option<Text>,
    #[schema(required)]
    pub days: Option<i64>,
    pub version: i64,
    /// Which of the template's versions this is, counted from 1.
    pub edition: i64,
    /// When this version was stored.
    pub updated_at: Instant,
}

/// One version of a template, and how many are on it.
#[derive(Serialize, ToSchema)]
pub struct TemplateEdition {
    #[serde(flatten)]
    pub summary: TemplateSummary,
    /// Those who have it as the last of their `templateVersions`, also if their programme has ended.
    pub users: i64,
}

/// All that tells two versions apart, but for their numbers and dates.
pub struct TemplateContent {
    pub title: Option<Text>,
    pub days: Option<i64>,
    pub schedule: Vec<ScheduleItem>,
}

impl Template {
    pub fn from_parts(summary: TemplateSummary, schedule: Vec<ScheduleItem>) -> Self {
        let TemplateSummary { name, title, days, version, edition, updated_at } = summary;
        Self { name, title, days, version, edition, updated_at, schedule }
    }

    pub fn into_summary(self) -> TemplateSummary {
        let Self { name, title, days, version, edition, updated_at, .. } = self;
        TemplateSummary { name, title, days, version, edition, updated_at }
    }

    pub fn into_content(self) -> TemplateContent {
        TemplateContent { title: self.title, days: self.days, schedule: self.schedule }
    }

    pub fn followed_from(&self, from_day: i64) -> TemplateVersion {
        TemplateVersion { from_day, version: self.version, edition: Some(self.edition) }
    }

    pub fn monthly_items(&self) -> impl Iterator<Item = &ScheduleItem> {
        self.schedule.iter().filter(|item| item.every_months.is_some())
    }

    pub fn has_content(&self, other: &TemplateContent) -> bool {
        (&self.title, self.days) == (&other.title, other.days)
            && to_json(&self.schedule) == to_json(&other.schedule)
    }
}

/// A timeline follows `version` from `fromDay` until the next one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateVersion {
    #[schema(examples(1))]
    pub from_day: i64,
    #[schema(examples(12))]
    pub version: i64,
    /// Which of the template's versions that is, counted from 1. A request's is ignored. It is absent in a timeline
    /// that has not had a PUT or a PATCH since 0.3.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, examples(2))]
    pub edition: Option<i64>,
}

impl TemplateVersion {
    /// For a version that is known only by its number so far.
    pub fn from_day_one(version: i64) -> Self {
        Self { from_day: 1, version, edition: None }
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"title": "Sleep", "days": 42, "schedule": [{"id": "diary", "time": "07:30", "everyDays": 1}]})))]
#[expect(dead_code, reason = "read-only fields are ignored")]
pub struct TemplateInput {
    title: Option<Text>,
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 36_525)]
    days: Option<DayCount>,
    #[schema(value_type = Option<Vec<ScheduleItemInput>>, max_items = 500)]
    #[serde(default)]
    schedule: ScheduleInput,
    #[schema(read_only, value_type = Option<String>)]
    name: ReadOnly,
    #[schema(read_only, required = false, value_type = i64)]
    version: ReadOnly,
    #[schema(read_only, required = false, value_type = i64)]
    edition: ReadOnly,
    #[schema(read_only, value_type = Option<String>)]
    updated_at: ReadOnly,
}

impl TemplateInput {
    pub fn resolve(self) -> Result<TemplateContent, Invalid> {
        let (days, schedule) = (self.days.map(|days| days.0), resolve_items(self.schedule)?);
        check_fits(&schedule, days)?;
        Ok(TemplateContent { title: self.title, days, schedule })
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"versions": [{"title": "Sleep", "days": 28}, {"title": "Sleep", "days": 42}]})))]
pub struct CopiesInput {
    /// Oldest first, each as GET gave it in the other deployment.
    #[schema(value_type = Vec<TemplateInput>, min_items = 1, max_items = 1000)]
    versions: List<Object<TemplateInput>, MAX_COPIES>,
}

impl CopiesInput {
    pub fn resolve(self) -> Result<Vec<TemplateContent>, Invalid> {
        if self.versions.0.is_empty() {
            refuse_field!("versions", "give at least one");
        }
        convert_each("versions", self.versions.0, |Object(input)| input.resolve())
    }
}

#[derive(Serialize, ToSchema)]
pub struct Copies {
    /// This deployment's version for each that was given, in the same order.
    pub versions: Vec<TemplateSummary>,
}
