//! A timeline's head: its programme and its schedule, without its entries.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    pause::Pause,
    programme::Programme,
    schedule_item::ScheduleItem,
    template::{Template, TemplateVersion},
};
use crate::domain::{
    Date, Instant, Invalid, JsonObject, Name, RefType, Revision, Text, UserId, Zone, refuse, stored,
};

/// All of a timeline but its entries.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TimelineHead {
    #[serde(deserialize_with = "stored")]
    pub user_id: UserId,
    #[serde(deserialize_with = "stored")]
    pub ref_type: RefType,
    #[schema(required)]
    #[serde(default, deserialize_with = "stored")]
    pub title: Option<Text>,
    /// Where wall times of its entries are read; `null` when nothing is stored.
    #[schema(required)]
    pub time_zone: Option<Zone>,
    /// Day 1 of the programme.
    #[schema(required)]
    pub start_date: Option<Date>,
    /// How many days the programme lasts.
    #[schema(required, examples(30))]
    pub days: Option<i64>,
    pub pauses: Vec<Pause>,
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub metadata: Option<JsonObject>,
    /// What `randomWithin` draws from; the user's id by default.
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub seed: Option<Text>,
    /// The template that the user is enrolled on.
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub template: Option<Name>,
    /// Which version of it each programme day follows, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub template_versions: Vec<TemplateVersion>,
    /// 0 when nothing is stored.
    #[schema(examples(9))]
    pub version: i64,
    #[schema(required)]
    pub updated_at: Option<Instant>,
    /// The timeline's own items, each of which replaces the template's with its id. The list of
    /// timelines leaves them out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub schedule: Vec<ScheduleItem>,
}

impl TimelineHead {
    pub fn empty(user_id: UserId, ref_type: RefType) -> Self {
        Self {
            user_id,
            ref_type,
            title: None,
            time_zone: None,
            start_date: None,
            days: None,
            pauses: Vec::new(),
            metadata: None,
            seed: None,
            template: None,
            template_versions: Vec::new(),
            schedule: Vec::new(),
            version: 0,
            updated_at: None,
        }
    }

    /// A timeline with no zone takes the user's.
    pub fn written(self, revision: &Revision, user_zone: &Zone) -> Self {
        Self {
            time_zone: self.time_zone.or_else(|| Some(user_zone.clone())),
            version: revision.version,
            updated_at: Some(revision.at),
            ..self
        }
    }

    pub fn has_schedule(&self) -> bool {
        self.template.is_some() || !self.schedule.is_empty()
    }

    pub fn seed_or_default(&self) -> Text {
        self.seed.clone().unwrap_or_else(|| Text::cut_to_fit(self.user_id.as_str()))
    }

    /// This head as a twin under another id needs it, to draw the same times. `templates` are its own.
    pub fn for_a_twin(self, templates: &[Arc<Template>]) -> Self {
        let mut items = templates.iter().flat_map(|it| &it.schedule).chain(&self.schedule);
        if items.any(|item| item.random_within.is_some()) {
            return Self { seed: Some(self.seed_or_default()), ..self };
        }
        self
    }

    pub fn zone(&self) -> Zone {
        self.time_zone.clone().unwrap_or(Zone::UTC)
    }

    pub fn programme(&self) -> Result<Programme, Invalid> {
        let Some(start) = self.start_date else {
            refuse!("the timeline `{}` has no `startDate` to count days from", self.ref_type);
        };
        Ok(Programme::new(start, self.days, &self.pauses))
    }
}
