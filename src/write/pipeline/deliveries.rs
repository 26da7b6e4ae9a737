//! What a write does for deliveries. Before its change, it collects what each user's clock had reached,
//! so that no change can lose that. After it, it decides what the change itself has reached.

use std::sync::Arc;

use crate::{
    domain::{
        Endpoint, Instant, Passage, Passing, Revision, UserTime,
        clock::now::StoredTime,
        delivery::{
            decide::{Decision, Earlier, Occurrences, check_advance, decide, has_backlog_limit},
            passage::{Watermark, just_behind},
        },
    },
    error::Result,
    store::{
        Connection, Endpoints, Store,
        clock::time::{self, TimeRecord},
        column,
        delivery::{
            log,
            occurrences::{self, Wanted},
        },
    },
};

/// A user whom a webhook is for, as they were when the write began.
pub struct Followed {
    endpoints: Vec<Arc<Endpoint>>,
    /// The last stretch that their clock ran.
    running: Passage,
    /// What it had reached and nobody had collected.
    collected: Decision,
    earlier: Earlier,
    has_watermark: bool,
    /// The first occurrence ahead of the clock.
    pub next: Option<Instant>,
}

#[derive(Default)]
pub struct Decided {
    /// At most one for each user, with what was collected first.
    pub decisions: Vec<Decision>,
    /// How many deliveries the change caused, if a webhook is for any of the users.
    pub caused: Option<usize>,
}

/// What [`decide`] must know of earlier deliveries, for a clock that has been running.
pub async fn earlier_for_running(
    connection: &mut Connection,
    running: &Passage,
    found: &Occurrences,
) -> Result<Earlier> {
    if found.items.is_empty() || !has_backlog_limit(running) {
        return Ok(Earlier::default());
    }
    let pending = log::count_pending(connection, running.time.user()).await?;
    Ok(Earlier { pending, ..Earlier::default() })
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
        let wanted = passages.iter().zip(&behind).map(|(Passage { time, span, .. }, user)| {
            let span = span.start.min(just_behind(time))..span.end;
            Wanted { time, span, endpoints: &user.endpoints }
        });
        let lists = occurrences::list(store, connection, &wanted.collect::<Vec<_>>()).await?;
        let round = std::mem::take(&mut behind).into_iter().zip(passages).zip(lists);
        for ((Behind { time, endpoints, watermark, before_expiry }, running), found) in round {
            let earlier = earlier_for_running(connection, &running, &found).await?;
            let collected = decide(&running, &found, &endpoints, &earlier).after(before_expiry);
            if running.epoch_after_expiry.is_some() {
                let watermark = Some(collected.watermark);
                behind.push(Behind { time, endpoints, watermark, before_expiry: Some(collected) });
                continue;
            }
            let positions = found.items.into_iter().map(|item| item.position);
            let just_behind =
                positions.filter(|it| it.at.ms() >= just_behind(&running.time)).collect();
            let earlier = Earlier { just_behind, ..earlier };
            let (has_watermark, next) = (watermark.is_some(), found.next);
            followed.push(Followed { endpoints, running, collected, earlier, has_watermark, next });
        }
    }
    Ok(followed)
}

/// Decides for the users as they are now stored.
pub async fn decide_after_change(
    store: &Store,
    connection: &mut Connection,
    revision: &Revision,
    followed: Vec<Followed>,
    passing: Passing,
) -> Result<Decided> {
    let mut decided = Decided::default();
    if followed.is_empty() {
        return Ok(decided);
    }
    let records =
        time::select(store, connection, &column(&followed, |it| it.running.time.user().clone()))
            .await?;
    let passage = |(Followed { running, .. }, record): (&Followed, TimeRecord)| {
        // An edit goes on from what was collected, which another instance's clock may have put ahead of ours.
        let real = if passing == Passing::Edit { running.time.real } else { revision.at };
        Passage::of_write(running, passing, UserTime::new(record.time, real), revision.version)
    };
    let passages: Vec<_> = followed.iter().zip(records).map(passage).collect();
    let wanted =
        passages.iter().zip(&followed).map(|(passage, user)| Wanted::of(passage, &user.endpoints));
    let lists = occurrences::list(store, connection, &wanted.collect::<Vec<_>>()).await?;

    let (mut count, mut has_webhook) = (0, false);
    for ((user, passage), found) in followed.into_iter().zip(&passages).zip(&lists) {
        let decision = decide(passage, found, &user.endpoints, &user.earlier);
        count += decision.deliveries.len();
        if passing == Passing::Advance {
            check_advance(count)?;
        }
        has_webhook |= user.endpoints.iter().any(|it| it.is_for(&decision.user));
        // A user who has never had a timeline gets no watermark.
        if found.has_timelines || user.has_watermark || !user.collected.deliveries.is_empty() {
            decided.decisions.push(decision.after(Some(user.collected)));
        }
    }
    Ok(Decided { caused: has_webhook.then_some(count), ..decided })
}

/// Refuses now to go to the reading `target` in steps, if going there at once would cause too many deliveries.
pub async fn check_whole_advance(
    store: &Store,
    connection: &mut Connection,
    followed: &[Followed],
    target: Instant,
) -> Result<()> {
    let mut count = 0;
    for Followed { running, endpoints, earlier, .. } in followed {
        let time = &running.time;
        let arrived = time.with_clock(time.offset.clone().set_to(target, time.real)?);
        let passage = Passage::of_write(running, Passing::Advance, arrived, 0);
        for found in
            occurrences::list(store, connection, &[Wanted::of(&passage, endpoints)]).await?
        {
            count += decide(&passage, &found, endpoints, earlier).deliveries.len();
        }
        check_advance(count)?;
    }
    Ok(())
}
