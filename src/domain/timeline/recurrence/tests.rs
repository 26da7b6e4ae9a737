//! Random rules against an expander that asks of each day in turn whether the rule has it.

use fastrand::Rng;
use jiff::{
    ToSpan,
    civil::{Date, DateTime, Weekday, date},
};

use super::{Budget, rule::Rule, series::Series};
use crate::domain::{Order, Zone};

const NAMES: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

#[derive(Default)]
struct PlainRule {
    frequency: &'static str,
    interval: i64,
    months: Vec<i64>,
    weeks: Vec<i64>,
    month_days: Vec<i64>,
    weekdays: Vec<(i64, usize)>,
    hours: Vec<i64>,
    positions: Vec<i64>,
}

impl PlainRule {
    fn random(random: &mut Rng) -> Self {
        let frequency =
            ["YEARLY", "MONTHLY", "WEEKLY", "DAILY", "HOURLY", "MINUTELY"][random.usize(..6)];
        let mut some = |is_allowed: bool, from: &[i64]| -> Vec<i64> {
            let count = if is_allowed && random.u8(..3) == 0 { random.usize(1..4) } else { 0 };
            (0..count).map(|_| from[random.usize(..from.len())]).collect()
        };
        let weeks = some(frequency == "YEARLY", &[1, 2, 20, 52, 53, -1]);
        let mut rule = Self {
            frequency,
            months: some(true, &[1, 2, 3, 6, 12]),
            month_days: some(frequency != "WEEKLY", &[1, 13, 29, 31, -1, -9]),
            hours: some(true, &[0, 9, 10, 23]),
            positions: some(!["HOURLY", "MINUTELY"].contains(&frequency), &[1, 2, 5, -1, -2]),
            weeks,
            ..Self::default()
        };
        let is_numbered = ["YEARLY", "MONTHLY"].contains(&frequency) && rule.weeks.is_empty();
        for _ in 0..random.usize(..4) {
            let number = if is_numbered { [0, 0, 1, 2, 5, -1, -5][random.usize(..7)] } else { 0 };
            rule.weekdays.push((number, random.usize(..7)));
        }
        rule.interval = if frequency == "MINUTELY" {
            [30, 90, 250][random.usize(..3)]
        } else {
            random.i64(1..4)
        };
        rule
    }

    fn text(&self) -> String {
        let list = |numbers: &[i64]| numbers.iter().map(i64::to_string).collect::<Vec<_>>();
        let weekday = |(number, day): &(i64, usize)| {
            format!("{number}{}", NAMES[*day]).trim_start_matches('0').to_owned()
        };
        let parts = [
            ("BYMONTH", list(&self.months)),
            ("BYWEEKNO", list(&self.weeks)),
            ("BYMONTHDAY", list(&self.month_days)),
            ("BYDAY", self.weekdays.iter().map(weekday).collect()),
            ("BYHOUR", list(&self.hours)),
            ("BYSETPOS", list(&self.positions)),
        ];
        let parts = parts
            .iter()
            .filter(|it| !it.1.is_empty())
            .map(|(name, items)| format!(";{name}={}", items.join(",")));
        format!(
            "FREQ={};INTERVAL={}{}",
            self.frequency,
            self.interval,
            parts.collect::<Vec<_>>().concat()
        )
    }

    fn has_day(&self, start: Date, day: Date) -> bool {
        let has = |list: &[i64], forwards: i64, backwards: i64| {
            list.is_empty() || list.contains(&forwards) || list.contains(&backwards)
        };
        let is_in_year = self.frequency == "YEARLY" && self.months.is_empty();
        let alike = |step: i64| {
            let shares = |other: &Date| {
                other.year() == day.year() && (is_in_year || other.month() == day.month())
            };
            day.series(step.weeks()).take_while(shares).map(|_| step).sum::<i64>()
        };
        let is_weekday = |(number, index): &(i64, usize)| {
            Weekday::Monday.cycle_forward().nth(*index) == Some(day.weekday())
                && (*number == 0 || [-alike(-1), -alike(1)].contains(number))
        };
        let week = day.iso_week_date();
        let names_no_day = self.month_days.is_empty() && self.weekdays.is_empty();
        let is_like_start = match self.frequency {
            "WEEKLY" => day.weekday() == start.weekday(),
            "YEARLY" if !self.weeks.is_empty() => day.weekday() == start.weekday(),
            "YEARLY" => {
                day.day() == start.day()
                    && (!self.months.is_empty() || day.month() == start.month())
            }
            "MONTHLY" => day.day() == start.day(),
            _ => true,
        };
        has(&self.months, day.month().into(), 0)
            && has(&self.weeks, week.week().into(), (week.week() - week.weeks_in_year() - 1).into())
            && has(&self.month_days, day.day().into(), (day.day() - day.days_in_month() - 1).into())
            && (self.weekdays.is_empty() || self.weekdays.iter().any(is_weekday))
            && (!names_no_day || is_like_start)
    }

