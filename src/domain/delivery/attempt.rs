//! What becomes of a delivery after an attempt.

use super::log::DeliveryStatus;
use crate::domain::{Instant, Webhook};

const RETRY_SECONDS: [i64; 6] = [5, 30, 120, 600, 1800, 3600];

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

    /// The delivery's status and next attempt. `failures` came before this one, and `jitter` is
    /// from 0 to 100.
    pub fn verdict(
        &self,
        failures: usize,
        now: Instant,
        give_up_at: Instant,
        jitter: i64,
    ) -> (DeliveryStatus, Option<Instant>) {
        if self.error.is_none() {
            return (DeliveryStatus::Delivered, None);
        }
        let seconds = RETRY_SECONDS[failures.min(RETRY_SECONDS.len() - 1)];
        let retry_at =
            now.plus_ms(seconds * (900 + 2 * jitter)).max(self.retry_after.unwrap_or(now));
        if self.is_gone() || retry_at > give_up_at {
            (DeliveryStatus::Failed, None)
        } else {
            (DeliveryStatus::Pending, Some(retry_at))
        }
    }
}

/// What becomes of a delivery that is not to be tried, after `attempts` earlier ones. `None` if it is.
pub fn give_up_untried(
    webhook: &Webhook,
    attempts: i32,
    is_late: bool,
) -> Option<(DeliveryStatus, Answer)> {
    if webhook.disabled {
        let cause = "the webhook is disabled, since its receiver answered 410";
        return Some((DeliveryStatus::Failed, Answer::none(cause)));
    }
    let status = if attempts == 0 { DeliveryStatus::Skipped } else { DeliveryStatus::Failed };
    is_late.then(|| (status, Answer::none("it is later than the webhook's maxLateSeconds")))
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
            let (_, retry_at) = answer.verdict(failures, now, now.plus_ms(86_400_000), 50);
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
