//! One user's random history: each operation goes to the service and to the model, and the two are compared.

use std::collections::BTreeMap;

use fastrand::Rng;
use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, Time, time},
    tz::TimeZone,
};
use serde_json::{Value, json};

use super::{
    inbox::Inbox,
    ledger::{Ledger, Passing},
    plan::{DAYS, Era, Plan, parse},
};
use crate::harness::eventually_within;

const ZONES: [&str; 4] = ["Asia/Seoul", "Europe/Berlin", "America/Los_Angeles", "Australia/Sydney"];
/// A few days before each of the zones' changes of the clocks.
const STARTS: [&str; 5] = ["2027-03-11", "2027-03-25", "2027-04-01", "2027-10-28", "2027-11-04"];

/// Makes a request until it has succeeded, and gives the reply's JSON, if it has any.
pub type Send<'a> = &'a dyn Fn(&str, &str, &Value) -> Value;

pub struct Patient<'a> {
    send: Send<'a>,
    inbox: &'a Inbox,
    random: Rng,
    plan: Plan,
    ledger: Ledger,
    today: Date,
    /// For a failure's message.
    requests: Vec<String>,
}

fn any_time(random: &mut Rng) -> Time {
    time(random.i8(0..24), random.i8(0..2) * 30, 0, 0)
}

fn any_item(random: &mut Rng, id: &str) -> Value {
    let mut item = json!({"id": id, "everyDays": 1});
    for (field, values) in [
        ("time", vec![json!(any_time(random)); 5]),
        ("follows", ["wake", "wake+2h", "bed-1h30m"].map(Value::from).into()),
        ("randomWithin", vec![json!("PT3H")]),
    ] {
        item[field] = values.get(random.usize(..6)).cloned().unwrap_or_default();
    }
    match random.u8(..6) {
        0 | 1 => item["openFor"] = json!(["PT30M", "PT2H", "PT20H"][random.usize(..3)]),
        2 => item["openUntil"] = json!(any_time(random)),
        3 => item["openDays"] = json!(random.u8(1..3)),
        _ => {}
    }
    item
}

impl<'a> Patient<'a> {
    /// `number` is the seed of all that follows.
    pub fn enrol(send: Send<'a>, inbox: &'a Inbox, number: u64, has_faults: bool) -> Self {
        let (user, mut random) = (format!("patient-{number}"), Rng::with_seed(number));
        let start: Date = STARTS[random.usize(..STARTS.len())].parse().unwrap();
        let reading = TimeZone::UTC.to_timestamp(start.to_datetime(any_time(&mut random))).unwrap();
        let zone = ZONES[random.usize(..ZONES.len())];
        send("PUT", &format!("{user}/context"), &json!({"timeZone": zone}));
        send("PUT", &format!("{user}/offset"), &json!({"at": reading, "rate": 0}));
        let (zone, since) = (TimeZone::get(zone).unwrap(), Timestamp::MIN);
        let era = Era { zone, day_start: Time::midnight(), times: BTreeMap::new(), since };
        let (today, (timeline, templates, entries)) = (era.date_at(reading), Default::default());
        inbox.open(&user, random.fork());
        let plan = Plan { user, eras: vec![era], timeline, templates, entries };
        let ledger = Ledger::new(reading, has_faults);
        let mut patient = Self { send, inbox, random, plan, ledger, today, requests: Vec::new() };
        patient.store_template();
        let timeline = json!({"template": patient.plan.user, "startDate": "today"});
        patient.plan.timeline = patient.write("PUT", "timelines/t", &timeline);
        patient.compare(reading, Passing::Edit);
        patient
    }

    pub fn act(&mut self) {
        // A write between a refusal and its retry is the likeliest to go wrong, and too rare by chance.
        let is_before_retry = self.ledger.is_waiting() && self.random.u8(..3) > 0;
        match self.random.u8(if is_before_retry { 9..20 } else { 0..20 }) {
            0..=5 => return self.move_on(),
            6..=8 => return self.retry(),
            9..=11 => self.change_context(),
            12..=14 => {
                let ids = ["own", "dose"].into_iter().take(self.random.usize(..=2));
                let schedule: Vec<_> = ids.map(|id| any_item(&mut self.random, id)).collect();
                self.plan.timeline =
                    self.write("PATCH", "timelines/t", &json!({"schedule": schedule}));
            }
            15 | 16 => {
                let pauses = self.plan.timeline["pauses"].as_array().unwrap();
                let (route, body) = match pauses.iter().any(|it| it["through"].is_null()) {
                    true => ("timelines/t/resume", json!({})),
                    false if self.random.bool() => ("timelines/t/pause", json!({"from": "today"})),
                    false => ("timelines/t/pause", json!({})),
                };
                self.plan.timeline = self.write("POST", route, &body);
            }
            17 => self.roll_out(),
            _ => self.change_entry(),
        }
        self.compare(self.ledger.reading, Passing::Edit);
        if is_before_retry {
            self.retry();
        }
    }

    /// Lets all that waits go out, checks the log and erases the user. Returns what became of each occurrence.
    pub fn finish(mut self) -> Vec<&'static str> {
        self.retry();
        while self.ledger.is_waiting() {
            self.retry();
        }
        let (mut log, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(at) = cursor {
            let page = self.read(&format!("deliveries?limit=1000&cursor={at}"));
            log.extend(page["items"].as_array().unwrap().iter().cloned());
            cursor = parse(&page["nextCursor"]);
        }
        let outcomes = self.ledger.check_log(&log).unwrap_or_else(|fault| self.fail(&fault));
        (self.send)("DELETE", &self.plan.user, &Value::Null);
        outcomes
    }

