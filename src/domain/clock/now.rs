//! What time it is for one user: their context and their offset, put together.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    memory::{EarlierZones, ZoneMemory},
    offset::Rate,
};
use crate::domain::{
    Context, Date, Instant, Locale, Offset, TimeOfDay, UserId, Zone, stored,
    time::{
        day::{Day, Days},
        times::Times,
        wall_clock::{
            EarlierZone, MAX_EARLIER_ZONES, Routine, WallClock, corrected, corrected_after_hold,
        },
        zone_offsets::UserZones,
    },
};

/// As much of a stored context as telling the time needs. The rest is skipped, for speed.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TimeSettings {
    time_zone: Zone,
    #[serde(default, deserialize_with = "stored")]
    locale: Option<Locale>,
    day_start: TimeOfDay,
    times: Option<Times>,
    version: i64,
}

impl From<&Context> for TimeSettings {
    fn from(context: &Context) -> Self {
        Self {
            time_zone: context.time_zone.clone(),
            locale: context.locale.clone(),
            day_start: context.day_start,
            times: Some(context.times.clone()),
            version: context.version,
        }
    }
}

/// What is stored of a user's time. Its clock may have expired since.
#[derive(Clone)]
pub struct StoredTime {
    pub settings: Option<TimeSettings>,
    pub memory: ZoneMemory,
    pub offset: Offset,
}

/// A user's time at the moment `real`.
#[derive(Clone, Debug)]
pub struct UserTime {
    /// 0 when the user has no context.
    pub context_version: i64,
    pub days: Days,
    /// `None` is the same as empty, and spares most reads an allocation.
    times: Option<Times>,
    earlier: EarlierZones,
    locale: Option<Locale>,
    /// Never an expired one.
    pub offset: Offset,
    pub real: Instant,
}

impl UserTime {
    pub fn new(StoredTime { settings, memory, offset }: StoredTime, real: Instant) -> Self {
        let context_version = settings.as_ref().map_or(0, |it| it.version);
        let ZoneMemory { held, earlier } = memory.unless_lapsed(real);
        let (days, times, locale) = match settings {
            Some(it) => {
                (Days { zone: it.time_zone, start: it.day_start, held }, it.times, it.locale)
            }
            None => (Days { held, ..Days::default() }, None, None),
        };
        let offset = offset.unless_expired(real);
        Self { context_version, days, times, earlier, locale, offset, real }
    }

    pub fn user(&self) -> &UserId {
        &self.offset.user_id
    }

    pub fn reading(&self) -> Instant {
        self.offset.reading(self.real)
    }

    pub fn zone(&self) -> &Zone {
        &self.days.zone
    }

    pub fn day(&self) -> Day {
        self.days.containing(self.reading())
    }

    pub fn routine(&self) -> Routine {
        let days = Days { held: None, ..self.days.clone() };
        Routine { days, times: self.times.clone().unwrap_or_default() }
    }

    pub fn wall_clock(&self) -> WallClock {
        WallClock::new(self.earlier.zones(), self.routine())
    }

