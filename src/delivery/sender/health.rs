//! Saves how each receiver has answered this instance, so that any instance can report it.

use std::collections::HashMap;

use super::gate::Gate;
use crate::{
    domain::Instant,
    error::Result,
    store::{
        Postgres,
        delivery::health::{self, LastAnswers},
    },
};

/// In a burst, a later answer of the same kind is saved only this often.
const INTERVAL_MS: i64 = 1000;
/// For how long a webhook is shown as backing off if this instance says no more.
const SHOWN_MS: i64 = 5000;

/// What was last saved for each webhook, with whether it was backing off.
#[derive(Default)]
pub struct SavedHealth(HashMap<i64, (LastAnswers, bool)>);

impl SavedHealth {
    /// At a poll it saves every change, and otherwise only news.
    pub async fn update(
        &mut self,
        postgres: &Postgres,
        gates: Vec<(i64, &Gate)>,
        is_poll: bool,
    ) -> Result<()> {
        self.0.retain(|id, _| gates.iter().any(|(it, _)| it == id));
        for (id, gate) in gates {
            let (answers, is_backing_off) = (gate.last_answers(), gate.is_backing_off());
            let (saved, was_backing_off) = self.0.entry(id).or_default();
            let times = |it: &LastAnswers| [it.success, it.error.as_ref().map(|error| error.0)];
            let gap_ms = if is_poll { 0 } else { INTERVAL_MS };
            let has_news = (times(&answers).into_iter().zip(times(saved)))
                .any(|(latest, saved)| latest > saved.map(|it| it.plus_ms(gap_ms)));
            let has_changed = is_backing_off != *was_backing_off;
            if has_news || has_changed || (is_backing_off && is_poll) {
                let shown_until = Instant::now().plus_ms(if is_backing_off { SHOWN_MS } else { 0 });
                let shown_until = (is_backing_off || has_changed).then_some(shown_until);
                health::save(postgres, id, &answers, shown_until).await?;
                (*saved, *was_backing_off) = (answers, is_backing_off);
            }
        }
        Ok(())
    }
}
