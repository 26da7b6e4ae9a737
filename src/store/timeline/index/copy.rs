//! Copying a timeline's entries into its index.

use std::sync::Arc;

use sqlx::FromRow;

use super::scripts::{FILL, RESERVE, keys};
use crate::{
    domain::{Instant, RefType, UserId, to_json},
    shares::off_thread_if_large,
    store::{
        Store,
        cache::{StampedLink, TOKEN_TTL_MS},
        timeline::{entry::LEAST_RECURRING_SCORE, head::HeadRow, whole::TIMELINE},
    },
};

/// A fill is sent in batches of this many entries, so that no script blocks Redis for long.
const FILL_BATCH: usize = 250;
/// Copying this much takes a few milliseconds, which a reader may as well wait for.
const SMALL_BYTES: i64 = 64 * 1024;
/// How much of one user's entries is indexed, as JSON. In Redis they take two or three times as much.
const INDEXED_BYTES_A_USER: i64 = 8 * 1024 * 1024;

#[derive(FromRow)]
struct Sizes {
    own: i64,
    /// With all of its user's smaller timelines, which are cached first.
    with_smaller: i64,
}

#[derive(FromRow)]
struct ContentRow {
    id: Option<String>,
    version: i64,
    updated_ms: i64,
    score: i64,
    until: Option<String>,
    document: Option<String>,
    schedule: Option<String>,
}

/// Copies a small index now, and has a large one copied later unless its user has too much indexed. A timeline
/// that does not exist gets none.
pub async fn copy_by_size(
    store: &Store,
    link: &StampedLink,
    user: &UserId,
    ref_type: &RefType,
) -> Option<()> {
    let query = sqlx::query(
        "SELECT entry_bytes + coalesce(octet_length(schedule), 0) AS own, (
             SELECT sum(entry_bytes + coalesce(octet_length(schedule), 0))::bigint FROM timelines
             WHERE user_id = t.user_id AND (entry_bytes, ref_type) <= (t.entry_bytes, t.ref_type)) AS with_smaller
         FROM timelines t WHERE user_id = $1 AND ref_type = $2",
    );
    let sizes: Sizes = store.postgres.row(query.bind(user).bind(ref_type)).await.ok()??;
    (sizes.with_smaller <= INDEXED_BYTES_A_USER).then_some(())?;
    if sizes.own <= SMALL_BYTES {
        return copy(store, link, user, ref_type).await;
    }
    store.index_fills.add(user, ref_type);
    Some(())
}

/// One at a time, so that filling never takes more than one connection.
pub async fn copy_large_forever(store: Arc<Store>) {
    loop {
        let (user, ref_type) = store.index_fills.next().await;
        if let Some(link) = store.cache.trusted_link() {
            copy(&store, &link, &user, &ref_type).await;
        }
    }
}

/// Stops as soon as the index no longer holds our token.
async fn copy(store: &Store, link: &StampedLink, user: &UserId, ref_type: &RefType) -> Option<()> {
    let (keys, token) = (keys(store, user, ref_type), link.stamp.new_token());
    let mut reserve = RESERVE.key(&keys[..]);
    reserve.arg(&link.stamp.value).arg(&link.stamp.token).arg(&token).arg(TOKEN_TTL_MS);
    link.run::<bool>(&reserve).await.ok()?.then_some(())?;

    let query = sqlx::query(include_str!("contents.sql")).bind(user).bind(ref_type);
    let (mut entries, mut longest_ms) = (Vec::new(), 0);
    let (mut version, mut updated_ms, mut head) = (0, 0, String::new());
    for row in store.postgres.rows::<ContentRow>(query.bind(LEAST_RECURRING_SCORE)).await.ok()? {
        if let Some(until) = row.until {
            longest_ms =
                longest_ms.max(serde_json::from_str::<Instant>(&until).ok()?.ms() - row.score);
        }
        if let Some(id) = row.id {
            entries.push((row.score, id, row.document?));
            continue;
        }
        (version, updated_ms) = (row.version, row.updated_ms);
        if let Some(document) = row.document {
            let row = HeadRow { document, schedule: row.schedule };
            let join = off_thread_if_large(row.bytes(), move || row.parse().map(|it| to_json(&it)));
            head = join.await.ok()?.ok()?;
        }
    }

    for batch in entries.chunks(FILL_BATCH) {
        let mut fill = FILL.key(&keys[..]);
        fill.arg(&token).arg(TOKEN_TTL_MS).arg("entries").arg(batch);
        link.run::<bool>(&fill).await.ok()?.then_some(())?;
    }
    let ttl_ms = u64::from(store.cache.ttl_seconds(&TIMELINE, version)) * 1000;
    let mut finish = FILL.key(&keys[..]);
    finish.arg(&token).arg(ttl_ms).arg("finish").arg(&link.stamp.value);
    finish.arg(version).arg(updated_ms).arg(entries.len()).arg(longest_ms).arg(head);
    link.run::<bool>(&finish).await.ok().map(drop)
}
