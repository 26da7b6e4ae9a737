//! Deliveries that may still go out, and how a write changes them.

use super::{
    message::body,
    occurrence::{Occurrence, Subject},
};
use crate::domain::{Instant, Offset};

/// A row that is pending, or has failed and can be tried again.
pub struct Waiting {
    pub id: String,
    pub subject: Subject,
    pub reached: Instant,
    pub window_end: Option<Instant>,
    pub closes_at: Option<Instant>,
}

/// What a write has done to the occurrence of a waiting row.
pub enum Fate {
    Untouched,
    /// It is gone, or ahead of the clock again.
    Withdrawn,
    /// An entry is sent as it was, but only within the window that it has now.
    NewWindow(Option<Instant>),
    /// An item is sent as it is now.
    Changed(Box<Occurrence>),
}

/// The new state of a waiting row.
pub struct Revised {
    pub id: String,
    pub is_withdrawn: bool,
    pub window_end: Option<Instant>,
    pub closes_at: Option<Instant>,
    /// `None` keeps it.
    pub body: Option<String>,
}

impl Waiting {
    /// `None` if it stays as it is. The user's clock is `offset` from the real time `now` on.
    pub fn revised(self, fate: Fate, offset: &Offset, now: Instant) -> Option<Revised> {
        let is_withdrawn = matches!(fate, Fate::Withdrawn);
        let (window_end, body) = match fate {
            Fate::Untouched | Fate::Withdrawn => (self.window_end, None),
            Fate::NewWindow(end) => (end, None),
            Fate::Changed(item) => (item.window_end, Some(body(&item, offset, self.reached))),
        };
        let closes_at = window_end.and_then(|end| closes_at(end, offset, now));
        let is_same = (window_end, closes_at) == (self.window_end, self.closes_at);
        (is_withdrawn || body.is_some() || !is_same).then_some(Revised {
            id: self.id,
            is_withdrawn,
            window_end,
            closes_at,
            body,
        })
    }
}

/// The real time from which a window that ends at the reading `end` is closed, if the clock is left alone.
/// The sender goes by this, since it knows no user's clock.
pub fn closes_at(end: Instant, offset: &Offset, now: Instant) -> Option<Instant> {
    if end <= offset.reading(now) {
        // Not `now`, which may still be ahead on another instance.
        return Some(Instant::ZERO);
    }
    if end == Instant::MAX {
        return None;
    }
    let reached = offset.reaches(end, now);
    let expiry =
        offset.expires_at.filter(|expiry| reached.is_none_or(|reached| *expiry <= reached));
    expiry.map_or(reached, |expiry| Some(expiry.max(end)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_closes_when_the_clock_gets_there_by_running_or_by_expiring() {
        let second = |seconds: i64| Instant::clamped(1_803_859_200_000 + seconds * 1000);
        let closes = |reading, rate: u32, expiry: Option<i64>| {
            let (rate, expires_at) =
                (serde_json::from_value(rate.into()).unwrap(), expiry.map(second));
            let offset = Offset { rate, expires_at, ..Offset::real_time("u".parse().unwrap()) };
            closes_at(second(100), &offset.set_to(second(reading), second(0)).unwrap(), second(0))
        };
        assert_eq!(closes(100, 0, None), Some(Instant::ZERO));
        assert_eq!(closes(40, 0, None), None);
        assert_eq!(closes(40, 10, Some(7)), Some(second(6)));
        assert_eq!(closes(40, 10, Some(5)), Some(second(100)), "real time takes over");
        assert_eq!(closes(40, 0, Some(500)), Some(second(500)), "real time is past it by then");
    }
}
