//! Pauses, and how pausing and resuming change a programme's list of them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Date, InField, Invalid, UserTime, refuse_field, time::user_date::UserDate};

pub const MAX_PAUSES: usize = 366;

/// Dates that do not count as programme days. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Pause {
    pub from: Date,
    /// `null` until the programme is resumed.
    #[schema(required)]
    pub through: Option<Date>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"from": "today"})))]
pub struct PauseInput {
    /// The first paused date: tomorrow by default, since today has begun and counts.
    from: Option<UserDate>,
}

impl PauseInput {
    /// An open pause only ever starts earlier, so that repeating a request on a later day changes nothing.
    pub fn apply(&self, pauses: &[Pause], time: &UserTime) -> Result<Vec<Pause>, Invalid> {
        let from = self.from.unwrap_or(UserDate::Tomorrow).resolve(&time.days, time.reading());
        let (from, mut pauses) = (from.in_field("from")?, pauses.to_vec());
        if let Some(open) = pauses.iter_mut().find(|pause| pause.through.is_none()) {
            open.from = open.from.min(from);
        } else if pauses.len() < MAX_PAUSES {
            pauses.push(Pause { from, through: None });
        } else {
            refuse_field!("pauses", "the limit is {MAX_PAUSES} pauses a timeline");
        }
        Ok(pauses)
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"on": "tomorrow"})))]
pub struct ResumeInput {
    /// The first date that counts again; today by default.
    on: Option<UserDate>,
    /// `true` leaves an open pause that starts after that date. By default it is called off.
    keep_later: Option<bool>,
}

impl ResumeInput {
    pub fn apply(&self, pauses: &[Pause], time: &UserTime) -> Result<Vec<Pause>, Invalid> {
        let on = self.on.unwrap_or(UserDate::Today).resolve(&time.days, time.reading());
        Ok(resumed_on(on.in_field("on")?, pauses, self.keep_later == Some(true)))
    }
}

/// Ends each pause that includes `date` on the day before, and drops it if no date is left. An open pause that starts
/// later goes too, unless it `keeps_later`.
pub fn resumed_on(date: Date, pauses: &[Pause], keeps_later: bool) -> Vec<Pause> {
    let ended = |pause: &Pause| {
        if (pause.from..=pause.through.unwrap_or(date)).contains(&date) {
            (pause.from < date).then_some(Pause { through: Some(date.plus_days(-1)), ..*pause })
        } else {
            (pause.through.is_some() || keeps_later).then_some(*pause)
        }
    };
    pauses.iter().filter_map(ended).collect()
}
