//! Lists what users' passages have reached, within allowances. It reads Postgres and never the cache.
//!
//! Every timeline first gets a few steps, and only then do the costly ones get more. So what an allowance
//! does not cover is the largest and costliest of a user's timelines, and not a small one beside them.

use std::{collections::VecDeque, mem::take};

use super::parts::{self, FIRST_ENTRIES, FirstPart, Wanted};
use crate::{
    domain::{
        Budget, Instant, Passage, Position, RefType,
        delivery::{
            allowance::{Allowance, Allowances},
            found::Found,
            listing::{Listed, Part, SERIES_BYTES_A_STEP},
        },
    },
    error::{Error, Result},
    logging::Outage,
    shares::off_thread,
    store::{
        Connection, Store,
        timeline::slice::{Slice, schedule_of},
    },
};

/// What a timeline's series get at first, beside as much as reading them has cost.
const FIRST_STEPS: u64 = 5000;
const STEPS_A_STATEMENT: u64 = 2000;

static UNREADABLE: Outage =
    Outage::new("a timeline cannot be read, and its occurrences are not delivered");

/// One user's passage, as far as it has been listed.
pub struct Listing {
    pub passage: Passage,
    pub found: Found,
    /// Why a stored timeline cannot be read, if one cannot. It counts as unlistable.
    pub unreadable: Option<Error>,
    steps_left: u64,
    /// The costly ones come last.
    to_read: VecDeque<Read>,
    /// Those that need more steps than were left.
    too_costly: Vec<Read>,
}

#[derive(Clone)]
struct Read {
    ref_type: RefType,
    stage: Stage,
}

#[derive(Clone)]
enum Stage {
    EntriesAfter(Position),
    First,
    /// Its series need more than a few steps.
    Costly,
}

impl Read {
    fn is_costly(&self) -> bool {
        matches!(self.stage, Stage::Costly)
    }
}

/// In the order of `passages`. One round trip, unless a timeline is large or costly, or has more than a
/// few plain entries in its passage. The first user always gets their whole allowance.
pub async fn list(
    store: &Store,
    connection: &mut Connection,
    passages: Vec<Passage>,
    allowances: Allowances,
) -> Result<Vec<Listing>> {
    let mut listings = begin(store, connection, passages, allowances).await?;
    for takes_costly in [false, true] {
        let mut left = Some(allowances.batch);
        for listing in &mut listings {
            let Some(batch) = left else { break };
            let steps_before = listing.found.steps;
            while listing.to_read.front().is_some_and(|it| takes_costly || !it.is_costly()) {
                listing.read_next(store, connection).await?;
            }
            left = listing.charge(batch, steps_before);
        }
    }
    Ok(listings)
}

/// Lists the small timelines, and leaves the rest to [`Listing::read_next`].
pub async fn begin(
    store: &Store,
    connection: &mut Connection,
    passages: Vec<Passage>,
    Allowances { user, batch }: Allowances,
) -> Result<Vec<Listing>> {
    let mut firsts = parts::of_all(connection, &passages).await?;
    firsts.sort_by_key(|it| (it.number, it.bytes));
    let (mut firsts, mut work) = (firsts.into_iter().peekable(), Vec::new());
    let mut reading_steps = 0;
    for (number, passage) in (1..).zip(passages) {
        let (mut listing, mut parts) = (Listing::new(passage, user), Vec::new());
        let is_in_batch = reading_steps <= batch.steps;
        while let Some(FirstPart { ref_type, is_read, slice, .. }) =
            firsts.next_if(|it| it.number == number)
        {
            listing.found.has_timelines = true;
            let read = Read { ref_type, stage: Stage::First };
            if listing.found.webhooks_for(&read.ref_type) == 0 {
                // Nobody wants it.
            } else if is_read && is_in_batch && listing.steps_left > 0 {
                parts.extend(
                    listing.part(store, connection, &read, slice).await?.map(|it| (read, it)),
                );
            } else {
                listing.to_read.push_back(read);
            }
        }
        reading_steps += listing.found.steps;
        work.push((listing, parts));
    }

    let is_plain = work.iter().flat_map(|(_, parts)| parts).all(|(_, part)| part.is_plain());
    let work_out = move || {
        let mut left = Some(batch);
        let listings = work.into_iter().map(|(mut listing, parts)| {
            let steps_before = listing.found.steps;
            for (read, part) in parts {
                match left {
                    Some(_) => listing.add(read, part),
                    None => listing.to_read.push_front(read),
                }
            }
            left = left.and_then(|batch| listing.charge(batch, steps_before));
            listing
        });
        listings.collect()
    };
    Ok(if is_plain { work_out() } else { off_thread(work_out).await? })
}

impl Listing {
    fn new(passage: Passage, allowance: Allowance) -> Self {
        Self {
            found: Found::new(&passage, allowance),
            passage,
            unreadable: None,
            steps_left: allowance.steps,
            to_read: VecDeque::new(),
            too_costly: Vec::new(),
        }
    }

