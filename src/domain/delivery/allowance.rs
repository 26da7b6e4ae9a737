//! How much one piece of collecting may do. These bound its time and memory, whatever its users have stored.

use super::passage::{Passage, Passing};

const MIB: usize = 1024 * 1024;

/// The most deliveries that one advance may cause.
pub const MAX_FOR_AN_ADVANCE: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Allowance {
    /// Steps of recurrence. Reading a timeline is charged in them too.
    pub steps: u64,
    /// Deliveries, of which an occurrence makes one for each webhook.
    pub rows: usize,
    /// Of those deliveries' occurrences, as JSON.
    pub bytes: usize,
}

const UNLIMITED: Allowance = Allowance { steps: u64::MAX, rows: usize::MAX, bytes: usize::MAX };

/// A user who needs more than this is heavy, and waits for the ordinary users from then on.
pub const ORDINARY: Allowance = Allowance { steps: 50_000, rows: 100, bytes: MIB / 4 };

#[derive(Clone, Copy)]
pub struct Allowances {
    pub user: Allowance,
    /// No more users are begun once a batch has used this.
    pub batch: Allowance,
}

impl Allowances {
    /// For a batch of the collector, which holds its users' locks.
    pub const TURN: Self = Self {
        user: Allowance { steps: 200_000, rows: 500, bytes: MIB },
        batch: Allowance { steps: 400_000, rows: 2000, bytes: 2 * MIB },
    };

    /// For a user whose timelines take more steps than a turn has. They are worked out with no lock.
    pub const LONG_LOOK: Self =
        Self { user: Allowance { rows: 10_000, bytes: 4 * MIB, ..UNLIMITED }, batch: UNLIMITED };

    /// With no more than `bytes` for a user.
    pub fn with_bytes_for_each(self, bytes: usize) -> Self {
        Self { user: Allowance { bytes: self.user.bytes.min(bytes), ..self.user }, ..self }
    }

    /// For a write, with the `passages` of its users. They are all of one kind, and on one clock unless
    /// some are joining it.
    pub fn of_write(passages: &[Passage]) -> Self {
        // Each has a part of their own, so that no member's timelines cost another a reminder.
        let users = passages.len();
        let steps = 40_000_000 / users as u64;
        if passages.iter().any(|it| it.passing.is_advance()) {
            // It is sent whole or refused, and any one member may have all of it.
            let user = Allowance { steps, rows: MAX_FOR_AN_ADVANCE, bytes: usize::MAX };
            return Self { user, batch: Allowance { steps: u64::MAX, ..user } };
        }
        let is_fast = passages.iter().all(Passage::is_fast);
        let (rows, bytes) = if is_fast { (10_000, 4 * MIB) } else { (40_000, 32 * MIB) };
        // After the change it only asks what comes next, and the collector can find that out instead.
        let is_running = passages.iter().any(|it| it.passing == Passing::Running);
        let steps = if is_running { steps.min(6_000_000) } else { Self::TURN.user.steps };
        Self {
            user: Allowance { steps, rows: rows / users, bytes: bytes / users },
            batch: UNLIMITED,
        }
    }
}
