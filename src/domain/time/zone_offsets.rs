//! A user's zones as tables of UTC offsets, for a frontend whose own zone data may be old.

use std::iter::once;

use serde::Serialize;
use utoipa::ToSchema;

use super::wall_clock::EarlierZone;
use crate::domain::{Instant, Zone};

/// A year more than a clock can be from real time.
const REACH_MS: i64 = 101 * 366 * 86_400_000;

#[derive(Serialize, ToSchema)]
pub struct UserZones<'a> {
    /// With its offsets for a little over 100 years either side of real time.
    present: ZoneOffsets<'a>,
    /// Those that the user has left, oldest first, each with its offsets while they had it. They are
    /// forgotten when the clock moves back.
    earlier: Vec<ZoneOffsets<'a>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ZoneOffsets<'a> {
    time_zone: &'a Zone,
    /// In order. Each holds until the next.
    offsets: Vec<UtcOffset>,
    /// Where the last one ends. For an earlier zone, that is what the user's clock read as they left it.
    until: Instant,
}

#[derive(Serialize, ToSchema)]
pub struct UtcOffset {
    from: Instant,
    /// East of UTC.
    #[schema(examples(32_400))]
    seconds: i32,
}

impl<'a> UserZones<'a> {
    pub fn new(present: &'a Zone, earlier: &'a [EarlierZone], real: Instant) -> Self {
        let first = real.plus_ms(-REACH_MS);
        let mut since = first;
        let stays = earlier.chunk_by(|a, b| a.time_zone == b.time_zone).filter_map(<[_]>::last);
        let mut earlier: Vec<_> = stays
            .map(|it| {
                ZoneOffsets::new(&it.time_zone, std::mem::replace(&mut since, it.until), it.until)
            })
            .collect();
        // It was only the day start or the times that changed.
        earlier.pop_if(|last| last.time_zone == present);
        Self { present: ZoneOffsets::new(present, first, real.plus_ms(REACH_MS)), earlier }
    }
}

impl<'a> ZoneOffsets<'a> {
    fn new(time_zone: &'a Zone, from: Instant, until: Instant) -> Self {
        let changes = time_zone.rules().following(from.timestamp());
        let changes = changes.map(|it| Instant::clamped(it.timestamp().as_millisecond()));
        let starts = once(from).chain(changes.take_while(|at| *at <= until));
        let offset = |from| UtcOffset { from, seconds: time_zone.offset_at(from).seconds() };
        Self { time_zone, offsets: starts.map(offset).collect(), until }
    }
}
