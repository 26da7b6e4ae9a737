//! Before its change, a write collects what each user's clock had reached, so that no change can lose that.

use std::sync::Arc;

use crate::{
    domain::{
        Endpoint, Instant, Passage, Revision,
        clock::now::StoredTime,
        delivery::{
            decide::{Decision, decide, has_backlog_limit},
            edit::Contents,
            occurrence::Occurrences,
            passage::Watermark,
        },
    },
    error::Result,
    store::{
        Connection, Endpoints, Store,
        clock::time::TimeRecord,
        column,
        delivery::{
            log,
            occurrences::{self, Wanted},
        },
    },
};

/// A user whom a webhook is for, as they were when the write began.
pub struct Followed {
    pub(super) endpoints: Vec<Arc<Endpoint>>,
    /// The last stretch that their clock ran.
    pub(super) running: Passage,
    /// What it had reached and nobody had collected.
    pub collected: Decision,
    pub(super) has_watermark: bool,
    /// The first occurrence ahead of the clock.
    pub next: Option<Instant>,
    /// The part of a timeline that the write is to, if it is to one.
    pub(super) contents: Option<Contents>,
}

/// Decides for a clock that has been running.
pub async fn decide_running(
    connection: &mut Connection,
    running: &Passage,
    found: &Occurrences,
    endpoints: &[Arc<Endpoint>],
) -> Result<Decision> {
    let mut pending = 0;
    if !found.items.is_empty() && has_backlog_limit(running) {
        pending = log::count_pending(connection, running.time.user()).await?;
    }
    Ok(decide(running, found, endpoints, pending))
}

/// Follows those of `records` whom a webhook is for.
pub async fn collect(
    store: &Store,
    connection: &mut Connection,
    &Revision { version, at: now, .. }: &Revision,
    records: &[TimeRecord],
    endpoints: &Endpoints,
) -> Result<Vec<Followed>> {
    struct Behind<'a> {
        time: &'a StoredTime,
        endpoints: Vec<Arc<Endpoint>>,
        watermark: Option<Watermark>,
        before_expiry: Option<Decision>,
    }
    let (mut followed, mut behind) = (Vec::new(), Vec::new());
    for &TimeRecord { ref time, watermark, .. } in records {
        let endpoints = endpoints.of(&time.offset.user_id);
        if !endpoints.is_empty() {
            behind.push(Behind { time, endpoints, watermark, before_expiry: None });
        }
    }
    // A clock that has expired takes a second round, on real time.
    while !behind.is_empty() {
        let running =
            |it: &Behind| Passage::of_running(it.time, it.watermark, &it.endpoints, now, version);
        let passages = column(&behind, running);
        let wanted = passages.iter().zip(&behind).map(|(it, user)| Wanted::of(it, &user.endpoints));
        let lists = occurrences::list(store, connection, &wanted.collect::<Vec<_>>()).await?;
        let round = std::mem::take(&mut behind).into_iter().zip(passages).zip(lists);
        for ((Behind { time, endpoints, watermark, before_expiry }, running), found) in round {
            let collected = decide_running(connection, &running, &found, &endpoints).await?;
            let collected = collected.after(before_expiry);
            if running.epoch_after_expiry.is_some() {
                let watermark = Some(collected.watermark);
                behind.push(Behind { time, endpoints, watermark, before_expiry: Some(collected) });
                continue;
            }
            let (has_watermark, next) = (watermark.is_some(), found.next);
            followed.push(Followed {
                endpoints,
                running,
                collected,
                has_watermark,
                next,
                contents: None,
            });
        }
    }
    Ok(followed)
}
