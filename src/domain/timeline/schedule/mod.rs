//! When a schedule's items happen. They belong to programme days and not to instants, so this is worked
//! out at each read. The work follows the span that is asked for, however far into the programme that is.

mod merge;
mod placement;
mod repeats;
#[cfg(test)]
mod tests;

use std::{
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
    sync::Arc,
};

pub use self::placement::Placed;
use self::{
    merge::{Occurrence, merge},
    placement::Placer,
    repeats::{Repeat, Repeats},
};
use super::schedule_item::ScheduleItem;
use crate::domain::{
    Date, EntryId, Instant, Limit, Order, Range, Template, TimelineHead, Zone,
    time::wall_clock::WallClock, timeline::programme::Programme,
};

/// In any zone and with any day start, a day's times are on UTC dates no further than this from it.
const SPREAD_DAYS: i64 = 2;
/// How much later again `follows` and `randomWithin` together, or `openUntil`, can put one.
const MOVED_DAYS: i64 = 1;
const LONGEST_MONTH_MS: i64 = 31 * 86_400_000;
const EVERY_DAY: RangeInclusive<i64> = 1..=i64::MAX;

/// A timeline's schedule for one user.
pub struct Schedule {
    placer: Placer,
    own: Vec<ScheduleItem>,
    /// Each version of the template, with the days that follow it.
    templates: Vec<(RangeInclusive<i64>, Arc<Template>)>,
}

impl Schedule {
    /// `templates` has the versions that `head` names. `None` if there is no schedule.
    pub fn new(
        head: TimelineHead,
        templates: &[Arc<Template>],
        wall_clock: WallClock,
    ) -> Option<Self> {
        let programme = head.programme().ok().filter(|_| head.has_schedule())?;
        let last_days =
            head.template_versions.iter().skip(1).map(|next| next.from_day - 1).chain([i64::MAX]);
        let templates =
            head.template_versions.iter().zip(last_days).filter_map(|(used, last_day)| {
                let template =
                    templates.iter().find(|template| template.version == used.version)?;
                Some((used.from_day..=last_day, template.clone()))
            });
        let (templates, seed) = (templates.collect(), head.seed_or_default().as_str().to_owned());
        Some(Self { placer: Placer { programme, wall_clock, seed }, templates, own: head.schedule })
    }

    /// The same schedule, placed by another wall clock.
    pub fn by(&self, wall_clock: WallClock) -> Self {
        let placer = Placer { wall_clock, ..self.placer.clone() };
        Self { placer, own: self.own.clone(), templates: self.templates.clone() }
    }

    pub fn programme(&self) -> &Programme {
        &self.placer.programme
    }

    /// With those of each version of the template.
    pub fn item_count(&self) -> usize {
        self.own.len() + self.templates.iter().map(|(_, it)| it.schedule.len()).sum::<usize>()
    }

    /// About how large its largest occurrence is.
    pub fn occurrence_bytes(&self) -> usize {
        let shared = self.templates.iter().flat_map(|(_, it)| &it.schedule);
        shared.chain(&self.own).map(ScheduleItem::occurrence_bytes).max().unwrap_or(0)
    }

    /// About how large all its occurrences are, up to `date`.
    pub fn bytes_through(&self, date: Date) -> usize {
        let last_day = self.programme().day_on(date);
        let of_item = |(repeats, in_force): (Repeats<'_>, RangeInclusive<i64>)| {
            let count = repeats.most_on(&(*in_force.start()..=last_day.min(*in_force.end())));
            usize::try_from(count).unwrap_or(0) * repeats.item.occurrence_bytes()
        };
        self.dated_items().map(of_item).sum()
    }

