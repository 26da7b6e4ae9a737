//! What a write does for deliveries. Before its change, it collects what the user's clock had reached,
//! so that no change can lose that. After it, it sends what the change itself reached, and sets the
//! time at which to look again.

use super::{
    endpoints::Endpoints,
    enqueue::Collected,
    reached::Wanted,
    tracked::{ClockChange, Tracked},
};
use crate::{
    domain::{
        Instant, Invalid, Revision,
        clock::advance::MAX_PASSED,
        delivery::passage::{JUST_BEHIND_MS, Passage},
    },
    store::{
        clock::stored::{StoredClock, stored_clocks},
        error::Result,
        postgres::statement::column,
        write::Transaction,
    },
};

impl Transaction<'_> {
    /// Tracks those of `clocks` whom a webhook is for.
    pub(in crate::store) async fn begin_tracking(
        &mut self,
        clocks: Vec<StoredClock>,
        endpoints: &Endpoints,
    ) -> Result<()> {
        let Revision { version, at: now, .. } = self.revision;
        let with_endpoints =
            |clock: StoredClock| (endpoints.of(&clock.user), clock, Collected::default());
        let mut behind: Vec<_> =
            clocks.into_iter().map(with_endpoints).filter(|it| !it.0.is_empty()).collect();
        // A clock that has expired takes a second round, on real time.
        while !behind.is_empty() {
            let passages = behind
                .iter()
                .map(|(endpoints, clock, _)| self.store.passage(clock, endpoints, now, version));
            let passages = passages.collect::<Result<Vec<_>>>()?;
            let just_behind = |passage: &Passage| passage.time.reading().ms() - JUST_BEHIND_MS;
            let wanted = passages.iter().zip(&behind).map(|(passage, (endpoints, ..))| Wanted {
                time: &passage.time,
                span: passage.span.start.min(just_behind(passage))..passage.span.end,
                endpoints,
            });
            let lists =
                self.store.list_reached(&mut self.connection, &wanted.collect::<Vec<_>>()).await?;
            for (((endpoints, mut clock, mut collected), passage), listed) in
                std::mem::take(&mut behind).into_iter().zip(passages).zip(lists)
            {
                // The change itself may need the write's version as an epoch.
                let unused_epoch = -version;
                let watermark = collected
                    .add_passage(&mut self.connection, &passage, &listed, &endpoints, unused_epoch)
                    .await?;
                let has_watermark = clock.watermark.replace(watermark).is_some();
                if passage.expires {
                    behind.push((endpoints, clock, collected));
                    continue;
                }
                let positions = listed.items.into_iter().map(|item| item.position);
                let just_behind =
                    positions.filter(|it| it.at.ms() >= just_behind(&passage)).collect();
                let (time, epoch, next) = (passage.time, watermark.epoch, listed.next);
                self.tracked.push(Tracked {
                    endpoints,
                    time,
                    epoch,
                    just_behind,
                    next,
                    has_watermark,
                    collected,
                });
            }
        }
        Ok(())
    }

    /// Does nothing the second time. Returns how many deliveries the change caused, if a webhook is for any of the users.
    pub(in crate::store) async fn end_tracking(
        &mut self,
        change: ClockChange,
    ) -> Result<Option<usize>> {
        let tracked = std::mem::take(&mut self.tracked);
        if tracked.is_empty() {
            return Ok(None);
        }
        let passages = self.passages_of(&change, &tracked).await?;
        let wanted = passages.iter().zip(&tracked).map(|(passage, user)| Wanted {
            time: &passage.time,
            span: passage.span.clone(),
            endpoints: &user.endpoints,
        });
        let lists =
            self.store.list_reached(&mut self.connection, &wanted.collect::<Vec<_>>()).await?;

        let is_advance = change.is_advance();
        let (mut collected, mut count, mut has_webhook) = (Collected::default(), 0, false);
        for ((user, passage), listed) in tracked.into_iter().zip(&passages).zip(&lists) {
            let new = listed.items.iter().filter(|item| !user.just_behind.contains(&item.position));
            let new = new.flat_map(|item| passage.deliveries(item, &user.endpoints));
            let new: Vec<_> =
                new.take(if is_advance { MAX_PASSED + 1 } else { usize::MAX }).collect();
            count += new.len();
            if is_advance {
                check_passed(count)?;
            }
            if listed.has_timelines || user.has_watermark || !user.collected.deliveries.is_empty() {
                collected
                    .watermarks
                    .push((passage.user().clone(), passage.watermark(listed.next, user.epoch)));
            }
            collected.deliveries.extend(user.collected.deliveries.into_iter().chain(new));
            collected.skipped += user.collected.skipped;
            let mut scopes = user.endpoints.iter().flat_map(|it| it.scopes_for(passage.user()));
            has_webhook |= scopes.any(|scope| scope.has_not_ended_by(Instant::MAX));
        }
        if !collected.watermarks.is_empty() {
            let ready = if matches!(change, ClockChange::Step(_)) {
                Instant::clamped(0)
            } else {
                self.revision.at
            };
            collected.settled_ms = Instant::now().ms() + 2000;
            collected.save(&mut self.connection, ready).await?;
            self.collected.push(collected);
        }
        Ok(has_webhook.then_some(count))
    }

    /// For each user, the readings whose occurrences the change has reached.
    async fn passages_of(
        &mut self,
        change: &ClockChange,
        tracked: &[Tracked],
    ) -> Result<Vec<Passage>> {
        if let ClockChange::None = change {
            let users = column(tracked, |user| user.time.offset.user_id.clone());
            let clocks = stored_clocks(&mut self.connection, &users).await?;
            let passage = |(user, clock): (&Tracked, StoredClock)| {
                // At the moment that was collected, which another instance's clock may have put ahead of ours.
                let time = self.store.parse_time(
                    &clock.user,
                    &clock.context,
                    &clock.offset,
                    user.time.real,
                )?;
                let after = time.reading().plus_ms(-JUST_BEHIND_MS - 1);
                Ok(Passage::of_moment(time, after, user.epoch))
            };
            return tracked.iter().zip(clocks).map(passage).collect();
        }
        let is_advance = change.is_advance();
        let passage = |user: &Tracked| {
            let time = change.applied_to(&user.time, self.revision.at)?;
            let (from, to) = (user.time.offset.reading(self.revision.at), time.reading());
            let epoch = if to < from { self.revision.version } else { user.epoch };
            Some(Passage::of_moment(time, if is_advance { from.min(to) } else { to }, epoch))
        };
        Ok(tracked.iter().filter_map(passage).collect())
    }

    /// Refuses to step from the clock's reading to `target` if that would cause too many deliveries.
    pub(super) async fn check_way_to(&mut self, target: Instant) -> Result<()> {
        let mut count = 0;
        for Tracked { time, endpoints, .. } in &self.tracked {
            let wanted =
                [Wanted { time, span: time.reading().ms() + 1..target.ms() + 1, endpoints }];
            let listed = self
                .store
                .list_reached(&mut self.connection, &wanted)
                .await?
                .pop()
                .unwrap_or_default();
            let passage = Passage::of_moment(time.clone(), target, 0);
            count += listed
                .items
                .iter()
                .flat_map(|item| passage.deliveries(item, endpoints))
                .take(MAX_PASSED + 1)
                .count();
            check_passed(count)?;
        }
        Ok(())
    }
}

fn check_passed(deliveries: usize) -> Result<()> {
    if deliveries <= MAX_PASSED {
        return Ok(());
    }
    let message = r#"the limit is 10,000 deliveries for one advance; go a shorter way, or send "deliver": "none""#;
    Err(Invalid::field("deliver", message).into())
}
