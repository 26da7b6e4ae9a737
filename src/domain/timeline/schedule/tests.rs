//! The promises of a schedule, on random programmes and through random changes while the clock runs forward.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use fastrand::Rng;
use jiff::ToSpan;
use serde_json::{Value, json};

use super::Schedule;
use crate::domain::{
    Date, Entry, EntryId, Instant, Limit, Order, Range, Template, TemplateVersion, TimelineHead,
    UserTime,
    clock::now::tests::{changed_to, frozen},
    timeline::{
        pause::{Pause, PauseInput, ResumeInput},
        rollout::rolled_out,
        template::{TemplateContent, TemplateInput},
    },
    to_json,
};

const ZONES: [&str; 8] = [
    "Asia/Seoul",
    "Europe/Berlin",
    "America/Los_Angeles",
    "Pacific/Kiritimati",
    "Etc/GMT+12",
    "Australia/Lord_Howe",
    "America/Havana",
    "Asia/Kathmandu",
];
const DAYS: i64 = 20;

struct Patient {
    time: UserTime,
    head: TimelineHead,
    templates: Vec<Arc<Template>>,
}

fn parse<T: serde::de::DeserializeOwned>(json: &Value) -> T {
    serde_json::from_str(&json.to_string()).unwrap()
}

fn any_time(random: &mut Rng) -> String {
    format!("{:02}:{:02}", random.u8(..24), random.u8(..2) * 30)
}

fn template(random: &mut Rng, version: i64) -> Arc<Template> {
    let schedule = json!([
        {"id": "diary", "time": any_time(random), "everyDays": 1, "openDays": 2},
        {"id": "lesson", "time": any_time(random), "everyDays": 7},
        {"id": "start", "everyDays": 1},
        {"id": "wind", "time": any_time(random), "everyDays": 1, "follows": "bed-1h", "randomWithin": "12h", "openFor": "P3D"},
        {"id": "nudge", "time": any_time(random), "everyDays": 1, "follows": "bed+9h", "openUntil": any_time(random)},
    ]);
    let input: TemplateInput = parse(&json!({"days": DAYS, "schedule": schedule}));
    let TemplateContent { title, days, schedule } = input.resolve().unwrap();
    let (name, updated_at) = ("t".parse().unwrap(), Instant::MIN);
    Arc::new(Template { name, title, days, version, edition: version, updated_at, schedule })
}

impl Patient {
    fn enrol(random: &mut Rng) -> Self {
        let time = frozen(ZONES[random.usize(..ZONES.len())], "2027-03-08T00:00:00Z");
        let head = TimelineHead {
            start_date: Some(time.day().date.plus_days(random.i64(1..20))),
            days: Some(DAYS),
            template: Some("t".parse().unwrap()),
            template_versions: vec![TemplateVersion::from_day_one(1)],
            ..TimelineHead::empty(time.offset.user_id.clone(), "t".parse().unwrap())
        };
        Self { time, head, templates: vec![template(random, 1)] }
    }

    fn list(&self, range: &Range) -> Vec<Entry> {
        let schedule = Schedule::new(self.head.clone(), &self.templates, self.time.wall_clock());
        schedule.unwrap().occurrences(range).map(|it| it.entry()).collect()
    }

    fn during(&self, span: std::ops::Range<i64>) -> Vec<(Instant, EntryId, i64)> {
        let entries = self.list(&Range::new(span, Order::Asc, Limit::ONE, None));
        entries.into_iter().map(|entry| (entry.at, entry.id, entry.day.unwrap())).collect()
    }

    fn past(&self) -> Vec<(Instant, EntryId, i64)> {
        self.during(Instant::ALL.start..self.time.reading().ms() + 1)
    }

    fn wait(&mut self, ms: i64) {
        let later = self.time.reading().plus_ms(ms);
        self.time.offset = self.time.offset.clone().set_to(later, self.time.real).unwrap();
    }

