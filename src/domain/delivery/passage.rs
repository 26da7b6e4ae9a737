//! Which readings a user's clock has passed: by running since it was last looked at, or in one write.

use std::{ops::Range as Span, sync::Arc};

use serde::{Deserialize, Serialize};

use super::webhook::Endpoint;
use crate::domain::{
    Instant, Limit, Order, Position, Range, RefType, UserTime, clock::now::StoredTime,
};

/// An edit that puts an occurrence at most this far behind the clock has it sent at once.
const JUST_BEHIND_MS: i64 = 60_000;

/// Up to which real time a user's clock has been collected. Every write moves it, so the clock and
/// the timelines have not changed since.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Watermark {
    /// [`Instant::ZERO`] for a user who has been found for a new webhook, and not yet looked at.
    pub collected: Instant,
    /// The number of an [`Epoch`].
    pub epoch: i64,
    /// When the clock next reaches something, or expires.
    pub wake: Option<Instant>,
    /// `None` for a user in the collector's ordinary line. Any other gets no turn before this real time,
    /// by which their line is ordered too. A pause, a long look or a failure puts it off.
    pub turn: Option<Instant>,
    /// Whether that other line is the one of fast clocks.
    pub is_fast: bool,
    pub place: Option<Place>,
    /// Set if a new `TIMEMACHINE_TRAVEL_USERS` has since given the user another clock: when that took effect.
    pub other_clock_since: Option<Instant>,
}

impl Watermark {
    pub fn new(collected: Instant, epoch: i64, wake: Option<Instant>) -> Self {
        Self {
            collected,
            epoch,
            wake,
            turn: None,
            is_fast: false,
            place: None,
            other_clock_since: None,
        }
    }
}

/// Where a turn ran out of room. A real time cannot say that, since one millisecond can reach any number
/// of occurrences.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// It holds only for a passage that starts then.
    pub collected: Instant,
    /// The last occurrence that was collected.
    pub after: Position,
    /// How many have been since the collector was last level with the clock.
    pub count: usize,
}

/// A time during which a user's clock has not gone back. It is part of each delivery's id, so that what
/// is reached again is sent again. A new one is named after the version of the transaction that begins it.
#[derive(Clone, Copy)]
pub enum Epoch {
    First { version: i64 },
    AfterExpiry { version: i64 },
    OnOtherClock { version: i64 },
    AfterMoveBack { version: i64 },
}

impl Epoch {
    pub fn number(self) -> i64 {
        match self {
            Self::First { version } | Self::AfterMoveBack { version } => version,
            // One write can both find that the clock has jumped by itself, and move it back.
            Self::AfterExpiry { version } | Self::OnOtherClock { version } => -version,
        }
    }
}

/// How a clock comes to be past an occurrence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// It runs.
    Running,
    /// It reads as before, and a write may have put something behind it.
    Edit,
    /// A write sets it, and what it jumps over is not sent.
    Jump,
    /// A write advances it, and what it passes is sent.
    Advance,
    /// The same, in one write of a stepping advance.
    Step,
}

impl Passing {
    pub fn is_advance(self) -> bool {
        matches!(self, Self::Advance | Self::Step)
    }

    /// How a move delivers, in the words of an advance's `deliver`.
    pub fn deliver(self) -> Option<&'static str> {
        match self {
            Self::Running | Self::Edit => None,
            Self::Jump => Some("none"),
            Self::Advance => Some("after"),
            Self::Step => Some("step"),
        }
    }
}

#[derive(Clone)]
pub struct Passage {
    pub passing: Passing,
    /// The webhooks that are, or once were, for the user.
    pub endpoints: Vec<Arc<Endpoint>>,
    /// The real time at which it begins.
    pub start: Instant,
    /// The user's time at its end.
    pub time: UserTime,
    /// The readings whose occurrences are sent, in milliseconds.
    pub span: Span<i64>,
    /// Set if an earlier turn has collected the start of that.
    pub place: Option<Place>,
    /// It ends before the watermark's wake-up, so it is known to hold nothing, however costly that is to see.
    pub is_before_wake: bool,
    pub epoch: i64,
    /// Set if it ends as the clock expires: the epoch of the passage that follows, on real time.
    pub epoch_after_expiry: Option<i64>,
}

