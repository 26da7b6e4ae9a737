//! Reading a timeline with all its entries.

use sqlx::FromRow;

use super::{catalog::OrCatalog, head::HeadRow};
use crate::{
    domain::{Instant, RefType, Timeline, TimelineHead, UserId, to_json},
    error::Result,
    shares::off_thread,
    store::{
        Connection, Document, Freshness, Postgres, Read, Store,
        cache::{self, Documents, Key, OneDocument, Subject},
    },
};

/// How much of one user's whole timelines is cached.
const CACHED_BYTES_A_USER: i64 = 16 * 1024 * 1024;

pub(super) static TIMELINE: Subject = Subject {
    name: "references",
    select: |postgres, users, ref_type| Box::pin(select_for_cache(postgres, users, ref_type)),
    ttl_seconds: |settings| settings.timeline_ttl_seconds,
};

#[derive(FromRow)]
struct TimelineRow {
    #[sqlx(flatten)]
    head: HeadRow,
    entries: Vec<String>,
    revised: Instant,
    skips_cache: bool,
}

async fn select_for_cache(
    postgres: &Postgres,
    users: &[UserId],
    ref_type: Option<&RefType>,
) -> Result<Documents> {
    let ([user], Some(ref_type)) = (users, ref_type) else { return Ok(Documents::new()) };
    let row = select_row(&mut postgres.connection().await?, user, ref_type).await?;
    Ok([(user.clone(), into_document(row).await?)].into())
}

pub async fn select(
    connection: &mut Connection,
    user: &UserId,
    ref_type: &RefType,
) -> Result<Document> {
    into_document(select_row(connection, user, ref_type).await?).await
}

async fn select_row(
    connection: &mut Connection,
    user: &UserId,
    ref_type: &RefType,
) -> Result<Option<TimelineRow>> {
    let statement = |room| {
        let query = sqlx::query(include_str!("whole.sql")).bind(user).bind(ref_type);
        query.bind(CACHED_BYTES_A_USER).bind(room)
    };
    Ok(connection.large_rows(usize::MAX, statement).await?.pop())
}

async fn into_document(row: Option<TimelineRow>) -> Result<Document> {
    let Some(TimelineRow { head, entries, revised, skips_cache }) = row else {
        return Ok(Document { skips_cache: true, ..Document::default() });
    };
    let private = to_json(&revised).into();
    off_thread(move || Ok(Document { private, skips_cache, ..document(head.parse()?, &entries) }))
        .await?
}

/// When the calendar export of a timeline that was read last changed.
pub fn revised(timeline: &Document) -> Result<Instant> {
    Ok(timeline.parse_private::<_, ()>()?.0.unwrap_or(Instant::ZERO))
}

/// `entries` are JSON.
pub fn document(head: TimelineHead, entries: &[String]) -> Document {
    Document::new(head.version, to_json(&Timeline { head, entries }))
}

pub fn key(store: &Store, user: &UserId, ref_type: &RefType) -> Key {
    store.cache.key(&TIMELINE, user, Some(ref_type))
}

/// With nothing stored, it is an empty one.
pub async fn read(
    store: &Store,
    user: &UserId,
    ref_type: &RefType,
    freshness: Freshness,
) -> Result<Read<Document>> {
    let (cache, key) = (&*store.cache, &key(store, user, ref_type));
    let copy = OneDocument { cache, key };
    let wanted = OrCatalog { store, user, ref_type, copy, version: |it| it.version };
    let mut read = cache::read_large(cache, key, &wanted, freshness).await?;
    if read.value.version == 0 {
        read.value = document(TimelineHead::empty(user.clone(), ref_type.clone()), &[]);
    }
    Ok(read)
}
