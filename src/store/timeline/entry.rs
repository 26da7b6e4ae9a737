//! Reading and writing one entry, at a cost that does not grow with its timeline.

use sqlx::Row;

use super::{
    head::StoredTimeline,
    index::IndexChange,
    rows::{EntryFilter, IndexedEntry, entry_under_these_rules},
};
use crate::{
    domain::{
        Duration, EntryId, Instant, RefType, UserId,
        timeline::{
            entry::UnmovedOverrides,
            entry_input::{EntryInput, ValidEntry},
            head::TimelineHead,
            recurrence::Budget,
        },
        wire::{
            invalid::{InField, quoted},
            json::{to_json, with_member},
        },
    },
    logging::spawn_blocking,
    store::{
        Document, Error, Freshness, Read, Result, Store, WriteRequest, cache::Invalidation,
        write::Transaction,
    },
};

/// An entry on its own carries the version of its timeline.
fn reply(json: &str, version: i64, updated_at: Instant) -> Document {
    let versioned = with_member(json, "version", &version.to_string());
    Document::new(version, with_member(&versioned, "updatedAt", &to_json(&updated_at)))
}

fn not_stored(ref_type: &RefType, id: &EntryId) -> Error {
    Error::NotFound(format!(
        "the timeline `{ref_type}` has no entry {}; schedule items are in its `schedule`",
        quoted(id.as_str())
    ))
}

impl Store {
    pub async fn entry(
        &self,
        user: &UserId,
        ref_type: &RefType,
        id: &EntryId,
        freshness: Freshness,
    ) -> Result<Read<Result<Document>>> {
        let read = self.slice(user, ref_type, EntryFilter::One(id), freshness).await?;
        Ok(read.map(|slice| {
            let json = slice.entries.first().ok_or_else(|| not_stored(ref_type, id))?;
            Ok(reply(json, slice.version, Instant::clamped(slice.updated_ms)))
        }))
    }

    /// Creates the timeline if there is none.
    pub async fn put_entry(
        &self,
        request: WriteRequest,
        ref_type: RefType,
        id: EntryId,
        input: EntryInput,
    ) -> Result<Document> {
        let invalidation = Invalidation::removing(self.timeline_keys(&request.user, &ref_type));
        self.write(request, invalidation, |tx| {
            Box::pin(async move {
                let edit = tx.edit(&ref_type, id).await?;
                if edit.json.is_none() && tx.item_ids(&edit.head).await?.contains(&edit.id) {
                    return Err(edit.id.used_twice().into());
                }
                let (id, zone) = (edit.id.clone(), edit.head.zone());
                let entry = spawn_blocking(move || input.resolve_as(id, &zone)).await??;
                tx.save_entry("set", edit, Some(entry)).await
            })
        })
        .await
    }

    pub async fn shift_entry(
        &self,
        request: WriteRequest,
        ref_type: RefType,
        id: EntryId,
        by: Duration,
    ) -> Result<Document> {
        let invalidation = Invalidation::removing(self.timeline_keys(&request.user, &ref_type));
        self.write(request, invalidation, move |tx| {
            Box::pin(async move {
                let edit = tx.edit(&ref_type, id).await?;
                let json = edit.json.as_ref().ok_or_else(|| not_stored(&ref_type, &edit.id))?;
                let (entry, zone) =
                    (entry_under_these_rules(json, edit.walls.as_deref())?, edit.head.zone());
                let shift = move || {
                    ValidEntry::new(
                        entry.shifted(by, &zone, UnmovedOverrides::Follow).in_field("by")?,
                        &mut Budget::default(),
                    )
                };
                let entry = spawn_blocking(shift).await??;
                tx.save_entry("shift", edit, Some(entry)).await
            })
        })
        .await
    }

    pub async fn delete_entry(
        &self,
        request: WriteRequest,
        ref_type: RefType,
        id: EntryId,
    ) -> Result<Document> {
        let invalidation = Invalidation::removing(self.timeline_keys(&request.user, &ref_type));
        self.write(request, invalidation, |tx| {
            Box::pin(async move {
                match tx.edit(&ref_type, id).await? {
                    Edit { json: None, .. } => Ok(Document::default()),
                    edit => tx.save_entry("delete", edit, None).await,
                }
            })
        })
        .await
    }
}

/// An entry that is about to change.
struct Edit {
    id: EntryId,
    /// The entry as it is, if it exists.
    json: Option<String>,
    walls: Option<String>,
    current: StoredTimeline,
    /// The timeline's head after this write.
    head: TimelineHead,
}

impl Transaction<'_> {
    async fn edit(&mut self, ref_type: &RefType, id: EntryId) -> Result<Edit> {
        let current = self.timeline(ref_type).await?;
        let query = self.sql(
            "SELECT e.document, e.walls FROM timelines t JOIN entries e ON e.timeline_id = t.id
             WHERE t.user_id = $1 AND t.ref_type = $2 AND e.id = $3",
        );
        let row = self.row(query.bind(ref_type.as_str()).bind(id.as_str())).await?;
        let json: Option<String> = row.as_ref().map(|row| row.try_get(0)).transpose()?;
        let walls = row.map(|row| row.try_get(1)).transpose()?.flatten();
        self.check_part(current.head.version, json.is_some())?;
        Ok(Edit { id, json, walls, head: self.next_head(&current).await?, current })
    }

    /// Stores `entry` in the edited one's place, or removes that.
    async fn save_entry(
        &mut self,
        action: &str,
        edit: Edit,
        entry: Option<ValidEntry>,
    ) -> Result<Document> {
        let Edit { id, json, current, head, .. } = edit;
        let size = json.as_ref().map_or(current.size, |json| current.size.without(json));
        let resource = format!("timelines/{}/entries/{id}", head.ref_type);
        let (change, reply) = if let Some(valid) = entry {
            let indexed = IndexedEntry::new(&valid);
            let timeline = self.save_head(&current, &head, size.with(&indexed.json)).await?;
            let query = sqlx::query(
                "INSERT INTO entries (timeline_id, id, at_ms, score, document, walls)
                 VALUES ($1, $2, $3, $4, $5, $6)
                 ON CONFLICT (timeline_id, id) DO UPDATE SET at_ms = $3, score = $4, document = $5, walls = $6",
            );
            let query = query.bind(timeline).bind(id.as_str()).bind(valid.entry.at.ms());
            self.save(query.bind(indexed.score).bind(&indexed.json).bind(&indexed.walls)).await?;
            self.record(&resource, action, json.as_deref(), Some(&indexed.json))?;
            let reply = reply(&indexed.json, head.version, self.revision.at);
            (IndexChange::Put(indexed), reply)
        } else {
            let timeline = self.save_head(&current, &head, size).await?;
            let query = sqlx::query("DELETE FROM entries WHERE timeline_id = $1 AND id = $2");
            self.save(query.bind(timeline).bind(id.as_str())).await?;
            self.record(&resource, action, json.as_deref(), None)?;
            (IndexChange::Remove(id), Document::default())
        };
        let update =
            self.store.index_update(&head.ref_type, current.head.version, &self.revision, change);
        self.invalidation.update_in_place(update);
        Ok(reply)
    }
}
