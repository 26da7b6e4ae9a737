//! Reads the timelines that a write changes, before and after, and has each edit judged.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use super::{change::Effect, target::Target};
use crate::{
    domain::{
        EntryId, RefType, UserTime,
        delivery::{
            edit::{self, Contents, Edit, EditedPart},
            found::Found,
            waiting::{Fate, Waiting},
        },
    },
    error::Result,
    shares::off_thread,
    store::{
        Connection, Store,
        delivery::{
            contents::{self, Parts},
            waiting::Filter,
        },
    },
};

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
pub struct Compared {
    time_before: UserTime,
    /// What [`contents_of`] gave then.
    before: Arc<Contents>,
    cancelled: HashSet<EntryId>,
    pub time: UserTime,
}

impl Compared {
    /// `None` if the write has changed no timeline's occurrences.
    pub fn of(
        target: Target<'_>,
        effect: &Effect,
        time_before: UserTime,
        before: Option<Contents>,
        time: &UserTime,
    ) -> Option<Self> {
        if waiting_filter(target, effect).is_none()
            || matches!(target, Target::Clock | Target::SharedClock { .. })
        {
            return None;
        }
        let cancelled = match effect {
            Effect::Imported { cancelled } => cancelled.clone(),
            _ => HashSet::new(),
        };
        let before = Arc::new(before.unwrap_or_default());
        Some(Self { time_before, before, cancelled, time: time.clone() })
    }
}

/// Adds to `found` what the change has put behind the clock. `PUT U` puts nothing there.
pub async fn add_reached(
    store: &Store,
    connection: &mut Connection,
    compared: &Compared,
    target: Target<'_>,
    mut found: Found,
) -> Result<Found> {
    let timelines = match target {
        Target::Timeline(it) | Target::Head(it) | Target::Entry(it, _) => vec![it.clone()],
        Target::Context => contents::scheduled(connection, compared.time.user()).await?,
        _ => Vec::new(),
    };
    // One at a time, since each can be large.
    for ref_type in timelines {
        if found.webhooks_for(&ref_type) > 0 {
            let edit = read_edit(store, connection, compared, target, ref_type, &[]).await?;
            let add = move || edit::add_reached(&edit, &mut found).map(|()| found);
            found = off_thread(add).await??;
        }
    }
    Ok(found)
}

/// What the change has done to each of the user's waiting `rows`.
pub async fn fates(
    store: &Store,
    connection: &mut Connection,
    compared: &Compared,
    target: Target<'_>,
    rows: Vec<Waiting>,
) -> Result<Vec<(Waiting, Fate)>> {
    let (mut by_timeline, mut fates) = (BTreeMap::<RefType, Vec<_>>::new(), Vec::new());
    for row in rows {
        by_timeline.entry(row.subject.ref_type.clone()).or_default().push(row);
    }
    for (ref_type, rows) in by_timeline {
        let edit = read_edit(store, connection, compared, target, ref_type, &rows).await?;
        let judge = move || edit::fates(&edit, &rows).map(|fates| rows.into_iter().zip(fates));
        fates.extend(off_thread(judge).await??);
    }
    Ok(fates)
}

async fn read_edit(
    store: &Store,
    connection: &mut Connection,
    Compared { time_before, before, cancelled, time }: &Compared,
    target: Target<'_>,
    ref_type: RefType,
    rows: &[Waiting],
) -> Result<Edit> {
    let within = match target {
        Target::Context => Target::Head(&ref_type),
        Target::User => Target::Timeline(&ref_type),
        other => other,
    };
    let after = contents_of(store, connection, time, within, rows).await?;
    let part = match within {
        Target::Head(_) => EditedPart::Items,
        Target::Entry(..) => EditedPart::Entry,
        _ if after.is_some() => EditedPart::Replaced,
        _ => EditedPart::Deleted,
    };
    let (mut before, after) = (before.clone(), after.unwrap_or_default());
    if matches!(target, Target::Context) {
        let schedule = after.schedule.as_ref().map(|it| it.by(time_before.wall_clock()));
        before = Arc::new(Contents { schedule, entries: Vec::new() });
    }
    let (cancelled, is_silent) = (cancelled.clone(), matches!(target, Target::User));
    Ok(Edit { ref_type, before, after, part, cancelled, is_silent, time: time.clone() })
}
