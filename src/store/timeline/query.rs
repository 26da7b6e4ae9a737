//! Queries over entries: from the Redis index, or with the same answers from Postgres.

use futures_util::future::try_join_all;

use super::{
    catalog, index,
    slice::{self, EntryFilter, Slice},
};
use crate::{
    domain::{
        Budget, EntryId, Instant, Item, Limit, Order, Page, Position, Range, RefType, TimelineHead,
        UserId, UserTime, Zone, quoted,
        timeline::{
            pause::resumed_on,
            range::Bounds,
            replies::{DueEntry, VersionedEntry},
            schedule::Schedule,
            size::MAX_OCCURRENCE_BYTES,
        },
        to_json,
    },
    error::{Error, Result},
    shares::{off_thread, off_thread_if_large, reserve_for_json},
    store::{Connection, Document, Freshness, Read, Source, Store, clock::time},
};

/// A range query as the caller gave it.
pub struct EntryQuery {
    pub bounds: Bounds,
    pub overlapping: bool,
    /// Places schedules as a resume today would.
    pub if_resumed: bool,
    pub order: Order,
    pub limit: Limit,
    pub cursor: Option<Position>,
}

impl EntryQuery {
    /// The span's own range, and perhaps a second for what is still open when it begins.
    fn ranges(self, zone: &Zone, clock: Instant) -> Result<(Range, Option<Range>)> {
        let Self { order, limit, cursor, .. } = self;
        let span = self.bounds.resolve(zone, clock)?;
        let open =
            Range::still_open(&span, order, limit, cursor.clone()).filter(|_| self.overlapping);
        Ok((Range::new(span, order, limit, cursor), open))
    }
}

/// What one request has read and spent so far.
struct Progress<'a> {
    store: &'a Store,
    user: &'a UserId,
    freshness: Freshness,
    if_resumed: bool,
    /// Read only if a bound or a schedule needs it.
    time: Option<UserTime>,
    source: Source,
    budget: Budget,
}

impl<'a> Progress<'a> {
    fn new(store: &'a Store, user: &'a UserId, query: &EntryQuery, freshness: Freshness) -> Self {
        let (if_resumed, budget) = (query.if_resumed, Budget::default());
        Self { store, user, freshness, if_resumed, time: None, source: Source::Hit, budget }
    }

    async fn time(&mut self) -> Result<UserTime> {
        if let Some(time) = &self.time {
            return Ok(time.clone());
        }
        let time = self.source.add(time::read(self.store, self.user, self.freshness).await?);
        Ok(self.time.insert(time).clone())
    }

    async fn items(&mut self, read: Read<Slice>, range: &Range) -> Result<Vec<Item<Position>>> {
        let mut slice = self.source.add(read);
        let schedule = match slice.take_head().await? {
            Some(mut head) => {
                let time = self.time().await?;
                if self.if_resumed {
                    head.pauses = resumed_on(time.day().date, &head.pauses, false);
                }
                schedule(self.store, head, &time, &mut self.source).await?
            }
            None => None,
        };
        items(slice, schedule, range, &mut self.budget).await
    }
}

pub async fn entries(
    store: &Store,
    user: &UserId,
    ref_type: &RefType,
    query: EntryQuery,
    freshness: Freshness,
) -> Result<Read<Page>> {
    let mut progress = Progress::new(store, user, &query, freshness);
    let (range, open) = if query.bounds.are_exact() {
        query.ranges(&Zone::UTC, Instant::MIN)?
    } else {
        let head = catalog::read_head(store, user, ref_type, freshness);
        let (time, head) = tokio::try_join!(progress.time(), head)?;
        query.ranges(&progress.source.add(head).zone(), time.reading())?
    };
    let mut found = Vec::new();
    for part in open.iter().chain([&range]) {
        let slice = index::read(store, user, ref_type, EntryFilter::Range(part), freshness).await?;
        found.extend(progress.items(slice, part).await?);
    }
    range.merge(&mut found);
    Ok(Read { value: Page::new(found, range.limit), source: progress.source })
}

/// The entries of all the user's timelines. Wall times in the bounds are the user's.
pub async fn due(
    store: &Store,
    user: &UserId,
    query: EntryQuery,
    freshness: Freshness,
) -> Result<Read<Page>> {
    let mut progress = Progress::new(store, user, &query, freshness);
    let (range, open) = if query.bounds.are_exact() {
        query.ranges(&Zone::UTC, Instant::MIN)?
    } else {
        let time = progress.time().await?;
        query.ranges(time.zone(), time.reading())?
    };
    let mut parts = Vec::new();
    for timeline in progress.source.add(catalog::read(store, user, freshness).await?) {
        if timeline.entry_count > 0 || timeline.has_schedule {
            let ranges = open.iter().chain([&range]).map(|part| part.within(&timeline.ref_type));
            parts.extend(ranges.map(|part| (timeline.ref_type.clone(), part)));
        }
    }
    let mut due = Vec::new();
    // A few at a time, and all of those to their end: a read that is left waiting would keep what it holds.
    for parts in parts.chunks(8) {
        let reads = parts.iter().map(|(ref_type, part)| {
            index::read(store, user, ref_type, EntryFilter::Range(part), freshness)
        });
        let slices = try_join_all(reads).await?;
        reserve_for_json(slices.iter().map(|it| it.value.bytes()).sum()).await?;
        for ((ref_type, part), slice) in parts.iter().zip(slices) {
            let items = progress.items(slice, part).await?;
            due.extend(items.into_iter().map(|item| in_timeline(item, ref_type)));
            range.merge(&mut due);
        }
    }
    let bytes = due.iter().map(|item| item.json.len()).sum();
    reserve_for_json(bytes).await?;
    let due =
        off_thread_if_large(bytes, || due.into_iter().map(with_ref_type).collect::<Result<_>>());
    Ok(Read { value: Page::new(due.await??, range.limit), source: progress.source })
}

