//! What becomes of a delivery after an attempt.

use super::log::{DeliveryStatus, Reason};
use crate::domain::{Instant, UserId, Webhook};

const RETRY_SECONDS: [i64; 6] = [5, 30, 120, 600, 1800, 3600];
/// Time enough for the sender to notice that a retry is due.
const LAST_CHANCE_MS: i64 = 3000;

/// Where a delivery stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Delivered,
    RetryAt(Instant),
    /// Its receiver is down as a whole, so it stays first in its user's queue.
    HeldBack,
    Failed(Reason),
    Skipped(Reason),
}

impl Verdict {
    pub fn status(self) -> DeliveryStatus {
        match self {
            Self::Delivered => DeliveryStatus::Delivered,
            Self::RetryAt(_) | Self::HeldBack => DeliveryStatus::Pending,
            Self::Failed(_) => DeliveryStatus::Failed,
            Self::Skipped(_) => DeliveryStatus::Skipped,
        }
    }

    pub fn reason(self) -> Option<Reason> {
        if let Self::Failed(reason) | Self::Skipped(reason) = self { Some(reason) } else { None }
    }
}

/// Spreads the waits of different users. One user's are spread alike, so they end in the order in which they began.
#[derive(Clone, Copy)]
pub struct Jitter {
    thousandths: i64,
}

impl Jitter {
    pub fn of(user: &UserId) -> Self {
        Self { thousandths: (crc32fast::hash(user.as_str().as_bytes()) % 1000).into() }
    }

    /// Give or take a tenth.
    fn around(self, ms: i64) -> i64 {
        self.after(ms) - ms / 10
    }

    /// Up to a fifth more.
    pub fn after(self, ms: i64) -> i64 {
        ms + ms * self.thousandths / 5000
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
    /// The receiver could not be reached or is too busy, which need have nothing to do with this delivery.
    pub is_unavailable: bool,
}

impl Answer {
    pub fn with_status(status: u16) -> Self {
        let hint = if status / 100 == 3 { ", and redirects are not followed" } else { "" };
        Self {
            status: Some(status),
            error: (status / 100 != 2).then(|| format!("the receiver answered {status}{hint}")),
            is_unavailable: matches!(status, 429 | 502..=504),
            ..Self::default()
        }
    }

    pub fn unreachable(error: impl Into<String>) -> Self {
        Self { error: Some(error.into()), is_unavailable: true, ..Self::default() }
    }

    /// The receiver asks never to be called again.
    pub fn is_gone(&self) -> bool {
        self.status == Some(410)
    }

    /// `failures` came before this attempt.
    pub fn verdict(
        &self,
        failures: usize,
        now: Instant,
        give_up_at: Instant,
        jitter: Jitter,
    ) -> Verdict {
        if self.error.is_none() {
            return Verdict::Delivered;
        }
        let seconds = RETRY_SECONDS[failures.min(RETRY_SECONDS.len() - 1)];
        let mut retry_at = now.plus_ms(jitter.around(seconds * 1000));
        if let Some(asked) = self.retry_after {
            // Jitter alone must not make it too late.
            let spread = now.plus_ms(jitter.after(asked.ms() - now.ms()));
            retry_at = retry_at.max(asked).max(spread.min(give_up_at.plus_ms(-LAST_CHANCE_MS)));
        }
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
            let jitter = Jitter { thousandths: 500 };
            match answer.verdict(failures, now, now.plus_ms(86_400_000), jitter) {
                Verdict::RetryAt(at) => Some((at.ms() - now.ms()) / 1000),
                _ => None,
            }
        };
        let refused = Answer::with_status(500);
        assert_eq!(
            [0, 1, 2, 3, 4, 5, 6].map(|n| wait(&refused, n).unwrap()),
            [5, 30, 120, 600, 1800, 3600, 3600]
        );
        for (header, seconds) in [
            ("90", Some(99)),
            ("86000", Some(86_397)),
            ("Mon, 01 Mar 2027 00:02:00 GMT", Some(132)),
            ("soon", Some(5)),
            ("90000", None),
        ] {
            let answer =
                Answer { retry_after: retry_after(header, now), ..Answer::with_status(429) };
            assert_eq!(wait(&answer, 0), seconds, "{header}");
        }
    }

    #[test]
    fn the_waits_of_similar_users_are_spread_evenly() {
        let mut in_each_second = [0; 12];
        for number in 0..3000 {
            let ms = Jitter::of(&format!("user-{number}").parse().unwrap()).after(60_000);
            in_each_second[usize::try_from(ms / 1000 - 60).unwrap()] += 1;
        }
        assert!(
            in_each_second.iter().all(|count| (200..300).contains(count)),
            "{in_each_second:?}"
        );
    }
}