    pub fn is_done(&self) -> bool {
        self.to_read.is_empty() && self.too_costly.is_empty()
    }

    /// Whether the user's own steps have run out, and not only their batch's.
    pub fn needs_more_steps(&self) -> bool {
        !self.too_costly.is_empty()
    }

    /// With whatever has not been worked out by now as unfinished.
    pub fn finish(mut self) -> (Passage, Found) {
        let unread = self.to_read.into_iter().chain(self.too_costly);
        self.found.unfinished.extend(unread.map(|it| it.ref_type));
        (self.passage, self.found)
    }

    /// Reads and works out one more part of a timeline, off the async threads.
    pub async fn read_next(&mut self, store: &Store, connection: &mut Connection) -> Result<()> {
        let Some(read) = self.to_read.pop_front() else { return Ok(()) };
        let wanted = match &read.stage {
            Stage::EntriesAfter(last) => Wanted::EntriesAfter(last),
            _ => Wanted::First { most_bytes: self.steps_left.saturating_mul(SERIES_BYTES_A_STEP) },
        };
        let mut slice = None;
        if self.steps_left > 0 {
            slice = parts::of_one(connection, &self.passage, &read.ref_type, wanted).await?;
            self.spend(STEPS_A_STATEMENT);
        }
        let Some(slice) = slice else {
            self.too_costly.push(read);
            return Ok(());
        };
        let Some(part) = self.part(store, connection, &read, slice).await? else { return Ok(()) };
        if part.is_plain() && part.entries.len() <= FIRST_ENTRIES.into() {
            self.add(read, part);
        } else {
            let empty = Self::new(self.passage.clone(), Allowances::TURN.user);
            let mut moved = std::mem::replace(self, empty);
            let work_out = move || {
                moved.add(read, part);
                moved
            };
            *self = off_thread(work_out).await?;
        }
        Ok(())
    }

    /// `None` if the timeline cannot be read.
    async fn part(
        &mut self,
        store: &Store,
        connection: &mut Connection,
        Read { ref_type, .. }: &Read,
        mut slice: Slice,
    ) -> Result<Option<Part>> {
        let head = match slice.take_head().await {
            Err(error @ Error::Internal(_)) => {
                self.note_unreadable(ref_type, error);
                return Ok(None);
            }
            head => head?,
        };
        let part = Part {
            schedule: schedule_of(store, connection, head, &self.passage.time).await?,
            range: self.passage.onwards_in(ref_type),
            ref_type: ref_type.clone(),
            end: self.passage.span.end,
            entries: take(&mut slice.entries),
            series: slice.recurring,
        };
        self.spend(part.reading_steps());
        Ok(Some(part))
    }

    fn add(&mut self, read: Read, part: Part) {
        let (ref_type, is_costly) = (read.ref_type.clone(), read.is_costly());
        let wanted = if is_costly { u64::MAX } else { FIRST_STEPS + part.reading_steps() };
        let budget = Budget::at_most(wanted.min(self.steps_left));
        let has_whole_budget = budget.left() == Budget::default().left();
        let has_all_entries =
            matches!(read.stage, Stage::First) && part.entries.len() < FIRST_ENTRIES.into();
        let Listed { steps, goes_on_after, unlistable } = match part.add_to(&mut self.found, budget)
        {
            Ok(listed) => listed,
            Err(error) => return self.note_unreadable(&ref_type, error.into()),
        };
        self.spend(steps);
        if let Some(last) = goes_on_after.filter(|_| !has_all_entries && !is_costly) {
            self.to_read.push_front(Read { stage: Stage::EntriesAfter(last), ..read });
        }
        let Some(id) = unlistable else { return };
        if has_whole_budget {
            let from = Instant::clamped(self.passage.first_in(&ref_type));
            return self.found.note_unlistable(&ref_type, Some(id), from);
        }
        let again = Read { ref_type, stage: Stage::Costly };
        if is_costly { self.too_costly.push(again) } else { self.to_read.push_back(again) }
    }

    fn note_unreadable(&mut self, ref_type: &RefType, error: Error) {
        let from = Instant::clamped(self.passage.first_in(ref_type));
        self.found.note_unlistable(ref_type, None, from);
        UNREADABLE.failed(self.unreadable.insert(error));
    }

    fn spend(&mut self, steps: u64) {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.found.steps += steps;
    }

    /// What is left of `batch` after this user, if anything.
    fn charge(&self, batch: Allowance, steps_before: u64) -> Option<Allowance> {
        Some(Allowance {
            steps: batch.steps.checked_sub(self.found.steps - steps_before)?,
            rows: batch.rows.checked_sub(self.found.rows())?,
            bytes: batch.bytes.checked_sub(self.found.bytes())?,
        })
    }
}
