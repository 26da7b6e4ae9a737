//! The wall times that an RRULE gives, leaving COUNT and UNTIL aside. Each period (a year, month, week or
//! day) is worked out by itself, so the answer is the same from whichever period one begins.

use jiff::{
    SignedDuration, Span,
    civil::{Date, DateTime, Time, Weekday},
};

use super::Budget;
use crate::domain::Invalid;

/// The calendar repeats after this many years, so a search that has found nothing by then gives up.
const CYCLE_YEARS: i16 = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Frequency {
    Yearly,
    Monthly,
    Weekly,
    Daily,
    Hourly,
    Minutely,
    Secondly,
}

/// What becomes of a day that its month lacks, by RFC 7529.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    Omit,
    Backward,
    Forward,
}

/// Each list is sorted, and empty if the rule lacks that part. A negative number counts from the end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub frequency: Frequency,
    pub interval: i64,
    pub week_start: Weekday,
    pub months: Vec<i16>,
    pub week_numbers: Vec<i16>,
    pub year_days: Vec<i16>,
    pub month_days: Vec<i16>,
    /// Each with its number in the month or year, or 0 for every one.
    pub weekdays: Vec<(i16, Weekday)>,
    pub hours: Vec<i16>,
    pub minutes: Vec<i16>,
    pub seconds: Vec<i16>,
    pub positions: Vec<i16>,
    pub skip: Skip,
}

/// A week belongs to the year that has its fourth day.
struct Week {
    year: i16,
    number: i16,
    weeks_in_year: i16,
}

/// Whether `list` is empty or names the `number`th of `count` things, from either end.
fn allows(list: &[i16], number: i16, count: i16) -> bool {
    list.is_empty()
        || list.binary_search(&number).is_ok()
        || list.binary_search(&(number - count - 1)).is_ok()
}

/// The date's number in its month, and how many days that has.
fn in_month(date: Date) -> (i16, i16) {
    (date.day().into(), date.days_in_month().into())
}

fn in_year(date: Date) -> (i16, i16) {
    (date.day_of_year(), date.days_in_year())
}

/// For the `day`th of `days`: which of its weekday's dates it is, and how many there are.
fn nth((day, days): (i16, i16)) -> (i16, i16) {
    ((day + 6) / 7, (day + 6) / 7 + (days - day) / 7)
}

fn plus_days(date: Date, days: i64) -> Option<Date> {
    date.checked_add(SignedDuration::from_hours(days * 24)).ok()
}

fn days_between(from: Date, to: Date) -> i64 {
    to.duration_since(from).as_hours() / 24
}

impl Pattern {
    /// Visits the wall times from `start` on, in order, until `visit` returns false or they run out.
    /// It passes over the periods before the one that has `near`, however many those are.
    pub fn expand(
        &self,
        start: DateTime,
        near: DateTime,
        budget: &mut Budget,
        mut visit: impl FnMut(DateTime) -> bool,
    ) -> Result<(), Invalid> {
        budget.spend(20)?;
        let pattern = self.clone().completed_from(start);
        let times = pattern.times_of_day();
        if !pattern.is_ever_on_step(start, &times) {
            return Ok(());
        }
        let near = near.max(start);
        let (mut last_found, mut empty_periods, mut effort) = (near.year(), 0, 0);
        // SKIP can put a date in the next period, which may have it too.
        let (moves_dates, mut latest) = (pattern.moves_dates(), DateTime::MIN);
        let first_period = pattern.period_of(start.date(), near.date()) - i64::from(moves_dates);
        for number in first_period.max(0).. {
            let Some((first, length)) = pattern.period(start.date(), number) else { break };
            let all = std::iter::successors(Some(first), |date| date.tomorrow().ok()).take(length);
            let mut dates: Vec<_> = all.clone().filter(|date| pattern.allows_date(*date)).collect();
            if moves_dates {
                let months = all.filter(|date| date.day() == 1);
                dates.extend(months.flat_map(|month| pattern.moved_dates(month)));
                dates.sort_unstable();
                dates.dedup();
            }
            empty_periods += 1;
            for wall in pattern
                .chosen(&dates, &times)
                .filter(|wall| *wall >= start && pattern.is_on_step(start, *wall))
            {
                if wall <= latest {
                    continue;
                }
                (last_found, empty_periods, latest) = (first.year(), 0, wall);
                budget.spend(1)?;
                if !visit(wall) {
                    return Ok(());
                }
            }
            // A step of the budget is worth about eight dates, or sixty-four times of day.
            effort += 8 * length + if empty_periods > 0 { dates.len() * times.len() } else { 0 };
            budget.spend((effort / 64) as u64)?;
            effort %= 64;
            if first.year() - last_found > CYCLE_YEARS && empty_periods > i32::from(CYCLE_YEARS) {
                break;
            }
        }
        Ok(())
    }