    fn resume(&mut self) {
        self.head.pauses =
            parse::<ResumeInput>(&json!({})).apply(&self.head.pauses, &self.time).unwrap();
    }

    fn change_something(&mut self, random: &mut Rng) {
        let (today, mut routine) = (self.time.day().date, self.time.routine());
        // A pause or a rollout changes tomorrow, whose items `follows` can have put before midnight.
        let day = self.head.programme().unwrap().day_on(today);
        let has_tomorrow_begun = self.past().iter().any(|(.., of_day)| *of_day > day);
        match random.u8(..8) {
            3 | 5 if has_tomorrow_begun => {}
            0 | 1 => routine.days.zone = ZONES[random.usize(..ZONES.len())].parse().unwrap(),
            2 => routine.days.start = any_time(random).parse().unwrap(),
            6 | 7 => routine.times = parse(&json!({"bed": any_time(random)})),
            3 => {
                self.head.pauses =
                    parse::<PauseInput>(&json!({})).apply(&self.head.pauses, &self.time).unwrap();
            }
            4 => self.resume(),
            _ => {
                let previous = self.templates.last().unwrap();
                let next = template(random, previous.version + 1);
                if let Some(head) = rolled_out(&self.head, previous, &next, today) {
                    self.head = head;
                    self.templates.push(next);
                }
            }
        }
        self.time = changed_to(&self.time, routine);
    }
}

#[test]
fn each_days_item_happens_once_in_order_and_the_past_never_changes() {
    let mut random = Rng::with_seed(11);
    for case in 0..150 {
        let (mut patient, mut happened) = (Patient::enrol(&mut random), Vec::new());
        for step in 0..=60 {
            let before = patient.time.reading().ms();
            let longest = [1, 12, 100][random.usize(..3)];
            patient.wait(1_800_000 * if step == 60 { 48 * 60 } else { random.i64(0..longest) });
            happened.extend(patient.during(before + 1..patient.time.reading().ms() + 1));
            assert_eq!(patient.past(), happened, "case {case}: a span holds what the whole does");

            // The last step lets the programme end.
            if step < 59 {
                patient.change_something(&mut random);
            } else {
                patient.resume();
            }
            let past = patient.past();
            assert!(happened.iter().all(|it| past.contains(it)), "case {case}, step {step}");
            happened = past;
        }
        let mut days = BTreeMap::<_, Vec<_>>::new();
        for (_, id, day) in happened {
            days.entry(id.to_string()).or_default().push(day);
        }
        // A rollout can put the next day's before today's, if both are far from their own `time`.
        for id in ["wind", "nudge"] {
            days.get_mut(id).unwrap().sort_unstable();
        }
        let every_day: Vec<_> = (1..=DAYS).collect();
        assert_eq!(
            ["diary", "start", "wind", "nudge"].map(|id| &days[id]),
            [&every_day; 4],
            "case {case}"
        );
        assert_eq!(days["lesson"], [1, 8, 15], "case {case}");
    }
}

#[test]
fn backwards_and_overlapping_queries_agree_with_the_whole_list() {
    let mut random = Rng::with_seed(12);
    for case in 0..100 {
        let mut patient = Patient::enrol(&mut random);
        for _ in 0..20 {
            patient.wait(random.i64(0..150_000_000));
            patient.change_something(&mut random);
        }
        let whole = patient.list(&Range::new(Instant::ALL, Order::Asc, Limit::ONE, None));
        let at = patient.time.reading().plus_ms(-random.i64(0..500_000_000));
        let earlier = Range::new(Instant::ALL.start..at.ms(), Order::Desc, Limit::ONE, None);
        let before = whole.iter().rev().filter(|entry| entry.at < at);
        assert_eq!(
            to_json(&patient.list(&earlier)),
            to_json(&before.clone().collect::<Vec<_>>()),
            "case {case}"
        );
        let open: Vec<_> = before
            .filter(|it| it.until.map_or(it.id.as_str() == "diary", |end| end > at))
            .collect();
        let found = patient.list(&Range { open_at: Some(at.ms()), ..earlier });
        assert_eq!(to_json(&found), to_json(&open), "case {case}");
    }
}