    pub fn zones(&self) -> UserZones<'_> {
        UserZones::new(self.zone(), self.earlier.zones(), self.real)
    }

    pub fn memory(&self) -> ZoneMemory {
        ZoneMemory { held: self.days.held, earlier: self.earlier.clone() }
    }

    /// The user's time once their clock is `offset`.
    pub fn with_clock(&self, offset: Offset) -> Self {
        let memory = self.memory_after_move(&offset);
        Self { offset, ..self.clone() }.remembering(memory)
    }

    /// The user's time once they have `routine`.
    pub fn with_routine(&self, Routine { days, times }: Routine, memory: ZoneMemory) -> Self {
        Self { days, times: Some(times), ..self.clone() }.remembering(memory)
    }

    pub fn remembering(self, memory: ZoneMemory) -> Self {
        Self { days: Days { held: memory.held, ..self.days }, earlier: memory.earlier, ..self }
    }

    /// What to remember once the user has `routine`.
    pub fn memory_after_change(&self, routine: &Routine) -> ZoneMemory {
        let (reading, left, mut zones) =
            (self.reading(), self.routine(), self.earlier.zones().to_vec());
        zones.extend((left != *routine).then(|| EarlierZone::new(left, reading)));
        zones.drain(..zones.len().saturating_sub(MAX_EARLIER_ZONES));
        ZoneMemory::new(routine.days.hold_after(&self.days, reading), zones, &self.offset)
    }

    /// The same when what `routine` changes was a mistake. One that `is_of_times` alone has no bearing on the date.
    /// Any other that keeps the zone and day start is about the earlier ones, if those have left a date held.
    pub fn memory_after_correction(&self, routine: &Routine, is_of_times: bool) -> ZoneMemory {
        let (mistaken, reading) = (self.routine(), self.reading());
        let keeps_days = mistaken.days == routine.days;
        let held = self.days.held.filter(|_| is_of_times && keeps_days);
        let mut zones = corrected(self.earlier.zones().to_vec(), &mistaken, routine);
        if keeps_days && !is_of_times && self.days.is_held_at(reading) {
            zones = corrected_after_hold(zones, routine.days.containing(reading).date, routine);
        }
        ZoneMemory::new(held, zones, &self.offset)
    }

    /// What to remember once the clock is `after`.
    pub fn memory_after_move(&self, after: &Offset) -> ZoneMemory {
        if after.reading(self.real) < self.reading() {
            return ZoneMemory::default();
        }
        ZoneMemory::new(self.days.held, self.earlier.zones().to_vec(), after)
    }

    /// The real time at which the day ends or the clock expires, whichever is first.
    pub fn next_change(&self) -> Option<Instant> {
        let day_end = self.offset.reaches(self.day().ends_at, self.real);
        day_end.into_iter().chain(self.offset.expires_at).min()
    }

    /// Describes `instant`, which is usually [`Self::reading`].
    pub fn describe(&self, instant: Instant) -> Now<'_> {
        let day = self.days.containing(instant);
        Now {
            user_id: &self.offset.user_id,
            now: instant,
            epoch_ms: instant.ms(),
            local: self.zone().local(instant),
            time_zone: self.zone(),
            locale: self.locale.as_ref(),
            date: day.date,
            date_held: self.days.is_held_at(instant),
            day_starts_at: day.starts_at,
            day_ends_at: day.ends_at,
            offset_ms: self.reading().ms() - self.real.ms(),
            rate: self.offset.rate,
            real_now: self.real,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_field_names, reason = "the API names the fields")]
