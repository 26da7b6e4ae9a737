//! The versions of templates that this instance has read. A version never changes, so none is stale.

use std::sync::Arc;

use quick_cache::{Weighter, sync::Cache};
use serde::{Deserialize, Serialize};
use sqlx::FromRow;

use crate::{
    domain::{
        Instant, Name, Template, TemplateVersion, Text, stored, timeline::template::TemplateSummary,
    },
    error::Result,
    store::{Connection, column, postgres::Monitor},
};

/// Counted as JSON.
const MAX_BYTES: u64 = 32 << 20;

/// The `document` of a row of `template_versions`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TemplateDocument {
    #[serde(deserialize_with = "stored")]
    pub name: Name,
    #[serde(default, deserialize_with = "stored")]
    pub title: Option<Text>,
    pub days: Option<i64>,
    pub version: i64,
    pub updated_at: Instant,
}

impl TemplateDocument {
    pub fn with_edition(self, edition: i64) -> TemplateSummary {
        let Self { name, title, days, version, updated_at } = self;
        TemplateSummary { name, title, days, version, edition, updated_at }
    }
}

#[derive(FromRow)]
pub struct SummaryRow {
    document: String,
    edition: i64,
}

impl SummaryRow {
    pub fn parse(&self) -> Result<TemplateSummary> {
        Ok(serde_json::from_str::<TemplateDocument>(&self.document)?.with_edition(self.edition))
    }
}

#[derive(FromRow)]
pub struct TemplateRow {
    #[sqlx(flatten)]
    summary: SummaryRow,
    schedule: String,
}

impl TemplateRow {
    pub fn parse(&self) -> Result<Template> {
        Ok(Template::from_parts(self.summary.parse()?, serde_json::from_str(&self.schedule)?))
    }
}

/// The monitor's generation, and a version.
type Key = (u64, i64);

pub struct KnownTemplates {
    templates: Cache<Key, (Arc<Template>, u64), ByBytes>,
    monitor: Arc<Monitor>,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, (Arc<Template>, u64)> for ByBytes {
    fn weight(&self, _: &Key, (_, bytes): &(Arc<Template>, u64)) -> u64 {
        *bytes
    }
}

impl KnownTemplates {
    pub fn new(monitor: Arc<Monitor>) -> Self {
        // An estimate this low keeps the cache in one shard, so that the largest template fits.
        Self { templates: Cache::with_weighter(16, MAX_BYTES, ByBytes), monitor }
    }

    /// `None` unless all are there.
    pub fn in_memory(&self, versions: &[TemplateVersion]) -> Option<Vec<Arc<Template>>> {
        let generation = self.monitor.generation();
        versions.iter().map(|it| Some(self.templates.get(&(generation, it.version))?.0)).collect()
    }

    /// In order. A version that does not exist is left out.
    pub async fn load(
        &self,
        connection: &mut Connection,
        versions: &[TemplateVersion],
    ) -> Result<Vec<Arc<Template>>> {
        if let Some(templates) = self.in_memory(versions) {
            return Ok(templates);
        }
        let sql = "SELECT document, edition_of(name, version) AS edition, schedule
                   FROM template_versions WHERE version = ANY($1) ORDER BY version";
        let generation = self.monitor.generation();
        let remember = |row: TemplateRow| {
            let (template, bytes) =
                (Arc::new(row.parse()?), row.summary.document.len() + row.schedule.len());
            self.templates.insert((generation, template.version), (template.clone(), bytes as u64));
            Ok(template)
        };
        let query = sqlx::query(sql).bind(column(versions, |it| it.version));
        connection.rows(query).await?.into_iter().map(remember).collect()
    }
}
