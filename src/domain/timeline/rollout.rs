//! Rollouts: whom one moves to a template's current version, and what that does to their timeline.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    head::TimelineHead,
    programme::{Programme, ProgrammeStatus},
    schedule_item::ScheduleItem,
    template::{Template, TemplateVersion},
};
use crate::domain::{Date, InField, Invalid, Text, access::UserPatterns};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"users": "qa-*", "dryRun": true})))]
pub struct RolloutInput {
    /// Confines it to these users, as comma-separated patterns in which `*` is any text and `?` any character.
    users: Option<Text>,
    /// Changes nothing, and gives as `remaining` how many timelines it would move.
    dry_run: Option<bool>,
}

impl RolloutInput {
    /// `None` for everyone.
    pub fn users(&self) -> Result<Option<UserPatterns>, Invalid> {
        let users = self.users.as_ref().map(|it| UserPatterns::at_least_one(it.as_str()));
        users.transpose().in_field("users")
    }

    pub fn is_dry_run(&self) -> bool {
        self.dry_run.unwrap_or(false)
    }
}

/// How far the latest rollout of a template has come.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rollout {
    #[schema(examples(12))]
    pub version: i64,
    /// The timelines that are on this version.
    pub done: i64,
    /// The timelines still to be looked at; 0 when the rollout has ended. In a dry run, those that it would move.
    pub remaining: i64,
    /// There if it is confined to these users. Only their timelines are counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, value_type = Option<String>, examples("qa-*"))]
    pub users: Option<UserPatterns>,
    /// There if nothing was started.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub dry_run: bool,
}

/// Whether a rollout passes over a programme that follows `previous`: it has ended, and nothing goes on after it.
pub fn is_left_alone(programme: &Programme, previous: &Template, today: Date) -> bool {
    programme.status_on(today) == ProgrammeStatus::Ended
        && !previous.schedule.iter().any(ScheduleItem::repeats_after_the_end)
}

/// `head` following `next` from the day after `today`, or `None` if it is to be left alone.
/// A title or length that was the `previous` version's default follows too.
pub fn rolled_out(
    head: &TimelineHead,
    previous: &Template,
    next: &Template,
    today: Date,
) -> Option<TimelineHead> {
    let programme = head.programme().ok()?;
    let is_behind = head.template.as_ref() == Some(&next.name) && previous.version < next.version;
    if !is_behind || is_left_alone(&programme, previous, today) {
        return None;
    }
    let (begun, mut head) = (programme.day_on(today), head.clone());
    head.template_versions.retain(|it| it.from_day <= begun);
    head.template_versions.push(TemplateVersion { from_day: begun + 1, version: next.version });
    if head.title == previous.title {
        head.title.clone_from(&next.title);
    }
    // An end that has passed stays, and so does one that the timeline's own items count from.
    let keeps_its_end = programme.status_on(today) == ProgrammeStatus::Ended
        || (next.days.is_none() && head.schedule.iter().any(|item| item.from_end.is_some()));
    if head.days == previous.days && !keeps_its_end {
        // Never so short that days which have happened would lose their items.
        head.days = next.days.map(|days| days.max(begun));
    }
    Some(head)
}