pub struct Now<'a> {
    user_id: &'a UserId,
    /// What the user's clock reads.
    now: Instant,
    #[schema(examples(1_806_343_200_000_i64))]
    epoch_ms: i64,
    /// The same instant, in RFC 3339 with the offset of the user's zone. It has no `format`, since
    /// generated clients would parse it into a type that loses the offset.
    #[schema(examples("2027-03-30T03:00:00.000+09:00"))]
    local: String,
    time_zone: &'a Zone,
    #[schema(required)]
    locale: Option<&'a Locale>,
    /// The user's date, which rolls over at their `dayStart`.
    date: Date,
    /// There while `date` is ahead of the zone's calendar, because the user went west after it began.
    #[serde(default, skip_serializing_if = "Not::not")]
    date_held: bool,
    day_starts_at: Instant,
    /// Exclusive: the start of the next day.
    day_ends_at: Instant,
    /// How far the user's clock is from real time at `realNow`.
    #[schema(examples(2_419_200_000_i64))]
    offset_ms: i64,
    rate: Rate,
    real_now: Instant,
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn at(text: &str) -> Instant {
        text.parse().unwrap()
    }

    /// A user with a context in `zone`, whose clock stands at `reading`.
    pub fn frozen(zone: &str, reading: &str) -> UserTime {
        let real = at("2027-01-01T00:00:00Z");
        let offset = Offset {
            rate: serde_json::from_str("0").unwrap(),
            ..Offset::real_time("u".parse().unwrap())
        };
        let days = Days { zone: zone.parse().unwrap(), ..Days::default() };
        UserTime {
            context_version: 1,
            days,
            times: None,
            earlier: EarlierZones::default(),
            locale: None,
            offset: offset.set_to(at(reading), real).unwrap(),
            real,
        }
    }

    pub fn moved_to(time: &UserTime, zone: &str) -> UserTime {
        let days = Days { zone: zone.parse().unwrap(), ..Days::default() };
        changed_to(time, Routine { days, ..time.routine() })
    }

    pub fn changed_to(time: &UserTime, routine: Routine) -> UserTime {
        let memory = time.memory_after_change(&routine);
        time.with_routine(routine, memory)
    }

    #[test]
    fn a_held_day_lasts_until_the_clock_moves_or_expires_backwards() {
        let time = moved_to(&frozen("Asia/Seoul", "2027-03-09T16:00:00Z"), "Europe/Berlin");
        assert_eq!(time.day().date.to_string(), "2027-03-10");
        let moved_by =
            |ms| time.offset.clone().set_to(time.reading().plus_ms(ms), time.real).unwrap();
        assert_eq!(time.memory_after_move(&moved_by(0)), time.memory());
        assert_eq!(time.memory_after_move(&moved_by(-1)), ZoneMemory::default());

        let end = time.real.plus_ms(5000);
        let memory = time.memory_after_move(&Offset { expires_at: Some(end), ..moved_by(1) });
        assert_eq!(memory.clone().unless_lapsed(end.plus_ms(-1)), memory);
        assert!(memory.held.is_some() && memory.earlier.zones().len() == 1);
        assert_eq!(memory.unless_lapsed(end), ZoneMemory::default());
    }

    #[test]
    fn a_correction_reaches_back_for_as_long_as_its_mistake_held() {
        let routine = |zone: &str, wake: &str| Routine {
            days: Days { zone: zone.parse().unwrap(), ..Days::default() },
            times: serde_json::from_value(serde_json::json!({"wake": wake})).unwrap(),
        };
        let changes = [
            ("UTC", "06:00"),
            ("Asia/Seoul", "06:00"),
            ("Asia/Seoul", "07:00"),
            ("Asia/Tokyo", "07:00"),
            ("Asia/Tokyo", "08:00"),
        ];
        let change = |time: UserTime, (zone, wake)| changed_to(&time, routine(zone, wake));
        let time = changes.into_iter().fold(frozen("UTC", "2027-03-09T16:00:00Z"), change);
        let remembered = |zone, wake| {
            let zones =
                time.memory_after_correction(&routine(zone, wake), true).earlier.zones().to_vec();
            zones[1..].iter().map(EarlierZone::routine).collect::<Vec<_>>()
        };
        let before = |count: usize| {
            changes[..count].iter().map(|(zone, wake)| routine(zone, wake)).collect::<Vec<_>>()
        };
        assert_eq!(remembered("Asia/Seoul", "08:00"), before(3), "it was never Tokyo");
        assert_eq!(remembered("Asia/Tokyo", "07:00"), before(3), "it was never 08:00");
        assert_eq!(remembered("Asia/Tokyo", "09:00"), before(4));
    }

    #[test]
    fn only_the_last_128_zones_are_remembered() {
        let zones = ["Europe/Berlin", "Asia/Seoul"].into_iter().cycle().take(140);
        let time =
            zones.fold(frozen("UTC", "2027-03-09T16:00:00Z"), |time, zone| moved_to(&time, zone));
        assert_eq!(time.earlier.zones().len(), 128);
        assert_eq!(
            moved_to(&time, "Asia/Seoul").earlier,
            time.earlier,
            "the same zone is no change"
        );
    }
}
