//! A user's virtual clock. At real time `t` it reads `t + offsetMs + (rate - 1) * (t - anchoredAt)`.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use utoipa::ToSchema;

use super::expiry::Expiry;
use crate::domain::{Instant, Invalid, Name, Revision, UserId, refuse, stored, stored_as_inner};

/// 100 years of 365.25 days.
pub const MAX_OFFSET_MS: i64 = 3_155_760_000_000;
/// The greatest `timeoutSeconds` of an advance.
pub const MAX_STEPPING_SECONDS: i64 = 300;

/// At real time `t` the user's clock reads `t + offsetMs + (rate - 1) * (t - anchoredAt)`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_field_names, reason = "the API names the fields")]
pub struct Offset {
    #[serde(deserialize_with = "stored")]
    pub user_id: UserId,
    #[schema(examples(2_419_200_000_i64))]
    pub offset_ms: i64,
    #[serde(deserialize_with = "stored")]
    pub rate: Rate,
    /// `null` when nothing is stored.
    #[schema(required)]
    pub anchored_at: Option<Instant>,
    #[schema(required)]
    pub expiry: Option<Expiry>,
    /// The real time at which the clock returns to real time; `null` for never.
    #[schema(required)]
    pub expires_at: Option<Instant>,
    /// 0 when nothing is stored or the clock has expired.
    #[schema(examples(8))]
    pub version: i64,
    #[schema(required)]
    pub updated_at: Option<Instant>,
    /// The shared clock that the user is on. Any write to this offset is then a write to every member's.
    #[serde(default, deserialize_with = "stored", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub clock: Option<Name>,
    /// Where the fixed window of `expiry` ends.
    #[serde(skip)]
    pub deadline: Option<Instant>,
    #[serde(skip)]
    pub stepping: Option<Stepping>,
}

/// Marks a clock that a stepping advance is holding still.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stepping {
    /// The version that the advance's first write took.
    pub advance: i64,
    /// The clock's own rate.
    #[serde(deserialize_with = "stored")]
    pub rate: Rate,
    /// The real time at which the advance times out. Older rows lack it.
    pub until: Option<Instant>,
}

impl Offset {
    pub fn real_time(user_id: UserId) -> Self {
        Self {
            user_id,
            offset_ms: 0,
            rate: Rate::REAL,
            anchored_at: None,
            expiry: None,
            expires_at: None,
            version: 0,
            updated_at: None,
            clock: None,
            deadline: None,
            stepping: None,
        }
    }

    /// Real time, for the same user on the same shared clock.
    pub fn reset(self) -> Self {
        Self { clock: self.clock, ..Self::real_time(self.user_id) }
    }

    /// A row needs an anchor, since only a clock that is not stored has none.
    pub fn anchored(self, real: Instant) -> Self {
        Self { anchored_at: self.anchored_at.or(Some(real)), ..self }
    }

    /// The same clock for another member.
    pub fn for_user(&self, user: &UserId) -> Self {
        Self { user_id: user.clone(), ..self.clone() }
    }

    /// An expired clock is the same as none, so it does not matter when its row is cleared away.
    pub fn unless_expired(self, real: Instant) -> Self {
        match self.expires_at {
            Some(end) if end <= real => self.reset(),
            _ => self,
        }
    }

    /// The real time at which the clock will jump back by expiring, if it will.
    pub fn expires_backwards_at(&self) -> Option<Instant> {
        self.expires_at.filter(|&end| self.reading(end) > end)
    }

    pub fn is_off_real_time(&self) -> bool {
        self.offset_ms != 0 || self.rate != Rate::REAL
    }

