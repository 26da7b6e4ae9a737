//! Who may call one webhook's receiver now. It keeps to the webhook's `concurrency`, lets stepping advances
//! go first, and lets only probes through while the receiver is down.

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::{
    domain::{
        Instant, UserId, Webhook,
        delivery::{attempt::Answer, back_off::BackOff},
    },
    store::delivery::health::Sighting,
};

/// For how long after a step one call is kept free for the next.
const KEPT_FREE_MS: i64 = 500;

#[derive(Clone)]
pub struct Gate(Arc<Mutex<State>>);

struct State {
    webhook: Webhook,
    back_off: BackOff,
    last_success: Option<Instant>,
    last_error: Option<(Instant, String)>,
    /// The passes that are out.
    out: usize,
    out_for_steps: usize,
    is_probe_out: bool,
    last_step: Instant,
    waiting_steps: VecDeque<oneshot::Sender<Pass>>,
    waiting: VecDeque<oneshot::Sender<Pass>>,
}

/// The right to make one call at a time.
pub struct Pass {
    gate: Gate,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Ordinary,
    Probe,
    /// For a user whom a stepping advance is waiting for.
    Step,
}

impl Gate {
    pub fn new(webhook: &Webhook) -> Self {
        Self(Arc::new(Mutex::new(State {
            webhook: webhook.clone(),
            back_off: BackOff::default(),
            last_success: None,
            last_error: None,
            out: 0,
            out_for_steps: 0,
            is_probe_out: false,
            last_step: Instant::MIN,
            waiting_steps: VecDeque::new(),
            waiting: VecDeque::new(),
        })))
    }

    /// After a PUT, those who wait are turned away, since they would call the webhook as it was.
    pub fn follow(&self, webhook: &Webhook) {
        let mut state = self.0.lock();
        if state.webhook.version != webhook.version {
            state.webhook = webhook.clone();
            state.back_off.end(Instant::now());
            state.waiting.clear();
            state.waiting_steps.clear();
        }
    }

    /// Joins the line at once. The answer is an error for one who is turned away.
    pub fn enter(&self, is_step: bool) -> oneshot::Receiver<Pass> {
        let (sender, receiver) = oneshot::channel();
        {
            let mut state = self.0.lock();
            if is_step { &mut state.waiting_steps } else { &mut state.waiting }.push_back(sender);
        }
        self.let_in();
        receiver
    }

    /// Whether it would let in anyone but a step.
    pub fn is_open(&self) -> bool {
        self.0.lock().is_open()
    }

    pub fn is_backing_off(&self) -> bool {
        self.0.lock().back_off.is_backing_off()
    }

    /// As [`BackOff::end_if_outdated`].
    pub fn resume_if_outdated(&self, resumed: Option<Instant>) {
        let mut state = self.0.lock();
        let is_probing = state.is_probe_out || state.out >= state.webhook.most_calls();
        state.back_off.end_if_outdated(resumed, is_probing, Instant::now());
    }

    /// As [`BackOff::take_first_users`], once a probe may go.
    pub fn take_first_users(&self) -> Vec<UserId> {
        let mut state = self.0.lock();
        if state.is_open() { state.back_off.take_first_users() } else { Vec::new() }
    }

    pub fn sighting(&self) -> Sighting {
        let State { last_success, last_error, back_off, .. } = &*self.0.lock();
        Sighting {
            success: *last_success,
            error: last_error.clone(),
            backing_off_since: back_off.since(),
            resumed: back_off.resumed(),
        }
    }

    fn let_in(&self) {
        loop {
            // Unlocked before the pass is sent, since dropping one locks.
            let Some((waiter, kind)) = self.0.lock().next() else { return };
            let _ = waiter.send(Pass { gate: self.clone(), kind });
        }
    }
}

impl State {
    fn is_open(&self) -> bool {
        !self.back_off.is_backing_off()
            || (!self.is_probe_out
                && self.out < self.webhook.most_calls()
                && self.back_off.is_probe_due(Instant::now()))
    }

    fn next(&mut self) -> Option<(oneshot::Sender<Pass>, Kind)> {
        if !self.is_open() {
            self.waiting.clear();
        }
        let kind = self.next_kind()?;
        let line = if kind == Kind::Step { &mut self.waiting_steps } else { &mut self.waiting };
        let waiter = std::iter::from_fn(|| line.pop_front()).find(|it| !it.is_closed())?;
        self.out += 1;
        self.out_for_steps += usize::from(kind == Kind::Step);
        self.is_probe_out |= kind == Kind::Probe;
        Some((waiter, kind))
    }

    fn next_kind(&self) -> Option<Kind> {
        let most = self.webhook.most_calls();
        if self.out >= most {
            return None;
        }
        // Testers go first, but never keep real users from half of the calls.
        let steps_go_first = self.out_for_steps < most.div_ceil(2) || self.waiting.is_empty();
        if !self.waiting_steps.is_empty() && steps_go_first {
            return Some(Kind::Step);
        }
        let Some(while_recovering) = self.back_off.most_calls() else { return Some(Kind::Probe) };
        let is_between_steps =
            self.out_for_steps == 0 && Instant::now() < self.last_step.plus_ms(KEPT_FREE_MS);
        let most = (most - usize::from(is_between_steps)).max(1);
        let has_room = self.out < most && self.out - self.out_for_steps < while_recovering;
        has_room.then_some(Kind::Ordinary)
    }
}

impl Pass {
    /// An ordinary one is worth nothing once the receiver is down.
    pub fn is_valid(&self) -> bool {
        self.kind != Kind::Ordinary || !self.gate.is_backing_off()
    }

    /// Takes the answer to a call for `user` that began at `started`, and returns whether its delivery is
    /// held back. A step's never is, since its advance needs an answer.
    pub fn note(&self, user: &UserId, started: Instant, answer: &Answer) -> bool {
        let (mut state, now) = (self.gate.0.lock(), Instant::now());
        match &answer.error {
            None => state.last_success = Some(now),
            Some(error) => state.last_error = Some((now, error.clone())),
        }
        let was_backing_off = state.back_off.is_backing_off();
        let is_held_back = state.back_off.note(user, started, now, answer);
        let (webhook, cause) = (state.webhook.name.as_str(), answer.error.as_deref());
        match (was_backing_off, state.back_off.is_backing_off()) {
            (false, true) => tracing::warn!(webhook, cause, "a receiver is down; backing off"),
            (true, false) => tracing::info!(webhook, "a receiver is back"),
            _ => {}
        }
        is_held_back && self.kind != Kind::Step
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut state = self.gate.0.lock();
        state.out -= 1;
        match self.kind {
            Kind::Ordinary => {}
            Kind::Probe => state.is_probe_out = false,
            Kind::Step => {
                state.out_for_steps -= 1;
                state.last_step = Instant::now();
            }
        }
        drop(state);
        self.gate.let_in();
    }
}