    /// Fills in what the rule leaves to its start, such as the day of the month.
    pub fn completed_from(mut self, start: DateTime) -> Self {
        let or =
            |list: &mut Vec<i16>, own: i8| list.extend(list.is_empty().then_some(i16::from(own)));
        if self.year_days.is_empty() && self.month_days.is_empty() && self.weekdays.is_empty() {
            if self.frequency == Frequency::Weekly || !self.week_numbers.is_empty() {
                self.weekdays.push((0, start.weekday()));
            } else if self.frequency <= Frequency::Monthly {
                or(&mut self.month_days, start.day());
                if self.frequency == Frequency::Yearly {
                    or(&mut self.months, start.month());
                }
            }
        }
        if self.frequency < Frequency::Hourly {
            or(&mut self.hours, start.hour());
        }
        if self.frequency < Frequency::Minutely {
            or(&mut self.minutes, start.minute());
        }
        or(&mut self.seconds, start.second());
        self
    }

    fn times_of_day(&self) -> Vec<Time> {
        let or_all = |list: &[i16], count| -> Vec<i8> {
            (0..count)
                .filter(|number| list.is_empty() || list.contains(&(*number).into()))
                .collect()
        };
        let (minutes, seconds, mut times) =
            (or_all(&self.minutes, 60), or_all(&self.seconds, 60), Vec::new());
        for hour in or_all(&self.hours, 24) {
            for minute in &minutes {
                times.extend(
                    seconds.iter().map(|second| jiff::civil::time(hour, *minute, *second, 0)),
                );
            }
        }
        times
    }

    /// For a rule that repeats within a day: how many of its units a day has, and which `time` is in.
    fn unit_of(&self, time: Time) -> Option<(i64, i64)> {
        match self.frequency {
            Frequency::Hourly => Some((24, time.hour().into())),
            Frequency::Minutely | Frequency::Secondly => {
                Some((1440, i64::from(time.hour()) * 60 + i64::from(time.minute())))
            }
            _ => None,
        }
    }

    /// Whether `wall` is a whole number of intervals from `start`. Longer periods see to that themselves.
    fn is_on_step(&self, start: DateTime, wall: DateTime) -> bool {
        let units = self.unit_of(start.time()).zip(self.unit_of(wall.time()));
        units.is_none_or(|((a_day, first), (_, unit))| {
            (days_between(start.date(), wall.date()) * a_day + unit - first) % self.interval == 0
        })
    }

    fn is_ever_on_step(&self, start: DateTime, times: &[Time]) -> bool {
        let Some((a_day, first)) = self.unit_of(start.time()) else { return true };
        let (mut divisor, mut rest) = (a_day, self.interval);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        times
            .iter()
            .filter_map(|time| self.unit_of(*time))
            .any(|(_, unit)| (unit - first) % divisor == 0)
    }

    /// The number of the last period that begins by `date`, where the one that has `start` is 0.
    fn period_of(&self, start: Date, date: Date) -> i64 {
        let years = i64::from(date.year() - start.year());
        match self.frequency {
            Frequency::Yearly if self.has_years_of_weeks() => {
                let year = self.week_of(date).map_or(date.year(), |week| week.year);
                i64::from(year - self.first_year_of_weeks(start)) / self.interval
            }
            Frequency::Yearly => years / self.interval,
            Frequency::Monthly => {
                (years * 12 + i64::from(date.month() - start.month())) / self.interval
            }
            Frequency::Weekly => {
                (days_between(start, date) + i64::from(start.weekday().since(self.week_start)))
                    / (7 * self.interval)
            }
            Frequency::Daily => days_between(start, date) / self.interval,
            _ => days_between(start, date),
        }
    }

    /// A period's first date and its number of dates. `None` past the end of the calendar.
    fn period(&self, start: Date, number: i64) -> Option<(Date, usize)> {
        let units = number * self.interval;
        let plus_months =
            |date: Date, months| date.checked_add(Span::new().try_months(months).ok()?).ok();
        let (first, length) = match self.frequency {
            Frequency::Yearly if self.has_years_of_weeks() => {
                let year =
                    i16::try_from(i64::from(self.first_year_of_weeks(start)) + units).ok()?;
                let (first, next) = (self.start_of_week_1(year)?, self.start_of_week_1(year + 1)?);
                (first, days_between(first, next).try_into().ok()?)
            }
            Frequency::Yearly => {
                plus_months(start.first_of_year(), units * 12).map(|it| (it, it.days_in_year()))?
            }
            Frequency::Monthly => plus_months(start.first_of_month(), units)
                .map(|it| (it, it.days_in_month().into()))?,
            Frequency::Weekly => (
                plus_days(start, units * 7 - i64::from(start.weekday().since(self.week_start)))?,
                7,
            ),
            Frequency::Daily => (plus_days(start, units)?, 1),
            _ => (plus_days(start, number)?, 1),
        };
        Some((first, length.unsigned_abs().into()))
    }

