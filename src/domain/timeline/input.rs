//! A timeline as callers give it, and how that becomes a stored one.

use std::{collections::HashSet, sync::Arc};

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{
    entry_input::{EntryInput, ValidEntry},
    head::TimelineHead,
    pause::{MAX_PAUSES, Pause},
    programme::DayCount,
    recurrence::Budget,
    schedule_item::{ScheduleInput, ScheduleItemInput, check_fits, resolve_items},
    size::MAX_ENTRIES,
    template::{Template, TemplateVersion},
};
use crate::domain::{
    EntryId, InField, Instant, Invalid, JsonObject, List, Name, Object, Patch, ReadOnly, RefType,
    Revision, Text, UserTime, Zone, convert_each, refuse_field, time::user_date::UserDate,
};

/// PUT gives what is left out its default. PATCH keeps it, merges `metadata`, returns a `null`
/// field to its default, and takes no `entries`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({
    "title": "Trial", "timeZone": "America/New_York", "startDate": "2027-03-01", "days": 30,
    "schedule": [{"id": "diary", "time": "07:30", "everyDays": 1}]
})))]
#[expect(dead_code, reason = "read-only fields are ignored")]
pub struct TimelineInput {
    /// The template's by default.
    #[schema(value_type = Option<Text>)]
    #[serde(default)]
    title: Patch<Text>,
    /// The user's zone by default.
    #[schema(value_type = Option<Zone>)]
    #[serde(default)]
    time_zone: Patch<Zone>,
    #[schema(value_type = Option<UserDate>)]
    #[serde(default)]
    start_date: Patch<UserDate>,
    /// The template's by default.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 36_525)]
    #[serde(default)]
    days: Patch<DayCount>,
    #[schema(value_type = Option<Vec<Pause>>, max_items = 366)]
    #[serde(default)]
    pauses: Patch<List<Object<Pause>, MAX_PAUSES>>,
    #[schema(value_type = Option<JsonObject>)]
    #[serde(default)]
    metadata: Patch<JsonObject>,
    /// What `randomWithin` draws from; the user's id by default.
    #[schema(value_type = Option<Text>)]
    #[serde(default)]
    seed: Patch<Text>,
    /// Enrols the user on this template's current version, unless they are enrolled on it already.
    #[schema(value_type = Option<Name>)]
    #[serde(default)]
    pub template: Patch<Name>,
    #[schema(value_type = Option<Vec<ScheduleItemInput>>, max_items = 500)]
    #[serde(default)]
    schedule: Patch<ScheduleInput>,
    #[schema(value_type = Option<Vec<EntryInput>>, max_items = 20_000)]
    pub entries: Option<EntriesInput>,
    /// Required in a whole user, and ignored elsewhere.
    #[serde(default)]
    #[schema(value_type = Option<RefType>)]
    ref_type: Option<Box<RawValue>>,
    /// Kept in a whole user, and ignored elsewhere.
    #[serde(default)]
    #[schema(value_type = Option<Vec<TemplateVersion>>)]
    template_versions: Option<Box<RawValue>>,
    #[schema(read_only, value_type = Option<String>)]
    user_id: ReadOnly,
    #[schema(read_only, required = false, value_type = i64)]
    entry_count: ReadOnly,
    #[schema(read_only, required = false, value_type = bool)]
    has_schedule: ReadOnly,
    #[schema(read_only, required = false, value_type = Object)]
    left_out: ReadOnly,
    #[schema(read_only, required = false, value_type = i64)]
    version: ReadOnly,
    #[schema(read_only, value_type = Option<String>)]
    updated_at: ReadOnly,
}

pub type EntriesInput = List<Object<EntryInput>, MAX_ENTRIES>;

/// The template that a timeline is to follow.
pub struct Enrolment {
    pub versions: Vec<TemplateVersion>,
    /// The last of `versions`.
    pub latest: Arc<Template>,
}

impl TimelineInput {
    /// For a timeline inside a whole user, which has no path to name it.
    pub fn ref_type(&self) -> Result<RefType, Invalid> {
        let name =
            self.ref_type.as_ref().and_then(|json| serde_json::from_str::<String>(json.get()).ok());
        name.ok_or_else(|| Invalid::new("required: the timeline's name"))
            .and_then(|name| name.parse())
            .in_field("refType")
    }

    /// For a timeline inside a whole user. Empty if none are given.
    pub fn template_versions(&self) -> Result<Vec<TemplateVersion>, Invalid> {
        let json = self.template_versions.as_ref().map_or("[]", |json| json.get());
        let is_in_order = |versions: &Vec<TemplateVersion>| {
            versions.first().is_none_or(|first| first.from_day == 1)
                && versions.is_sorted_by(|a, b| a.from_day < b.from_day && a.version < b.version)
        };
        serde_json::from_str(json).ok().filter(is_in_order).ok_or_else(|| {
            Invalid::field("templateVersions", "expected them as GET gave them, rising from day 1")
        })
    }

