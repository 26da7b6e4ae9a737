//! After its change, a write decides what that has reached, and what becomes of the rows that still wait.

use std::collections::{HashMap, HashSet};

use super::{
    change::Effect,
    collect::Followed,
    edits::{self, Compared, Edited},
    target::Target,
};
use crate::{
    domain::{
        Instant, Passage, Passing, Revision, UserId, UserTime,
        delivery::{
            decide::{Decision, check_advance, decide},
            waiting::{Fate, Revised, Waiting},
        },
    },
    error::Result,
    store::{
        Connection, Store,
        clock::time::{self, TimeRecord},
        column,
        delivery::{
            enqueue,
            occurrences::{self, Wanted},
            waiting::{self, Filter},
        },
    },
};

#[derive(Default)]
pub struct Decided {
    /// At most one for each user, with what was collected first.
    pub decisions: Vec<Decision>,
    /// The users whom a webhook is for now.
    pub subscribed: Vec<UserId>,
    /// The ids of the rows that the change itself is to send.
    caused: HashSet<String>,
    revised: Vec<Revised>,
    /// How many rows were withdrawn. Known once they are saved.
    pub withdrawn: usize,
}

impl Decided {
    /// `ready` and `settled` are as for [`enqueue::save`].
    pub async fn save(
        &mut self,
        store: &Store,
        connection: &mut Connection,
        ready: Option<Instant>,
        settled: Instant,
    ) -> Result<()> {
        enqueue::save(store, connection, &mut self.decisions, ready, Some(settled)).await?;
        self.withdrawn = waiting::revise(connection, &self.revised).await?;
        Ok(())
    }

    /// Once they are saved: how many deliveries the change is sending, if a webhook is for any of the users.
    pub fn caused(&self) -> Option<usize> {
        let saved = self.decisions.iter().flat_map(|it| &it.deliveries);
        (!self.subscribed.is_empty())
            .then(|| saved.filter(|it| self.caused.contains(&it.id)).count())
    }

    pub fn has_queued(&self) -> bool {
        self.decisions.iter().any(Decision::has_queued)
    }
}

/// Decides for the users as they are now stored.
pub async fn decide_after_change(
    store: &Store,
    connection: &mut Connection,
    revision: &Revision,
    followed: Vec<Followed>,
    target: Target<'_>,
    effect: &Effect,
) -> Result<Decided> {
    let (mut decided, passing) = (Decided::default(), effect.passing());
    if followed.is_empty() {
        return Ok(decided);
    }
    let users = column(&followed, |it| it.running.time.user().clone());
    let records = time::select(store, connection, &users).await?;
    let passage = |(Followed { running, .. }, record): (&Followed, TimeRecord)| {
        // An edit goes on from what was collected, which another instance's clock may have put ahead of ours.
        let real = if passing == Passing::Edit { running.time.real } else { revision.at };
        Passage::of_write(running, passing, UserTime::new(record.time, real), revision.version)
    };
    let passages: Vec<_> = followed.iter().zip(records).map(passage).collect();
    let wanted =
        passages.iter().zip(&followed).map(|(passage, user)| Wanted::of(passage, &user.endpoints));
    let lists = occurrences::list(store, connection, &wanted.collect::<Vec<_>>()).await?;
    let filter = edits::waiting_filter(target, effect);
    let mut waiting = waiting_rows(connection, &followed, filter).await?;

    let mut row_count = 0;
    for ((user, passage), found) in followed.into_iter().zip(&passages).zip(lists) {
        let Followed { ref endpoints, running, collected, has_watermark, contents, .. } = user;
        let time = &passage.time;
        let rows = waiting.remove(time.user()).unwrap_or_default();
        let Edited { found, fates } = if filter.is_some() && *time.user() == revision.user {
            let compared =
                Compared { target, effect, time_before: &running.time, before: contents, time };
            edits::judge(store, connection, compared, rows, found).await?
        } else {
            let fates = rows.into_iter().map(|row| (row, Fate::Untouched)).collect();
            Edited { found, fates }
        };
        let revise = |(row, fate): (Waiting, Fate)| row.revised(fate, &time.offset, time.real);
        decided.revised.extend(fates.into_iter().filter_map(revise));

        let decision = decide(passage, &found, endpoints, 0);
        row_count += decision.deliveries.len();
        if passing.is_advance() {
            check_advance(row_count)?;
        }
        let sent = decision.deliveries.iter().filter(|it| it.skipped.is_none());
        decided.caused.extend(sent.map(|it| it.id.clone()));
        if endpoints.iter().any(|it| it.is_for(time.user())) {
            decided.subscribed.push(time.user().clone());
        }
        // A user who has never had a timeline gets no watermark.
        if found.has_timelines || has_watermark || !collected.deliveries.is_empty() {
            decided.decisions.push(decision.after(Some(collected)));
        }
    }
    Ok(decided)
}

/// By user: those that are stored, and those that this write has just collected.
async fn waiting_rows(
    connection: &mut Connection,
    followed: &[Followed],
    filter: Option<Filter<'_>>,
) -> Result<HashMap<UserId, Vec<Waiting>>> {
    let mut by_user = HashMap::<_, Vec<_>>::new();
    let Some(filter) = filter else { return Ok(by_user) };
    let users = column(followed, |it| it.collected.user.clone());
    for (user, row) in waiting::select(connection, &users, filter).await? {
        by_user.entry(user).or_default().push(row);
    }
    for Decision { user, deliveries, .. } in followed.iter().map(|it| &it.collected) {
        let rows =
            deliveries.iter().filter_map(|it| it.waiting().filter(|row| filter.includes(row)));
        by_user.entry(user.clone()).or_default().extend(rows);
    }
    Ok(by_user)
}

/// Refuses now to go to the reading `target` in steps, if going there at once would cause too many deliveries.
pub async fn check_whole_advance(
    store: &Store,
    connection: &mut Connection,
    followed: &[Followed],
    target: Instant,
) -> Result<()> {
    let mut count = 0;
    for Followed { running, endpoints, .. } in followed {
        let time = &running.time;
        let arrived = time.with_clock(time.offset.clone().set_to(target, time.real)?);
        let passage = Passage::of_write(running, Passing::Advance, arrived, 0);
        for found in
            occurrences::list(store, connection, &[Wanted::of(&passage, endpoints)]).await?
        {
            count += decide(&passage, &found, endpoints, 0).deliveries.len();
        }
        check_advance(count)?;
    }
    Ok(())
}
