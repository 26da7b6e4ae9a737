//! When a schedule's items happen. They belong to programme days and not to instants, so this is worked
//! out at each read. The work follows the span that is asked for, however far into the programme that is.

#[cfg(test)]
mod tests;

use std::{
    cmp::Ordering,
    collections::{BinaryHeap, HashSet},
    iter,
    ops::RangeInclusive,
    sync::Arc,
};

use super::schedule_item::ScheduleItem;
use crate::domain::{
    Date, Entry, Instant, Order, Position, Range, Template, TimelineHead, Zone,
    time::wall_clock::WallClock, timeline::programme::Programme,
};

/// In any zone and with any day start, a day's times are on UTC dates no further than this from it.
const SPREAD_DAYS: i64 = 2;

/// A timeline's schedule for one user.
pub struct Schedule {
    programme: Programme,
    wall_clock: WallClock,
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
        Some(Self { programme, wall_clock, templates: templates.collect(), own: head.schedule })
    }

    /// Every occurrence in `range`, in its order, each worked out only when it is taken.
    pub fn occurrences<'a>(&'a self, range: &'a Range) -> impl Iterator<Item = Entry> + 'a {
        let streams =
            self.items().map(|(item, days)| Box::new(self.occurrences_of(item, days, range)));
        let mut next: BinaryHeap<_> =
            streams.filter_map(|rest| Next::of(rest, range.order)).collect();
        iter::from_fn(move || {
            let Next { first, rest, .. } = next.pop()?;
            next.extend(Next::of(rest, range.order));
            let Occurrence { position, item, until } = first;
            Some(Entry {
                until,
                title: item.title.clone(),
                data: item.data.clone().unwrap_or_default(),
                day: position.day,
                ..Entry::new(position.id, position.at)
            })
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
        range: &'a Range,
    ) -> impl Iterator<Item = Occurrence<'a>> {
        let day_near =
            |ms, days| self.programme.day_on(Zone::UTC.date(Instant::clamped(ms)).plus_days(days));
        let still_open_from = range.open_at.map_or(1, |ms| {
            item.open_days.map_or(i64::MAX, |open| day_near(ms, -SPREAD_DAYS) - open)
        });
        let days = item.days(self.programme.days);
        let first = still_open_from
            .max(day_near(range.span.start, -SPREAD_DAYS))
            .max(*days.start())
            .max(*in_force.start());
        let last = day_near(range.span.end, SPREAD_DAYS).min(*days.end()).min(*in_force.end());
        self.dates_of(item, first..=last, range.order).filter_map(move |(day, date)| {
            let at = Instant::from_ms(self.wall_clock.first_reaches(date, item.time)).ok()?;
            let position = Position { day: Some(day), ..Position::new(at, item.id.clone()) };
            let last_open_date =
                item.open_days.and_then(|open| self.programme.date_of(day + open - 1));
            let until = last_open_date.map(|date| {
                Instant::clamped(self.wall_clock.first_reaches(date.plus_days(1), None))
            });
            // An open pause keeps it open, with no end yet.
            let end = item.open_days.map(|_| until.unwrap_or(Instant::MAX));
            range.includes(&position, end).then_some(Occurrence { position, item, until })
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
        let stretches = &self.programme.stretches;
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
    item: &'a ScheduleItem,
    until: Option<Instant>,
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
