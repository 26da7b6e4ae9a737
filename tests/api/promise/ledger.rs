//! What the contract says is to become of each occurrence, held against the calls that arrive and the log.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp, civil::Date};
use serde_json::Value;

use super::plan::{Key, Occurrence, parse};
use crate::harness::Call;

/// How long after a row has changed a call may still come for it. A fault can stop an instance in mid-attempt.
const GRACE_UNDER_FAULTS: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Waiting,
    Sent,
    GivenUp(&'static str),
}

#[derive(Debug)]
struct Row {
    occurrence: Occurrence,
    state: State,
    was_tried: bool,
    /// It has become due, and no call has come since.
    is_owed: bool,
    last_sendable: Option<Instant>,
    webhook_id: Option<String>,
}

/// How a clock came to be past what it is past.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Edit,
    After,
    Step,
    Jump,
}

pub struct Ledger {
    pub reading: Timestamp,
    has_faults: bool,
    all: BTreeMap<Key, Occurrence>,
    rows: BTreeMap<Key, Row>,
    /// A call names its occurrence by its id, day and planned instant. These are all that any has had. After a
    /// pause and a flight, two dates can share one, and the last is then the current one.
    names: BTreeMap<(String, Option<i64>, Timestamp), Vec<Key>>,
}

fn is_open(occurrence: &Occurrence, reading: Timestamp) -> bool {
    occurrence.window_end.is_some_and(|end| end > reading)
}

fn is_timely(occurrence: &Occurrence, reading: Timestamp) -> bool {
    is_open(occurrence, reading)
        || reading.duration_since(occurrence.at) <= SignedDuration::from_mins(1)
}

fn is_closed(occurrence: &Occurrence, reading: Timestamp) -> bool {
    occurrence.window_end.is_some_and(|end| end <= reading)
}

impl Ledger {
    pub fn new(reading: Timestamp, has_faults: bool) -> Self {
        let (all, rows, names) = Default::default();
        Self { reading, has_faults, all, rows, names }
    }

    /// After a write, which leaves the clock at `reading` on the date `today`, and the occurrences at `all`.
    pub fn update(
        &mut self,
        all: BTreeMap<Key, Occurrence>,
        reading: Timestamp,
        today: Date,
        passing: Passing,
    ) {
        for row in self.rows.values_mut() {
            if row.state == State::Waiting && !is_closed(&row.occurrence, self.reading) {
                row.last_sendable = Some(Instant::now());
            }
        }
        self.follow(&all, reading);
        for (key, now) in all.iter().filter(|(_, it)| it.at <= reading) {
            let keys =
                self.names.entry((key.0.clone(), now.day.map(|it| it.0), now.planned)).or_default();
            keys.retain(|other| other != key);
            keys.push(key.clone());
            if let Some(state) = self.verdict(key, now, reading, today, passing) {
                self.set(key, now, state);
            }
        }
        (self.all, self.reading) = (all, reading);
    }

    /// A row that is not delivered follows its occurrence.
    fn follow(&mut self, all: &BTreeMap<Key, Occurrence>, reading: Timestamp) {
        for (key, row) in self.rows.iter_mut().filter(|(_, row)| row.state == State::Waiting) {
            // An entry that is corrected goes out as it was, unless the corrected one goes out itself or has a window.
            let is_entry_behind = |(other, it): (&Key, &Occurrence)| {
                other.0 == key.0
                    && it.at <= reading
                    && it.window_end.is_none()
                    && !is_timely(it, reading)
            };
            match all.get(key) {
                Some(now) if now.at <= reading => row.occurrence = now.clone(),
                None if row.occurrence.day.is_none() && all.iter().any(is_entry_behind) => {}
                _ => row.state = State::GivenUp("withdrawn"),
            }
        }
    }

    /// For an occurrence that is behind the clock after the write. `None` if nothing is to happen.
    fn verdict(
        &self,
        key: &Key,
        now: &Occurrence,
        reading: Timestamp,
        today: Date,
        passing: Passing,
    ) -> Option<State> {
        let before = self.all.get(key);
        let was_ahead = before.is_some_and(|it| it.at > self.reading);
        let state = |by| if is_closed(now, by) { State::GivenUp("closed") } else { State::Waiting };
        match passing {
            Passing::After => return was_ahead.then(|| state(reading)),
            Passing::Step => return was_ahead.then(|| state(now.at)),
            Passing::Jump => return None,
            Passing::Edit => {}
        }
        let is_put_here = before.is_none_or(|before| {
            let has_changed =
                before.at != now.at || (is_open(now, reading) && !is_open(before, reading));
            was_ahead
                || (has_changed
                    && reading.duration_since(before.at) <= SignedDuration::from_hours(24))
        });
        if !is_put_here {
            None
        } else if is_timely(now, reading) {
            Some(state(reading))
        } else {
            let has_row = now.day.is_some_and(|(_, date)| date >= today || was_ahead);
            has_row
                .then(|| State::GivenUp(if now.window_end.is_some() { "closed" } else { "passed" }))
        }
    }

