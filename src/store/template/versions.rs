//! The rows of templates and of their versions.

use std::collections::HashMap;

use crate::{
    domain::{
        Instant, Item, Limit, Name, Page, Template,
        timeline::template::{TemplateContent, TemplateSummary},
        to_json,
    },
    error::{Error, Result},
    store::{
        Connection, Postgres,
        memory::templates::{SummaryRow, TemplateDocument, TemplateRow},
    },
};

pub fn not_found(name: &Name) -> Error {
    Error::NotFound(format!("there is no template `{name}`; /v1/templates lists them"))
}

/// The current version, unless another is named.
pub async fn read(
    connection: &mut Connection,
    name: &Name,
    version: Option<i64>,
) -> Result<Option<Template>> {
    let query = sqlx::query(
        "SELECT document, edition_of(name, version) AS edition, schedule FROM template_versions
         WHERE version = (SELECT coalesce($2, version) FROM templates WHERE name = $1) AND name || '' = $1",
    );
    let row = connection.row(query.bind(name).bind(version)).await?;
    row.as_ref().map(TemplateRow::parse).transpose()
}

/// The number of the current version, or a 404.
pub async fn current_number(postgres: &Postgres, name: &Name) -> Result<i64> {
    let query = sqlx::query("SELECT version FROM templates WHERE name = $1").bind(name);
    postgres.row(query).await?.map(|(version,)| version).ok_or_else(|| not_found(name))
}

/// The edition of each of the template's `versions`.
pub async fn editions(
    postgres: &Postgres,
    name: &Name,
    versions: &[i64],
) -> Result<HashMap<i64, i64>> {
    let query = sqlx::query(
        "SELECT version, edition_of($1, version) FROM (SELECT DISTINCT unnest($2::bigint[]) AS version) AS wanted",
    );
    Ok(postgres.rows(query.bind(name).bind(versions)).await?.into_iter().collect())
}

/// The current versions without their schedules, by name.
pub async fn list(postgres: &Postgres, after: Option<Name>, limit: Limit) -> Result<Page> {
    let query = sqlx::query(
        "SELECT v.document, edition_of(t.name, t.version) AS edition
         FROM templates t JOIN template_versions v USING (version) WHERE t.name > $1 ORDER BY t.name LIMIT $2",
    );
    let query = query.bind(after.as_ref().map_or("", Name::as_str));
    let rows: Vec<SummaryRow> = postgres.rows(query.bind(i64::from(limit.to_fetch()))).await?;
    let item = |it: TemplateSummary| Item { json: to_json(&it), position: it.name };
    Ok(Page::new(rows.iter().map(|row| row.parse().map(item)).collect::<Result<_>>()?, limit))
}

/// The earliest version after `after` that has `content`.
pub async fn first_with(
    connection: &mut Connection,
    name: &Name,
    content: &TemplateContent,
    after: i64,
) -> Result<Option<TemplateSummary>> {
    let query = sqlx::query(
        "SELECT document FROM template_versions WHERE name = $1 AND version + 0 > $2 AND schedule = $3 ORDER BY version",
    );
    let query = query.bind(name).bind(after).bind(to_json(&content.schedule));
    for json in connection.values::<String>(query).await? {
        let document: TemplateDocument = serde_json::from_str(&json)?;
        if (&document.title, document.days) == (&content.title, content.days) {
            return summarise(connection, document).await.map(Some);
        }
    }
    Ok(None)
}

async fn summarise(
    connection: &mut Connection,
    document: TemplateDocument,
) -> Result<TemplateSummary> {
    let query = sqlx::query("SELECT edition_of($1, $2)").bind(&document.name);
    let edition = connection.value(query.bind(document.version)).await?;
    Ok(document.with_edition(edition))
}

/// The current version. Enrolments in progress finish first, and new ones wait for this transaction.
pub async fn lock_for_change(connection: &mut Connection, name: &Name) -> Result<Option<Template>> {
    connection
        .execute(sqlx::query("SELECT FROM templates WHERE name = $1 FOR UPDATE").bind(name))
        .await?;
    read(connection, name, None).await
}

/// The number of the current version. A change to the template waits for this transaction.
pub async fn lock_for_enrolment(connection: &mut Connection, name: &Name) -> Result<Option<i64>> {
    let query = sqlx::query("SELECT version FROM templates WHERE name = $1 FOR KEY SHARE");
    Ok(connection.values(query.bind(name)).await?.pop())
}

pub async fn has_enrolled(connection: &mut Connection, name: &Name) -> Result<bool> {
    let query = sqlx::query("SELECT EXISTS (SELECT FROM timelines WHERE template = $1)");
    connection.value(query.bind(name)).await
}

/// Stores `content` as the current version. The caller holds the template's lock.
pub async fn add(
    connection: &mut Connection,
    name: &Name,
    TemplateContent { title, days, schedule }: TemplateContent,
) -> Result<Template> {
    let version = connection.value(sqlx::query("SELECT nextval('versions')")).await?;
    let document =
        TemplateDocument { name: name.clone(), title, days, version, updated_at: Instant::now() };
    let query = sqlx::query(
        "WITH named AS (
             INSERT INTO templates (name, version) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = $2
         ) INSERT INTO template_versions (name, version, document, schedule) VALUES ($1, $2, $3, $4)",
    );
    let query = query.bind(name).bind(version).bind(to_json(&document));
    connection.execute(query.bind(to_json(&schedule))).await?;
    Ok(Template::from_parts(summarise(connection, document).await?, schedule))
}

pub async fn delete(connection: &mut Connection, name: &Name) -> Result<()> {
    connection.execute(sqlx::query("DELETE FROM templates WHERE name = $1").bind(name)).await
}
