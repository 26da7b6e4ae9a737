//! Writing one entry, at a cost that does not grow with its timeline.

use super::{head, schedule};
use crate::{
    domain::{
        Budget, Duration, EntryId, EntryInput, InField, Instant, RefType, TimelineHead, ValidEntry,
        timeline::entry::UnmovedOverrides,
    },
    error::Result,
    shares::off_thread,
    store::{
        Document,
        timeline::{
            entry::{self, EntryRow, NewEntryRow},
            head::StoredTimeline,
            index,
            query::{entry_document, entry_not_found},
        },
    },
    write::{Change, Effect, Record, Target, Transaction, WriteRequest, Writer, write},
};

/// Creates the timeline if there is none.
pub async fn put(
    writer: &Writer,
    request: WriteRequest,
    ref_type: &RefType,
    id: EntryId,
    input: EntryInput,
) -> Result<Document> {
    write(writer, request, Target::Entry(ref_type, &id), async |tx| {
        let edit = Edit::begin(tx, ref_type, id.clone()).await?;
        if edit.stored.is_none() && schedule::ids_in(tx, &edit.new_head).await?.contains(&id) {
            return Err(id.used_twice().into());
        }
        let (id, zone) = (id.clone(), edit.new_head.zone());
        let clock = if input.needs_clock() { tx.time().await?.reading() } else { Instant::MIN };
        let entry = off_thread(move || input.resolve_as(id, &zone, clock)).await??;
        edit.finish(tx, "set", Some(entry)).await
    })
    .await
}

pub async fn shift(
    writer: &Writer,
    request: WriteRequest,
    ref_type: &RefType,
    id: EntryId,
    by: Duration,
) -> Result<Document> {
    write(writer, request, Target::Entry(ref_type, &id), async |tx| {
        let edit = Edit::begin(tx, ref_type, id.clone()).await?;
        let stored = edit.stored.as_ref().ok_or_else(|| entry_not_found(ref_type, &edit.id))?;
        let (entry, zone) = (stored.parse()?, edit.new_head.zone());
        let shifted = off_thread(move || {
            let entry = entry.shifted(by, &zone, UnmovedOverrides::Follow).in_field("by")?;
            ValidEntry::new(entry, &mut Budget::default())
        });
        edit.finish(tx, "shift", Some(shifted.await??)).await
    })
    .await
}

pub async fn delete(
    writer: &Writer,
    request: WriteRequest,
    ref_type: &RefType,
    id: EntryId,
) -> Result<Document> {
    write(writer, request, Target::Entry(ref_type, &id), async |tx| {
        match Edit::begin(tx, ref_type, id.clone()).await? {
            Edit { stored: None, .. } if tx.followed.is_empty() => {
                Ok(Change::nothing(Document::default()))
            }
            // A whole PUT may have left the entry out while its delivery still waits.
            Edit { stored: None, .. } => Ok(Change::edited(None)),
            edit => edit.finish(tx, "delete", None).await,
        }
    })
    .await
}

/// An entry that is about to change.
struct Edit {
    id: EntryId,
    stored: Option<EntryRow>,
    current: StoredTimeline,
    new_head: TimelineHead,
}

impl Edit {
    async fn begin(tx: &mut Transaction, ref_type: &RefType, id: EntryId) -> Result<Self> {
        let current = head::stored(tx, ref_type).await?;
        let stored = entry::select(&mut tx.connection, &tx.request.user, ref_type, &id).await?;
        tx.request.precondition.check_part(current.head.version, stored.is_some())?;
        Ok(Self { id, stored, new_head: head::with_new_version(tx, &current).await?, current })
    }

    /// Stores `new` in the entry's place, or removes that.
    async fn finish(
        self,
        tx: &mut Transaction,
        action: &'static str,
        new: Option<ValidEntry>,
    ) -> Result<Change> {
        let (Self { id, stored, current, new_head }, row) =
            (self, new.as_ref().map(NewEntryRow::new));
        let (before, after) =
            (stored.as_ref().map(|it| &*it.document), row.as_ref().map(|it| &*it.json));
        let size = before.map_or(current.size, |json| current.size.without(json));
        let timeline =
            head::save(tx, &current, &new_head, after.map_or(size, |json| size.with(json))).await?;
        match &row {
            Some(row) => {
                entry::save(&mut tx.connection, timeline, std::slice::from_ref(row)).await?;
            }
            None => entry::delete(&mut tx.connection, timeline, &id).await?,
        }
        let (ref_type, revision) = (&new_head.ref_type, &tx.revision);
        let record =
            Record::new(&format!("timelines/{ref_type}/entries/{id}"), action, before, after)?;
        let reply =
            after.map(|json| entry_document(json, revision.version, revision.at)).transpose()?;
        let update = index::update(&tx.store, ref_type, current.head.version, revision, &id, row);
        let earliest = match new {
            // Its overrides and extra dates can lie anywhere.
            Some(ValidEntry { entry, .. }) if entry.recurs() => Instant::MIN,
            Some(ValidEntry { entry, .. }) => entry.at,
            None => Instant::MAX,
        };
        Ok(Change::new(
            Effect::EditedEntry { update, earliest },
            Some(record),
            reply.unwrap_or_default(),
        ))
    }
}
