//! Tells the cause of an outage once, and not at each of the failures that it brings.

use std::{
    fmt::Display,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

/// An outage that nobody declares over has ended when it has caused no failure for this long.
const QUIET: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub struct Outage {
    message: &'static str,
    last_failure: Mutex<Option<Instant>>,
}

impl Outage {
    pub const fn new(message: &'static str) -> Self {
        Self { message, last_failure: Mutex::new(None) }
    }

    pub fn failed(&self, cause: &dyn Display) {
        let last = self.last_failure.lock().replace(Instant::now());
        if last.is_none_or(|last| last.elapsed() > QUIET) {
            tracing::warn!(cause = format!("{cause:#}"), "{}", self.message);
        }
    }

    pub fn ended(&self) {
        *self.last_failure.lock() = None;
    }

    /// For work that is tried again and again, where one success ends the outage.
    pub fn watch<T>(&self, result: Result<T, impl Display>) -> Option<T> {
        match &result {
            Ok(_) => self.ended(),
            Err(cause) => self.failed(cause),
        }
        result.ok()
    }
}
