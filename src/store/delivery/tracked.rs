//! What a write knows of its user's deliveries.

use std::{collections::BTreeSet, sync::Arc};

use super::enqueue::Collected;
use crate::domain::{
    Instant, Offset, UserTime, delivery::webhook::Endpoint, timeline::range::Position,
};

/// A user whom a webhook is for, as they were when the write began.
pub struct Tracked {
    pub endpoints: Vec<Arc<Endpoint>>,
    pub time: UserTime,
    pub epoch: i64,
    /// The occurrences on the clock's reading or just behind it.
    pub just_behind: BTreeSet<Position>,
    /// The first occurrence ahead of the clock.
    pub next: Option<Instant>,
    pub has_watermark: bool,
    /// What the clock had reached and nobody had collected. It is saved with the write.
    pub collected: Collected,
}

/// What a write did to the clock of the users whom it has locked.
pub enum ClockChange {
    /// It reads as before, though it may run at another rate.
    None,
    /// It was set to this, and what it jumped over is not sent.
    Jump(Offset),
    /// The same, where the request's user also has other zones now.
    Replace(Box<UserTime>),
    /// The same for some of the users, each with an offset of their own.
    Jumps(Vec<Offset>),
    /// It was advanced to this, and what it passed is sent.
    Advance(Offset),
    /// The same, by an advance that is waiting for the deliveries.
    Step(Offset),
}

impl ClockChange {
    /// Whether what the clock passes is sent.
    pub fn is_advance(&self) -> bool {
        matches!(self, Self::Advance(_) | Self::Step(_))
    }

    /// The time that it gives to a user whose time was `before`, if it is a move at the real time `real`.
    pub fn applied_to(&self, before: &UserTime, real: Instant) -> Option<UserTime> {
        let user = &before.offset.user_id;
        let offset = match self {
            Self::None => return None,
            Self::Replace(time) if time.offset.user_id == *user => {
                return Some(UserTime::clone(time));
            }
            Self::Replace(time) => &time.offset,
            Self::Jumps(offsets) => {
                offsets.iter().find(|it| it.user_id == *user).unwrap_or(&before.offset)
            }
            Self::Jump(offset) | Self::Advance(offset) | Self::Step(offset) => offset,
        };
        let mut before = before.clone();
        before.real = real;
        Some(before.with_clock(offset.for_user(user)))
    }
}
