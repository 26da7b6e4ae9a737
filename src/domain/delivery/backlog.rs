//! What a webhook has no room for: one row stands for all of it.

use std::collections::HashMap;

use super::{
    log::Reason,
    new_row::{NewDelivery, Skipped},
};

/// How many deliveries a fast clock may have pending for one webhook.
pub const MAX_BACKLOG: usize = 10_000;

/// By a webhook's id, how many of a user's deliveries are pending. A webhook that is not in it has no limit.
pub type Backlogs = HashMap<i64, usize>;

/// One user's new rows, in order, as far as each webhook has room for them.
pub struct Admitted {
    backlogs: Backlogs,
    rows: Vec<NewDelivery>,
    /// For each webhook with a row: the one that stands for what does not fit, if there is one.
    overflows: HashMap<i64, Option<Overflow>>,
}

struct Overflow {
    row: usize,
    cause: &'static str,
    count: usize,
    has_more: bool,
}

impl Admitted {
    pub fn new(backlogs: Backlogs) -> Self {
        Self { backlogs, rows: Vec::new(), overflows: HashMap::new() }
    }

    pub fn add(&mut self, row: NewDelivery) {
        let overflow = self.overflows.entry(row.webhook_id).or_default();
        if let Some(overflow) = overflow {
            overflow.count += 1;
            return;
        }
        match self.backlogs.get_mut(&row.webhook_id) {
            Some(pending) if *pending < MAX_BACKLOG => *pending += 1,
            Some(_) => {
                let (row, cause) = (self.rows.len(), Reason::BacklogFull.explain());
                *overflow = Some(Overflow { row, cause, count: 1, has_more: false });
            }
            None => {}
        }
        self.rows.push(row);
    }

    /// Adds a row that stands for an unknown number, unless one already does for its webhook.
    pub fn add_rest(&mut self, row: NewDelivery) {
        let overflow = self.overflows.entry(row.webhook_id).or_default().get_or_insert_with(|| {
            self.rows.push(row);
            let cause = "more was due at once than a write, or the collector, could take";
            Overflow { row: self.rows.len() - 1, cause, count: 1, has_more: true }
        });
        overflow.has_more = true;
    }

    pub fn is_full(&self, webhook_id: i64) -> bool {
        self.overflows.get(&webhook_id).is_some_and(Option::is_some)
    }

    pub fn are_all_full(&self) -> bool {
        !self.overflows.is_empty() && self.overflows.values().all(Option::is_some)
    }

    pub fn into_rows(mut self) -> Vec<NewDelivery> {
        for Overflow { row, cause, count, has_more } in self.overflows.into_values().flatten() {
            let (reason, or_more) = (Reason::BacklogFull, if has_more { " or more" } else { "" });
            let explanation = format!("{cause}, so {count}{or_more} were skipped from this one on");
            self.rows[row].skipped =
                Some(Skipped { explanation, count, ..Skipped::because(reason) });
        }
        self.rows
    }
}
