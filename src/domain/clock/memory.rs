//! What is remembered of a user's changes of zone, day start and times, so that their date never goes back
//! and what has happened keeps its instant. All of it is forgotten when their clock moves back.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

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
    zones: Option<Arc<Unparsed>>,
    /// The real time at which the user's clock will move back by expiring.
    lapses_at: Option<Instant>,
}

/// A list that is parsed only when it is needed, since it can be long and telling the time does without it.
#[derive(Debug)]
struct Unparsed {
    json: Box<RawValue>,
    parsed: OnceLock<Vec<EarlierZone>>,
}

impl PartialEq for Unparsed {
    fn eq(&self, other: &Self) -> bool {
        self.json.get() == other.json.get()
    }
}

impl Eq for Unparsed {}

impl Serialize for Unparsed {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(output)
    }
}

impl<'de> Deserialize<'de> for Unparsed {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self { json: Deserialize::deserialize(input)?, parsed: OnceLock::new() })
    }
}

impl EarlierZones {
    /// Oldest first.
    pub fn zones(&self) -> &[EarlierZone] {
        let parse = |json: &RawValue| serde_json::from_str(json.get()).expect("we wrote this list");
        self.zones.as_ref().map_or(&[], |it| it.parsed.get_or_init(|| parse(&it.json)))
    }
}

impl ZoneMemory {
    /// For a user whose clock is `clock`.
    pub fn new(held: Option<HeldDay>, zones: Vec<EarlierZone>, clock: &Offset) -> Self {
        let lapses_at = clock.expires_backwards_at();
        let zones = (!zones.is_empty()).then(|| {
            let json = to_raw_value(&zones).expect("our types have only string keys");
            Arc::new(Unparsed { json, parsed: zones.into() })
        });
        Self {
            held: held.map(|held| HeldDay { lapses_at, ..held }),
            earlier: EarlierZones { lapses_at: lapses_at.filter(|_| zones.is_some()), zones },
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
