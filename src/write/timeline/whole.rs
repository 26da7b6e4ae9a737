//! Replacing, changing and deleting a timeline as a whole.

use super::{head, schedule};
use crate::{
    domain::{
        Budget, InField, Invalid, RefType, Size, Timeline, TimelineHead, UserTime, ValidEntry,
        refuse_field,
        timeline::{
            calendar::{
                File,
                import::{Imported, import},
            },
            input::{Enrolment, TimelineInput, resolve_entries},
            pause::Pause,
            replies::ImportedTimeline,
        },
        to_json,
    },
    error::{Error, Result},
    shares::off_thread,
    store::{
        self, Document, column,
        timeline::{
            entry::{self, NewEntryRow},
            head::StoredTimeline,
            whole,
        },
    },
    write::{Change, Effect, Target, Transaction, WriteRequest, Writer, write},
};

pub async fn put(
    writer: &Writer,
    request: WriteRequest,
    ref_type: &RefType,
    input: TimelineInput,
) -> Result<Document> {
    write(writer, request, Target::Timeline(ref_type), async |tx| {
        let (current, time) = (head::to_replace(tx, ref_type).await?, tx.time().await?);
        let template = input.template.clone().apply(None, |name| name);
        let enrolment = schedule::enrolment(tx, &current.head, template).await?;
        let (new, entries) =
            resolve(tx, ref_type, input, enrolment, &time, &mut Budget::default()).await?;
        schedule::item_ids(tx, &current.head, &new).await?.check_entries(&entries)?;
        let (entries, size) = replace(tx, &current, &new, entries).await?;
        let record = head::record("set", &current, Some((&new, size)))?;
        let reply = off_thread(move || whole::document(new, &entries)).await?;
        Ok(Change::new(Effect::Stored, Some(record), reply))
    })
    .await
}

/// Replaces the entries with the events of `file`, and keeps the rest of the timeline.
pub async fn import_calendar(
    writer: &Writer,
    request: WriteRequest,
    ref_type: &RefType,
    file: File,
    skips_invalid: bool,
) -> Result<Document> {
    write(writer, request, Target::Timeline(ref_type), async |tx| {
        let current = head::to_replace(tx, ref_type).await?;
        let new = head::with_new_version(tx, &current).await?;
        let (zone, ids) = (new.zone(), schedule::item_ids(tx, &current.head, &new).await?);
        let items = ids.after.clone();
        let Imported { entries, cancelled, left_out } =
            off_thread(move || import(file, &zone, skips_invalid, &items)).await??;
        ids.check_entries(&entries)?;
        let (entries, size) = replace(tx, &current, &new, entries).await?;
        let record = head::record("import", &current, Some((&new, size)))?;
        let json = off_thread(move || {
            to_json(&ImportedTimeline {
                timeline: Timeline { head: new, entries: &entries },
                left_out,
            })
        });
        let reply = Document::new(tx.revision.version, json.await?);
        Ok(Change::new(Effect::Imported { cancelled }, Some(record), reply))
    })
    .await
}

pub async fn patch(
    writer: &Writer,
    request: WriteRequest,
    ref_type: &RefType,
    input: TimelineInput,
) -> Result<Document> {
    if input.entries.is_some() {
        refuse_field!("entries", "PATCH leaves them alone; PUT the timeline, or one entry");
    }
    write(writer, request, Target::Head(ref_type), async |tx| {
        let (current, time) = (head::to_replace(tx, ref_type).await?, tx.time().await?);
        let template = input.template.clone().apply(current.head.template.clone(), |name| name);
        let enrolment = schedule::enrolment(tx, &current.head, template).await?;
        let new = input.into_head(current.head.clone(), enrolment, &tx.revision, &time)?;
        schedule::item_ids(tx, &current.head, &new).await?.check_head(&new)?;
        let record = head::change(tx, "adjust", &current, &new).await?;
        let reply = whole::select(&mut tx.connection, time.user(), ref_type).await?;
        Ok(Change::new(Effect::Stored, Some(record), reply))
    })
    .await
}

