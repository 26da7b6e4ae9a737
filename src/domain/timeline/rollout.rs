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

/// A programme's way from one version of its template to a later one, on the user's date `today`.
pub struct VersionChange<'a> {
    pub programme: &'a Programme,
    pub previous: &'a Template,
    pub next: &'a Template,
    pub today: Date,
}

impl VersionChange<'_> {
    /// Whether a rollout makes it.
    pub fn is_made(&self) -> bool {
        let goes_on = self.previous.schedule.iter().any(ScheduleItem::repeats_after_the_end);
        (!self.has_ended() || goes_on) && !self.breaks_a_monthly_series()
    }

    /// `head`, whose programme it is, following `next` from the day after `today`. A title or length that was the
    /// `previous` version's default follows too.
    fn apply(&self, mut head: TimelineHead) -> TimelineHead {
        let (begun, version) = (self.days_begun(), self.next.version);
        head.template_versions.retain(|it| it.from_day <= begun);
        head.template_versions.push(TemplateVersion { from_day: begun + 1, version });
        if head.title == self.previous.title {
            head.title.clone_from(&self.next.title);
        }
        let needs_an_end = head.schedule.iter().any(|item| item.from_end.is_some());
        head.days = self.new_days().or(head.days.filter(|_| needs_an_end));
        head
    }

    fn new_days(&self) -> Option<i64> {
        if self.programme.days != self.previous.days || self.has_ended() {
            return self.programme.days;
        }
        // Never so short that days which have happened would lose their items.
        self.next.days.map(|days| days.max(self.days_begun()))
    }

    /// Whether it gives other dates to a monthly item that has begun, or would have under `next`. The period that
    /// is running would then be cut short or drawn out, and a bill doubled or lost.
    fn breaks_a_monthly_series(&self) -> bool {
        let series = |item: &ScheduleItem, days| {
            (item.days(days).map(|it| *it.start()), item.every_months, item.from_end.is_some())
        };
        self.previous.monthly_items().any(|old| {
            self.next.schedule.iter().find(|new| new.id == old.id).is_some_and(|new| {
                let (old, new) = (series(old, self.programme.days), series(new, self.new_days()));
                old != new
                    && [old.0, new.0].into_iter().flatten().any(|first| first <= self.days_begun())
            })
        })
    }

    fn days_begun(&self) -> i64 {
        self.programme.day_on(self.today)
    }

    fn has_ended(&self) -> bool {
        self.programme.status_on(self.today) == ProgrammeStatus::Ended
    }
}

/// `head` on the version `next`, or `None` if it is to be left alone.
pub fn rolled_out(
    head: &TimelineHead,
    previous: &Template,
    next: &Template,
    today: Date,
) -> Option<TimelineHead> {
    let change = VersionChange { programme: &head.programme().ok()?, previous, next, today };
    let is_behind = head.template.as_ref() == Some(&next.name) && previous.version < next.version;
    (is_behind && change.is_made()).then(|| change.apply(head.clone()))
}
