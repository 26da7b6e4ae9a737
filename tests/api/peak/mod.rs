//! Many deliveries at once, to a receiver that is slow or down. These go by counts; `bench/run` has the times.

mod calls;
mod concurrency;
mod health;
mod outage;
mod retries;

use std::sync::{Arc, Mutex, RwLock};

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{Answer, App, Call, Client, Receiver},
};

/// The webhook `w`, whose receiver answers the calls which `waits` picks only while nobody holds the gate.
pub fn gated(app: &App, fields: Value, waits: fn(&Call) -> bool) -> (Receiver, Arc<RwLock<()>>) {
    let gate = Arc::new(RwLock::new(()));
    let inner = gate.clone();
    let receiver = Receiver::start(move |call| {
        drop(waits(call).then(|| inner.read()));
        200
    });
    (receiver.subscribe(app, "w", fields), gate)
}

/// Gives the user as many deliveries at once.
pub fn queue(client: &Client, user: &str, count: usize) {
    freeze(client, user, "2027-03-01");
    let entries: Vec<_> =
        (0..count).map(|n| json!({"id": format!("e{n:02}"), "at": "2027-03-01"})).collect();
    client.put(&format!("{user}/timelines/t"), json!({"entries": entries})).ok();
}

/// The webhook `w`, whose receiver answers with the status that it was last given.
struct Switched {
    receiver: Receiver,
    state: Arc<Mutex<(u16, Vec<Call>)>>,
}

impl Switched {
    /// Each answer has `headers`.
    fn start(client: &Client, fields: Value, status: u16, headers: &'static str) -> Self {
        let state = Arc::new(Mutex::new((status, Vec::new())));
        let inner = state.clone();
        let receiver = Receiver::start(move |call| {
            let (status, accepted) = &mut *inner.lock().unwrap();
            accepted.extend((*status == 200).then(|| call.clone()));
            Answer { headers: headers.into(), ..(*status).into() }
        });
        Self { receiver: receiver.subscribe(client, "w", fields), state }
    }

    fn answer(&self, status: u16) {
        self.state.lock().unwrap().0 = status;
    }

    /// The entries of the user's calls that got a 200.
    fn accepted(&self, user: &str) -> Vec<String> {
        let accepted = &self.state.lock().unwrap().1;
        let own = accepted.iter().filter(|call| call.field("userId") == user);
        own.map(|call| call.field("id").to_owned()).collect()
    }
}

fn health(client: &Client) -> Value {
    client.get("/v1/webhooks/w/health").ok()
}
