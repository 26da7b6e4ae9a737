//! Where one item falls on one day: when it happens, and when its window closes.

use aws_lc_rs::digest::{SHA256, digest};
use jiff::{SignedDuration, civil::DateTime};

use super::repeats::Repeat;
use crate::domain::{
    Date, Entry, EntryId, Instant, Position,
    time::wall_clock::{Arrival, Routine, WallClock},
    timeline::{programme::Programme, schedule_item::ScheduleItem},
    to_json,
};

/// All that places a timeline's items for one user.
#[derive(Clone)]
pub struct Placer {
    pub programme: Programme,
    pub wall_clock: WallClock,
    pub seed: String,
}

/// One occurrence of an item.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub item: &'a ScheduleItem,
    /// As [`Repeat::number`].
    pub number: i64,
    pub day: i64,
    /// The user's date that it belongs to, wherever `follows` or a flight has put it.
    pub date: Date,
    pub at: Instant,
    pub planned_at: Instant,
    /// When its window closes. An open pause makes that [`Instant::MAX`].
    pub window_end: Option<Instant>,
    /// For a monthly item with no window: when the next is due. It closes nothing.
    pub period_end: Option<Instant>,
}

impl Placed<'_> {
    pub fn end(&self) -> Option<Instant> {
        self.window_end.or(self.period_end)
    }

    pub fn position(&self) -> Position {
        Position { day: Some(self.day), ..Position::new(self.at, self.item.id.clone()) }
    }

    pub fn entry(&self) -> Entry {
        Entry {
            until: self.end().filter(|end| *end < Instant::MAX),
            title: self.item.title.clone(),
            data: self.item.data.clone().unwrap_or_default(),
            day: Some(self.day),
            planned_at: (self.planned_at < self.at).then_some(self.planned_at),
            until_next: self.period_end.is_some(),
            ..Entry::new(self.item.id.clone(), self.at)
        }
    }
}

impl Placer {
    /// `None` outside the range of instants.
    pub fn place<'a>(&self, item: &'a ScheduleItem, repeat: Repeat) -> Option<Placed<'a>> {
        let Repeat { number, day, date } = repeat;
        let drawn =
            item.random_within.map_or(0, |it| draw(&self.seed, &item.id, day, it.seconds()));
        let Arrival { ms, planned_ms } = self.wall_clock.first_reaches(date, |routine| {
            let usual = usual_time(item, date, routine);
            let moved = item.follows.as_ref().map_or(usual, |it| it.near(usual, &routine.times));
            moved.saturating_add(SignedDuration::from_secs(drawn))
        });
        let (at, planned_at) = (Instant::from_ms(ms).ok()?, Instant::clamped(planned_ms));
        let window_end = self.window_end(item, day, date, planned_at).map(|end| end.max(at));
        Some(Placed { item, number, day, date, at, planned_at, window_end, period_end: None })
    }

    fn window_end(
        &self,
        item: &ScheduleItem,
        day: i64,
        date: Date,
        planned_at: Instant,
    ) -> Option<Instant> {
        if let Some(length) = item.open_for {
            return Some(planned_at.plus_ms(length.ms()));
        }
        if let Some(time) = item.open_until {
            let arrival = self.wall_clock.first_reaches(date, |routine| {
                let usual = usual_time(item, date, routine);
                Date(usual.date()).plus_days(i64::from(time.0 <= usual.time())).at(time)
            });
            return Some(Instant::clamped(arrival.ms));
        }
        let last = self.programme.date_of(day + item.open_days? - 1);
        Some(last.map_or(Instant::MAX, |last| self.wall_clock.start_of(last.plus_days(1))))
    }
}

/// The item's own `time` on the day `date`.
fn usual_time(item: &ScheduleItem, date: Date, Routine { days, .. }: &Routine) -> DateTime {
    days.wall_during(date, item.time.unwrap_or(days.start))
}

/// From 0 to less than `seconds`. A change here would move every stored timeline's past.
fn draw(seed: &str, id: &EntryId, day: i64, seconds: i64) -> i64 {
    let hash = digest(&SHA256, to_json(&(seed, id, day)).as_bytes());
    let number = hash.as_ref().first_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes));
    (number % seconds.unsigned_abs()).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values come from `printf '["qa-1","survey",1]' | sha256sum`, and so on.
    #[test]
    fn the_draw_never_changes() {
        let drawn = |seed, id: &str, day| draw(seed, &id.parse().unwrap(), day, 10_800);
        assert_eq!(
            [drawn("qa-1", "survey", 1), drawn("qa-1", "survey", 2), drawn("é\"", "a b", 42)],
            [8446, 1408, 2620]
        );
    }

    #[test]
    fn the_draw_is_even() {
        let (mut counts, id) = ([0; 6], "survey".parse().unwrap());
        for day in 1..=6000 {
            counts[usize::try_from(draw("u", &id, day, 6)).unwrap()] += 1;
        }
        assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    }
}
