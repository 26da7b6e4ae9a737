//! What time it is for one user: their context and their offset, put together.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Context, Date, Instant, Locale, Offset, UserId, Zone, day::Days, offset::Rate};

#[derive(Clone, Debug)]
pub struct UserTime {
    pub context: Option<Context>,
    /// Never an expired one.
    pub offset: Offset,
    pub real: Instant,
}

impl UserTime {
    pub fn new(context: Option<Context>, offset: Offset, real: Instant) -> Self {
        Self { context, offset: offset.unless_expired(real), real }
    }

    pub fn reading(&self) -> Instant {
        self.offset.reading(self.real)
    }

    pub fn zone(&self) -> &Zone {
        static UTC: Zone = Zone::UTC;
        self.context.as_ref().map_or(&UTC, |context| &context.time_zone)
    }

    pub fn days(&self) -> Days {
        self.context.as_ref().map(Context::days).unwrap_or_default()
    }

    /// Describes `instant`, which is usually [`Self::reading`].
    pub fn describe(&self, instant: Instant) -> Now {
        let day = self.days().containing(instant);
        Now {
            user_id: self.offset.user_id.clone(),
            now: instant,
            epoch_ms: instant.ms(),
            local: instant.local(self.zone()),
            time_zone: self.zone().clone(),
            locale: self.context.as_ref().and_then(|context| context.locale.clone()),
            date: day.date,
            day_starts_at: day.starts_at,
            day_ends_at: day.ends_at,
            offset_ms: self.reading().ms() - self.real.ms(),
            rate: self.offset.rate,
            real_now: self.real,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_field_names, reason = "the API names the fields")]
pub struct Now {
    user_id: UserId,
    /// What the user's clock reads.
    now: Instant,
    #[schema(examples(1_806_343_200_000_i64))]
    epoch_ms: i64,
    /// The same instant, with the offset of the user's zone.
    #[schema(format = DateTime, examples("2027-03-30T03:00:00.000+09:00"))]
    local: String,
    time_zone: Zone,
    #[schema(required)]
    locale: Option<Locale>,
    /// The user's date, which rolls over at their `dayStart`.
    date: Date,
    day_starts_at: Instant,
    /// Exclusive: the start of the next day.
    day_ends_at: Instant,
    /// How far the user's clock is from real time at `realNow`.
    #[schema(examples(2_419_200_000_i64))]
    offset_ms: i64,
    rate: Rate,
    real_now: Instant,
}
