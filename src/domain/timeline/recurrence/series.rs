//! A rule placed in a zone: the instants at which it fires, before any exception.

use std::{collections::BTreeSet, ops::Range};

use jiff::civil::DateTime;

use super::{Budget, rule::Rule};
use crate::domain::{Instant, Invalid, Order, Zone, refuse};

const DAY_MS: i64 = 86_400_000;

pub struct Series<'a> {
    pub rule: &'a Rule,
    pub zone: &'a Zone,
    /// Always an occurrence, and the first that COUNT counts, whether or not it fits the rule.
    pub first: Instant,
    /// The wall time that `first` stands for. They differ if that fell in a gap.
    pub wall: DateTime,
    pub all_day: bool,
}

/// How many of a series' instants are wanted.
#[derive(Clone, Copy)]
pub struct Most {
    pub count: usize,
    /// In rising order, the first at or after this is the last that is wanted.
    pub until: Option<Instant>,
}

impl From<usize> for Most {
    fn from(count: usize) -> Self {
        Self { count, until: None }
    }
}

impl Series<'_> {
    /// The first `wanted` instants of `span` in `order`, leaving out those that are `skipped`.
    pub fn instants(
        &self,
        span: Range<i64>,
        order: Order,
        wanted: impl Into<Most>,
        skipped: &impl Fn(Instant) -> bool,
        budget: &mut Budget,
    ) -> Result<BTreeSet<Instant>, Invalid> {
        let (wanted, end) = (wanted.into(), span.end.min(self.until_ms() + 1));
        let span = span.start.max(self.first.ms())..end;
        if order == Order::Asc || self.rule.count().is_some() {
            return self.scan(span, order, wanted, skipped, budget);
        }
        // Rules only run forwards, so look back over ever longer stretches.
        let mut stretch = DAY_MS;
        loop {
            let start = span.start.max(span.end - stretch);
            let found = self.scan(start..span.end, order, wanted, skipped, budget)?;
            if found.len() == wanted.count || start == span.start {
                return Ok(found);
            }
            stretch *= 6;
        }
    }

    /// No occurrence is later than this. It is the last one itself if the rule has a COUNT.
    pub fn end(&self, budget: &mut Budget) -> Result<Instant, Invalid> {
        if self.rule.count().is_none() {
            return Ok(Instant::clamped(self.until_ms()));
        }
        let last = self.instants(Instant::ALL, Order::Desc, 1, &|_| false, budget)?;
        Ok(last.last().copied().unwrap_or(self.first))
    }

    /// As [`Self::end`], but a COUNT is only followed to its end while the budget can spare that.
    pub fn end_or_later(&self, budget: &mut Budget) -> Result<Instant, Invalid> {
        match self.rule.count() {
            Some(count) if !budget.can_spare(count.into()) => {
                // A day more allows for any change of the clocks.
                let counted_ms = self.rule.even_step_ms().map_or(i64::MAX, |step_ms| {
                    step_ms
                        .saturating_mul(count.into())
                        .saturating_add(self.first.ms().max(0) + DAY_MS)
                });
                Ok(Instant::clamped(self.until_ms().min(counted_ms)))
            }
            _ => self.end(budget),
        }
    }

    /// The first wall time from the start on that fits the rule. A rule that has none is refused.
    pub fn first_match(&self, budget: &mut Budget) -> Result<DateTime, Invalid> {
        if self.until_ms() < self.first.ms() {
            refuse!("the rule's UNTIL is before the entry starts");
        }
        self.rule
            .first(self.wall, 1, budget)?
            .pop()
            .ok_or_else(|| Invalid::new("the rule never matches a date"))
    }

    fn until_ms(&self) -> i64 {
        self.rule.until_ms(self.zone, self.all_day).unwrap_or(i64::MAX).min(Instant::MAX.ms())
    }

    fn scan(
        &self,
        span: Range<i64>,
        order: Order,
        Most { count: wanted, until }: Most,
        skipped: &impl Fn(Instant) -> bool,
        budget: &mut Budget,
    ) -> Result<BTreeSet<Instant>, Invalid> {
        // A set, because a time in a gap moves forward: out of order, or onto another occurrence.
        let mut found = BTreeSet::new();
        if span.is_empty() {
            return Ok(found);
        }
        if span.contains(&self.first.ms()) && !skipped(self.first) {
            found.insert(self.first);
        }
        // COUNT can only be followed from the start. Otherwise leave room for the longest gap.
        let mut remaining = self.rule.count().map(|count| count - 1);
        let near = if remaining.is_some() {
            self.wall
        } else {
            self.zone.wall(Instant::clamped(span.start - DAY_MS))
        };
        self.rule.expand(self.wall, near, budget, |wall| {
            if wall == self.wall {
                return true;
            }
            if remaining == Some(0) {
                return false;
            }
            remaining = remaining.map(|count| count - 1);
            let Ok(instant) = self.zone.resolve(wall) else { return false };
            if span.contains(&instant.ms()) && !skipped(instant) {
                found.insert(instant);
            }
            if found.len() > wanted {
                if order == Order::Asc {
                    found.pop_last()
                } else {
                    found.pop_first()
                };
            }
            let last_needed = found.last().filter(|_| found.len() == wanted);
            let first_beyond = until.and_then(|until| found.range(until..).next());
            let last_needed = first_beyond.or(last_needed).filter(|_| order == Order::Asc);
            let past_ms = instant.ms() - last_needed.map_or(span.end, |last| last.ms());
            // After a time in a gap, the next may be earlier, by up to a day.
            past_ms < if self.zone.wall(instant) == wall { 0 } else { DAY_MS }
        })?;
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Skipping ahead and looking back must give what expanding from the very start gives.
    #[test]
    fn any_window_matches_the_whole_series() {
        let rules = [
            "FREQ=MINUTELY;INTERVAL=25",
            "FREQ=HOURLY;INTERVAL=5;BYDAY=SA,SU",
            "FREQ=HOURLY;BYMINUTE=0,30;BYHOUR=1,2,3",
            "FREQ=DAILY",
            "FREQ=DAILY;INTERVAL=3;BYHOUR=0,2,23",
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,TU;WKST=SU",
            "FREQ=WEEKLY;INTERVAL=3;BYDAY=MO,TH,SU;BYSETPOS=2",
            "FREQ=MONTHLY",
            "FREQ=MONTHLY;INTERVAL=5;BYMONTHDAY=-1,15",
            "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
            "FREQ=YEARLY",
            "FREQ=YEARLY;INTERVAL=2;BYWEEKNO=1,53;BYDAY=MO,SU",
            "FREQ=YEARLY;BYMONTH=3,10;BYDAY=-1SU",
        ];
        let zones = ["Europe/Berlin", "Australia/Lord_Howe", "America/Havana", "Pacific/Apia"];
        let starts =
            ["2027-03-27T02:30", "2011-12-27T00:30", "2028-02-29T09:00", "2027-10-31T02:00"];
        let mut random = fastrand::Rng::with_seed(4);
        for (text, start) in rules.into_iter().flat_map(|rule| starts.map(|start| (rule, start))) {
            let (rule, wall): (Rule, DateTime) = (text.parse().unwrap(), start.parse().unwrap());
            let zone: Zone = random.choice(zones).unwrap().parse().unwrap();
            let series = Series {
                rule: &rule,
                zone: &zone,
                first: zone.resolve(wall).unwrap(),
                wall,
                all_day: false,
            };
            let mut whole = BTreeSet::from([series.first]);
            let collect = |wall| {
                whole.insert(zone.resolve(wall).unwrap());
                whole.len() < 300
            };
            rule.expand(wall, wall, &mut Budget::default(), collect).unwrap();
            let whole: Vec<_> =
                whole.into_iter().filter(|instant| *instant >= series.first).collect();
            for _ in 0..10 {
                let (low, wanted) = (random.usize(..200), random.usize(1..20));
                let high = low + random.usize(..50);
                let span = whole[low].ms()..whole[high].ms();
                let (inside, taken) = (&whole[low..high], wanted.min(high - low));
                for (order, expected) in
                    [(Order::Asc, &inside[..taken]), (Order::Desc, &inside[inside.len() - taken..])]
                {
                    let found = series.instants(
                        span.clone(),
                        order,
                        wanted,
                        &|_| false,
                        &mut Budget::default(),
                    );
                    assert!(
                        found.unwrap().iter().eq(expected),
                        "{text} from {start} in {zone}: {span:?} {order:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn an_old_endless_rule_costs_only_its_window() {
        let zone: Zone = "Europe/Berlin".parse().unwrap();
        // Every occurrence of the second lies in a gap.
        for (rule, steps) in [("FREQ=DAILY", 200), ("FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU", 3000)] {
            let (rule, wall) = (rule.parse().unwrap(), "1990-03-25T02:30".parse().unwrap());
            let series = Series {
                rule: &rule,
                zone: &zone,
                first: zone.resolve(wall).unwrap(),
                wall,
                all_day: false,
            };
            for order in [Order::Asc, Order::Desc] {
                let found = series.instants(
                    1_803_859_200_000..4_000_000_000_000,
                    order,
                    10,
                    &|_| false,
                    &mut Budget(steps),
                );
                assert_eq!(found.unwrap().len(), 10);
            }
        }
    }
}
