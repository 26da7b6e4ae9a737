//! A bound on the work that rules can cause.

use crate::domain::Invalid;

/// The work that one request may spend on recurrence. A step is about one occurrence.
pub struct Budget(pub(super) u64);

impl Default for Budget {
    fn default() -> Self {
        Self(2_000_000)
    }
}

impl Budget {
    /// No more than a request has.
    pub fn at_most(steps: u64) -> Self {
        Self(steps.min(Self::default().0))
    }

    pub fn left(&self) -> u64 {
        self.0
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    /// Whether `steps` may go on work that only saves time later. Most is kept for work that is needed.
    pub fn can_spare(&self, steps: u64) -> bool {
        self.0 >= 1_500_000 + steps
    }

    pub fn spend(&mut self, steps: u64) -> Result<(), Invalid> {
        let left = self.0.checked_sub(steps);
        self.0 = left.unwrap_or(0);
        left.ok_or_else(|| {
            Invalid::new(
                "the limit is 2,000,000 steps of recurrence for one request; ask for a shorter span \
                 or a smaller page, or end long rules with UNTIL rather than COUNT",
            )
        })?;
        Ok(())
    }
}
