//! Queries over entries: from the Redis index, or with the same answers from Postgres.

use futures_util::{StreamExt, TryStreamExt, stream};
use sqlx::{Row, postgres::PgRow};

use super::{
    Freshness, Read, Result, Source, Store,
    cache::{Selection, Slice},
    postgres::Query,
    write::Transaction,
};
use crate::domain::{
    Instant, RefType, UserId, Zone,
    json::{to_json, with_member},
    page::{Item, Limit, Page},
    range::{Bounds, Order, Position, Range},
};

/// A range query as the caller gave it.
pub struct EntryQuery {
    pub bounds: Bounds,
    pub order: Order,
    pub limit: Limit,
    pub cursor: Option<Position>,
}

impl EntryQuery {
    fn range(self, zone: &Zone, clock: Instant) -> Result<Range> {
        Ok(Range::new(self.bounds.resolve(zone, clock)?, self.order, self.limit, self.cursor))
    }
}

impl Store {
    pub async fn entries(
        &self,
        user: &UserId,
        ref_type: &RefType,
        query: EntryQuery,
        freshness: Freshness,
    ) -> Result<Read<Page>> {
        let mut source = Source::Hit;
        let range = if query.bounds.are_exact() {
            query.range(&Zone::UTC, Instant::MIN)?
        } else {
            let (time, head) = tokio::try_join!(
                self.user_time(user, freshness),
                self.timeline_head(user, ref_type, freshness)
            )?;
            query.range(&source.add(head).zone(), source.add(time).reading())?
        };
        let items = source.add(self.items(user, ref_type, &range, freshness).await?);
        Ok(Read { value: Page::new(items, range.limit), source })
    }

    /// The entries of all the user's timelines. Wall times in the bounds are the user's.
    pub async fn due(
        &self,
        user: &UserId,
        query: EntryQuery,
        freshness: Freshness,
    ) -> Result<Read<Page>> {
        let mut source = Source::Hit;
        let range = if query.bounds.are_exact() {
            query.range(&Zone::UTC, Instant::MIN)?
        } else {
            let time = source.add(self.user_time(user, freshness).await?);
            query.range(time.zone(), time.reading())?
        };
        let timelines = source.add(self.timelines(user, freshness).await?);
        let ref_types: Vec<_> = timelines
            .into_iter()
            .filter(|it| it.entry_count > 0)
            .map(|it| it.head.ref_type)
            .collect();
        let range = &range;
        let mut reads = stream::iter(ref_types)
            .map(|ref_type| async move {
                let read = self.items(user, &ref_type, &range.within(&ref_type), freshness).await?;
                Result::<_>::Ok((ref_type, read))
            })
            .buffer_unordered(8);
        let mut items = Vec::new();
        while let Some((ref_type, read)) = reads.try_next().await? {
            items.extend(source.add(read).into_iter().map(|Item { position, json }| Item {
                json: with_member(&json, "refType", &to_json(&ref_type)),
                position: Position { ref_type: Some(ref_type.clone()), ..position },
            }));
            range.merge(&mut items);
        }
        Ok(Read { value: Page::new(items, range.limit), source })
    }

    async fn items(
        &self,
        user: &UserId,
        ref_type: &RefType,
        range: &Range,
        freshness: Freshness,
    ) -> Result<Read<Vec<Item<Position>>>> {
        let Read { value, source } =
            self.select(user, ref_type, Selection::Range(range), freshness).await?;
        Ok(Read { value: items(value)?, source })
    }

    pub(super) async fn select(
        &self,
        user: &UserId,
        ref_type: &RefType,
        selection: Selection<'_>,
        freshness: Freshness,
    ) -> Result<Read<Slice>> {
        let from_postgres =
            async { slice(self.postgres.rows(sql(user, ref_type, selection)).await?.pop()) };
        self.cache
            .select(&self.cache.index_key(user, ref_type), selection, freshness, from_postgres)
            .await
    }
}

impl Transaction<'_> {
    /// When the timeline's first entry after `instant` is.
    pub(super) async fn next_entry(
        &mut self,
        ref_type: &RefType,
        instant: Instant,
    ) -> Result<Option<Instant>> {
        let range =
            Range::new(instant.ms() + 1..Instant::MAX.ms() + 1, Order::Asc, Limit::ONE, None);
        let row = self.row(sql(&self.request.user, ref_type, Selection::Range(&range))).await?;
        Ok(items(slice(row)?)?.first().map(|item| item.position.at))
    }
}

fn items(slice: Slice) -> Result<Vec<Item<Position>>> {
    slice
        .entries
        .into_iter()
        .map(|json| Ok(Item { position: serde_json::from_str(&json)?, json }))
        .collect()
}

/// One statement, so that the version and the entries come from one snapshot.
fn sql(user: &UserId, ref_type: &RefType, selection: Selection<'_>) -> Query<'static> {
    macro_rules! select {
        ($entries:literal) => {
            sqlx::query(concat!(
                "SELECT version, updated_ms, ARRAY(SELECT document FROM entries WHERE timeline_id = t.id AND ",
                $entries,
                ") FROM timelines t WHERE user_id = $1 AND ref_type = $2"
            ))
            .bind(user.as_str())
            .bind(ref_type.as_str())
        };
    }
    match selection {
        Selection::One(id) => select!("id = $3").bind(id.as_str()),
        Selection::Range(Range { span, order, limit, resume }) => {
            // No id is empty, so without a cursor `(score, '')` stands just before that score.
            let (query, edge, far) = match order {
                Order::Asc => (
                    select!("(score, id) > ($3, $4) AND score < $5 ORDER BY score, id LIMIT $6"),
                    span.start,
                    span.end,
                ),
                Order::Desc => (
                    select!(
                        "(score, id) < ($3, $4) AND score >= $5 ORDER BY score DESC, id DESC LIMIT $6"
                    ),
                    span.end,
                    span.start,
                ),
            };
            let (score, id) =
                resume.as_ref().map_or((edge, ""), |last| (last.at.ms(), last.id.as_str()));
            query.bind(score).bind(id).bind(far).bind(i64::from(limit.to_fetch()))
        }
    }
}

fn slice(row: Option<PgRow>) -> Result<Slice> {
    let Some(row) = row else { return Ok(Slice::default()) };
    Ok(Slice { version: row.try_get(0)?, updated_ms: row.try_get(1)?, entries: row.try_get(2)? })
}
