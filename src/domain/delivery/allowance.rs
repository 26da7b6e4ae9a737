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
        Self::alone(Allowance { steps: u64::MAX, rows: 10_000, bytes: 4 * MIB });

    /// For a write, with the `passages` of its users. They are all of one kind, and on one clock unless
    /// some are joining it.
    pub fn of_write(passages: &[Passage]) -> Self {
        let steps = 6_000_000;
        if passages.iter().any(|it| it.passing.is_advance()) {
            // It is sent whole or refused, and any one member may have all of it.
            return Self::alone(Allowance { steps, rows: MAX_FOR_AN_ADVANCE, bytes: usize::MAX });
        }
        let batch = if passages.iter().all(Passage::is_fast) {
            Allowance { steps, rows: 10_000, bytes: 4 * MIB }
        } else {
            Allowance { steps, rows: 40_000, bytes: 32 * MIB }
        };
        // Any other write only asks what comes next, and the collector can find that out instead.
        let is_running = passages.iter().any(|it| it.passing == Passing::Running);
        let steps = if is_running { steps } else { Self::TURN.user.steps };
        let (rows, bytes) = (batch.rows / passages.len(), batch.bytes / passages.len());
        Self {
            user: Allowance { steps, rows, bytes },
            batch: Allowance { rows: usize::MAX, bytes: usize::MAX, ..batch },
        }
    }

    const fn alone(user: Allowance) -> Self {
        Self { user, batch: user }
    }
}