fn with_ref_type(mut item: Item<Position>) -> Result<Item<Position>> {
    if let Some(ref_type) = &item.position.ref_type {
        item.json = to_json(&DueEntry { entry: serde_json::from_str(&item.json)?, ref_type });
    }
    Ok(item)
}

/// The item, placed in a list that spans timelines.
fn in_timeline(Item { position, json }: Item<Position>, ref_type: &RefType) -> Item<Position> {
    Item { json, position: Position { ref_type: Some(ref_type.clone()), ..position } }
}

pub async fn entry(
    store: &Store,
    user: &UserId,
    ref_type: &RefType,
    id: &EntryId,
    freshness: Freshness,
) -> Result<Read<Result<Document>>> {
    let Read { value: mut slice, source } =
        index::read(store, user, ref_type, EntryFilter::One(id), freshness).await?;
    let Some(json) = slice.entries.pop() else {
        return Ok(Read { value: Err(entry_not_found(ref_type, id)), source });
    };
    let (version, updated_at) = (slice.version, Instant::clamped(slice.updated_ms));
    let value = off_thread_if_large(json.len(), move || entry_document(&json, version, updated_at));
    Ok(Read { value: value.await?, source })
}

/// An entry on its own carries the version of its timeline.
pub fn entry_document(json: &str, version: i64, updated_at: Instant) -> Result<Document> {
    let entry = VersionedEntry { entry: serde_json::from_str(json)?, version, updated_at };
    Ok(Document::new(version, to_json(&entry)))
}

pub fn entry_not_found(ref_type: &RefType, id: &EntryId) -> Error {
    Error::NotFound(format!(
        "the timeline `{ref_type}` has no entry {}; schedule items are in its `schedule`",
        quoted(id.as_str())
    ))
}

/// When the timeline's first entry after the clock's reading is.
pub async fn next_entry(
    store: &Store,
    connection: &mut Connection,
    ref_type: &RefType,
    time: &UserTime,
) -> Result<Option<Instant>> {
    let range = Range::new(time.reading().ms() + 1..Instant::ALL.end, Order::Asc, Limit::ONE, None);
    let mut slice =
        slice::select(connection, time.user(), ref_type, EntryFilter::Range(&range)).await?;
    let schedule = slice.take_schedule(store, connection, time).await?;
    let items = items(slice, schedule, &range, &mut Budget::default()).await?;
    Ok(items.first().map(|item| item.position.at))
}

/// The timeline's schedule with its template. Adds to `source` where that came from.
pub async fn schedule(
    store: &Store,
    head: TimelineHead,
    time: &UserTime,
    source: &mut Source,
) -> Result<Option<Schedule>> {
    if let Some(templates) = store.templates.in_memory(&head.template_versions) {
        return Ok(Schedule::new(head, &templates, time.wall_clock()));
    }
    let mut connection = store.postgres.connection().await?;
    let value = store.templates.load(&mut connection, &head.template_versions).await?;
    let templates = source.add(Read { value, source: Source::Miss });
    Ok(Schedule::new(head, &templates, time.wall_clock()))
}

/// As [`Slice::into_items`], with memory for a full page, and off the async threads unless it is quick.
async fn items(
    slice: Slice,
    schedule: Option<Schedule>,
    range: &Range,
    budget: &mut Budget,
) -> Result<Vec<Item<Position>>> {
    let of_series = slice.recurring.iter().map(|json| json.len().min(MAX_OCCURRENCE_BYTES));
    let largest = of_series.chain(schedule.as_ref().map(Schedule::occurrence_bytes)).max();
    let (bytes, count) = (slice.bytes(), usize::from(range.limit.to_fetch()));
    reserve_for_json(bytes + count * largest.unwrap_or(0)).await?;
    let (range, mut remaining) = (range.clone(), std::mem::take(budget));
    let work = move || (slice.into_items(schedule.as_ref(), &range, &mut remaining), remaining);
    let items;
    (items, *budget) = match largest {
        Some(_) => off_thread(work).await?,
        None => off_thread_if_large(bytes, work).await?,
    };
    items
}