    /// The head that results from laying this input over `base`.
    pub fn into_head(
        self,
        base: TimelineHead,
        enrolment: Option<Enrolment>,
        revision: &Revision,
        time: &UserTime,
    ) -> Result<TimelineHead, Invalid> {
        let pauses = self
            .pauses
            .apply(Some(base.pauses), |list| list.0.into_iter().map(|pause| pause.0).collect());
        let pauses: Vec<Pause> = pauses.unwrap_or_default();
        if let Some(index) =
            pauses.iter().position(|it| it.through.is_some_and(|end| end < it.from))
        {
            refuse_field!(&format!("pauses[{index}].through"), "must not be before `from`");
        }
        let template = enrolment.as_ref().map(|it| it.latest.clone());
        let kept_days = base.days.filter(|_| matches!(self.days, Patch::Keep));
        let joined = template.as_ref().filter(|it| base.template.as_ref() != Some(&it.name));
        // The length of a trial would silently end the renewals of the plan that takes its place.
        if let (Some(days), Some(joined)) = (kept_days, joined)
            && joined.days != Some(days)
            && joined.monthly_items().any(|item| !item.repeats_after_the_end())
        {
            refuse_field!(
                "days",
                "would end the new template's monthly items; give it, or `null` for the template's"
            );
        }
        let head = TimelineHead {
            title: self
                .title
                .apply(base.title, |title| title)
                .or_else(|| template.as_ref()?.title.clone()),
            time_zone: self.time_zone.apply(base.time_zone, |zone| zone),
            start_date: self
                .start_date
                .apply(base.start_date.map(Ok), |date| date.resolve(&time.days, time.reading()))
                .transpose()
                .in_field("startDate")?,
            days: self.days.apply(base.days, |days| days.0).or_else(|| template.as_ref()?.days),
            pauses,
            metadata: JsonObject::patched(base.metadata, self.metadata).in_field("metadata")?,
            seed: self.seed.apply(base.seed, |seed| seed),
            template: template.map(|template| template.name.clone()),
            template_versions: enrolment.map(|it| it.versions).unwrap_or_default(),
            schedule: self
                .schedule
                .apply(Some(Ok(base.schedule)), resolve_items)
                .transpose()?
                .unwrap_or_default(),
            ..base
        };
        if head.has_schedule() && head.start_date.is_none() {
            refuse_field!("startDate", "a schedule needs one to count days from; `today` will do");
        }
        check_fits(&head.schedule, head.days)?;
        Ok(head.written(revision, time.zone()))
    }
}

pub fn resolve_entries(
    entries: Option<EntriesInput>,
    zone: &Zone,
    clock: Instant,
    budget: &mut Budget,
) -> Result<Vec<ValidEntry>, Invalid> {
    let mut ids = HashSet::new();
    convert_each("entries", entries.unwrap_or_default().0, |Object(input)| {
        let valid = input.resolve(zone, clock, budget)?;
        if ids.insert(valid.entry.id.clone()) {
            Ok(valid)
        } else {
            Err(valid.entry.id.used_twice())
        }
    })
}

/// The ids of a timeline's schedule items, before and after a write. An entry must not have one of them.
/// A rollout cannot be refused, so a pair that is stored already may stay.
#[derive(Default)]
pub struct ItemIds {
    pub before: HashSet<EntryId>,
    pub after: HashSet<EntryId>,
    /// Those of `after` that a stored entry has.
    pub stored_entries: Vec<EntryId>,
}

impl ItemIds {
    /// For a write that keeps the stored entries, and gives the timeline `head`.
    pub fn check_head(&self, head: &TimelineHead) -> Result<(), Invalid> {
        let Some(id) = self.stored_entries.iter().find(|id| !self.before.contains(id)) else {
            return Ok(());
        };
        Err(match head.schedule.iter().position(|item| item.id == *id) {
            Some(index) => id.used_twice().within(&format!("schedule[{index}]")),
            None => Invalid::field("template", id.used_twice().message),
        })
    }

    /// For a write that replaces the stored entries with `entries`.
    pub fn check_entries(&self, entries: &[ValidEntry]) -> Result<(), Invalid> {
        let is_stored_pair = |id| self.before.contains(id) && self.stored_entries.contains(id);
        let mut ids = entries.iter().map(|valid| &valid.entry.id).enumerate();
        ids.find(|(_, id)| self.after.contains(id) && !is_stored_pair(*id))
            .map_or(Ok(()), |(index, id)| Err(id.used_twice().within(&format!("entries[{index}]"))))
    }
}
