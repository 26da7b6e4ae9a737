//! Templates: one schedule for many users, in versions that never change.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    programme::DayCount,
    schedule_item::{ScheduleInput, ScheduleItem, ScheduleItemInput, check_fits, resolve_items},
};
use crate::domain::{Instant, Invalid, Name, ReadOnly, Text, stored, to_json};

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
    pub updated_at: Instant,
    pub schedule: Vec<ScheduleItem>,
}

/// A template without its schedule.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateSummary {
    #[serde(deserialize_with = "stored")]
    name: Name,
    #[schema(required)]
    #[serde(default, deserialize_with = "stored")]
    title: Option<Text>,
    #[schema(required)]
    days: Option<i64>,
    version: i64,
    updated_at: Instant,
}

impl Template {
    pub fn from_parts(summary: TemplateSummary, schedule: Vec<ScheduleItem>) -> Self {
        let TemplateSummary { name, title, days, version, updated_at } = summary;
        Self { name, title, days, version, updated_at, schedule }
    }

    pub fn summary(&self) -> TemplateSummary {
        let &Self { ref name, ref title, days, version, updated_at, .. } = self;
        TemplateSummary { name: name.clone(), title: title.clone(), days, version, updated_at }
    }

    pub fn monthly_items(&self) -> impl Iterator<Item = &ScheduleItem> {
        self.schedule.iter().filter(|item| item.every_months.is_some())
    }

    pub fn has_same_content(&self, other: &Self) -> bool {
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
    #[schema(read_only, value_type = Option<String>)]
    updated_at: ReadOnly,
}

impl TemplateInput {
    pub fn resolve(
        self,
        name: Name,
        version: i64,
        updated_at: Instant,
    ) -> Result<Template, Invalid> {
        let (days, schedule) = (self.days.map(|days| days.0), resolve_items(self.schedule)?);
        check_fits(&schedule, days)?;
        Ok(Template { name, title: self.title, days, version, updated_at, schedule })
    }
}