    fn set(&mut self, key: &Key, occurrence: &Occurrence, state: State) {
        let (occurrence, is_owed) = (occurrence.clone(), state == State::Waiting);
        let Some(row) = self.rows.get_mut(key) else {
            let row = Row {
                occurrence,
                state,
                was_tried: false,
                is_owed,
                last_sendable: None,
                webhook_id: None,
            };
            self.rows.insert(key.clone(), row);
            return;
        };
        let has_failed = row.state == State::GivenUp("closed") && row.was_tried;
        if matches!(row.state, State::GivenUp(_)) && (is_owed || !has_failed) {
            (row.occurrence, row.state, row.is_owed) = (occurrence, state, is_owed);
        }
    }

    /// After `retry`, which tries all that waits.
    pub fn retry(&mut self) {
        for row in self.rows.values_mut().filter(|row| row.state == State::Waiting) {
            if is_closed(&row.occurrence, self.reading) {
                row.state = State::GivenUp("closed");
            } else {
                row.is_owed = true;
            }
        }
    }

    /// `calls` are all since the last write, each with whether it was accepted, and no more are on their way.
    pub fn check_calls(&mut self, calls: &[(Call, bool)], passing: Passing) -> Result<(), String> {
        for (call, is_accepted) in calls {
            let data = &call.body["data"];
            let key = self
                .keys_of(call.field("id"), data)
                .last()
                .cloned()
                .ok_or_else(|| format!("early: {data}"))?;
            let is_ahead = self.all.get(&key).is_some_and(|it| it.at > self.reading);
            let row =
                self.rows.get_mut(&key).ok_or_else(|| format!("it was to be silent: {data}"))?;
            let fault = match row.state {
                _ if row.webhook_id.get_or_insert_with(|| call.id().into()) != call.id() => {
                    Some("twice")
                }
                State::Sent => (!self.has_faults).then_some("twice"),
                _ if self.has_faults
                    && row.last_sendable.is_some_and(|it| it.elapsed() < GRACE_UNDER_FAULTS) =>
                {
                    None
                }
                _ if is_ahead => Some("early"),
                State::GivenUp("withdrawn") => Some("after it was cancelled"),
                State::GivenUp("passed") => Some("though a write had passed it"),
                State::GivenUp(_) => Some("after its window closed"),
                State::Waiting
                    if passing != Passing::Step && is_closed(&row.occurrence, self.reading) =>
                {
                    Some("after its window closed")
                }
                State::Waiting => {
                    (parse(&data["at"]) != Some(row.occurrence.at)).then_some("at another instant")
                }
            };
            if let Some(fault) = fault {
                return Err(format!("sent {fault}: {data}, where the model has {row:?}"));
            }
            (row.was_tried, row.is_owed) = (true, false);
            if *is_accepted {
                row.state = State::Sent;
            }
        }
        let owed = self.rows.iter().find(|(_, row)| row.is_owed && row.state == State::Waiting);
        owed.map_or(Ok(()), |it| Err(format!("lost, with no call: {it:?}")))
    }

    pub fn is_waiting(&self) -> bool {
        self.rows.values().any(|row| row.state == State::Waiting)
    }

    /// Once nothing waits. Returns each row's reason, or `sent`.
    pub fn check_log(&self, log: &[Value]) -> Result<Vec<&'static str>, String> {
        let mut logged = BTreeMap::new();
        for row in log {
            let keys = self.keys_of(row["entryId"].as_str().unwrap(), row).iter();
            let unlogged = keys
                .filter(|key| !logged.contains_key(key))
                .filter_map(|key| self.rows.get_key_value(key));
            let likeness = |(_, it): &(_, &Row)| {
                let has_reason =
                    matches!(it.state, State::GivenUp(reason) if row["reason"] == reason);
                (
                    it.webhook_id.as_deref() == row["id"].as_str(),
                    it.webhook_id.is_none(),
                    has_reason,
                )
            };
            let (key, _) =
                unlogged.max_by_key(likeness).ok_or_else(|| format!("one row too many: {row}"))?;
            logged.insert(key, row);
        }
        let check = |(key, row): (&Key, &Row)| {
            let found =
                logged.get(key).ok_or_else(|| format!("lost, with no row: {key:?} {row:?}"))?;
            let expected = if let State::GivenUp(reason) = row.state { reason } else { "sent" };
            let said = if found["status"] == "delivered" {
                Some("sent")
            } else {
                found["reason"].as_str()
            };
            // A crash of Postgres can undo the record of an attempt, so the reason is then not certain.
            let is_unsure =
                self.has_faults && row.was_tried && (expected == "sent" || said != Some("sent"));
            if said == Some(expected) || (is_unsure && said.is_some()) {
                return Ok(expected);
            }
            Err(format!("the log has {found}, where the model has {row:?}"))
        };
        self.rows.iter().map(check).collect()
    }

    fn keys_of(&self, id: &str, json: &Value) -> &[Key] {
        let planned = parse(&json["plannedAt"]).or(parse(&json["at"])).unwrap();
        self.names.get(&(id.to_owned(), json["day"].as_i64(), planned)).map_or(&[], Vec::as_slice)
    }
}
