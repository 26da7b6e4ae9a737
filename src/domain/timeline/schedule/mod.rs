//! When a schedule's items happen. They belong to programme days and not to instants, so this is worked
//! out at each read. The work follows the span that is asked for, however far into the programme that is.

mod placement;
#[cfg(test)]
mod tests;

use std::{
    cmp::Ordering,
    collections::{BinaryHeap, HashSet},
    iter,
    ops::RangeInclusive,
    sync::Arc,
};

pub use self::placement::Placed;
use self::placement::Placer;
use super::schedule_item::ScheduleItem;
use crate::domain::{
    Date, EntryId, Instant, Order, Position, Range, Template, TimelineHead, Zone,
    time::wall_clock::WallClock, timeline::programme::Programme,
};

/// In any zone and with any day start, a day's times are on UTC dates no further than this from it.
const SPREAD_DAYS: i64 = 2;
/// How much later again `follows` and `randomWithin` together, or `openUntil`, can put one.
const MOVED_DAYS: i64 = 1;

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
        let (length, last_day) = (self.programme().days, self.programme().day_on(date));
        let of_item = |(item, in_force): (&ScheduleItem, RangeInclusive<i64>)| {
            let (first, last) = item.days(length).into_inner();
            let days = last.min(last_day).min(*in_force.end()) - first.max(*in_force.start());
            let count = days.div_euclid(item.every_days.unwrap_or(1).max(1)) + 1;
            usize::try_from(count).unwrap_or(0) * item.occurrence_bytes()
        };
        self.items().map(of_item).sum()
    }

    /// The occurrence of the item `id` that belongs to `date`, if there is one.
    pub fn on(&self, id: &EntryId, date: Date) -> Option<Placed<'_>> {
        let (programme, day) = (self.programme(), self.programme().day_on(date));
        let in_force = self.templates.iter().filter(|(days, _)| days.contains(&day));
        let mut items = self.own.iter().chain(in_force.flat_map(|(_, it)| &it.schedule));
        let item = items.find(|item| item.id == *id)?;
        let happens = item.is_on(day, date, programme.days) && programme.date_of(day) == Some(date);
        happens.then(|| self.placer.place(item, day, date))?
    }

    /// Every item that happens only once.
    pub fn one_offs(&self) -> impl Iterator<Item = Placed<'_>> {
        self.items().filter(|(item, _)| item.every_days.is_none()).filter_map(|(item, in_force)| {
            let day = Some(item.day.unwrap_or(1)).filter(|day| in_force.contains(day))?;
            self.placer.place(item, day, self.programme().date_of(day)?)
        })
    }

    /// Every occurrence in `range`, in its order, each worked out only when it is taken.
    pub fn occurrences<'a>(&'a self, range: &Range) -> impl Iterator<Item = Placed<'a>> {
        let streams =
            self.items().map(|(item, days)| Box::new(self.occurrences_of(item, days, range)));
        let mut next: BinaryHeap<_> =
            streams.filter_map(|rest| Next::of(rest, range.order)).collect();
        iter::from_fn(move || {
            let Next { first, rest, .. } = next.pop()?;
            next.extend(Next::of(rest, range.order));
            Some(first.placed)
        })
    }

    /// Each item, with the days on which it is in force.
    fn items(&self) -> impl Iterator<Item = (&ScheduleItem, RangeInclusive<i64>)> {
        let replaced: HashSet<_> = self.own.iter().map(|item| &item.id).collect();
        let shared = self
            .templates
            .iter()
            .flat_map(|(days, template)| template.schedule.iter().map(|item| (item, days.clone())));
        let shared = shared.filter(move |(item, _)| !replaced.contains(&item.id));
        self.own.iter().map(|item| (item, 1..=i64::MAX)).chain(shared)
    }

    fn occurrences_of<'a>(
        &'a self,
        item: &'a ScheduleItem,
        in_force: RangeInclusive<i64>,
        range: &Range,
    ) -> impl Iterator<Item = Occurrence<'a>> {
        let programme = self.programme();
        let day_near =
            |ms, days| programme.day_on(Zone::UTC.date(Instant::clamped(ms)).plus_days(days));
        let is_moved = item.follows.is_some() || item.random_within.is_some();
        let look_back =
            -SPREAD_DAYS - MOVED_DAYS * i64::from(is_moved || item.open_until.is_some());
        let still_open_from = range.open_at.map_or(1, |ms| match (item.open_days, item.open_for) {
            (Some(days), _) => day_near(ms, look_back) - days,
            (_, Some(length)) => day_near(ms - length.ms(), look_back),
            _ => item.open_until.map_or(i64::MAX, |_| day_near(ms, look_back)),
        });
        let days = item.days(programme.days);
        let first = still_open_from
            .max(day_near(range.span.start, look_back))
            .max(*days.start())
            .max(*in_force.start());
        let last = day_near(range.span.end, SPREAD_DAYS).min(*days.end()).min(*in_force.end());
        self.dates_of(item, first..=last, range.order).filter_map(move |(day, date)| {
            let placed = self.placer.place(item, day, date)?;
            let position = placed.position();
            range.includes(&position, placed.window_end).then_some(Occurrence { position, placed })
        })
    }

    /// The days among `days` on which `item` happens, with their dates.
    fn dates_of<'a>(
        &'a self,
        item: &'a ScheduleItem,
        days: RangeInclusive<i64>,
        order: Order,
    ) -> impl Iterator<Item = (i64, Date)> {
        let (origin, step) = (item.day.unwrap_or(1), item.every_days.unwrap_or(1));
        let (first, last) = days.into_inner();
        let stretches = &self.programme().stretches;
        let stretches =
            &stretches[..stretches.partition_point(|it| first <= last && it.first_day <= last)];
        let stretches = &stretches[stretches.partition_point(|it| it.last_day < first)..];
        order.arrange(stretches.iter()).flat_map(move |stretch| {
            let nth = move |n| (origin + n * step, stretch.date_of(origin + n * step));
            let repeats = (first.max(stretch.first_day) - origin + step - 1) / step
                ..=(last.min(stretch.last_day) - origin) / step;
            // Weekdays come round within seven repeats, so if none of those is allowed, none is.
            let is_ever_allowed = repeats.clone().take(7).any(|n| item.allows(nth(n).1));
            let repeats = order.arrange(repeats).take_while(move |_| is_ever_allowed);
            repeats.map(nth).filter(|(_, date)| item.allows(*date))
        })
    }
}

struct Occurrence<'a> {
    position: Position,
    placed: Placed<'a>,
}

/// What is left of one item's occurrences. The greatest is the one that comes first.
struct Next<'a, I> {
    first: Occurrence<'a>,
    rest: Box<I>,
    order: Order,
}

impl<'a, I: Iterator<Item = Occurrence<'a>>> Next<'a, I> {
    fn of(mut rest: Box<I>, order: Order) -> Option<Self> {
        Some(Self { first: rest.next()?, rest, order })
    }
}

impl<I> Ord for Next<'_, I> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.order.compare(&other.first.position, &self.first.position)
    }
}

impl<I> PartialOrd for Next<'_, I> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<I> PartialEq for Next<'_, I> {
    fn eq(&self, other: &Self) -> bool {
        self.first.position == other.first.position
    }
}

impl<I> Eq for Next<'_, I> {}