impl Passage {
    /// From the `watermark`, or from when one of `endpoints` was first for the user, to `now` or to the
    /// last moment before the clock expires. `version` is that of the transaction which collects it.
    pub fn of_running(
        stored: &StoredTime,
        watermark: Option<&Watermark>,
        endpoints: Vec<Arc<Endpoint>>,
        now: Instant,
        version: i64,
    ) -> Self {
        let scopes = endpoints.iter().flat_map(|it| it.scopes_for(&stored.offset.user_id));
        let start = scopes.map(|scope| scope.from).fold(now, Instant::min);
        let start = watermark.map_or(start, |it| start.max(it.collected));
        // Getting another clock is a jump, and silent but for what fell due as the instance started.
        let other_clock_since = watermark.and_then(|it| it.other_clock_since);
        let start =
            other_clock_since.map_or(start, |since| start.max(since.plus_ms(-JUST_BEHIND_MS)));
        let offset = stored.offset.clone().unless_expired(start);
        // What a clock read before it was last set is not known, and was collected then.
        let start = offset.updated_at.map_or(start, |set| set.max(start));
        let expiry = offset.expires_at.filter(|end| *end <= now);
        let end = expiry.map_or(now, |end| end.plus_ms(-1)).max(start);
        let time = UserTime::new(stored.clone(), end);
        let epoch = match watermark {
            None => Epoch::First { version }.number(),
            Some(_) if other_clock_since.is_some() => Epoch::OnOtherClock { version }.number(),
            Some(watermark) => watermark.epoch,
        };
        let epoch_after_expiry = expiry.map(|_| match time.offset.expires_backwards_at() {
            Some(_) => Epoch::AfterExpiry { version }.number(),
            None => epoch,
        });
        let place = watermark.and_then(|it| it.place.clone());
        let place = place.filter(|it| it.collected == start && other_clock_since.is_none());
        let first =
            place.as_ref().map_or(time.offset.reading(start).ms() + 1, |it| it.after.at.ms());
        let wake = watermark.and_then(|it| it.wake).filter(|_| other_clock_since.is_none());
        let is_before_wake = wake.is_some_and(|wake| end < wake);
        let (passing, span) = (Passing::Running, first..time.reading().ms() + 1);
        Self {
            passing,
            endpoints,
            start,
            time,
            span,
            place,
            is_before_wake,
            epoch,
            epoch_after_expiry,
        }
    }

    /// The one moment in which the write `version` changes the user, whose clock has been `running`.
    pub fn of_write(running: &Self, passing: Passing, after: UserTime, version: i64) -> Self {
        let (from, to) = (running.time.offset.reading(after.real), after.reading());
        let first = if passing.is_advance() { from.min(to) } else { to }.ms() + 1;
        let epoch = if passing != Passing::Edit && to < from {
            Epoch::AfterMoveBack { version }.number()
        } else {
            running.epoch
        };
        let (start, span) = (after.real, first..to.ms() + 1);
        let (endpoints, place) = (running.endpoints.clone(), None);
        Self {
            passing,
            endpoints,
            start,
            time: after,
            span,
            place,
            is_before_wake: false,
            epoch,
            epoch_after_expiry: None,
        }
    }

    /// Whether it is run by a clock that is faster than real time.
    pub fn is_fast(&self) -> bool {
        self.passing == Passing::Running && self.time.offset.rate.is_fast()
    }

    /// Whether `endpoint` has been for this timeline of the user at any time in it.
    pub fn is_for(&self, endpoint: &Endpoint, ref_type: &RefType) -> bool {
        endpoint.covers(self.time.user(), ref_type, self.start)
    }

    /// The reading from which a timeline is listed. An occurrence from before any webhook covered the
    /// timeline makes no row, so it must use no allowance.
    pub fn first_in(&self, ref_type: &RefType) -> i64 {
        let (user, endpoints) = (self.time.user(), self.endpoints.iter());
        match endpoints.filter_map(|it| it.covers_from(user, ref_type, self.start)).min() {
            Some(from) if self.start < from.min(self.time.real) => {
                let first = self.time.offset.reading(from.plus_ms(-1)).ms() + 1;
                first.min(self.span.end).max(self.span.start)
            }
            _ => self.span.start,
        }
    }

    /// What of a timeline is in it or after it.
    pub fn onwards_in(&self, ref_type: &RefType) -> Range {
        let last = self.place.as_ref().map(|it| it.after.clone());
        let span = self.first_in(ref_type)..Instant::ALL.end;
        Range::new(span, Order::Asc, Limit::ONE, last).within(ref_type)
    }

    /// The real time at which the clock got to the reading `at`.
    pub fn reached(&self, at: Instant) -> Instant {
        let UserTime { offset, real: end, .. } = &self.time;
        offset.reaches(at, self.start).unwrap_or(*end).clamp(self.start, *end)
    }

    /// Where it leaves the user if only its first `count` occurrences are collected, the last at `after`.
    pub fn watermark_part_way(&self, after: Position, count: usize) -> Watermark {
        let collected = self.reached(after.at).plus_ms(-1).max(self.start);
        let count = count + self.place.as_ref().map_or(0, |it| it.count);
        Watermark {
            turn: Some(self.time.real),
            is_fast: self.is_fast(),
            place: Some(Place { collected, after, count }),
            ..Watermark::new(collected, self.epoch, Some(collected))
        }
    }

    /// Where it leaves the user, whose next occurrence is at `next`.
    pub fn watermark(&self, next: Option<Instant>) -> Watermark {
        let UserTime { offset, real, .. } = &self.time;
        if let Some(epoch) = self.epoch_after_expiry {
            return Watermark::new(real.plus_ms(1), epoch, Some(real.plus_ms(1)));
        }
        let reaches = next.and_then(|next| offset.reaches(next, *real));
        let wake = reaches.into_iter().chain(offset.expires_at).min();
        let is_fast = offset.rate.is_fast();
        Watermark {
            turn: is_fast.then_some(*real),
            is_fast,
            ..Watermark::new(*real, self.epoch, wake)
        }
    }
}

/// The earliest millisecond that counts as just behind the user's clock.
pub fn just_behind(time: &UserTime) -> i64 {
    time.reading().ms() - JUST_BEHIND_MS
}
