//! One batch of turns, in one transaction that holds its users' locks.

use std::sync::Arc;

use super::{
    conclude::conclude,
    long_looks::{CLAIM_MS, LongLooks, Look, NO_ROOM_MS},
};
use crate::{
    domain::{
        Instant, Passage, UserId,
        delivery::{allowance::Allowances, decide::Decision},
    },
    error::Result,
    logging::Outage,
    metrics::Work,
    store::{
        Connection, Postgres,
        clock::time::{self, TimeRecord},
        column,
        delivery::{
            enqueue, occurrences,
            watermarks::{self, Claim, Whose},
        },
    },
    write::{
        Writer,
        background::{catching, report_set_aside},
    },
};

/// A batch begins no more users once it has counted this many pending rows.
const MOST_COUNTED: usize = 50_000;

static BATCH_FAILING: Outage =
    Outage::new("cannot collect a batch of users; taking them one at a time");

pub struct Turns {
    pub writer: Arc<Writer>,
    pub postgres: Postgres,
    pub long_looks: Arc<LongLooks>,
}

/// What a batch does with its users. One who is in none of these keeps their place in their line.
#[derive(Default)]
struct Batch {
    decisions: Vec<Decision>,
    erased: Vec<UserId>,
    looks: Vec<Look>,
    without_room: Vec<UserId>,
}

impl Turns {
    /// Returns whether more ordinary users may be due.
    pub async fn give(&self, whose: Whose<'_>) -> Result<bool> {
        let mut connection = self.postgres.connection().await?;
        let (users, version) = watermarks::lock(&mut connection, whose).await?;
        let is_full = matches!(whose, Whose::Ordinary(most) if users.len() == most);
        match catching(self.collect(connection, &users, version)).await {
            Ok(done) => return Ok(is_full || done < users.len()),
            Err(cause) => BATCH_FAILING.failed(&cause),
        }
        // Which of them it failed on is not known.
        for user in &users {
            self.give_alone(user).await?;
        }
        Ok(is_full)
    }

    async fn give_alone(&self, user: &UserId) -> Result<()> {
        let mut connection = self.postgres.connection().await?;
        let (users, version) = watermarks::lock(&mut connection, Whose::Only(user)).await?;
        if let Err(cause) = catching(self.collect(connection, &users, version)).await {
            watermarks::set_aside(&self.postgres, user).await?;
            report_set_aside(&self.writer.metrics, Work::Collecting, user, &cause);
        }
        Ok(())
    }

    /// Returns how many of the locked `users` have had their turn.
    async fn collect(
        &self,
        mut connection: Connection,
        users: &[UserId],
        version: i64,
    ) -> Result<usize> {
        let (store, now) = (&self.writer.store, Instant::now());
        let Batch { mut decisions, erased, looks, without_room } =
            self.decide(&mut connection, users, version, now).await?;
        if !erased.is_empty() {
            watermarks::delete(&mut connection, &erased).await?;
        }
        let claimed = column(&looks, |it| it.claim.user.clone());
        for (users, wait_ms) in [(&claimed, CLAIM_MS), (&without_room, NO_ROOM_MS)] {
            if !users.is_empty() {
                watermarks::put_off(&mut connection, users, now.plus_ms(wait_ms)).await?;
            }
        }
        enqueue::save(store, &mut connection, &mut decisions, Some(now), None).await?;
        connection.end(true).await?;
        self.writer.announce(&decisions);
        self.long_looks.add(looks);
        Ok(decisions.len() + erased.len() + claimed.len() + without_room.len())
    }

    async fn decide(
        &self,
        connection: &mut Connection,
        users: &[UserId],
        version: i64,
        now: Instant,
    ) -> Result<Batch> {
        let Writer { store, metrics, .. } = &*self.writer;
        let webhooks = store.endpoints.current(connection).await?;
        let records = time::select(store, connection, users).await?;
        let passages = column(&records, |TimeRecord { time, watermark, .. }| {
            let endpoints = webhooks.of(&time.offset.user_id);
            Passage::of_running(time, watermark.as_ref(), endpoints, now, version)
        });
        let listings = occurrences::list(store, connection, passages, Allowances::TURN).await?;

        let (mut batch, mut counted) = (Batch::default(), 0);
        for (listing, record) in listings.into_iter().zip(records) {
            let user = record.time.offset.user_id;
            let collected = record.watermark.map_or(Instant::ZERO, |it| it.collected);
            if !listing.found.has_timelines && collected == Instant::ZERO {
                // Waking existing users takes no lock, so it can make a row for one who has just been erased.
                batch.erased.push(user);
            } else if listing.needs_more_steps() {
                if self.long_looks.has_room(&listing.passage, batch.looks.len()) {
                    let claim = Claim { user, collected, until: now.plus_ms(CLAIM_MS) };
                    batch.looks.push(Look::new(claim, listing.passage));
                } else {
                    batch.without_room.push(user);
                }
            } else if listing.is_done() && counted < MOST_COUNTED {
                let (decision, count) = conclude(metrics, connection, listing).await?;
                counted += count;
                batch.decisions.push(decision);
            }
        }
        Ok(batch)
    }
}