pub async fn change_pauses(
    writer: &Writer,
    request: WriteRequest,
    ref_type: &RefType,
    action: &'static str,
    change: impl FnOnce(&[Pause], &UserTime) -> Result<Vec<Pause>, Invalid>,
) -> Result<Document> {
    write(writer, request, Target::Head(ref_type), async |tx| {
        let (current, time) = (head::to_replace(tx, ref_type).await?, tx.time().await?);
        if current.head.version == 0 {
            return Err(Error::NotFound(format!("this user has no timeline `{ref_type}`")));
        }
        current.head.programme().in_field("startDate")?;
        let pauses = change(&current.head.pauses, &time)?;
        let (effect, record) = if pauses == current.head.pauses {
            (Effect::Nothing, None)
        } else {
            let new =
                TimelineHead { pauses, ..current.head.clone() }.written(&tx.revision, time.zone());
            (Effect::Stored, Some(head::change(tx, action, &current, &new).await?))
        };
        let reply = whole::select(&mut tx.connection, time.user(), ref_type).await?;
        Ok(Change::new(effect, record, reply))
    })
    .await
}

pub async fn delete(
    writer: &Writer,
    request: WriteRequest,
    ref_type: &RefType,
) -> Result<Document> {
    write(writer, request, Target::Timeline(ref_type), async |tx| {
        let current = head::to_replace(tx, ref_type).await?;
        if current.head.version == 0 {
            return Ok(Change::nothing(Document::default()));
        }
        store::timeline::head::delete(&mut tx.connection, &tx.request.user, ref_type).await?;
        Ok(Change::edited(Some(head::record("delete", &current, None)?)))
    })
    .await
}

/// A timeline as it is to be stored.
pub struct NewTimeline {
    pub head: TimelineHead,
    /// In order.
    pub rows: Vec<NewEntryRow>,
    pub size: Size,
}

/// Checks a timeline of a whole user, which keeps its versions of a template.
pub async fn check_copy(
    tx: &mut Transaction,
    ref_type: &RefType,
    input: TimelineInput,
    nameable: &schedule::NameableVersions,
    time: &UserTime,
    budget: &mut Budget,
) -> Result<NewTimeline> {
    let (template, versions) =
        (input.template.clone().apply(None, |name| name), input.template_versions()?);
    let enrolment = schedule::enrolment_on(tx, template, versions, nameable).await?;
    let (new, entries) = resolve(tx, ref_type, input, enrolment, time, budget).await?;
    let (none, mut checked) = (StoredTimeline::none(time.user(), ref_type), new.clone());
    // A rollout may have given the original an item with the id of one of its entries.
    if checked.template_versions.len() > 1 {
        checked.template_versions.clear();
    }
    schedule::item_ids(tx, &none.head, &checked).await?.check_entries(&entries)?;
    let (rows, size) = into_rows(entries).await?;
    size.check(&to_json(&new))?;
    Ok(NewTimeline { head: new, rows, size })
}

/// Checks a whole timeline, off the async threads.
async fn resolve(
    tx: &mut Transaction,
    ref_type: &RefType,
    mut input: TimelineInput,
    enrolment: Option<Enrolment>,
    time: &UserTime,
    budget: &mut Budget,
) -> Result<(TimelineHead, Vec<ValidEntry>)> {
    let (entries, base) =
        (input.entries.take(), TimelineHead::empty(time.user().clone(), ref_type.clone()));
    let head = input.into_head(base, enrolment, &tx.revision, time)?;
    let (zone, clock, mut remaining) = (head.zone(), time.reading(), std::mem::take(budget));
    let resolved;
    (resolved, *budget) =
        off_thread(move || (resolve_entries(entries, &zone, clock, &mut remaining), remaining))
            .await?;
    Ok((head, resolved?))
}

/// Returns the entries' JSON, in order, and their size.
async fn replace(
    tx: &mut Transaction,
    current: &StoredTimeline,
    new: &TimelineHead,
    entries: Vec<ValidEntry>,
) -> Result<(Vec<String>, Size)> {
    let (rows, size) = into_rows(entries).await?;
    let timeline = head::save(tx, current, new, size).await?;
    let rows = entry::replace_all(&mut tx.connection, timeline, rows).await?;
    Ok((rows.into_iter().map(|row| row.json).collect(), size))
}

async fn into_rows(mut entries: Vec<ValidEntry>) -> Result<(Vec<NewEntryRow>, Size)> {
    off_thread(move || {
        entries.sort_unstable_by(|a, b| (a.entry.at, &a.entry.id).cmp(&(b.entry.at, &b.entry.id)));
        let rows = column(&entries, NewEntryRow::new);
        let size = rows.iter().fold(Size::default(), |size, row| size.with(&row.json));
        (rows, size)
    })
    .await
}
