//! The days on which one item happens in one programme.

use std::ops::RangeInclusive;

use crate::domain::{
    Date, Order,
    timeline::{
        programme::{Programme, Stretch},
        schedule_item::ScheduleItem,
    },
};

/// One coming of an item.
#[derive(Clone, Copy)]
pub struct Repeat {
    /// 0 for the first. One that `weekdays` or a pause leaves out is counted too.
    pub number: i64,
    pub day: i64,
    pub date: Date,
}

#[derive(Clone, Copy)]
pub struct Repeats<'a> {
    pub item: &'a ScheduleItem,
    programme: &'a Programme,
    /// Below 1 if `fromEnd` reaches back past the start.
    first_day: i64,
    last_day: i64,
    step: Step,
}

#[derive(Clone, Copy)]
enum Step {
    /// Programme days, so a pause puts the later repeats off.
    Days(i64),
    /// Months of the calendar, each counted from the first so that none drifts. A pause skips those within it,
    /// even the first.
    Months { months: i64, first: Date },
}

impl<'a> Repeats<'a> {
    /// `None` if it counts from an end that there is not, or is monthly and an open pause comes before its first date.
    pub fn new(item: &'a ScheduleItem, programme: &'a Programme) -> Option<Self> {
        let (first_day, last_day) = item.days(programme.days)?.into_inner();
        let step = match item.every_months {
            Some(months) => Step::Months { months, first: programme.date_after(first_day - 1)? },
            None => Step::Days(item.every_days.unwrap_or(1)),
        };
        Some(Self { item, programme, first_day, last_day, step })
    }

    /// Those on `days`, in `order`.
    pub fn on(self, days: RangeInclusive<i64>, order: Order) -> impl Iterator<Item = Repeat> {
        let (first, last) = self.narrow(&days);
        let stretches = &self.programme.stretches;
        let stretches =
            &stretches[..stretches.partition_point(|it| first <= last && it.first_day <= last)];
        let stretches = &stretches[stretches.partition_point(|it| it.last_day < first)..];
        order.arrange(stretches.iter()).flat_map(move |&stretch| {
            let numbers = self.last_by(stretch, first.max(stretch.first_day) - 1) + 1
                ..=self.last_by(stretch, last.min(stretch.last_day));
            let nth = move |number| self.nth(stretch, number);
            // Weekdays come round within seven repeats, so if none of those is allowed, none is.
            let is_ever_allowed = numbers.clone().take(7).any(|n| self.item.allows(nth(n).date));
            let numbers = order.arrange(numbers).take_while(move |_| is_ever_allowed);
            numbers.map(nth).filter(move |it| self.item.allows(it.date))
        })
    }

    /// No fewer than there are on `days`.
    pub fn most_on(self, days: &RangeInclusive<i64>) -> i64 {
        let (first, last) = self.narrow(days);
        let pauses = i64::try_from(self.programme.stretches.len()).unwrap_or(0) - 1;
        match self.step {
            Step::Days(days) => (last - first).div_euclid(days) + 1,
            Step::Months { months, .. } => (last - first).div_euclid(28 * months) + 1 + pauses,
        }
    }

    /// The first, if it would lie before day 1 and so does not happen.
    pub fn before_the_start(self) -> Option<Repeat> {
        let day = Some(self.first_day).filter(|day| *day < 1)?;
        Some(Repeat { number: 0, day, date: self.programme.date_after(day - 1)? })
    }

    /// For an item that repeats by months: the date of the one after `repeat`, whether or not that happens.
    pub fn next_date(self, repeat: Repeat) -> Option<Date> {
        let Step::Months { months, first } = self.step else { return None };
        Some(first.plus_months((repeat.number + 1) * months))
    }

    fn narrow(self, days: &RangeInclusive<i64>) -> (i64, i64) {
        (self.first_day.max(*days.start()).max(1), self.last_day.min(*days.end()))
    }

    fn nth(self, stretch: Stretch, number: i64) -> Repeat {
        match self.step {
            Step::Days(days) => {
                let day = self.first_day + number * days;
                Repeat { number, day, date: stretch.date_of(day) }
            }
            Step::Months { months, first } => {
                let date = first.plus_months(number * months);
                Repeat { number, day: stretch.day_of(date), date }
            }
        }
    }

    /// The number of the last repeat that is not after `day`.
    fn last_by(self, stretch: Stretch, day: i64) -> i64 {
        match self.step {
            Step::Days(days) => (day - self.first_day).div_euclid(days),
            Step::Months { months, first } => {
                stretch.date_of(day).months_since(first).div_euclid(months)
            }
        }
    }
}
