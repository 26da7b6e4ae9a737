//! One entry of a timeline.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Duration, EntryId, Instant, Invalid, JsonObject, When, Zone,
    input::{ReadOnly, Text},
    invalid::InField,
};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub id: EntryId,
    pub at: Instant,
    #[schema(required)]
    pub until: Option<Instant>,
    #[schema(required)]
    pub title: Option<Text>,
    pub data: JsonObject,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"id": "r1", "at": "2027-03-23 09:00", "title": "7 days left"})))]
pub struct EntryInput {
    /// Made for you when left out.
    pub id: Option<EntryId>,
    pub at: When,
    /// When the entry ends; not before `at`.
    pub until: Option<When>,
    pub title: Option<Text>,
    pub data: Option<JsonObject>,
    #[serde(default, rename = "refType")]
    _ref_type: ReadOnly,
    #[serde(default, rename = "version")]
    _version: ReadOnly,
    #[serde(default, rename = "updatedAt")]
    _updated_at: ReadOnly,
}

impl EntryInput {
    /// For a request whose path names the entry.
    pub fn resolve_as(self, id: EntryId, zone: &Zone) -> Result<Entry, Invalid> {
        if self.id.as_ref().is_some_and(|given| *given != id) {
            return Err(Invalid::field("id", "must be the id in the path, or be left out"));
        }
        Self { id: Some(id), ..self }.resolve(zone)
    }

    pub fn resolve(self, zone: &Zone) -> Result<Entry, Invalid> {
        let at = self.at.resolve(zone).in_field("at")?;
        let until = self.until.map(|until| until.resolve(zone)).transpose().in_field("until")?;
        if until.is_some_and(|until| until < at) {
            return Err(Invalid::field("until", format!("must not be before `at`, {at}")));
        }
        Ok(Entry {
            id: self.id.unwrap_or_else(EntryId::random),
            at,
            until,
            title: self.title,
            data: self.data.unwrap_or_default(),
        })
    }
}

impl Entry {
    pub fn shifted(self, by: Duration, zone: &Zone) -> Result<Self, Invalid> {
        let at = by.after(self.at, zone)?;
        // A gap can push the start past the end of a short entry.
        let until =
            self.until.map(|until| by.after(until, zone)).transpose()?.map(|end| end.max(at));
        Ok(Self { at, until, ..self })
    }
}
