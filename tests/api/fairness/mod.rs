//! No user, webhook or restart holds up anyone else's reminders. These go by counts; `bench/run bounds` has the times.

mod backlogs;
mod sending;
mod set_aside;
mod turns;

use std::time::Duration;

use jiff::Timestamp;

use crate::harness::Client;

/// Has the user's running clock reach `at` in a millisecond from now.
fn run_up_to(client: &Client, user: &str, at: &str, rate: u32) {
    let at = at.parse::<Timestamp>().unwrap() - Duration::from_millis(1);
    client.put(&format!("{user}/offset"), serde_json::json!({"at": at, "rate": rate})).ok();
}