    /// The wall times from `start` until `end`, which is a first of January that is a Monday.
    fn expand(&self, start: DateTime, end: Date) -> Vec<DateTime> {
        let origin = date(2024, 1, 1);
        let names_week_of = |day: Date| {
            let week = day.iso_week_date();
            let numbers = [week.week(), week.week() - week.weeks_in_year() - 1];
            numbers.iter().any(|number| self.weeks.contains(&(*number).into()))
        };
        let period = |wall: DateTime| {
            let minutes = wall.duration_since(origin.into()).as_mins();
            match self.frequency {
                "YEARLY" if names_week_of(wall.date()) => wall.date().iso_week_date().year().into(),
                "YEARLY" => wall.year().into(),
                "MONTHLY" => i64::from(wall.year()) * 12 + i64::from(wall.month()),
                "WEEKLY" => minutes / (7 * 1440),
                "DAILY" => minutes / 1440,
                "HOURLY" => minutes / 60,
                _ => minutes,
            }
        };
        let is_within_a_day = ["HOURLY", "MINUTELY"].contains(&self.frequency);
        let has_hour = |hour: &i8| {
            if self.hours.is_empty() {
                is_within_a_day || *hour == start.hour()
            } else {
                self.hours.contains(&(*hour).into())
            }
        };
        let minutes: Vec<_> = (0..60)
            .step_by(10)
            .filter(|minute| self.frequency == "MINUTELY" || *minute == start.minute())
            .collect();
        let mut walls = Vec::new();
        for day in origin
            .series(1.day())
            .take_while(|day| *day < end)
            .filter(|day| self.has_day(start.date(), *day))
        {
            let times = (0..24)
                .filter(has_hour)
                .flat_map(|hour| minutes.iter().map(move |minute| day.at(hour, *minute, 0, 0)));
            walls.extend(times.filter(|wall| (period(*wall) - period(start)) % self.interval == 0));
        }
        let picked = walls.chunk_by(|a, b| period(*a) == period(*b)).flat_map(|set| {
            let count = i64::try_from(set.len()).unwrap();
            let is_picked = move |number: i64| {
                self.positions.is_empty()
                    || self.positions.iter().any(|it| [number, number - count - 1].contains(it))
            };
            set.iter().zip(1..).filter(move |(_, number)| is_picked(*number)).map(|(wall, _)| *wall)
        });
        [start].into_iter().chain(picked.filter(|wall| *wall > start)).collect()
    }
}

/// The series of `rule` from `start`, in UTC, between two wall times.
fn series(rule: &str, start: DateTime, from: DateTime, to: DateTime) -> Vec<DateTime> {
    let (rule, zone): (Rule, _) = (rule.parse().unwrap(), &Zone::UTC);
    let series = Series {
        rule: &rule,
        zone,
        first: zone.resolve(start).unwrap(),
        wall: start,
        all_day: false,
    };
    let span = zone.resolve_ms(from)..zone.resolve_ms(to);
    let instants =
        series.instants(span, Order::Asc, usize::MAX, &|_| false, &mut Budget::default());
    instants.unwrap().into_iter().map(|instant| zone.wall(instant)).collect()
}

#[test]
fn random_rules_give_what_a_day_by_day_expander_does_wherever_the_query_starts() {
    let (mut random, end, mut found) = (Rng::with_seed(15), date(2029, 1, 1), 0);
    for _ in 0..150 {
        let rule = PlainRule::random(&mut random);
        let first_year = if rule.frequency.contains("HOUR") || rule.frequency == "MINUTELY" {
            2028
        } else {
            2024
        };
        let start = (date(first_year, 1, 1) + random.i64(0..330).days()).at(
            random.i8(0..24),
            10 * random.i8(0..6),
            0,
            0,
        );
        let (text, whole) = (rule.text(), rule.expand(start, end));
        for from in [start, start + random.i64(0..40_000).hours()] {
            let expected: Vec<_> = whole.iter().copied().filter(|wall| *wall >= from).collect();
            assert!(
                series(&text, start, from, end.into()) == expected,
                "{text} from {start}, asked from {from}"
            );
        }
        found += usize::from(whole.len() > 3);
    }
    assert!(found > 75, "most rules have occurrences");
}

