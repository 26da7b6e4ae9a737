//! Works out the users whose timelines take more steps than a turn has: with no transaction and no lock,
//! and a stretch for each in rotation. What it finds is saved only if nobody has written to the user meanwhile.
//!
//! Every look gets its first stretch soon, which is all that most need. Only a few may go on beyond that at
//! once, since each keeps what it has found. The rest are parked, and begin again in the order in which they came.

use std::{collections::VecDeque, slice, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::sleep};
use tokio_util::sync::CancellationToken;

use super::conclude::conclude;
use crate::{
    domain::{Endpoint, Instant, Passage, delivery::allowance::Allowances},
    error::Result,
    logging::Outage,
    metrics::Work,
    store::{
        Connection, Postgres, column,
        delivery::{
            enqueue,
            occurrences::{self, Listing},
            watermarks::{self, Claim, Whose},
        },
    },
    write::{
        Writer,
        background::{catching, report_set_aside},
    },
};

/// How long after its instance has gone a look is begun again by another. Far longer than a stretch.
pub const CLAIM_MS: i64 = 15_000;
const RENEW_AFTER_MS: i64 = 1000;
/// How many looks may wait for their first stretch. Fast clocks may have half of them.
const MOST_NEW: usize = 16;
const MOST_GOING_ON: usize = 16;
/// One more is dropped, and its user asks again when its claim has run out.
const MOST_PARKED: usize = 256;
/// When a user asks again, if there was no room.
pub const NO_ROOM_MS: i64 = 1000;
const STEPS_A_STRETCH: u64 = 1_000_000;

static FAILING: Outage = Outage::new("cannot work out costly timelines; trying again");

#[derive(Default)]
pub struct LongLooks {
    in_hand: Mutex<InHand>,
    added: Notify,
}

#[derive(Default)]
struct InHand {
    rotation: VecDeque<Look>,
    parked: VecDeque<Look>,
}

pub struct Look {
    pub claim: Claim,
    passage: Passage,
    began: Instant,
    listing: Option<Listing>,
    /// It has not yet been found to need more than one stretch.
    is_new: bool,
}

impl Look {
    pub fn new(claim: Claim, passage: Passage) -> Self {
        Self { claim, passage, began: Instant::now(), listing: None, is_new: true }
    }
}

impl InHand {
    fn count_new(&self) -> usize {
        self.rotation.iter().filter(|it| it.is_new).count()
    }

    fn may_go_on(&self) -> bool {
        self.rotation.len() - self.count_new() < MOST_GOING_ON
    }

    fn next(&mut self) -> Option<Look> {
        while self.may_go_on()
            && let Some(look) = self.parked.pop_front()
        {
            self.rotation.push_back(Look { began: Instant::now(), ..look });
        }
        self.rotation.pop_front()
    }

    /// After a stretch that has not ended it.
    fn put_back(&mut self, look: Look) {
        if !look.is_new || look.listing.as_ref().is_some_and(Listing::is_done) {
            self.rotation.push_back(look);
        } else if self.may_go_on() {
            self.rotation.push_back(Look { is_new: false, ..look });
        } else if self.parked.len() < MOST_PARKED {
            self.parked.push_back(Look { is_new: false, listing: None, ..look });
        }
    }
}

impl LongLooks {
    /// Beside `others` that are about to be added.
    pub fn has_room(&self, passage: &Passage, others: usize) -> bool {
        self.in_hand.lock().count_new() + others
            < if passage.is_fast() { MOST_NEW / 2 } else { MOST_NEW }
    }

    /// One on real time goes ahead of all but those like it that came earlier.
    pub fn add(&self, looks: Vec<Look>) {
        for look in looks {
            let rotation = &mut self.in_hand.lock().rotation;
            let is_ahead =
                |it: &&Look| look.passage.is_fast() || it.is_new && !it.passage.is_fast();
            rotation.insert(rotation.iter().take_while(is_ahead).count(), look);
            self.added.notify_one();
        }
    }

    fn claims(&self) -> Vec<Claim> {
        let InHand { rotation, parked } = &*self.in_hand.lock();
        rotation.iter().chain(parked).map(|it| it.claim.clone()).collect()
    }

