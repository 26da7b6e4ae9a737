//! No user, webhook or restart holds up anyone else's reminders. These go by counts; `bench/run bounds` has the times.

mod backlogs;
mod sending;
mod set_aside;
mod turns;

use std::time::Duration;

use jiff::Timestamp;

use crate::harness::{Client, Servers, eventually};

fn soon(ms: u64) -> Timestamp {
    Timestamp::now() + Duration::from_millis(ms)
}

fn await_walk(servers: &Servers) {
    eventually("the walk has ended", || {
        servers.count("webhooks WHERE walk_after IS NOT NULL") == 0
    });
}

/// Until [`let_collect`], no collector gets to see that anyone is due.
fn stop_collecting(servers: &Servers) {
    await_walk(servers);
    servers.sql(
        "CREATE FUNCTION never() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.wake_ms = NULL; RETURN NEW; END';
         CREATE TRIGGER never BEFORE INSERT OR UPDATE ON watermarks FOR EACH ROW EXECUTE FUNCTION never()",
    );
}

/// Makes everyone due at once, in the order in which they were last written.
fn let_collect(servers: &Servers) {
    servers.sql("DROP TRIGGER never ON watermarks; UPDATE watermarks SET wake_ms = collected_ms");
}

/// Has the user's running clock reach `at` in a millisecond from now.
fn run_up_to(client: &Client, user: &str, at: &str, rate: u32) {
    let at = at.parse::<Timestamp>().unwrap() - Duration::from_millis(1);
    client.put(&format!("{user}/offset"), serde_json::json!({"at": at, "rate": rate})).ok();
}
