//! Works out the users whose timelines take more steps than a turn has: with no transaction and no lock,
//! and a stretch for each in rotation. What it finds is saved only if nobody has written to the user meanwhile.

use std::{collections::VecDeque, slice, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    domain::{
        Instant, Passage,
        delivery::{allowance::Allowances, decide::Rest},
    },
    error::Result,
    logging::Outage,
    metrics::Job,
    store::{
        Connection, Endpoints, Postgres, column,
        delivery::{
            enqueue,
            occurrences::{self, Listing},
            watermarks::{self, Claim, Whose},
        },
    },
    write::{
        Writer,
        background::{catching, report_set_aside},
        pipeline::collect::{backlogs, decide_aside},
    },
};

/// How long after its instance has gone a look is begun again by another. Far longer than a stretch.
pub const CLAIM_MS: i64 = 15_000;
/// How many looks an instance has in hand. Fast clocks may have half of them.
const MOST_LOOKS: usize = 16;
const STEPS_A_STRETCH: u64 = 1_000_000;

static FAILING: Outage = Outage::new("cannot work out costly timelines; trying again");

#[derive(Default)]
pub struct LongLooks {
    line: Mutex<VecDeque<Look>>,
    added: Notify,
}

pub struct Look {
    pub claim: Claim,
    passage: Passage,
    webhooks: Arc<Endpoints>,
    began: Instant,
    /// `None` before its first stretch.
    listing: Option<Listing>,
}

impl Look {
    pub fn new(claim: Claim, passage: Passage, webhooks: Arc<Endpoints>) -> Self {
        Self { claim, passage, webhooks, began: Instant::now(), listing: None }
    }
}

impl LongLooks {
    /// Beside `others` that are about to be added.
    pub fn has_room(&self, passage: &Passage, others: usize) -> bool {
        self.line.lock().len() + others
            < if passage.is_fast() { MOST_LOOKS / 2 } else { MOST_LOOKS }
    }

    /// Most need only one stretch, so a new one goes first, unless its clock is fast.
    pub fn add(&self, looks: Vec<Look>) {
        for look in looks {
            let mut line = self.line.lock();
            if look.passage.is_fast() {
                line.push_back(look);
            } else {
                line.push_front(look);
            }
            self.added.notify_one();
        }
    }

    /// Drops those whose claim has ended.
    async fn renew(&self, postgres: &Postgres) -> Result<()> {
        let claims: Vec<_> = self.line.lock().iter().map(|it| it.claim.clone()).collect();
        if claims.is_empty() {
            return Ok(());
        }
        let until = Instant::now().plus_ms(CLAIM_MS);
        let held = watermarks::renew(&mut postgres.connection().await?, &claims, until).await?;
        self.line.lock().retain_mut(|Look { claim, .. }| {
            let (is_held, is_new) = (held.contains(claim), !claims.contains(claim));
            if is_held {
                claim.until = until;
            }
            is_held || is_new
        });
        Ok(())
    }
}

pub async fn look_forever(writer: Arc<Writer>, looks: Arc<LongLooks>) {
    let postgres = writer.store.postgres.without_metrics();
    loop {
        FAILING.watch(looks.renew(&postgres).await);
        let Some(look) = looks.line.lock().pop_front() else {
            looks.added.notified().await;
            continue;
        };
        let user = look.claim.user.clone();
        match catching(go_on(&writer, &postgres, look)).await {
            Ok(unfinished) => looks.line.lock().extend(unfinished),
            Err(cause) => {
                if FAILING.watch(watermarks::set_aside(&postgres, &user).await).is_some() {
                    report_set_aside(&writer.metrics, Job::Collecting, &user, &cause);
                }
            }
        }
    }
}

/// Does one stretch, and returns the look unless that has ended it.
async fn go_on(writer: &Writer, postgres: &Postgres, mut look: Look) -> Result<Option<Look>> {
    let (store, mut connection) = (&writer.store, postgres.connection().await?);
    let (mut listing, steps_before) = if let Some(listing) = look.listing.take() {
        let steps = listing.steps_left();
        (listing, steps)
    } else {
        let (passages, allowances) = (vec![look.passage.clone()], Allowances::LONG_LOOK);
        let mut listings = occurrences::begin(store, &mut connection, passages, allowances).await?;
        (listings.swap_remove(0), allowances.user.steps)
    };
    while !listing.is_done() && steps_before - listing.steps_left() < STEPS_A_STRETCH {
        listing.read_next(store, &mut connection).await?;
    }
    if !listing.is_done() {
        return Ok(Some(Look { listing: Some(listing), ..look }));
    }
    if watermarks::lock(&mut connection, Whose::Only(&look.claim.user)).await?.0.is_empty() {
        // The write that has the lock may yet be refused, and leave the claim as it is.
        connection.end(false).await?;
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        return Ok(Some(Look { listing: Some(listing), ..look }));
    }
    save(writer, connection, &look, listing).await.map(|()| None)
}

/// Under the user's lock.
async fn save(
    writer: &Writer,
    mut connection: Connection,
    Look { claim, webhooks, began, .. }: &Look,
    listing: Listing,
) -> Result<()> {
    let (store, now) = (&writer.store, Instant::now());
    // This also ends the claim, so the user starts again at once if the webhooks have changed.
    let is_held =
        !watermarks::renew(&mut connection, slice::from_ref(claim), now).await?.is_empty();
    let versions = |all: &Endpoints| column(&all.0, |it| it.webhook.version);
    let mut decisions = Vec::new();
    if is_held && versions(&*store.endpoints.current(&mut connection).await?) == versions(webhooks)
    {
        if let Some(cause) = &listing.unreadable {
            report_set_aside(&writer.metrics, Job::Collecting, &claim.user, cause);
        }
        let (passage, found) = listing.finish();
        let backlogs = backlogs(&mut connection, &passage, &found).await?;
        let mut decision = decide_aside(&passage, found, backlogs, Rest::NextTurn).await?;
        // A fast clock is always due, so it rests for as long as it has taken.
        let rest_ms = if passage.is_fast() { now.ms() - began.ms() } else { 0 };
        decision.watermark.turn = decision.watermark.turn.max(Some(now.plus_ms(rest_ms)));
        decisions.push(decision);
    }
    enqueue::save(store, &mut connection, &mut decisions, Some(now), None).await?;
    connection.end(true).await?;
    writer.announce(&decisions);
    Ok(())
}