    /// Drops those whose claim has ended.
    async fn renew(&self, postgres: &Postgres) -> Result<()> {
        let (mut claims, until) = (self.claims(), Instant::now().plus_ms(CLAIM_MS));
        claims.retain(|it| (until.ms() - it.until.ms()).abs() >= RENEW_AFTER_MS);
        if claims.is_empty() {
            return Ok(());
        }
        let held = watermarks::renew(&mut postgres.connection().await?, &claims, until).await?;
        let stays = |Look { claim, .. }: &mut Look| {
            let (is_held, is_fresh) = (held.contains(claim), !claims.contains(claim));
            if is_held {
                claim.until = until;
            }
            is_held || is_fresh
        };
        let InHand { rotation, parked } = &mut *self.in_hand.lock();
        rotation.retain_mut(stays);
        parked.retain_mut(stays);
        Ok(())
    }
}

/// Once `stopping` is cancelled, it drops its looks and leaves their users to any other instance.
pub async fn look_until(writer: Arc<Writer>, looks: Arc<LongLooks>, stopping: CancellationToken) {
    let (postgres, mut in_work) = (writer.store.postgres.without_metrics(), None);
    while !stopping.is_cancelled() {
        FAILING.watch(looks.renew(&postgres).await);
        let Some(look) = looks.in_hand.lock().next() else {
            stopping.run_until_cancelled(looks.added.notified()).await;
            continue;
        };
        let claim = look.claim.clone();
        match stopping.run_until_cancelled(catching(go_on(&writer, &postgres, look))).await {
            None => in_work = Some(claim),
            Some(Ok(None)) => {}
            Some(Ok(Some(unfinished))) => looks.in_hand.lock().put_back(unfinished),
            Some(Err(cause)) => {
                if FAILING.watch(watermarks::set_aside(&postgres, &claim.user).await).is_some() {
                    report_set_aside(&writer.metrics, Work::Collecting, &claim.user, &cause);
                }
            }
        }
    }
    let claims: Vec<_> = looks.claims().into_iter().chain(in_work).collect();
    if !claims.is_empty()
        && let Some(mut connection) = FAILING.watch(postgres.connection().await)
    {
        FAILING.watch(watermarks::renew(&mut connection, &claims, Instant::now()).await);
    }
}

/// Does one stretch, and returns the look unless that has ended it.
async fn go_on(writer: &Writer, postgres: &Postgres, mut look: Look) -> Result<Option<Look>> {
    let (store, mut connection) = (&writer.store, postgres.connection().await?);
    let (mut listing, steps_before) = if let Some(listing) = look.listing.take() {
        let steps = listing.found.steps;
        (listing, steps)
    } else {
        let (passages, allowances) = (vec![look.passage.clone()], Allowances::LONG_LOOK);
        let mut listings = occurrences::begin(store, &mut connection, passages, allowances).await?;
        (listings.swap_remove(0), 0)
    };
    while !listing.is_done() && listing.found.steps - steps_before < STEPS_A_STRETCH {
        listing.read_next(store, &mut connection).await?;
    }
    if !listing.is_done() {
        return Ok(Some(Look { listing: Some(listing), ..look }));
    }
    if watermarks::lock(&mut connection, Whose::Only(&look.claim.user)).await?.0.is_empty() {
        // The write that has the lock may yet be refused, and leave the claim as it is.
        connection.end(false).await?;
        sleep(Duration::from_millis(10)).await;
        return Ok(Some(Look { listing: Some(listing), ..look }));
    }
    save(writer, connection, &look, listing).await.map(|()| None)
}

/// Under the user's lock.
async fn save(
    writer: &Writer,
    mut connection: Connection,
    Look { claim, passage, began, .. }: &Look,
    listing: Listing,
) -> Result<()> {
    let (store, now) = (&writer.store, Instant::now());
    // This also ends the claim, so the user starts again at once if their webhooks have changed.
    let is_held =
        !watermarks::renew(&mut connection, slice::from_ref(claim), now).await?.is_empty();
    let versions = |all: &[Arc<Endpoint>]| column(all, |it| it.webhook.version);
    let endpoints = store.endpoints.current(&mut connection).await?.of(&claim.user);
    let mut decisions = Vec::new();
    if is_held && versions(&endpoints) == versions(&passage.endpoints) {
        let (mut decision, _) = conclude(&writer.metrics, &mut connection, listing).await?;
        // Such a user may always be due. A pause leaves room for another look, and the core to other work.
        let took_ms = now.ms() - began.ms();
        let pause_ms = if passage.is_fast() { took_ms } else { took_ms.min(2 * NO_ROOM_MS) };
        decision.watermark.turn = decision.watermark.turn.max(Some(now.plus_ms(pause_ms)));
        decisions.push(decision);
    }
    enqueue::save(store, &mut connection, &mut decisions, Some(now), None).await?;
    connection.end(true).await?;
    writer.announce(&decisions);
    Ok(())
}
