//! Whether a webhook's receiver is down as a whole, and how many calls it may be sent.

use super::attempt::{Answer, Jitter};
use crate::domain::{Instant, UserId};

/// For how many users in a row it must be unavailable. Fewer may be those users' own trouble.
const USERS_IN_A_ROW: usize = 5;
/// Between two probes, and before a delivery that was held back is tried again.
pub const PAUSE_MS: i64 = 1000;
/// For this long after it has ended, the receiver is taken to be still short of room.
const RECOVERING_MS: i64 = 10_000;
/// A mistaken `Retry-After` must not stop everyone's reminders for days.
const LONGEST_PAUSE_MS: i64 = 3_600_000;
/// An instance with nothing to probe with for this long no longer knows that the receiver is down.
const IDLE_MS: i64 = 10_000;

pub struct BackOff {
    state: State,
    /// When `state` last changed. An attempt that began before says nothing about the new state.
    changed: Instant,
    /// The users for whom the receiver has been unavailable since it last was not.
    in_a_row: Vec<UserId>,
    /// No probe goes before this.
    next_probe: Instant,
}

#[derive(Clone, Copy)]
enum State {
    /// With at most so many calls at once. After a recovery each answer adds one, which doubles it
    /// with each round trip.
    Sending(usize),
    Probing,
}

impl Default for BackOff {
    fn default() -> Self {
        Self {
            state: State::Sending(usize::MAX),
            changed: Instant::MIN,
            in_a_row: Vec::new(),
            next_probe: Instant::MIN,
        }
    }
}

impl BackOff {
    /// How many calls may be in flight. `None` while it is backing off, and sends only probes.
    pub fn most_calls(&self) -> Option<usize> {
        if let State::Sending(most) = self.state { Some(most) } else { None }
    }

    pub fn is_backing_off(&self) -> bool {
        self.most_calls().is_none()
    }

    pub fn is_probe_due(&self, now: Instant) -> bool {
        self.next_probe <= now
    }

    /// The users whose failures began the backing off. Most failed too early to be held back, and wait for a retry.
    pub fn take_first_users(&mut self) -> Vec<UserId> {
        if self.is_backing_off() { std::mem::take(&mut self.in_a_row) } else { Vec::new() }
    }

    /// Takes the `answer` to an attempt for `user` that ran from `started` until `now`. Returns whether
    /// it failed for an outage, so that its delivery is held back with the rest.
    pub fn note(&mut self, user: &UserId, started: Instant, now: Instant, answer: &Answer) -> bool {
        // `now` is before `changed` if the system clock was set back.
        let is_recent = started > self.changed || now < self.changed;
        if !answer.is_unavailable {
            match self.state {
                State::Sending(most) => self.send(most.saturating_add(1)),
                State::Probing if is_recent => self.end(now),
                State::Probing => {}
            }
            return false;
        }
        let asked_ms = answer.retry_after.map_or(0, |at| at.ms() - now.ms());
        let may_try_soon = asked_ms <= PAUSE_MS;
        if !is_recent && !self.is_backing_off() {
            return may_try_soon;
        }
        let pause = Jitter::of(user).after(asked_ms.clamp(PAUSE_MS, LONGEST_PAUSE_MS));
        self.next_probe = self.next_probe.max(now.plus_ms(pause));
        if !self.is_backing_off() && !self.in_a_row.contains(user) {
            self.in_a_row.push(user.clone());
            if self.in_a_row.len() == USERS_IN_A_ROW {
                (self.state, self.changed) = (State::Probing, now);
            }
        }
        self.is_backing_off() || (may_try_soon && now < self.changed.plus_ms(RECOVERING_MS))
    }

    /// `None` unless it is backing off.
    pub fn since(&self) -> Option<Instant> {
        self.is_backing_off().then_some(self.changed)
    }