    /// The occurrence of the item `id` that belongs to `date`, if there is one.
    pub fn on(&self, id: &EntryId, date: Date) -> Option<Placed<'_>> {
        let day = self.programme().day_on(date);
        let repeats = Repeats::new(self.item_on(id, day)?, self.programme())?;
        self.place(repeats, repeats.on(day..=day, Order::Asc).find(|it| it.date == date)?)
    }

    /// Every occurrence in `range`, in its order, each worked out only when it is taken.
    pub fn occurrences<'a>(&'a self, range: &Range) -> impl Iterator<Item = Placed<'a>> {
        let of_each = self.dated_items().map(|(it, days)| self.occurrences_of(it, days, range));
        merge(of_each, range.order)
    }

    /// The occurrences up to `reading` that the schedule `before` had not come to by then, on whichever dates they
    /// now are. It goes by their numbers, for the items that [`ScheduleItem::is_owed`] holds for.
    pub fn overtaken<'a>(
        &'a self,
        before: &'a Self,
        reading: Instant,
    ) -> impl Iterator<Item = Placed<'a>> {
        let series = |item: &'a ScheduleItem| (&item.id, item.every_days, item.every_months);
        let mut next_numbers = HashMap::new();
        for (item, _) in before.items().filter(|(item, _)| item.is_owed()) {
            let repeats = Repeats::new(item, before.programme());
            let last = repeats.and_then(|it| before.reached(it, EVERY_DAY, reading).next());
            let next = last.map_or(0, |it| it.number + 1);
            next_numbers.entry(series(item)).and_modify(|it| *it = next.min(*it)).or_insert(next);
        }
        let owed = self.dated_items().filter(|(it, _)| it.item.is_owed());
        owed.flat_map(move |(repeats, in_force)| {
            let next = next_numbers.get(&series(repeats.item)).copied().unwrap_or(i64::MAX);
            self.reached(repeats, in_force, reading).take_while(move |it| it.number >= next)
        })
    }

    /// An item's occurrences up to `reading`, the latest first. If its first would lie before day 1, they end
    /// with that, and any window of it is closed.
    fn reached<'a>(
        &'a self,
        repeats: Repeats<'a>,
        in_force: RangeInclusive<i64>,
        reading: Instant,
    ) -> impl Iterator<Item = Placed<'a>> {
        let too_early = repeats.before_the_start().filter(|_| in_force.contains(&1));
        let too_early = too_early.and_then(|it| self.place(repeats, it));
        let too_early =
            too_early.map(|it| Placed { window_end: it.window_end.and(Some(it.at)), ..it });
        let range = Range::new(Instant::ALL.start..reading.ms() + 1, Order::Desc, Limit::ONE, None);
        let happened = self.occurrences_of(repeats, in_force, &range).map(|it| it.placed);
        happened.chain(too_early.filter(|it| it.at <= reading))
    }

    /// Each item, with the days on which it is in force.
    fn items(&self) -> impl Iterator<Item = (&ScheduleItem, RangeInclusive<i64>)> {
        let replaced: HashSet<_> = self.own.iter().map(|item| &item.id).collect();
        let shared = self
            .templates
            .iter()
            .flat_map(|(days, template)| template.schedule.iter().map(|item| (item, days.clone())));
        let shared = shared.filter(move |(item, _)| !replaced.contains(&item.id));
        self.own.iter().map(|item| (item, EVERY_DAY)).chain(shared)
    }

    /// The same, of those that have [`Repeats`].
    fn dated_items(&self) -> impl Iterator<Item = (Repeats<'_>, RangeInclusive<i64>)> {
        self.items().filter_map(|(item, days)| Some((Repeats::new(item, self.programme())?, days)))
    }

    fn item_on(&self, id: &EntryId, day: i64) -> Option<&ScheduleItem> {
        let in_force = self.templates.iter().filter(|(days, _)| days.contains(&day));
        self.own.iter().chain(in_force.flat_map(|(_, it)| &it.schedule)).find(|item| item.id == *id)
    }

    fn place<'a>(&'a self, repeats: Repeats<'a>, repeat: Repeat) -> Option<Placed<'a>> {
        let placed = self.placer.place(repeats.item, repeat)?;
        let Some(date) = repeats.next_date(repeat).filter(|_| placed.window_end.is_none()) else {
            return Some(placed);
        };
        // A rollout may have given the next one another time.
        let day = self.programme().day_on(date);
        let amended = self.templates.get(1).and_then(|_| self.item_on(&repeats.item.id, day));
        let next =
            self.placer.place(amended.unwrap_or(repeats.item), Repeat { day, date, ..repeat });
        Some(Placed { period_end: next.map(|it| it.at), ..placed })
    }

    fn occurrences_of<'a>(
        &'a self,
        repeats: Repeats<'a>,
        in_force: RangeInclusive<i64>,
        range: &Range,
    ) -> impl Iterator<Item = Occurrence<'a>> + use<'a> {
        let (programme, item, range) = (self.programme(), repeats.item, range.clone());
        let day_near =
            |ms, days| programme.day_on(Zone::UTC.date(Instant::clamped(ms)).plus_days(days));
        let is_moved = item.follows.is_some() || item.random_within.is_some();
        let look_back =
            -SPREAD_DAYS - MOVED_DAYS * i64::from(is_moved || item.open_until.is_some());
        let still_open_from = range.open_at.map_or(1, |ms| match *item {
            ScheduleItem { open_days: Some(days), .. } => day_near(ms, look_back) - days,
            ScheduleItem { open_for: Some(length), .. } => day_near(ms - length.ms(), look_back),
            ScheduleItem { open_until: Some(_), .. } => day_near(ms, look_back),
            ScheduleItem { every_months: Some(months), .. } => {
                day_near(ms - months * LONGEST_MONTH_MS, -SPREAD_DAYS - MOVED_DAYS)
            }
            _ => i64::MAX,
        });
        let first =
            still_open_from.max(day_near(range.span.start, look_back)).max(*in_force.start());
        let last = day_near(range.span.end, SPREAD_DAYS).min(*in_force.end());
        repeats.on(first..=last, range.order).filter_map(move |repeat| {
            let placed = self.place(repeats, repeat)?;
            let position = placed.position();
            range.includes(&position, placed.end()).then_some(Occurrence { position, placed })
        })
    }
}
