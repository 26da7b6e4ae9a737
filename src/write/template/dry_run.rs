//! Counts whom a rollout would move. That depends on each user's clock, so it goes through them all.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    domain::{
        Name, TemplateVersion,
        access::UserPatterns,
        timeline::{
            enrolled::Enrolled,
            rollout::{Rollout, VersionChange},
        },
    },
    error::Result,
    shares::off_thread,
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
    let edition = versions::editions(&store.postgres, name, &[version]).await?[&version];
    let mut counts = Rollout { version, edition, done: 0, remaining: 0, users, dry_run: true };
    let mut search = Search::of_all(store, name);
    loop {
        let users = counts.users.clone();
        let by_version = move |batch: Vec<Enrolled>| {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            for enrolled in batch {
                if users.as_ref().is_none_or(|users| users.includes(enrolled.time.user())) {
                    groups.entry(enrolled.version).or_default().push(enrolled);
                }
            }
            Ok(groups)
        };
        let Some(groups) = search.next(by_version).await? else { return Ok(counts) };
        for (theirs, alike) in groups {
            if theirs >= version {
                counts.done += i64::try_from(alike.len()).unwrap_or(0);
            } else {
                counts.remaining += count_moved(store, alike, version).await?;
            }
        }
    }
}

/// Of timelines that are all on one version before `version`.
async fn count_moved(store: &Store, alike: Vec<Enrolled>, version: i64) -> Result<i64> {
    let both = [alike[0].version, version].map(TemplateVersion::from_day_one);
    let found = store.templates.load(&mut store.postgres.connection().await?, &both).await?;
    off_thread(move || {
        let [previous, next] = &found[..] else { return 0 };
        let is_moved = |Enrolled { programme, time, .. }: &Enrolled| {
            // A timeline's own items are not read here. They decide only if `next` also drops the `days` of a plan.
            let (today, needs_an_end) = (time.day().date, false);
            VersionChange { programme, previous, next, today, needs_an_end }.is_made()
        };
        alike.iter().map(|it| i64::from(is_moved(it))).sum()
    })
    .await
}
