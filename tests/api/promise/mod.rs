//! The promise of reminders, through seeded random histories that are held against an independent model.
//! No item goes out twice for one date, none early, and none after its window closed or it was cancelled.
//! Each one that is reached is sent, or has a row with the reason.

mod inbox;
mod ledger;
mod patient;
mod plan;

use std::{collections::BTreeMap, time::Duration};

use serde_json::Value;

pub use self::{inbox::Inbox, patient::Patient};
use crate::harness::{App, concurrently};

/// In one user's history.
pub const OPERATIONS: u64 = 50;

/// How many occurrences had each outcome. It fails unless the histories led to every kind.
pub fn tally(outcomes: impl IntoIterator<Item = &'static str>) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    for outcome in outcomes {
        *counts.entry(outcome).or_default() += 1;
    }
    assert!(counts.keys().eq(&["closed", "passed", "sent", "withdrawn"]), "{counts:?}");
    counts
}

#[test]
fn random_histories_keep_the_promise() {
    let app = App::start();
    let inbox = Inbox::subscribe(&app, Duration::from_secs(30));
    let send = |method: &str, path: &str, body: &Value| {
        let key = fastrand::u128(..);
        let client =
            if method == "POST" { app.header("idempotency-key", key) } else { (**app).clone() };
        // A stepping advance goes on after a refusal when it is repeated.
        let mut replies = std::iter::repeat_with(|| client.send(method, path, body)).take(100);
        let reply = replies.find(|reply| reply.status != 424).unwrap();
        if reply.status == 204 { Value::Null } else { reply.ok() }
    };
    let outcomes = concurrently(6, |worker| {
        let live = |seed: usize| {
            let mut patient = Patient::enrol(&send, &inbox, seed as u64, false);
            (0..OPERATIONS).for_each(|_| patient.act());
            patient.finish()
        };
        (4 * worker..4 * worker + 4).flat_map(live).collect::<Vec<_>>()
    });
    println!("{:?}", tally(outcomes.into_iter().flatten()));
}
