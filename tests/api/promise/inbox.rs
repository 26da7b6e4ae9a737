//! A receiver that refuses some calls, and keeps each user's until they are taken.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use fastrand::Rng;
use serde_json::json;

use crate::harness::{Answer, Call, Client, Receiver};

/// For each user: what decides on their calls, and those calls with whether each was accepted.
type Calls = HashMap<String, (Rng, Vec<(Call, bool)>)>;

pub struct Inbox {
    calls: Arc<Mutex<Calls>>,
    /// How long a call may take to come. It only keeps a test from hanging.
    pub patience: Duration,
}

impl Inbox {
    /// As the webhook `w`. Its refusals put the retry off for hours, so that only `retry` brings one.
    pub fn subscribe(client: &Client, patience: Duration) -> Self {
        let calls = Arc::new(Mutex::new(Calls::new()));
        let shared = calls.clone();
        let receiver = Receiver::start(move |call| {
            let mut users = shared.lock().unwrap();
            let (random, calls) = users.get_mut(call.field("userId")).unwrap();
            let is_accepted = random.u8(..3) > 0;
            calls.push((call.clone(), is_accepted));
            let refusal = Answer { headers: "Retry-After: 36000\r\n".into(), ..500.into() };
            if is_accepted { 204.into() } else { refusal }
        });
        receiver.subscribe(client, "w", json!({}));
        Self { calls, patience }
    }

    pub fn open(&self, user: &str, random: Rng) {
        self.calls.lock().unwrap().insert(user.into(), (random, Vec::new()));
    }

    pub fn take(&self, user: &str) -> Vec<(Call, bool)> {
        std::mem::take(&mut self.calls.lock().unwrap().get_mut(user).unwrap().1)
    }
}
