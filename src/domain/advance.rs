//! Advancing a clock: where a request asks it to go, and what reading that is.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{
    AnyCase, DayCount, Duration, InField, Instant, Invalid, Offset, RefType, Text, TimeOfDay,
    TimelineHead, UserTime, When, Whole, clock::offset::MAX_STEPPING_SECONDS, refuse_field,
};

/// One of `{"by"}`, `{"to"}`, `{"timeline", "day"}` with an optional `time`, and
/// `{"timeline", "next"}`.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"by": "P1D"}), json!({"timeline": "trial", "day": 29, "time": "09:00"})))]
pub struct AdvanceInput {
    by: Option<Duration>,
    /// What the clock should read.
    to: Option<When>,
    timeline: Option<RefType>,
    /// A programme day of the timeline.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 36_525)]
    day: Option<DayCount>,
    /// The wall time on that day, in the user's zone; the user's `dayStart` by default.
    time: Option<TimeOfDay>,
    /// `true` goes to the timeline's first entry after the clock's reading.
    next: Option<bool>,
    /// `after` by default.
    #[schema(value_type = Option<Deliver>)]
    deliver: Option<AnyCase<Deliver>>,
    /// How long `step` may take; 30 by default.
    #[schema(value_type = Option<i64>, minimum = 1, maximum = 300)]
    timeout_seconds: Option<Whole<1, MAX_STEPPING_SECONDS>>,
    /// Shown in the history.
    pub reason: Option<Text>,
}

/// What webhooks get of the occurrences that an advance passes. `after` jumps, answers and then sends
/// them in order. `step` stops the clock at each, waits for its 2xx, and answers when all is done.
/// `none` sends nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Deliver {
    After,
    Step,
    None,
}

pub enum Destination {
    By(Duration),
    To(When),
    Day { timeline: RefType, day: i64, time: Option<TimeOfDay> },
    NextEntry { timeline: RefType },
}

impl AdvanceInput {
    pub fn deliver(&self) -> Deliver {
        self.deliver.map_or(Deliver::After, |deliver| deliver.0)
    }

    pub fn timeout_seconds(&self) -> u64 {
        self.timeout_seconds.map_or(30, |seconds| seconds.0.unsigned_abs())
    }

    pub fn destination(&self) -> Result<Destination, Invalid> {
        let next = self.next.unwrap_or(false);
        match (self.by, self.to, self.timeline.clone(), self.day, self.time, next) {
            (Some(by), None, None, None, None, false) => Ok(Destination::By(by)),
            (None, Some(to), None, None, None, false) => Ok(Destination::To(to)),
            (None, None, Some(timeline), Some(Whole(day)), time, false) => {
                Ok(Destination::Day { timeline, day, time })
            }
            (None, None, Some(timeline), None, None, true) => {
                Ok(Destination::NextEntry { timeline })
            }
            _ => Err(Invalid::new(
                "send `by`; or `to`; or `timeline` and `day`, with an optional `time`; \
                 or `timeline` and `\"next\": true`",
            )),
        }
    }
}

/// The offset after an advance, with the clock's two readings.
#[derive(Debug, Serialize, ToSchema)]
pub struct Advanced {
    #[serde(flatten)]
    pub offset: Offset,
    pub from: Instant,
    pub to: Instant,
    /// How many deliveries it caused. There if a webhook is for this user.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub deliveries: Option<usize>,
}

/// What the store found in the timeline that a destination names.
#[derive(Default)]
pub struct Landmarks {
    pub head: Option<TimelineHead>,
    /// The first entry after the clock's reading.
    pub next_entry: Option<Instant>,
}

/// Where an advance ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub reading: Instant,
    /// While a later day is held, an earlier one can lie ahead on the clock. Going there ends the hold.
    pub ends_hold: bool,
}

impl Destination {
    /// Refuses a reading that the clock cannot have.
    pub fn target(&self, time: &UserTime, found: &Landmarks) -> Result<Target, Invalid> {
        let (from, mut ends_hold) = (time.reading(), false);
        let (field, reading) = match self {
            Self::By(duration) => ("by", duration.after(from, time.zone())),
            Self::To(when) => ("to", when.resolve(time.zone())),
            Self::Day { day, time: wall, .. } => {
                let Some(head) = &found.head else { refuse_field!("timeline", "there is none") };
                let Some(date) = head.programme().in_field("timeline")?.date_of(*day) else {
                    refuse_field!(
                        "day",
                        "day {day} lies beyond an open pause; resume the programme first"
                    );
                };
                let days = &time.days;
                let reading = days.time_during(date, wall.unwrap_or(days.start));
                ends_hold = reading.as_ref().is_ok_and(|to| days.containing(*to).date != date);
                ("day", reading)
            }
            Self::NextEntry { timeline } => {
                let none = || {
                    Invalid::new(format!(
                        "the timeline `{timeline}` has no entry after {from}, or none before an open pause"
                    ))
                };
                ("next", found.next_entry.ok_or_else(none))
            }
        };
        let reading = reading.in_field(field)?;
        time.offset.clone().set_to(reading, time.real).in_field(field)?;
        Ok(Target { reading, ends_hold })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::domain::clock::now::tests::{at, frozen, moved_to};

    fn target(time: &UserTime, body: Value) -> Result<Target, Invalid> {
        let mut head = TimelineHead::empty(time.offset.user_id.clone(), "t".parse()?);
        head.start_date = Some("2027-03-01".parse()?);
        let input: AdvanceInput = serde_json::from_value(body).unwrap();
        input.destination()?.target(time, &Landmarks { head: Some(head), next_entry: None })
    }

    #[test]
    fn each_destination_is_read_in_the_users_zone() {
        let time = frozen("America/New_York", "2027-03-13T14:00:00Z");
        for (body, reading) in [
            (json!({"by": "P1D"}), "2027-03-14T13:00:00Z"),
            (json!({"to": "2027-03-01 09:00"}), "2027-03-01T14:00:00Z"),
            (json!({"timeline": "t", "day": 29}), "2027-03-29T04:00:00Z"),
            (json!({"timeline": "t", "day": 29, "time": "09:00"}), "2027-03-29T13:00:00Z"),
        ] {
            assert_eq!(target(&time, body), Ok(Target { reading: at(reading), ends_hold: false }));
        }
    }

    #[test]
    fn a_refusal_names_the_field_that_asked() {
        let time = frozen("UTC", "2027-03-13T14:00:00Z");
        for (body, field) in [
            (json!({"by": "P101Y"}), "by"),
            (json!({"to": "1800-01-01"}), "to"),
            (json!({"timeline": "t", "next": true}), "next"),
        ] {
            assert_eq!(target(&time, body).unwrap_err().field, field);
        }
    }

    #[test]
    fn going_to_the_day_before_a_held_one_ends_the_hold() {
        let time = moved_to(&frozen("Asia/Seoul", "2027-03-09T16:00:00Z"), "America/Los_Angeles");
        let to_day =
            |day| target(&time, json!({"timeline": "t", "day": day, "time": "20:00"})).unwrap();
        assert!(to_day(9).ends_hold && to_day(9).reading > time.reading());
        assert!(!to_day(10).ends_hold);
    }
}