    /// With BYWEEKNO, a year runs from its week 1 to the next year's, so that no week is split.
    fn has_years_of_weeks(&self) -> bool {
        !self.week_numbers.is_empty()
    }

    /// That of the week that has `start`, if the rule names that week.
    fn first_year_of_weeks(&self, start: Date) -> i16 {
        self.week_of(start).filter(|week| self.allows_week(week)).map_or(start.year(), |it| it.year)
    }

    /// It is the week that has 4 January.
    fn start_of_week_1(&self, year: i16) -> Option<Date> {
        let fourth = Date::new(year, 1, 4).ok()?;
        plus_days(fourth, (-fourth.weekday().since(self.week_start)).into())
    }

    fn week_of(&self, date: Date) -> Option<Week> {
        let fourth_day = plus_days(date, 3 - i64::from(date.weekday().since(self.week_start)))?;
        let (number, weeks_in_year) = nth(in_year(fourth_day));
        Some(Week { year: fourth_day.year(), number, weeks_in_year })
    }

    fn allows_week(&self, week: &Week) -> bool {
        allows(&self.week_numbers, week.number, week.weeks_in_year)
    }

    /// Only a rule that names days of the month within months or years can name one that there is not.
    fn moves_dates(&self) -> bool {
        self.skip != Skip::Omit
            && self.frequency <= Frequency::Monthly
            && self.year_days.is_empty()
            && self.week_numbers.is_empty()
    }

    /// Where SKIP puts the days that the rule names and that the month from `first` lacks. BYDAY applies after that.
    fn moved_dates(&self, first: Date) -> impl Iterator<Item = Date> {
        let (length, forward) = (i16::from(first.days_in_month()), self.skip == Skip::Forward);
        let is_named = allows(&self.months, first.month().into(), 12);
        let lacking = self.month_days.iter().filter(move |day| is_named && day.abs() > length);
        // One that is counted back from the end is missing before the 1st.
        let before_gap = move |day: &i16| if *day > 0 { i64::from(length) - 1 } else { -1 };
        let moved =
            lacking.filter_map(move |day| plus_days(first, before_gap(day) + i64::from(forward)));
        moved.filter(|date| self.allows_weekday(*date))
    }

    fn allows_weekday(&self, date: Date) -> bool {
        let is_weekday = |(number, weekday): &(i16, Weekday)| {
            let counts_in_year = self.frequency == Frequency::Yearly && self.months.is_empty();
            *weekday == date.weekday()
                && (*number == 0 || {
                    let (nth, count) =
                        nth(if counts_in_year { in_year(date) } else { in_month(date) });
                    allows(&[*number], nth, count)
                })
        };
        self.weekdays.is_empty() || self.weekdays.iter().any(is_weekday)
    }

    fn allows_date(&self, date: Date) -> bool {
        allows(&self.months, date.month().into(), 12)
            && (self.month_days.is_empty()
                || allows(&self.month_days, in_month(date).0, in_month(date).1))
            && (self.year_days.is_empty()
                || allows(&self.year_days, in_year(date).0, in_year(date).1))
            && self.allows_weekday(date)
            && (self.week_numbers.is_empty()
                || self.week_of(date).is_some_and(|it| self.allows_week(&it)))
    }

    /// A period's times on its dates, or those of them that BYSETPOS picks.
    fn chosen<'a>(
        &self,
        dates: &'a [Date],
        times: &'a [Time],
    ) -> impl Iterator<Item = DateTime> + 'a {
        let count = dates.len() * times.len();
        let index = |position: &i16| {
            let distance = usize::from(position.unsigned_abs());
            if *position > 0 {
                Some(distance - 1).filter(|index| *index < count)
            } else {
                count.checked_sub(distance)
            }
        };
        let picked: std::collections::BTreeSet<_> =
            self.positions.iter().filter_map(index).collect();
        let all = 0..if self.positions.is_empty() { count } else { 0 };
        all.chain(picked)
            .map(|index| dates[index / times.len()].to_datetime(times[index % times.len()]))
    }
}