#[test]
fn rules_that_expanders_often_get_wrong() {
    for (rule, start, expected) in [
        (
            "FREQ=MINUTELY;INTERVAL=30;BYDAY=MO;BYHOUR=9",
            "2027-03-01",
            ["2027-03-01T09:30", "2027-03-08T09:00", "2027-03-08T09:30"],
        ),
        (
            "FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=2",
            "2027-03-03",
            ["2027-03-10T09:00", "2027-03-17T09:00", "2027-03-24T09:00"],
        ),
        (
            "FREQ=YEARLY;BYWEEKNO=20",
            "2027-05-17",
            ["2028-05-15T09:00", "2029-05-14T09:00", "2030-05-13T09:00"],
        ),
        (
            "FREQ=MONTHLY;BYDAY=-5TU",
            "2027-03-02",
            ["2027-06-01T09:00", "2027-08-03T09:00", "2027-11-02T09:00"],
        ),
        (
            "FREQ=YEARLY;BYYEARDAY=-1,60",
            "2027-03-01",
            ["2027-12-31T09:00", "2028-02-29T09:00", "2028-12-31T09:00"],
        ),
    ] {
        let start = start.parse::<Date>().unwrap().at(9, 0, 0, 0);
        let found = series(rule, start, start, start + 4.years());
        assert_eq!(found[1..4], expected.map(|wall| wall.parse::<DateTime>().unwrap()), "{rule}");
    }
}

#[test]
fn skip_moves_a_day_that_its_month_lacks_wherever_the_query_starts() {
    for (rule, expected) in [
        ("MONTHLY;SKIP=OMIT", "2027-01-31 2027-03-31 2027-05-31"),
        ("MONTHLY;SKIP=BACKWARD", "2027-01-31 2027-02-28 2027-03-31 2027-04-30"),
        ("MONTHLY;SKIP=FORWARD", "2027-01-31 2027-03-01 2027-03-31 2027-05-01"),
        ("MONTHLY;SKIP=FORWARD;INTERVAL=3", "2027-01-31 2027-05-01 2027-07-31 2027-10-31"),
        ("YEARLY;SKIP=FORWARD", "2012-02-29 2013-03-01 2014-03-01 2015-03-01 2016-02-29"),
        ("YEARLY;SKIP=BACKWARD;BYMONTH=2,4", "2028-01-31 2028-02-29 2028-04-30 2029-02-28"),
        ("MONTHLY;SKIP=FORWARD;BYMONTHDAY=1,31", "2027-01-31 2027-02-01 2027-03-01 2027-03-31"),
        ("MONTHLY;SKIP=BACKWARD;BYMONTHDAY=28,30", "2027-01-30 2027-02-28 2027-03-28"),
        ("MONTHLY;SKIP=BACKWARD;BYMONTHDAY=-31", "2027-01-01 2027-01-31 2027-03-01 2027-03-31"),
        ("MONTHLY;SKIP=FORWARD;BYMONTHDAY=-30", "2027-01-02 2027-02-01 2027-03-02 2027-04-01"),
        ("MONTHLY;SKIP=FORWARD;BYMONTHDAY=31;BYDAY=MO", "2027-01-31 2027-03-01 2027-05-31"),
        ("MONTHLY;SKIP=BACKWARD;BYMONTHDAY=15,31;BYSETPOS=-1", "2027-01-31 2027-02-28"),
        ("DAILY;SKIP=BACKWARD;BYMONTHDAY=31", "2027-01-31 2027-03-31"),
    ] {
        let walls = expected.split(' ').map(|it| it.parse::<Date>().unwrap().at(9, 0, 0, 0));
        let walls: Vec<_> = walls.collect();
        let (rule, end) = (format!("RSCALE=GREGORIAN;FREQ={rule}"), walls[walls.len() - 1]);
        for (index, from) in walls.iter().enumerate() {
            assert_eq!(series(&rule, walls[0], *from, end + 1.hour()), walls[index..], "{rule}");
        }
        let counted = format!("{rule};COUNT={}", walls.len());
        assert_eq!(series(&counted, walls[0], walls[0], end + 9.years()), walls, "{counted}");
    }
}
