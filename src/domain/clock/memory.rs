//! What is remembered of a user's changes of zone, day start and times, so that their date never goes back
//! and what has happened keeps its instant. All of it is forgotten when their clock moves back.

use serde::{Deserialize, Serialize};

use crate::domain::{
    Instant, Offset,
    time::{day::HeldDay, wall_clock::EarlierZone},
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ZoneMemory {
    pub held: Option<HeldDay>,
    pub earlier: EarlierZones,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EarlierZones {
    /// Oldest first.
    pub zones: Vec<EarlierZone>,
    /// The real time at which the user's clock will move back by expiring.
    lapses_at: Option<Instant>,
}

impl ZoneMemory {
    /// For a user whose clock is `clock`.
    pub fn new(held: Option<HeldDay>, zones: Vec<EarlierZone>, clock: &Offset) -> Self {
        let lapses_at = clock.expires_backwards_at();
        Self {
            held: held.map(|held| HeldDay { lapses_at, ..held }),
            earlier: EarlierZones { lapses_at: lapses_at.filter(|_| !zones.is_empty()), zones },
        }
    }

    pub fn unless_lapsed(self, real: Instant) -> Self {
        let lasts = |lapses_at: Option<Instant>| lapses_at.is_none_or(|end| real < end);
        Self {
            held: self.held.filter(|held| lasts(held.lapses_at)),
            earlier: Some(self.earlier).filter(|it| lasts(it.lapses_at)).unwrap_or_default(),
        }
    }
}
