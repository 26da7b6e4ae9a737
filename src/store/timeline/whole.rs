//! Storing whole timelines, and changing their heads.

use super::{head::StoredTimeline, rows::IndexedEntry, schedule::NewEntries};
use crate::{
    domain::{
        Date, Invalid, RefType, UserId, UserTime,
        timeline::{
            entry_input::ValidEntry,
            head::TimelineHead,
            input::{Enrolment, TimelineInput, resolve_entries},
            pause::{Pause, PauseInput, ResumeInput},
            recurrence::Budget,
            size::Size,
        },
        wire::{
            invalid::InField,
            json::{to_json, with_member},
        },
    },
    logging::spawn_blocking,
    store::{
        Document, Freshness, Read, Result, Store, WriteRequest,
        cache::{Invalidation, Subject},
        document::document_at,
        error::Error,
        postgres::statement::column,
        write::Transaction,
    },
};

pub(super) static TIMELINE: Subject = Subject {
    name: "references",
    sql: concat!(
        "SELECT version, ",
        timeline_json!(),
        ", NULL::text, ",
        bytes_with_smaller_timelines!(),
        " > 16 * 1024 * 1024 FROM timelines t WHERE user_id = $1 AND ref_type = $2"
    ),
    ttl_seconds: |settings| settings.timeline_ttl_seconds,
};

/// The same JSON that the SQL of `TIMELINE` builds.
fn timeline_json(head: &TimelineHead, entries: &[IndexedEntry]) -> String {
    let entries = entries.iter().map(|entry| entry.json.as_str()).collect::<Vec<_>>().join(",");
    with_member(&to_json(head), "entries", &format!("[{entries}]"))
}

impl Store {
    /// The keys that any change to a timeline makes stale.
    pub(in crate::store) fn timeline_keys(&self, user: &UserId, ref_type: &RefType) -> Vec<String> {
        let [by_time, by_id] = self.index_keys(user, ref_type);
        let whole = self.cache.key(&TIMELINE, user, Some(ref_type)).name;
        vec![whole, by_time, by_id, self.catalog_key(user).name]
    }

    pub fn overwriting_timeline(&self, user: &UserId, ref_type: &RefType) -> Invalidation {
        let mut invalidation =
            Invalidation::overwriting(self.cache.key(&TIMELINE, user, Some(ref_type)));
        self.timeline_keys(user, ref_type).into_iter().for_each(|key| invalidation.add(key));
        invalidation
    }

    pub async fn timeline(
        &self,
        user: &UserId,
        ref_type: &RefType,
        freshness: Freshness,
    ) -> Result<Read<Document>> {
        let read =
            self.cache.read(&self.cache.key(&TIMELINE, user, Some(ref_type)), freshness).await?;
        Ok(read.map(|document| match document.version {
            0 => Document::new(
                0,
                timeline_json(&TimelineHead::empty(user.clone(), ref_type.clone()), &[]),
            ),
            _ => document,
        }))
    }

    pub async fn put_timeline(
        &self,
        request: WriteRequest,
        ref_type: RefType,
        input: TimelineInput,
    ) -> Result<Document> {
        let invalidation = self.overwriting_timeline(&request.user, &ref_type);
        self.write(request, invalidation, |tx| {
            Box::pin(async move {
                let current = tx.current_timeline(&ref_type).await?;
                let (time, mut budget) = (tx.user_time().await?, Budget::default());
                let enrolment = tx
                    .enrolment(&current.head, input.template.clone().apply(None, |name| name))
                    .await?;
                let (head, entries) =
                    tx.resolve_timeline(&ref_type, input, enrolment, &time, &mut budget).await?;
                tx.check_ids(&current.head, &head, NewEntries::Replacing(&entries)).await?;
                tx.replace_and_reply("set", &current, &head, entries).await
            })
        })
        .await
    }

    pub async fn patch_timeline(
        &self,
        request: WriteRequest,
        ref_type: RefType,
        input: TimelineInput,
    ) -> Result<Document> {
        if input.entries.is_some() {
            return Err(Invalid::field(
                "entries",
                "PATCH leaves them alone; PUT the timeline, or one entry",
            )
            .into());
        }
        let invalidation = self.overwriting_timeline(&request.user, &ref_type);
        self.write(request, invalidation, |tx| {
            Box::pin(async move {
                let (current, time) =
                    (tx.current_timeline(&ref_type).await?, tx.user_time().await?);
                let template =
                    input.template.clone().apply(current.head.template.clone(), |name| name);
                let enrolment = tx.enrolment(&current.head, template).await?;
                let head = input.into_head(current.head.clone(), enrolment, &tx.revision, &time)?;
                tx.check_ids(&current.head, &head, NewEntries::None).await?;
                tx.change_head("adjust", &current, &head).await?;
                tx.whole_timeline(&ref_type).await
            })
        })
        .await
    }

    pub async fn pause(
        &self,
        request: WriteRequest,
        ref_type: RefType,
        input: PauseInput,
    ) -> Result<Document> {
        self.change_pauses(request, ref_type, "pause", move |pauses, today| {
            input.apply(pauses, today)
        })
        .await
    }

    pub async fn resume(
        &self,
        request: WriteRequest,
        ref_type: RefType,
        input: ResumeInput,
    ) -> Result<Document> {
        self.change_pauses(request, ref_type, "resume", move |pauses, today| {
            Ok(input.apply(pauses, today))
        })
        .await
    }

