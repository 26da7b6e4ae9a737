//! Reminders that follow a user's own times, go out once a day inside their window, or leave a row that says why not.

mod edits;
mod input;
mod log;
mod placement;
mod unnoticed;
mod withdrawal;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{Answer, App, Receiver, eventually},
};

fn sleep_template() -> Value {
    json!({"days": 42, "schedule": [
        {"id": "diary", "everyDays": 1, "time": "07:00", "follows": "wake", "openUntil": "12:00"},
        {"id": "nudge", "everyDays": 1, "time": "09:00", "follows": "wake+2h", "openUntil": "12:00"},
        {"id": "wind", "everyDays": 1, "time": "22:00", "follows": "bed-1h", "openFor": "PT1H"},
        {"id": "survey", "everyDays": 1, "time": "13:00", "randomWithin": "PT3H", "openFor": "PT30M"},
        {"id": "dose", "everyDays": 1, "time": "08:00", "openFor": "PT1H"},
    ]})
}

/// As `DD HH:MM` in Seoul.
fn in_seoul(instant: &Value) -> String {
    let instant: Timestamp = instant.as_str().unwrap().parse().unwrap();
    TimeZone::get("Asia/Seoul").unwrap().to_datetime(instant).strftime("%d %H:%M").to_string()
}

/// The user `u`, frozen in March 2027, with a webhook `w`. Their times are written as `DD HH:MM`.
struct Scene {
    app: App,
    receiver: Receiver,
    /// The receiver refuses the next call for each of these ids, and asks for a long wait.
    to_refuse: Arc<Mutex<HashSet<String>>>,
}

impl Scene {
    /// In Seoul unless `context` says otherwise, and with no timeline.
    fn new(mut context: Value, at: &str) -> Self {
        let (app, to_refuse) = (App::start(), Arc::new(Mutex::new(HashSet::new())));
        let refused = to_refuse.clone();
        let receiver = Receiver::start(move |call| {
            if refused.lock().unwrap().remove(call.field("id")) {
                return Answer { headers: "Retry-After: 3600\r\n".into(), ..500.into() };
            }
            204.into()
        });
        let receiver = receiver.subscribe(&app, "w", json!({}));
        app.put("/v1/templates/sleep", sleep_template()).ok();
        context.as_object_mut().unwrap().entry("timeZone").or_insert("Asia/Seoul".into());
        app.put("u/context", context).ok();
        freeze(&app, "u", &format!("2027-03-{at}"));
        Self { app, receiver, to_refuse }
    }

    /// On the template, from the start of 1 March.
    fn enrolled(context: Value) -> Self {
        let scene = Self::new(context, "01 00:00");
        scene
            .app
            .put("u/timelines/t", json!({"template": "sleep", "startDate": "2027-03-01"}))
            .ok();
        scene
    }

    /// Gives the timeline these items of its own, each of them daily.
    fn set_items(&self, mut items: Value) {
        items.as_array_mut().unwrap().iter_mut().for_each(|item| item["everyDays"] = json!(1));
        self.app.patch("u/timelines/t", json!({"startDate": "2027-03-01", "schedule": items})).ok();
    }

    fn put_entry(&self, at: &str, mut fields: Value) {
        fields["at"] = json!(format!("2027-03-{at}"));
        self.app.put("u/timelines/t/entries/e", fields).ok();
    }

    fn set_times(&self, times: Value) {
        self.app.patch("u/context", json!({"times": times})).ok();
    }

    fn advance(&self, to: &str, deliver: &str) -> Value {
        self.app
            .post("u/offset/advance", json!({"to": format!("2027-03-{to}"), "deliver": deliver}))
            .ok()
    }

    fn step(&self, to: &str) -> Value {
        self.advance(to, "step")
    }

    /// Advances to `to`, where the receiver refuses `id` once.
    fn refuse(&self, id: &str, to: &str) {
        self.to_refuse.lock().unwrap().insert(id.into());
        self.advance(to, "after");
        self.log();
        assert!(self.to_refuse.lock().unwrap().is_empty());
    }

    fn retry(&self) {
        self.app.post("/v1/webhooks/w/retry", "").ok();
    }

    /// Oldest first, once nothing is on its way.
    fn log(&self) -> Vec<Value> {
        let (mut rows, far) = (Vec::new(), Timestamp::now() + jiff::SignedDuration::from_mins(30));
        let is_put_off =
            |row: &Value| row["retryAt"].as_str().is_some_and(|at| far < at.parse().unwrap());
        eventually("nothing is on its way", || {
            rows = self.app.all("u/deliveries?limit=1000");
            rows.iter().all(|row| row["status"] != "pending" || is_put_off(row))
        });
        rows.reverse();
        rows
    }

    /// The rows of `id`, each as its time, its status and any reason.
    fn rows(&self, id: &str) -> Vec<String> {
        let shown = |row: &Value| {
            let words = [&row["status"], &row["reason"]].map(Value::as_str).into_iter().flatten();
            format!("{} {}", in_seoul(&row["at"]), words.collect::<Vec<_>>().join(" "))
        };
        self.log().iter().filter(|row| row["entryId"] == id).map(shown).collect()
    }

    /// The `at` of each call for `id`, refused ones too.
    fn calls(&self, id: &str) -> Vec<String> {
        self.log();
        let calls = self.receiver.calls().into_iter().filter(|call| call.field("id") == id);
        calls.map(|call| in_seoul(&call.body["data"]["at"])).collect()
    }

    fn due(&self, id: &str) -> Vec<Value> {
        self.app.all("u/due?limit=1000").into_iter().filter(|item| item["id"] == id).collect()
    }

    fn count(&self, result: &str) -> u64 {
        self.app.metric(&format!(r#"deliveries_total{{result="{result}"}}"#))
    }
}
