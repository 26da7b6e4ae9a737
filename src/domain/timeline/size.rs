//! How much a timeline and a user may hold.

use crate::domain::{Invalid, JsonObject, Text, refuse_field};

pub const MAX_ENTRIES: usize = 20_000;
pub const MAX_TIMELINES: usize = 256;
/// Also the limit of a request that carries a whole timeline, so what is read can be sent back.
pub const MAX_BYTES: usize = 16 * 1024 * 1024;

/// No occurrence is larger, as JSON, with any `title` and `data`.
pub const MAX_OCCURRENCE_BYTES: usize = 16 * 1024;

/// About how large an occurrence is, as JSON or as an event of a calendar.
pub fn occurrence_bytes(title: Option<&Text>, data: Option<&JsonObject>) -> usize {
    const ID_AND_TIMES: usize = 300;
    ID_AND_TIMES + title.map_or(0, |it| it.as_str().len()) + data.map_or(0, JsonObject::bytes)
}

/// How much a timeline holds. Each entry's bytes include the comma after it.
#[derive(Clone, Copy, Debug, Default, sqlx::FromRow)]
pub struct Size {
    pub entries: i64,
    pub bytes: i64,
}

impl Size {
    pub fn with(self, entry_json: &str) -> Self {
        Self { entries: self.entries + 1, bytes: self.bytes + Self::bytes_of(entry_json) }
    }

    pub fn without(self, entry_json: &str) -> Self {
        Self { entries: self.entries - 1, bytes: self.bytes - Self::bytes_of(entry_json) }
    }

    fn bytes_of(json: &str) -> i64 {
        i64::try_from(json.len() + 1).unwrap_or(i64::MAX)
    }

    pub fn check(self, head_json: &str) -> Result<(), Invalid> {
        let exceeds =
            |amount: i64, limit: usize| usize::try_from(amount).is_ok_and(|it| it > limit);
        if exceeds(self.entries, MAX_ENTRIES) {
            refuse_field!("entries", "the limit is 20,000 entries a timeline");
        }
        if exceeds(self.bytes, MAX_BYTES.saturating_sub(head_json.len() + r#","entries":[]"#.len()))
        {
            refuse_field!("entries", "the limit is 16 MiB a timeline, as GET returns it");
        }
        Ok(())
    }
}
