//! Counts whom a rollout would move. That depends on each user's clock, so it goes through them all.

use std::sync::Arc;

use crate::{
    domain::{
        Name, TemplateVersion,
        access::UserPatterns,
        timeline::{
            enrolled::Enrolled,
            rollout::{Rollout, is_left_alone},
        },
    },
    error::Result,
    store::{
        Store,
        template::{enrolled::Search, versions},
    },
    write::SharedWrite,
};

pub async fn dry_run(
    store: &Arc<Store>,
    request: SharedWrite,
    name: &Name,
    users: Option<UserPatterns>,
) -> Result<Rollout> {
    let version = versions::current_number(&store.postgres, name).await?;
    request.precondition.check(version)?;
    let mut counts = Rollout { version, done: 0, remaining: 0, users, dry_run: true };
    let mut search = Search::of_all(store, name);
    loop {
        let users = counts.users.clone();
        let chosen = move |mut batch: Vec<Enrolled>| {
            batch.retain(|it| users.as_ref().is_none_or(|users| users.includes(it.time.user())));
            batch.sort_by_key(|it| it.version);
            Ok(batch)
        };
        let Some(batch) = search.next(chosen).await? else {
            return Ok(counts);
        };
        for alike in batch.chunk_by(|a, b| a.version == b.version) {
            if alike[0].version >= version {
                counts.done += i64::try_from(alike.len()).unwrap_or(0);
            } else {
                counts.remaining += count_moved(store, alike).await?;
            }
        }
    }
}

/// Of timelines that are all on one earlier version.
async fn count_moved(store: &Store, alike: &[Enrolled]) -> Result<i64> {
    let version = [TemplateVersion { from_day: 1, version: alike[0].version }];
    let found = store.templates.load(&mut store.postgres.connection().await?, &version).await?;
    let Some(previous) = found.first() else { return Ok(0) };
    let is_moved = |it: &Enrolled| !is_left_alone(&it.programme, previous, it.time.day().date);
    Ok(alike.iter().map(|it| i64::from(is_moved(it))).sum())
}
