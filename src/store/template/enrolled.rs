//! Goes through the timelines on a template, with each user's time. It reads Postgres in batches, and so
//! puts nothing in the cache and holds one batch in memory.

use std::{collections::HashMap, sync::Arc};

use serde::Deserialize;
use sqlx::FromRow;

use super::versions;
use crate::{
    domain::{
        Date, Instant, Item, Limit, Name, Page, RefType, UserId, UserTime,
        timeline::{
            enrolled::{Enrolled, Filter},
            pause::Pause,
            programme::Programme,
        },
        to_json,
    },
    error::Result,
    shares::off_thread,
    store::{Store, clock::time::TimeRow, column},
};

/// What one statement may yield, and how many timelines it may look at for that.
const BATCH_ROWS: u16 = 500;
const BATCH_BYTES: i64 = 2 * 1024 * 1024;
const LOOKED_AT_A_BATCH: i64 = 4000;
/// After these a page ends, however few have passed its filter.
const BATCHES_A_PAGE: usize = 10;

/// The order of the list.
pub type Position = (UserId, RefType);

#[derive(FromRow)]
struct EnrolledRow {
    ref_type: RefType,
    template_version: i64,
    head: String,
    #[sqlx(flatten)]
    time: TimeRow,
}

impl EnrolledRow {
    fn parse(self, store: &Store, real: Instant, editions: &HashMap<i64, i64>) -> Result<Enrolled> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Dates {
            start_date: Date,
            days: Option<i64>,
            pauses: Vec<Pause>,
        }
        let Dates { start_date, days, pauses } = serde_json::from_str(&self.head)?;
        Ok(Enrolled {
            ref_type: self.ref_type,
            version: self.template_version,
            edition: editions[&self.template_version],
            programme: Programme::new(start_date, days, &pauses),
            time: UserTime::new(self.time.parse(store)?.time, real),
        })
    }
}

/// A way through one template's timelines, in the order of their positions.
pub struct Search<'a> {
    store: &'a Arc<Store>,
    template: &'a Name,
    /// Some of those that this rules out are not even read.
    filter: Filter,
    /// The last that it has looked at.
    position: Option<Position>,
    batch_rows: u16,
}

impl<'a> Search<'a> {
    pub fn of_all(store: &'a Arc<Store>, template: &'a Name) -> Self {
        Self { store, template, filter: Filter::default(), position: None, batch_rows: BATCH_ROWS }
    }

    /// Hands the next batch to `work`, off the async threads. `None` if there are no more.
    pub async fn next<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(Vec<Enrolled>) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (store, real) = (self.store.clone(), Instant::now());
        let (user, ref_type) =
            self.position.as_ref().map_or(("", ""), |it| (it.0.as_str(), it.1.as_str()));
        let start_dates = self.filter.start_dates(real);
        let query = sqlx::query(include_str!("enrolled.sql"))
            .bind(self.template)
            .bind(user)
            .bind(ref_type)
            .bind(i64::from(self.batch_rows))
            .bind(BATCH_BYTES)
            .bind(start_dates.as_ref().map(|dates| dates.start.to_string()))
            .bind(start_dates.as_ref().map(|dates| dates.end.to_string()))
            .bind(LOOKED_AT_A_BATCH);
        let rows: Vec<EnrolledRow> = store.postgres.rows(query).await?;
        let Some(last) = rows.last() else { return Ok(None) };
        self.position = Some((last.time.user().clone(), last.ref_type.clone()));
        self.batch_rows = (self.batch_rows * 4).min(BATCH_ROWS);
        let followed = column(&rows, |row| row.template_version);
        let editions = versions::editions(&store.postgres, self.template, &followed).await?;
        let parsed = rows.into_iter().map(move |row| row.parse(&store, real, &editions));
        off_thread(move || work(parsed.collect::<Result<_>>()?)).await?.map(Some)
    }
}

/// Those that pass `filter`, from after `position`.
pub async fn page(
    store: &Arc<Store>,
    name: &Name,
    filter: Filter,
    (position, limit): (Option<Position>, Limit),
) -> Result<Page> {
    versions::current_number(&store.postgres, name).await?;
    let passing = move |batch: Vec<Enrolled>| {
        let mut items = Vec::new();
        for enrolled in &batch {
            items.extend(enrolled.shown(filter)?.map(|shown| Item {
                position: (enrolled.time.user().clone(), enrolled.ref_type.clone()),
                json: to_json(&shown),
            }));
        }
        Ok(items)
    };
    // The first batch is enough if all pass.
    let batch_rows = limit.to_fetch().min(BATCH_ROWS);
    let mut search = Search { store, template: name, filter, position, batch_rows };
    let mut items = Vec::new();
    for _ in 0..BATCHES_A_PAGE {
        let batch = search.next(passing).await?;
        let is_last = batch.is_none();
        items.extend(batch.into_iter().flatten());
        if is_last || items.len() >= limit.to_fetch().into() {
            return Ok(Page::new(items, limit));
        }
    }
    Ok(Page::up_to(items, search.position.as_ref()))
}