    async fn change_pauses(
        &self,
        request: WriteRequest,
        ref_type: RefType,
        action: &'static str,
        change: impl FnOnce(&[Pause], Date) -> Result<Vec<Pause>, Invalid> + Send + 'static,
    ) -> Result<Document> {
        let invalidation = self.overwriting_timeline(&request.user, &ref_type);
        self.write(request, invalidation, move |tx| {
            Box::pin(async move {
                let (current, time) =
                    (tx.current_timeline(&ref_type).await?, tx.user_time().await?);
                if current.head.version == 0 {
                    return Err(Error::NotFound(format!("this user has no timeline `{ref_type}`")));
                }
                current.head.programme().in_field("startDate")?;
                let pauses = change(&current.head.pauses, time.day().date)?;
                if pauses != current.head.pauses {
                    let head = TimelineHead { pauses, ..current.head.clone() }
                        .written(&tx.revision, time.zone());
                    tx.change_head(action, &current, &head).await?;
                }
                tx.whole_timeline(&ref_type).await
            })
        })
        .await
    }

    pub async fn delete_timeline(
        &self,
        request: WriteRequest,
        ref_type: RefType,
    ) -> Result<Document> {
        let invalidation = Invalidation::removing(self.timeline_keys(&request.user, &ref_type));
        self.write(request, invalidation, |tx| {
            Box::pin(async move {
                let current = tx.current_timeline(&ref_type).await?;
                tx.record_timeline("delete", &current, None)?;
                let query = tx.sql("DELETE FROM timelines WHERE user_id = $1 AND ref_type = $2");
                tx.save(query.bind(ref_type.as_str())).await?;
                Ok(Document::default())
            })
        })
        .await
    }
}

impl Transaction<'_> {
    async fn whole_timeline(&mut self, ref_type: &RefType) -> Result<Document> {
        let query = self.sql(TIMELINE.sql).bind(ref_type.as_str());
        document_at(&self.connection.one_row(query).await?, 0)
    }

    /// Leaves the entries alone.
    pub(in crate::store) async fn change_head(
        &mut self,
        action: &str,
        current: &StoredTimeline,
        head: &TimelineHead,
    ) -> Result<()> {
        self.save_head(current, head, current.size).await?;
        self.record_timeline(action, current, Some((head, current.size.entries)))
    }

    /// Checks a whole timeline, off the async threads.
    pub(in crate::store) async fn resolve_timeline(
        &self,
        ref_type: &RefType,
        mut input: TimelineInput,
        enrolment: Option<Enrolment>,
        time: &UserTime,
        budget: &mut Budget,
    ) -> Result<(TimelineHead, Vec<ValidEntry>)> {
        let (entries, base) = (
            input.entries.take(),
            TimelineHead::empty(self.request.user.clone(), ref_type.clone()),
        );
        let head = input.into_head(base, enrolment, &self.revision, time)?;
        let (zone, mut remaining) = (head.zone(), std::mem::take(budget));
        let resolved;
        (resolved, *budget) =
            spawn_blocking(move || (resolve_entries(entries, &zone, &mut remaining), remaining))
                .await?;
        Ok((head, resolved?))
    }

    pub(super) async fn replace_and_reply(
        &mut self,
        action: &str,
        current: &StoredTimeline,
        head: &TimelineHead,
        entries: Vec<ValidEntry>,
    ) -> Result<Document> {
        let entries = self.replace_timeline(current, head, entries).await?;
        self.record_timeline(
            action,
            current,
            Some((head, entries.len().try_into().unwrap_or(i64::MAX))),
        )?;
        Ok(Document::new(head.version, timeline_json(head, &entries)))
    }

    /// Returns the entries as they were stored, in order.
    pub(in crate::store) async fn replace_timeline(
        &mut self,
        current: &StoredTimeline,
        head: &TimelineHead,
        mut entries: Vec<ValidEntry>,
    ) -> Result<Vec<IndexedEntry>> {
        let (instants, entries): (Vec<i64>, Vec<IndexedEntry>) = spawn_blocking(move || {
            entries
                .sort_unstable_by(|a, b| (a.entry.at, &a.entry.id).cmp(&(b.entry.at, &b.entry.id)));
            entries
                .into_iter()
                .map(|valid| (valid.entry.at.ms(), IndexedEntry::new(&valid)))
                .unzip()
        })
        .await?;
        let size = entries.iter().fold(Size::default(), |size, entry| size.with(&entry.json));
        let id = self.save_head(current, head, size).await?;
        self.save(sqlx::query("DELETE FROM entries WHERE timeline_id = $1").bind(id)).await?;
        // In pieces, so that no statement and no buffer grows with the timeline.
        for (instants, entries) in instants.chunks(1000).zip(entries.chunks(1000)) {
            let query = sqlx::query(
                "INSERT INTO entries (timeline_id, id, at_ms, score, document, walls)
                 SELECT $1, * FROM unnest($2::text[], $3::bigint[], $4::bigint[], $5::text[], $6::text[])",
            );
            let query = query
                .bind(id)
                .bind(column(entries, |entry| entry.id.as_str()))
                .bind(instants)
                .bind(column(entries, |entry| entry.score))
                .bind(column(entries, |entry| entry.json.as_str()))
                .bind(column(entries, |entry| entry.walls.as_deref()));
            self.save(query).await?;
        }
        Ok(entries)
    }
}