    /// When it last stopped backing off, unless it has begun again.
    pub fn resumed(&self) -> Option<Instant> {
        (!self.is_backing_off() && self.changed > Instant::MIN).then_some(self.changed)
    }

    /// Ends it if another instance has `resumed` since it began, or if it has long had nothing to probe with.
    pub fn end_if_outdated(&mut self, resumed: Option<Instant>, is_probing: bool, now: Instant) {
        if let Some(resumed) = resumed.filter(|it| *it > self.changed) {
            self.end(resumed);
        } else if !is_probing && self.next_probe.plus_ms(IDLE_MS) < now {
            self.end(now);
        }
    }

    /// Takes the receiver to be back, if it was down.
    pub fn end(&mut self, now: Instant) {
        if self.is_backing_off() {
            self.send(2);
            self.changed = now;
        }
    }

    fn send(&mut self, most: usize) {
        (self.state, self.next_probe) = (State::Sending(most), Instant::MIN);
        self.in_a_row.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second(seconds: i64) -> Instant {
        Instant::clamped(1_803_859_200_000 + seconds * 1000)
    }

    /// An attempt that began and ended in the seconds `during`.
    fn note(back_off: &mut BackOff, user: usize, during: [i64; 2], answer: &Answer) -> bool {
        let user = format!("u{user}").parse().unwrap();
        back_off.note(&user, second(during[0]), second(during[1]), answer)
    }

    #[test]
    fn only_five_users_in_a_row_begin_it() {
        let (mut back_off, down) = (BackOff::default(), Answer::unreachable("refused"));
        for user in [1, 1, 1, 1, 1, 1, 2, 3, 4] {
            assert!(!note(&mut back_off, user, [0, 0], &down));
        }
        note(&mut back_off, 9, [0, 0], &Answer::with_status(500));
        let held = [5, 6, 7, 8, 9].map(|user| note(&mut back_off, user, [0, 0], &down));
        assert_eq!(held, [false, false, false, false, true]);
        assert_eq!((back_off.most_calls(), back_off.take_first_users().len()), (None, 5));
    }

    #[test]
    fn it_ends_when_another_instance_resumes_or_there_is_nothing_to_probe_with() {
        let ends = |resumed: Option<i64>, is_probing, now| {
            let mut back_off = BackOff::default();
            for user in 0..5 {
                note(&mut back_off, user, [5, 5], &Answer::with_status(503));
            }
            back_off.end_if_outdated(resumed.map(second), is_probing, second(now));
            back_off.resumed()
        };
        assert_eq!([ends(Some(4), false, 15), ends(None, true, 20)], [None; 2]);
        assert_eq!(
            [ends(Some(6), true, 7), ends(None, false, 20)],
            [6, 20].map(|it| Some(second(it)))
        );
    }

    #[test]
    fn it_obeys_retry_after_and_ends_only_with_an_answer_to_a_later_call() {
        let mut back_off = BackOff::default();
        for (user, wait) in [30, 5, 5, 5, 5].into_iter().enumerate() {
            let busy = Answer { retry_after: Some(second(wait)), ..Answer::with_status(429) };
            note(&mut back_off, user, [0, 0], &busy);
        }
        note(&mut back_off, 7, [0, 1], &Answer::with_status(204));
        assert!(back_off.is_backing_off());
        assert_eq!([29, 36].map(|at| back_off.is_probe_due(second(at))), [false, true]);

        note(&mut back_off, 7, [36, 37], &Answer::with_status(204));
        for user in 0..9 {
            assert!(note(&mut back_off, user, [0, 38], &Answer::unreachable("timed out")));
        }
        note(&mut back_off, 7, [38, 38], &Answer::with_status(204));
        assert_eq!(back_off.most_calls(), Some(3));
        let held = [46, 47].map(|at| note(&mut back_off, 1, [at, at], &Answer::with_status(429)));
        assert_eq!(held, [true, false], "it is recovering for ten seconds");
    }
}