    fn move_on(&mut self) {
        let longest = [4, 16, 80][self.random.usize(..3)];
        let to = self.ledger.reading + SignedDuration::from_mins(20 * self.random.i64(1..longest));
        let advance = |deliver| ("POST", "offset/advance", json!({"to": to, "deliver": deliver}));
        let (passing, (method, route, body)) = match self.random.u8(..12) {
            0 => (Passing::Jump, ("PUT", "offset", json!({"at": to, "rate": 0}))),
            1 => (Passing::Jump, advance("none")),
            2..=4 => (Passing::Step, advance("step")),
            _ => (Passing::After, advance("after")),
        };
        self.write(method, route, &body);
        self.compare(to, passing);
    }

    fn retry(&mut self) {
        self.requests.push("retry".into());
        (self.send)("POST", "/v1/webhooks/w/retry", &json!({"userId": self.plan.user}));
        self.ledger.retry();
        self.check_calls(Passing::Edit);
    }

    fn change_context(&mut self) {
        let mistaken = self.plan.eras.last().unwrap().clone();
        let mut era = Era { since: self.ledger.reading, ..mistaken.clone() };
        let name = ["wake", "bed"][self.random.usize(..2)];
        let body = match self.random.u8(..5) {
            0 | 1 => {
                era.zone = TimeZone::get(ZONES[self.random.usize(..ZONES.len())]).unwrap();
                json!({"timeZone": era.zone.iana_name()})
            }
            2 => {
                era.day_start = time([0, 4, 12][self.random.usize(..3)], 0, 0, 0);
                json!({"dayStart": era.day_start})
            }
            _ => {
                era.times.insert(name.into(), any_time(&mut self.random));
                json!({"times": {name: era.times[name]}})
            }
        };
        if self.random.u8(..4) > 0 {
            self.write("PATCH", "context", &body);
            return self.plan.eras.push(era);
        }
        self.write("PATCH", "context?correction=true", &body);
        let eras = self.plan.eras.iter_mut().rev();
        if body["times"].is_object() {
            for past in eras.take_while(|it| it.times.get(name) == mistaken.times.get(name)) {
                past.times.insert(name.into(), era.times[name]);
            }
            return;
        }
        if body["timeZone"].is_string() {
            eras.take_while(|it| it.zone == mistaken.zone)
                .for_each(|it| it.zone = era.zone.clone());
        } else {
            eras.take_while(|it| it.day_start == mistaken.day_start)
                .for_each(|it| it.day_start = era.day_start);
        }
        self.today = era.date_at(self.ledger.reading);
    }

    fn change_entry(&mut self) {
        let id = ["visit", "call"][self.random.usize(..2)];
        let route = format!("timelines/t/entries/{id}");
        if self.random.u8(..4) == 0 {
            self.write("DELETE", &route, &Value::Null);
            self.plan.entries.remove(id);
        } else {
            let at = self.ledger.reading + SignedDuration::from_mins(20 * self.random.i64(-2..4));
            let entry = json!({"at": at, "openFor": self.random.bool().then_some("PT1H")});
            self.write("PUT", &route, &entry);
            self.plan.entries.insert(id.into(), entry);
        }
    }

    fn store_template(&mut self) -> String {
        let schedule = json!(["diary", "dose", "wind"].map(|id| any_item(&mut self.random, id)));
        let route = format!("/v1/templates/{}", self.plan.user);
        self.requests.push(format!("PUT {route} {schedule}"));
        let stored = (self.send)("PUT", &route, &json!({"days": DAYS, "schedule": schedule}));
        self.plan.templates.insert(stored["version"].as_i64().unwrap(), schedule);
        route
    }

    fn roll_out(&mut self) {
        let route = format!("{}/rollout", self.store_template());
        (self.send)("POST", &route, &json!({}));
        let version = *self.plan.templates.keys().last().unwrap();
        eventually_within(self.inbox.patience, "the user is moved", || {
            self.plan.timeline = self.read("timelines/t");
            self.plan.timeline["templateVersions"].as_array().unwrap().last().unwrap()["version"]
                == version
        });
    }

    fn compare(&mut self, reading: Timestamp, passing: Passing) {
        self.today = self.today.max(self.plan.eras.last().unwrap().date_at(reading));
        self.ledger.update(self.plan.occurrences(), reading, self.today, passing);
        self.check_calls(passing);
    }

    fn check_calls(&mut self, passing: Passing) {
        // A refusal asks for a long wait, so what has no retry far ahead is on its way.
        let far = Timestamp::now() + SignedDuration::from_mins(30);
        eventually_within(self.inbox.patience, "nothing is on its way", || {
            let pending = self.read("deliveries?status=pending&limit=1000");
            pending["items"]
                .as_array()
                .unwrap()
                .iter()
                .all(|row| parse(&row["retryAt"]) > Some(far))
        });
        if let Err(fault) = self.ledger.check_calls(&self.inbox.take(&self.plan.user), passing) {
            self.fail(&fault);
        }
    }

    fn write(&mut self, method: &str, route: &str, body: &Value) -> Value {
        self.requests.push(format!("at {}: {method} {route} {body}", self.ledger.reading));
        (self.send)(method, &format!("{}/{route}", self.plan.user), body)
    }

    fn read(&self, route: &str) -> Value {
        (self.send)("GET", &format!("{}/{route}", self.plan.user), &Value::Null)
    }

    fn fail(&self, fault: &str) -> ! {
        panic!("{fault}\n{} had made these requests:\n{}", self.plan.user, self.requests.join("\n"))
    }
}