    /// A fast clock that reaches 100 years from real time stays that far from it.
    #[expect(
        clippy::cast_precision_loss,
        clippy::cast_possible_truncation,
        reason = "milliseconds in range are exact in an f64, and the cast back saturates"
    )]
    pub fn reading(&self, real: Instant) -> Instant {
        let elapsed = real.ms() - self.anchored_at.unwrap_or(real).ms();
        let drift = ((self.rate.0 - 1.0) * elapsed as f64).round() as i64;
        real.plus_ms(self.offset_ms.saturating_add(drift).clamp(-MAX_OFFSET_MS, MAX_OFFSET_MS))
    }

    /// The real time at which the clock will read `later`, seen from `real`. A frozen one never will.
    #[expect(
        clippy::cast_precision_loss,
        clippy::cast_possible_truncation,
        reason = "as in `reading`"
    )]
    pub fn reaches(&self, later: Instant, real: Instant) -> Option<Instant> {
        let ahead = later.ms() - self.reading(real).ms();
        // At the limit, the clock runs at real speed whatever its rate.
        let is_at_limit = self.reading(real).ms() - real.ms() == MAX_OFFSET_MS;
        let rate = if is_at_limit { self.rate.0.min(1.0) } else { self.rate.0 };
        (rate > 0.0).then(|| real.plus_ms((ahead as f64 / rate).ceil() as i64))
    }

    /// This clock, set to read `reading` at the real time `real`.
    pub fn set_to(self, reading: Instant, real: Instant) -> Result<Self, Invalid> {
        let offset_ms = reading.ms() - real.ms();
        if offset_ms.abs() > MAX_OFFSET_MS {
            refuse!(
                "out of range: a clock stays within 100 years of real time, from {} to {}",
                real.plus_ms(-MAX_OFFSET_MS),
                real.plus_ms(MAX_OFFSET_MS)
            );
        }
        Ok(Self { offset_ms, anchored_at: Some(real), ..self })
    }

    /// This clock, held still for the stepping advance `advance`, which times out at `until`.
    pub fn held_for(self, advance: i64, until: Instant) -> Self {
        let rate = self.stepping.map_or(self.rate, |stepping| stepping.rate);
        Self {
            rate: Rate::FROZEN,
            stepping: Some(Stepping { advance, rate, until: Some(until) }),
            ..self
        }
    }

    /// The real time at which the stepping advance that holds this clock times out.
    pub fn held_until(&self) -> Option<Instant> {
        self.stepping?.until.or(self.updated_at.map(|at| at.plus_ms(MAX_STEPPING_SECONDS * 1000)))
    }

    /// This clock, no longer held by a stepping advance, going on from what it reads at `real`.
    pub fn at_own_rate(self, real: Instant) -> Self {
        let Some(Stepping { rate, .. }) = self.stepping else { return self };
        let offset_ms = self.reading(real).ms() - real.ms();
        Self { offset_ms, rate, anchored_at: Some(real), stepping: None, ..self }
    }

    /// For a change that is no use of the clock, such as joining a shared one. It takes a version and restarts no window.
    pub fn copied(self, revision: &Revision) -> Self {
        Self { version: revision.version, updated_at: Some(revision.at), ..self }
    }

    /// What every write does: it takes a new version and restarts the sliding window.
    pub fn written(self, revision: &Revision) -> Self {
        let idle_end = self.expiry.and_then(|expiry| expiry.idle_end(revision.at));
        Self {
            expires_at: idle_end.into_iter().chain(self.deadline).min(),
            version: revision.version,
            updated_at: Some(revision.at),
            ..self
        }
    }
}

/// How fast the clock runs: 1 is real speed and 0 is frozen.
#[derive(Clone, Copy, Debug, PartialEq, ToSchema)]
#[schema(minimum = 0, maximum = 86_400, examples(1))]
pub struct Rate(f64);

impl Rate {
    pub const REAL: Self = Self(1.0);
    pub const FROZEN: Self = Self(0.0);

    pub fn is_fast(self) -> bool {
        self.0 > 1.0
    }
}

impl Serialize for Rate {
    /// Writes `1`, not `1.0`.
    #[expect(clippy::cast_possible_truncation, reason = "the value is whole and at most 86,400")]
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 {
            output.serialize_i64(self.0 as i64)
        } else {
            output.serialize_f64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Rate {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let rate = f64::deserialize(input).ok().filter(|rate| (0.0..=86_400.0).contains(rate));
        rate.map(Self).ok_or_else(|| de::Error::custom("expected a number in the range 0 to 86400"))
    }
}

stored_as_inner!(Rate);
