//! What is planned for one user, and where that falls. It shares no code with the service, and works
//! every occurrence out from the start each time.

use std::collections::BTreeMap;

use aws_lc_rs::digest::{SHA256, digest};
use jiff::{
    SignedDuration, Timestamp, ToSpan,
    civil::{Date, DateTime, Time},
    tz::TimeZone,
};
use serde_json::{Value, json};

pub const DAYS: i64 = 30;

/// An item's id and date, or an entry's id and instant.
pub type Key = (String, String);

#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    pub day: Option<(i64, Date)>,
    pub at: Timestamp,
    pub planned: Timestamp,
    /// An open pause makes it `Timestamp::MAX`.
    pub window_end: Option<Timestamp>,
}

/// A zone, day start and times, and the reading from which they have held.
#[derive(Clone, Debug)]
pub struct Era {
    pub zone: TimeZone,
    pub day_start: Time,
    pub times: BTreeMap<String, Time>,
    pub since: Timestamp,
}

impl Era {
    pub fn date_at(&self, instant: Timestamp) -> Date {
        let wall = self.zone.to_datetime(instant);
        wall.date() - i64::from(wall.time() < self.day_start).days()
    }

    fn own_time(&self, item: &Value, date: Date) -> DateTime {
        let time = parse(&item["time"]).unwrap_or(self.day_start);
        (date + i64::from(time < self.day_start).days()).to_datetime(time)
    }

    fn followed_time(&self, item: &Value, date: Date) -> DateTime {
        let (own, follows) = (self.own_time(item, date), item["follows"].as_str().unwrap_or(""));
        let (name, shift) = follows.split_at(follows.find(['+', '-']).unwrap_or(follows.len()));
        let Some(time) = self.times.get(name) else { return own };
        let time = time.wrapping_add(shift.parse::<SignedDuration>().unwrap_or_default());
        let comings = [1, 0, -1].map(|days| (own.date() + days.days()).to_datetime(time));
        comings.into_iter().min_by_key(|coming| coming.duration_since(own).abs()).unwrap()
    }
}

pub struct Plan {
    pub user: String,
    pub eras: Vec<Era>,
    /// The timeline as the service last gave it, for its dates, pauses, own items and template versions.
    pub timeline: Value,
    pub templates: BTreeMap<i64, Value>,
    /// As they were written.
    pub entries: BTreeMap<String, Value>,
}

pub fn parse<T: std::str::FromStr>(json: &Value) -> Option<T> {
    json.as_str()?.parse().ok()
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

impl Plan {
    pub fn occurrences(&self) -> BTreeMap<Key, Occurrence> {
        let (mut all, dates) = (BTreeMap::new(), self.dates());
        for (day, date) in (1..=DAYS).zip(&dates) {
            let mut versions = list(&self.timeline["templateVersions"]).iter();
            let version = versions.rfind(|it| it["fromDay"].as_i64() <= Some(day)).unwrap();
            let shared = &self.templates[&version["version"].as_i64().unwrap()];
            // The timeline's own come last, and so replace the template's.
            for item in list(shared).iter().chain(list(&self.timeline["schedule"])) {
                let key = (item["id"].as_str().unwrap().to_owned(), date.to_string());
                all.insert(key, self.place(item, day, &dates));
            }
        }
        for (id, entry) in &self.entries {
            let at: Timestamp = parse(&entry["at"]).unwrap();
            let window_end = parse::<SignedDuration>(&entry["openFor"]).map(|length| at + length);
            all.insert(
                (id.clone(), at.to_string()),
                Occurrence { day: None, at, planned: at, window_end },
            );
        }
        all
    }

    /// That of each programme day, and of a few more.
    fn dates(&self) -> Vec<Date> {
        let Some(start) = parse::<Date>(&self.timeline["startDate"]) else { return Vec::new() };
        let pauses = list(&self.timeline["pauses"]).iter();
        let pauses: Vec<_> = pauses
            .map(|it| parse(&it["from"]).unwrap()..=parse(&it["through"]).unwrap_or(Date::MAX))
            .collect();
        let dates = start.series(1.day()).take(200);
        dates.filter(|date| !pauses.iter().any(|pause| pause.contains(date))).collect()
    }

    fn place(&self, item: &Value, day: i64, dates: &[Date]) -> Occurrence {
        let date_of = |day: i64| dates.get(usize::try_from(day - 1).unwrap()).copied();
        let (date, drawn) = (date_of(day).unwrap(), self.drawn(item, day));
        let (at, planned) = self.first_reaches(|era| era.followed_time(item, date) + drawn);
        let window_end = if let Some(length) = parse::<SignedDuration>(&item["openFor"]) {
            Some(planned + length)
        } else if let Some(until) = parse::<Time>(&item["openUntil"]) {
            let first_coming = |era: &Era| {
                let own = era.own_time(item, date);
                (own.date() + i64::from(until <= own.time()).days()).to_datetime(until)
            };
            Some(self.first_reaches(first_coming).0)
        } else {
            item["openDays"].as_i64().map(|days| {
                date_of(day + days - 1).map_or(Timestamp::MAX, |last| {
                    self.first_reaches(|era| (last + 1.day()).to_datetime(era.day_start)).0
                })
            })
        };
        Occurrence {
            day: Some((day, date)),
            at,
            planned,
            window_end: window_end.map(|end| end.max(at)),
        }
    }

    fn drawn(&self, item: &Value, day: i64) -> SignedDuration {
        let Some(within) = parse::<SignedDuration>(&item["randomWithin"]) else {
            return SignedDuration::ZERO;
        };
        let hash = digest(&SHA256, json!([self.user, item["id"], day]).to_string().as_bytes());
        let number = u64::from_be_bytes(*hash.as_ref().first_chunk().unwrap());
        SignedDuration::from_secs((number % within.as_secs().unsigned_abs()).cast_signed())
    }

    /// The first moment at which the wall clock is at or past `plan` as it then stands, and when that was for.
    fn first_reaches(&self, plan: impl Fn(&Era) -> DateTime) -> (Timestamp, Timestamp) {
        let ends = self.eras[1..].iter().map(|next| next.since).chain([Timestamp::MAX]);
        let mut arrivals = self.eras.iter().zip(ends).filter_map(|(era, end)| {
            let planned = era.zone.to_timestamp(plan(era)).unwrap();
            (planned <= end).then_some((planned.max(era.since), planned))
        });
        arrivals.next().unwrap()
    }
}
