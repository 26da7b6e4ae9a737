//! Reads the timelines that a write changes, before and after, and has each edit judged.

use std::{
    collections::{BTreeMap, HashSet},
    mem::take,
};

use super::{change::Effect, target::Target};
use crate::{
    domain::{
        EntryId, RefType, UserTime,
        delivery::{
            edit::{self, Contents, Edit, EditedPart},
            occurrence::Occurrences,
            waiting::{Fate, Waiting},
        },
    },
    error::Result,
    logging::spawn_blocking,
    store::{
        Connection, Store,
        delivery::{
            contents::{self, Parts},
            waiting::Filter,
        },
    },
};

/// What a write's edits have done for its user.
#[derive(Default)]
pub struct Edited {
    pub found: Occurrences,
    pub fates: Vec<(Waiting, Fate)>,
}

/// The waiting rows that a write to `target` can change, if any.
pub fn waiting_filter<'a>(target: Target<'a>, effect: &Effect) -> Option<Filter<'a>> {
    let all = Filter::default();
    match target {
        Target::Timeline(ref_type) | Target::Head(ref_type) => {
            Some(Filter { ref_type: Some(ref_type), ..all })
        }
        Target::Entry(ref_type, id) => {
            Some(Filter { ref_type: Some(ref_type), id: Some(id), ..all })
        }
        Target::Clock | Target::SharedClock { .. } => {
            Some(Filter { only_with_window: true, ..all })
        }
        Target::User => Some(all),
        Target::Context => {
            matches!(effect, Effect::ChangedContext { moves_schedules: true, .. }).then_some(all)
        }
        Target::Erasure => None,
    }
}

/// The part of one timeline that `target` names, with the entries that `rows` are about. `None` if there is none.
pub async fn contents_of(
    store: &Store,
    connection: &mut Connection,
    time: &UserTime,
    target: Target<'_>,
    rows: &[Waiting],
) -> Result<Option<Contents>> {
    let mut ids: Vec<&EntryId> = rows.iter().map(|row| &row.subject.id).collect();
    ids.sort_unstable();
    ids.dedup();
    let (ref_type, parts) = match &target {
        Target::Timeline(it) => {
            (it, Parts { schedule: true, recent_entries: true, named_entries: &ids })
        }
        Target::Head(it) => (it, Parts::SCHEDULE),
        Target::Entry(it, id) => (
            it,
            Parts {
                schedule: false,
                recent_entries: false,
                named_entries: std::slice::from_ref(id),
            },
        ),
        _ => return Ok(None),
    };
    contents::select(store, connection, time, ref_type, parts).await
}

/// A write's user, before and after its change.
pub struct Compared<'a> {
    pub target: Target<'a>,
    pub effect: &'a Effect,
    pub time_before: &'a UserTime,
    /// What [`contents_of`] gave then.
    pub before: Option<Contents>,
    pub time: &'a UserTime,
}

/// Adds to `found` what the change has put behind the clock, and judges the user's waiting `rows`.
pub async fn judge(
    store: &Store,
    connection: &mut Connection,
    Compared { target, effect, time_before, mut before, time }: Compared<'_>,
    rows: Vec<Waiting>,
    found: Occurrences,
) -> Result<Edited> {
    let mut by_timeline = BTreeMap::<RefType, Vec<_>>::new();
    for row in rows {
        by_timeline.entry(row.subject.ref_type.clone()).or_default().push(row);
    }
    let timelines = match target {
        Target::Timeline(it) | Target::Head(it) | Target::Entry(it, _) => vec![it.clone()],
        Target::Context => contents::scheduled(connection, time.user()).await?,
        Target::User => by_timeline.keys().cloned().collect(),
        Target::Clock | Target::SharedClock { .. } | Target::Erasure => Vec::new(),
    };
    let mut edited = Edited { found, ..Edited::default() };
    // One at a time, since each can be large.
    for ref_type in timelines {
        let rows = by_timeline.remove(&ref_type).unwrap_or_default();
        let within = match target {
            Target::Context => Target::Head(&ref_type),
            Target::User => Target::Timeline(&ref_type),
            other => other,
        };
        let after = contents_of(store, connection, time, within, &rows).await?;
        let part = match within {
            Target::Head(_) => EditedPart::Items,
            Target::Entry(..) => EditedPart::Entry,
            _ if after.is_some() => EditedPart::Replaced,
            _ => EditedPart::Deleted,
        };
        let (mut before, after) = (before.take().unwrap_or_default(), after.unwrap_or_default());
        if matches!(target, Target::Context) {
            before.schedule = after.schedule.as_ref().map(|it| it.by(time_before.wall_clock()));
        }
        let is_silent = matches!(target, Target::User);
        let cancelled = match effect {
            Effect::Imported { cancelled } => cancelled.clone(),
            _ => HashSet::new(),
        };
        let edit = Edit { ref_type, before, after, part, cancelled, is_silent, time: time.clone() };
        let so_far = take(&mut edited);
        edited = spawn_blocking(move || add(so_far, &edit, rows)).await??;
    }
    edited.fates.extend(by_timeline.into_values().flatten().map(|row| (row, Fate::Untouched)));
    Ok(edited)
}

fn add(mut edited: Edited, edit: &Edit, rows: Vec<Waiting>) -> Result<Edited> {
    let fates = edit::fates(edit, &rows)?;
    edited.fates.extend(rows.into_iter().zip(fates));
    edit::add_reached(edit, &mut edited.found)?;
    Ok(edited)
}
