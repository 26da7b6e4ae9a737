//! The part of a timeline that a query needs, and the SQL that finds it as the Redis index does.

use sqlx::FromRow;

use super::{entry::RECURRING_SCORE, head::HeadRow};
use crate::{
    domain::{
        Budget, Entry, EntryId, Instant, Item, Order, Position, Range, RefType, TimelineHead,
        UserId, UserTime,
        timeline::{entry::Extent, occurrences::merge_into, schedule::Schedule},
        to_json,
    },
    error::Result,
    store::{Connection, Store},
};

#[derive(Clone, Copy)]
pub enum EntryFilter<'a> {
    One(&'a EntryId),
    Range(&'a Range),
}

/// The selected entries as JSON, and the version of the timeline that they came from.
#[derive(Debug, Default, FromRow)]
#[sqlx(default)]
pub struct Slice {
    pub version: i64,
    pub updated_ms: i64,
    /// For a range of what is still open, this may hold entries that have ended.
    pub entries: Vec<String>,
    /// For a range: the recurring entries that had not ended when it begins.
    pub recurring: Vec<String>,
    /// For a range: the two parts of a [`HeadRow`], if the timeline has a schedule.
    pub scheduled_head: Option<String>,
    pub schedule: Option<String>,
}

impl Slice {
    pub fn bytes(&self) -> usize {
        let head = self.scheduled_head.iter().chain(&self.schedule);
        self.entries.iter().chain(&self.recurring).chain(head).map(String::len).sum()
    }

    pub async fn take_head(&mut self) -> Result<Option<TimelineHead>> {
        let Some(document) = self.scheduled_head.take() else { return Ok(None) };
        HeadRow { document, schedule: self.schedule.take() }.parse_large().await.map(Some)
    }

    /// For a caller that holds a connection.
    pub async fn take_schedule(
        &mut self,
        store: &Store,
        connection: &mut Connection,
        time: &UserTime,
    ) -> Result<Option<Schedule>> {
        schedule_of(store, connection, self.take_head().await?, time).await
    }

    /// One page of `range`: the plain entries, with every kind of occurrence among them.
    pub fn into_items(
        self,
        schedule: Option<&Schedule>,
        range: &Range,
        budget: &mut Budget,
    ) -> Result<Vec<Item<Position>>> {
        let mut items = Vec::new();
        for json in self.entries {
            let Extent { id, at, until } = serde_json::from_str(&json)?;
            let position = Position::new(at, id);
            items.extend(range.includes(&position, until).then_some(Item { position, json }));
        }
        let scheduled = schedule.into_iter().flat_map(|schedule| schedule.occurrences(range));
        let scheduled = scheduled.take(range.limit.to_fetch().into());
        items.extend(
            scheduled.map(|it| Item { position: it.position(), json: to_json(&it.entry()) }),
        );
        range.merge(&mut items);
        let recurring = self.recurring.iter().map(|json| serde_json::from_str(json));
        let recurring = recurring.collect::<Result<Vec<Entry>, _>>()?;
        merge_into(&mut items, recurring, range, budget)?;
        Ok(items)
    }
}

/// With its template.
pub async fn schedule_of(
    store: &Store,
    connection: &mut Connection,
    head: Option<TimelineHead>,
    time: &UserTime,
) -> Result<Option<Schedule>> {
    let Some(head) = head else { return Ok(None) };
    let templates = store.templates.load(connection, &head.template_versions).await?;
    Ok(Schedule::new(head, &templates, time.wall_clock()))
}

/// The least score of a recurring entry that can have an occurrence in `range`.
pub fn least_recurring_score(range: &Range) -> i64 {
    // A series may still be open long after its last start.
    RECURRING_SCORE + range.open_at.map_or(range.span.start, |_| Instant::MIN.ms())
}

/// One statement, so that the version and the entries come from one snapshot.
pub async fn select(
    connection: &mut Connection,
    user: &UserId,
    ref_type: &RefType,
    filter: EntryFilter<'_>,
) -> Result<Slice> {
    let query = match filter {
        EntryFilter::One(id) => {
            let sql = "SELECT version, updated_ms,
                              ARRAY(SELECT document FROM entry_by_id(t.id, $3)) AS entries
                       FROM timelines t WHERE user_id = $1 AND ref_type = $2";
            sqlx::query(sql).bind(user).bind(ref_type).bind(id)
        }
        EntryFilter::Range(range @ Range { span, .. }) => {
            let rises = range.order == Order::Asc;
            let (near, far) = if rises { (span.start, span.end) } else { (span.end, span.start) };
            // No id is empty, so without a cursor `(score, '')` stands just before that score.
            let (score, id) =
                range.resume.as_ref().map_or((near, ""), |last| (last.at.ms(), last.id.as_str()));
            let query =
                sqlx::query(include_str!("slice.sql")).bind(user).bind(ref_type).bind(rises);
            let query =
                query.bind(score).bind(id).bind(far).bind(i64::from(range.limit.to_fetch()));
            let open_at = range.open_at.map(|ms| to_json(&Instant::clamped(ms)));
            query.bind(least_recurring_score(range)).bind(open_at)
        }
    };
    Ok(connection.row(query).await?.unwrap_or_default())
}
