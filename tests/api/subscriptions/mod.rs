//! Trials and subscriptions: items that count from the end or in months, and who is where on a template.

mod ends;
mod input;
mod months;
mod rollouts;
mod users;

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{App, Receiver, eventually},
};

const TEMPLATE: &str = "/v1/templates/trial";
const TIMELINE: &str = "u/timelines/t";

fn trial() -> Value {
    json!({"days": 14, "schedule": [
        {"id": "warn", "fromEnd": -3, "time": "09:00"},
        {"id": "renew", "fromEnd": 1, "everyMonths": 1},
    ]})
}

/// The user `u`, in UTC and frozen in 2027, with a webhook. Their times are written as `MM-DD` or `MM-DD HH:MM`.
struct Scene {
    app: App,
    _receiver: Receiver,
}

impl Scene {
    /// On `template` from the start of `today`.
    fn new(template: Value, today: &str) -> Self {
        let app = App::start();
        let receiver = Receiver::accepting().subscribe(&app, "w", json!({}));
        app.put(TEMPLATE, template).ok();
        app.put("u/context", json!({"timeZone": "UTC"})).ok();
        freeze(&app, "u", &format!("2027-{today}"));
        app.put(TIMELINE, json!({"template": "trial", "startDate": "today"})).ok();
        Self { app, _receiver: receiver }
    }

    fn advance(&self, to: &str, deliver: &str) {
        self.app
            .post("u/offset/advance", json!({"to": format!("2027-{to}"), "deliver": deliver}))
            .ok();
    }

    fn step(&self, to: &str) {
        self.advance(to, "step");
    }

    fn patch(&self, fields: Value) {
        self.app.patch(TIMELINE, fields).ok();
    }

    /// The log's rows for `id` once nothing is on its way, by date, each with its reason if it was not sent.
    fn rows(&self, id: &str) -> Vec<String> {
        let mut rows = Vec::new();
        eventually("nothing is on its way", || {
            rows = self.app.all("u/deliveries?limit=1000");
            rows.iter().all(|row| row["status"] != "pending")
        });
        let shown = |row: &Value| {
            let outcome = row["reason"].as_str().unwrap_or("sent");
            format!("{} {outcome}", &row["at"].as_str().unwrap()[5..10])
        };
        let mut rows: Vec<_> = rows.iter().filter(|row| row["entryId"] == id).map(shown).collect();
        rows.sort();
        rows
    }

    fn roll_out(&self, template: Value) {
        self.app.put(TEMPLATE, template).ok();
        roll_out(&self.app, json!({}));
    }
}

/// Gives its progress once it has ended.
fn roll_out(app: &App, body: Value) -> Value {
    let path = format!("{TEMPLATE}/rollout");
    app.post(&path, body).ok();
    eventually("the rollout ends", || app.get(&path).ok()["remaining"] == 0);
    app.get(&path).ok()
}
