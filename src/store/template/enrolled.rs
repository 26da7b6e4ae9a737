//! Goes through the timelines on a template, with each user's time. It reads Postgres in batches, and so
//! puts nothing in the cache and holds one batch in memory.

use std::sync::Arc;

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
    store::{Store, clock::time::TimeRow},
};

pub const BATCH_ROWS: u16 = 1000;
const BATCH_BYTES: i64 = 2 * 1024 * 1024;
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
    fn parse(self, store: &Store, real: Instant) -> Result<Enrolled> {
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
            programme: Programme::new(start_date, days, &pauses),
            time: UserTime::new(self.time.parse(store)?.time, real),
        })
    }
}

/// Takes up to `most` timelines from after `position`, and moves that on. `work` gets them off the async threads.
/// `None` if there are no more.
pub async fn next_batch<T: Send + 'static>(
    store: &Arc<Store>,
    name: &Name,
    position: &mut Option<Position>,
    most: u16,
    work: impl FnOnce(Vec<Enrolled>) -> Result<T> + Send + 'static,
) -> Result<Option<T>> {
    let (user, ref_type) = position.as_ref().map_or(("", ""), |it| (it.0.as_str(), it.1.as_str()));
    let query = sqlx::query(include_str!("enrolled.sql")).bind(name).bind(user).bind(ref_type);
    let rows: Vec<EnrolledRow> =
        store.postgres.rows(query.bind(i64::from(most)).bind(BATCH_BYTES)).await?;
    let Some(last) = rows.last() else { return Ok(None) };
    *position = Some((last.time.user().clone(), last.ref_type.clone()));
    let (store, real) = (store.clone(), Instant::now());
    let parse = move || rows.into_iter().map(|row| row.parse(&store, real)).collect::<Result<_>>();
    off_thread(move || work(parse()?)).await?.map(Some)
}

/// Those that pass `filter`, from after `position`.
pub async fn page(
    store: &Arc<Store>,
    name: &Name,
    filter: Filter,
    (mut position, limit): (Option<Position>, Limit),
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
    let (mut items, mut most) = (Vec::new(), limit.to_fetch());
    for _ in 0..BATCHES_A_PAGE {
        let batch = next_batch(store, name, &mut position, most, passing).await?;
        let is_last = batch.is_none();
        items.extend(batch.into_iter().flatten());
        if is_last || items.len() >= limit.to_fetch().into() {
            return Ok(Page::new(items, limit));
        }
        most = (most * 4).min(BATCH_ROWS);
    }
    Ok(Page::up_to(items, position.as_ref()))
}
