//! After its change, a write decides what that has reached, and what becomes of the rows that still wait.

use std::collections::{HashMap, HashSet};

use super::{
    change::Effect,
    collect::{Followed, decide_off_thread, list_for_write},
    edits::{self, Compared},
    target::Target,
};
use crate::{
    domain::{
        Instant, Passage, Passing, Revision, UserId, UserTime,
        delivery::{
            backlog::Backlogs,
            decide::{Decision, Rest, check_advance},
            found::Found,
            waiting::Fate,
        },
    },
    error::Result,
    store::{
        Connection, Endpoints, Store,
        clock::time::{self, TimeRecord},
        column,
        delivery::{
            enqueue,
            waiting::{self, Pages},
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
    /// The write's passage for each user whom it follows, and who may have rows that wait.
    passages: Vec<Passage>,
    /// For the request's user, if the write can have changed their timelines.
    compared: Option<Compared>,
    /// How many rows were withdrawn, by their webhook's id. Known once they are saved.
    pub withdrawn: HashMap<i64, usize>,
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
        enqueue::save(store, connection, &mut self.decisions, ready, Some(settled)).await
    }

    /// Once the new rows are saved: brings all that wait, those among them, up to the change.
    pub async fn revise_waiting(
        &mut self,
        store: &Store,
        connection: &mut Connection,
        webhooks: &Endpoints,
        target: Target<'_>,
        effect: &Effect,
    ) -> Result<()> {
        let Some(filter) = edits::waiting_filter(target, effect) else { return Ok(()) };
        let mut pages = Pages::of(&self.passages, webhooks);
        while let Some(mut page) = pages.next(connection, filter).await? {
            let mut revised = Vec::new();
            for Passage { time, .. } in &self.passages {
                let Some(rows) = page.remove(time.user()) else { continue };
                let fates = match self.compared.as_ref().filter(|it| it.time.user() == time.user())
                {
                    Some(compared) => {
                        edits::fates(store, connection, compared, target, rows).await?
                    }
                    None => rows.into_iter().map(|row| (row, Fate::Untouched)).collect(),
                };
                let changed =
                    fates.into_iter().map(|(row, it)| row.revised(it, &time.offset, time.real));
                revised.extend(changed.flatten());
            }
            for webhook_id in waiting::revise(connection, &revised).await? {
                *self.withdrawn.entry(webhook_id).or_default() += 1;
            }
        }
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
    let times = times_after(store, connection, revision, &followed, target, passing).await?;
    let passages = (followed.iter().zip(times))
        .map(|(user, time)| Passage::of_write(&user.running, passing, time, revision.version))
        .collect();
    let (passages, lists) = list_for_write(store, connection, passages).await?;
    if passing.is_advance() {
        check_advance(&lists)?;
    }

    for ((user, passage), mut found) in followed.into_iter().zip(passages).zip(lists) {
        let Followed { running, collected, has_watermark, contents, .. } = user;
        let time = &passage.time;
        if *time.user() == revision.user
            && let Some(compared) = Compared::of(target, effect, running.time, contents, time)
        {
            if effect.may_have_reached(time.reading()) {
                found = edits::add_reached(store, connection, &compared, target, found).await?;
            }
            decided.compared = Some(compared);
        }
        let has_timelines = found.has_timelines;
        let decision = decide_off_thread(&passage, found, Backlogs::new(), Rest::Skipped).await?;
        let sent = decision.deliveries.iter().filter(|it| it.skipped.is_none());
        decided.caused.extend(sent.map(|it| it.id.clone()));
        if passage.endpoints.iter().any(|it| it.is_for(time.user())) {
            decided.subscribed.push(time.user().clone());
        }
        let decision = decision.after(Some(collected));
        let may_have_rows = has_watermark || !decision.deliveries.is_empty();
        // A user who has never had a timeline gets no watermark.
        if has_timelines || may_have_rows {
            decided.decisions.push(decision);
        }
        if may_have_rows {
            decided.passages.push(passage);
        }
    }
    Ok(decided)
}

/// The time of each of `followed`, now that the change is made.
async fn times_after(
    store: &Store,
    connection: &mut Connection,
    revision: &Revision,
    followed: &[Followed],
    target: Target<'_>,
    passing: Passing,
) -> Result<Vec<UserTime>> {
    if matches!(target, Target::Timeline(_) | Target::Head(_) | Target::Entry(..)) {
        return Ok(column(followed, |it| it.running.time.clone()));
    }
    let users = column(followed, |it| it.running.time.user().clone());
    let records = time::select(store, connection, &users).await?;
    let time = |(Followed { running, .. }, record): (&Followed, TimeRecord)| {
        // An edit goes on from what was collected, which another instance's clock may have put ahead of ours.
        let real = if passing == Passing::Edit { running.time.real } else { revision.at };
        UserTime::new(record.time, real)
    };
    Ok(followed.iter().zip(records).map(time).collect())
}

/// Refuses now to go to the reading `target` in steps, if going there at once would cause too many deliveries.
pub async fn check_whole_advance(
    store: &Store,
    connection: &mut Connection,
    followed: &[Followed],
    target: Instant,
) -> Result<()> {
    Ok(check_advance(&list_up_to(store, connection, followed, target).await?)?)
}

/// The first occurrence of any of `followed` on the way to the reading `target`.
pub async fn first_on_the_way(
    store: &Store,
    connection: &mut Connection,
    followed: &[Followed],
    target: Instant,
) -> Result<Option<Instant>> {
    if followed.iter().all(|it| it.knows_next) {
        return Ok(followed.iter().filter_map(|it| it.next).min().filter(|next| *next <= target));
    }
    // An advance has more steps than collecting had.
    let lists = list_up_to(store, connection, followed, target).await?;
    Ok(lists.iter().filter_map(Found::first).map(|first| first.at).min())
}

/// What an advance to the reading `target` would pass.
async fn list_up_to(
    store: &Store,
    connection: &mut Connection,
    followed: &[Followed],
    target: Instant,
) -> Result<Vec<Found>> {
    let mut passages = Vec::new();
    for Followed { running, .. } in followed {
        let time = &running.time;
        let arrived = time.with_clock(time.offset.clone().set_to(target, time.real)?);
        passages.push(Passage::of_write(running, Passing::Advance, arrived, 0));
    }
    Ok(list_for_write(store, connection, passages).await?.1)
}