/// Against a walk through every date, which knows only that each month has a last day.
#[test]
fn items_from_the_end_and_in_months_come_where_a_walk_through_the_calendar_puts_them() {
    let (mut random, mut found) = (Rng::with_seed(13), 0);
    let any_date = |random: &mut Rng| jiff::civil::date(2027, 12, 20) + random.i64(0..500).days();
    for case in 0..300 {
        let (start, days) = (any_date(&mut random), random.i64(1..400));
        let (from_end, months) = (random.i64(-days - 40..5), random.i64(1..4));
        let pause = |_| {
            let from = any_date(&mut random);
            from..=from + random.i64(0..70).days()
        };
        let pauses: Vec<_> = (0..case % 4).map(pause).collect();
        let counted = start.series(1.day()).filter(|it| !pauses.iter().any(|p| p.contains(it)));
        let dates: Vec<_> = counted.take(900).collect();
        let before_first = usize::try_from(days + from_end - 2).map(|index| dates[index]);
        let first = before_first.unwrap_or(start + (days + from_end - 2).days()) + 1.day();
        let is_due = |date: &jiff::civil::Date| {
            let passed = i64::from(date.year() - first.year()) * 12;
            let passed = passed + i64::from(date.month() - first.month());
            let day = first.day().min(date.days_in_month());
            passed >= 0 && passed % months == 0 && date.day() == day
        };
        let numbered = dates.iter().zip(1..).filter(|(_, day)| from_end > 0 || *day <= days);
        let period = |(date, day): (&jiff::civil::Date, i64)| {
            let next = date.series(1.day()).skip(1).find(is_due).unwrap();
            (format!("{date}T00:00:00.000Z"), format!("{next}T00:00:00.000Z"), day)
        };
        let expected: Vec<_> = numbered.filter(|it| is_due(it.0)).map(period).collect();

        let mut patient =
            Patient { time: frozen("UTC", "2027-01-01T00:00:00Z"), ..Patient::enrol(&mut random) };
        let pause = |it: &RangeInclusive<_>| Pause {
            from: Date(*it.start()),
            through: Some(Date(*it.end())),
        };
        patient.head = TimelineHead {
            start_date: Some(Date(start)),
            days: Some(days),
            pauses: pauses.iter().map(pause).collect(),
            schedule: parse(&json!([{"id": "bill", "fromEnd": from_end, "everyMonths": months}])),
            template_versions: Vec::new(),
            ..patient.head
        };
        let list = |range: &Range| {
            let shown =
                |it: Entry| (it.at.to_string(), it.until.unwrap().to_string(), it.day.unwrap());
            patient.list(range).into_iter().map(shown).collect::<Vec<_>>()
        };
        let midnight = |date| format!("{date}T00:00:00.000Z").parse::<Instant>().unwrap();
        let span = Instant::ALL.start..midnight(dates[899]).ms() + 1;
        assert_eq!(
            list(&Range::new(span.clone(), Order::Asc, Limit::ONE, None)),
            expected,
            "case {case}"
        );
        assert!(
            list(&Range::new(span, Order::Desc, Limit::ONE, None)).iter().rev().eq(&expected),
            "case {case}"
        );
        let now = midnight(dates[random.usize(..899)]).plus_ms(1);
        let open = Range::still_open(&(now.ms()..now.ms() + 1), Order::Asc, Limit::ONE, None);
        let current =
            expected.iter().filter(|(at, until, _)| (at..until).contains(&&now.to_string()));
        assert!(list(&open.unwrap()).iter().eq(current), "case {case}");
        found += expected.len();
    }
    assert!(found > 500, "{found}");
}
