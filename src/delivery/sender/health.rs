//! Shares with the other instances how each receiver has answered this one, so that any can report it, and
//! all stop backing off when one does.

use std::collections::HashMap;

use super::gate::Gate;
use crate::{
    error::Result,
    store::{
        Postgres,
        delivery::health::{self, Sighting},
    },
};

/// In a burst, a later answer of the same kind is saved only this often.
const INTERVAL_MS: i64 = 1000;

/// What was last saved for each webhook.
#[derive(Default)]
pub struct SharedHealth(HashMap<i64, Sighting>);

impl SharedHealth {
    /// At a poll it saves every change, and otherwise only news.
    pub async fn exchange(
        &mut self,
        postgres: &Postgres,
        gates: Vec<(i64, &Gate)>,
        is_poll: bool,
    ) -> Result<()> {
        self.0.retain(|id, _| gates.iter().any(|(it, _)| it == id));
        for (id, gate) in gates {
            let (seen, saved) = (gate.sighting(), self.0.entry(id).or_default());
            let times = |it: &Sighting| [it.success, it.error.as_ref().map(|error| error.0)];
            let gap_ms = if is_poll { 0 } else { INTERVAL_MS };
            let has_news = (times(&seen).into_iter().zip(times(saved)))
                .any(|(latest, saved)| latest > saved.map(|it| it.plus_ms(gap_ms)));
            let has_changed =
                (seen.backing_off_since, seen.resumed) != (saved.backing_off_since, saved.resumed);
            if has_news || has_changed || (seen.backing_off_since.is_some() && is_poll) {
                gate.resume_if_outdated(health::save(postgres, id, &seen).await?);
                *saved = seen;
            }
        }
        Ok(())
    }
}
