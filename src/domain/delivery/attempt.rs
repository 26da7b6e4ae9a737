//! What becomes of a delivery after an attempt.

use super::log::{DeliveryStatus, Reason};
use crate::domain::{Instant, Webhook};

const RETRY_SECONDS: [i64; 6] = [5, 30, 120, 600, 1800, 3600];

/// Where a delivery stands.
#[derive(Clone, Copy)]
pub enum Verdict {
    Delivered,
    RetryAt(Instant),
    Failed(Reason),
    Skipped(Reason),
}

impl Verdict {
    pub fn status(self) -> DeliveryStatus {
        match self {
            Self::Delivered => DeliveryStatus::Delivered,
            Self::RetryAt(_) => DeliveryStatus::Pending,
            Self::Failed(_) => DeliveryStatus::Failed,
            Self::Skipped(_) => DeliveryStatus::Skipped,
        }
    }

    pub fn reason(self) -> Option<Reason> {
        if let Self::Failed(reason) | Self::Skipped(reason) = self { Some(reason) } else { None }
    }

    pub fn retry_at(self) -> Option<Instant> {
        if let Self::RetryAt(at) = self { Some(at) } else { None }
    }
}

/// How an attempt went.
#[derive(Debug, Default)]
pub struct Answer {
    pub status: Option<u16>,
    /// `None` for a 2xx.
    pub error: Option<String>,
    /// How the body of a refusal began.
    pub reply: Option<String>,
    pub retry_after: Option<Instant>,
}

impl Answer {
    pub fn none(error: impl Into<String>) -> Self {
        Self { error: Some(error.into()), ..Self::default() }
    }

    /// The receiver asks never to be called again.
    pub fn is_gone(&self) -> bool {
        self.status == Some(410)
    }

    /// `failures` came before this attempt, and `jitter` is from 0 to 100.
    pub fn verdict(
        &self,
        failures: usize,
        now: Instant,
        give_up_at: Instant,
        jitter: i64,
    ) -> Verdict {
        if self.error.is_none() {
            return Verdict::Delivered;
        }
        let seconds = RETRY_SECONDS[failures.min(RETRY_SECONDS.len() - 1)];
        let retry_at =
            now.plus_ms(seconds * (900 + 2 * jitter)).max(self.retry_after.unwrap_or(now));
        if self.is_gone() {
            Verdict::Failed(Reason::Disabled)
        } else if retry_at > give_up_at {
            Verdict::Failed(Reason::TooLate)
        } else {
            Verdict::RetryAt(retry_at)
        }
    }
}

/// What becomes of a delivery that is not to be tried, after `attempts` earlier ones. `None` if it is.
pub fn give_up_untried(
    webhook: &Webhook,
    attempts: i32,
    is_closed: bool,
    is_late: bool,
) -> Option<Verdict> {
    let given_up = if attempts == 0 { Verdict::Skipped } else { Verdict::Failed };
    if is_closed {
        Some(given_up(Reason::Closed))
    } else if webhook.disabled {
        Some(Verdict::Failed(Reason::Disabled))
    } else {
        is_late.then(|| given_up(Reason::TooLate))
    }
}

/// Reads a `Retry-After`, which is seconds or an HTTP date.
pub fn retry_after(header: &str, now: Instant) -> Option<Instant> {
    if let Ok(seconds) = header.trim().parse::<u32>() {
        return Some(now.plus_ms(i64::from(seconds) * 1000));
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header.trim()).ok()?;
    Some(Instant::clamped(date.as_millisecond()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_slow_down_honour_retry_after_and_end() {
        let now: Instant = "2027-03-01T00:00:00Z".parse().unwrap();
        let wait = |answer: &Answer, failures| {
            let retry_at = answer.verdict(failures, now, now.plus_ms(86_400_000), 50).retry_at();
            retry_at.map(|at| (at.ms() - now.ms()) / 1000)
        };
        let refused = Answer::none("refused");
        assert_eq!(
            [0, 1, 2, 3, 4, 5, 6].map(|n| wait(&refused, n).unwrap()),
            [5, 30, 120, 600, 1800, 3600, 3600]
        );
        for (header, seconds) in [
            ("90", Some(90)),
            ("Mon, 01 Mar 2027 00:02:00 GMT", Some(120)),
            ("soon", Some(5)),
            ("90000", None),
        ] {
            let answer = Answer { retry_after: retry_after(header, now), ..Answer::none("busy") };
            assert_eq!(wait(&answer, 0), seconds, "{header}");
        }
    }
}
