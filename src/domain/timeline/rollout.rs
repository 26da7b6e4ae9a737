//! Rollouts: whom one moves to a template's current version, and what that does to their timeline.

use std::{
    collections::{HashMap, HashSet},
    ops::Not,
};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    head::TimelineHead,
    programme::{Programme, ProgrammeStatus},
    schedule_item::ScheduleItem,
    template::Template,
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
    /// Which of the template's versions that is, counted from 1.
    #[schema(examples(2))]
    pub edition: i64,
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
    /// An item of the timeline's own counts from its end.
    pub needs_an_end: bool,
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
        let begun = self.days_begun();
        head.template_versions.retain(|it| it.from_day <= begun);
        head.template_versions.push(self.next.followed_from(begun + 1));
        if head.title == self.previous.title {
            head.title.clone_from(&self.next.title);
        }
        head.days = self.new_days();
        head
    }

    fn new_days(&self) -> Option<i64> {
        let would_lack_its_end = self.needs_an_end && self.next.days.is_none();
        if self.programme.days != self.previous.days || self.has_ended() || would_lack_its_end {
            return self.programme.days;
        }
        // Never so short that days which have happened would lose their items.
        self.next.days.map(|days| days.max(self.days_begun()))
    }

    /// Whether the period that is running would be cut short or drawn out, and so a bill doubled or lost.
    fn breaks_a_monthly_series(&self) -> bool {
        if self.previous.monthly_items().chain(self.next.monthly_items()).next().is_none() {
            return false;
        }
        let in_previous: HashSet<_> = self.previous.schedule.iter().map(|it| &it.id).collect();
        let added = self.next.monthly_items().find(|new| !in_previous.contains(&new.id));
        let in_next: HashMap<_, _> = self.next.schedule.iter().map(|it| (&it.id, it)).collect();
        self.previous.schedule.iter().any(|old| {
            // A monthly item that goes as another comes has been renamed.
            let new = in_next.get(&old.id).copied().or(old.every_months.and(added));
            let is_monthly = |new: &&ScheduleItem| old.every_months.or(new.every_months).is_some();
            new.filter(is_monthly).is_some_and(|new| self.moves(old, new) || self.ends(old, new))
        })
    }

    /// Whether `new` has other dates than `old`, when either has begun.
    fn moves(&self, old: &ScheduleItem, new: &ScheduleItem) -> bool {
        let first_day = |item: &ScheduleItem, days| item.days(days).map(|it| *it.start());
        let (before, after) =
            (first_day(old, self.programme.days), first_day(new, self.new_days()));
        let has_begun = |day| self.programme.date_after(day - 1).is_some_and(|it| it <= self.today);
        (before, old.every_months) != (after, new.every_months)
            && [before, after, first_day(old, self.new_days())].into_iter().flatten().any(has_begun)
    }

    /// Whether `days` that the timeline keeps would end an item which both versions mean to go on for good.
    fn ends(&self, old: &ScheduleItem, new: &ScheduleItem) -> bool {
        let is_endless =
            |item: &ScheduleItem, days| item.days(days).is_some_and(|it| *it.end() == i64::MAX);
        is_endless(old, self.programme.days)
            && is_endless(new, self.next.days)
            && !is_endless(new, self.new_days())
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
    let needs_an_end = head.schedule.iter().any(|item| item.from_end.is_some());
    let change =
        VersionChange { programme: &head.programme().ok()?, previous, next, today, needs_an_end };
    let is_behind = head.template.as_ref() == Some(&next.name) && previous.version < next.version;
    (is_behind && change.is_made()).then(|| change.apply(head.clone()))
}
