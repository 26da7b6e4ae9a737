//! The rows of templates and of their versions.

use crate::{
    domain::{Limit, Name, Page, Template, to_json},
    error::{Error, Result},
    store::{Connection, Postgres, memory::templates::TemplateRow},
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
        "SELECT document, schedule FROM template_versions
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

/// The current versions without their schedules, by name.
pub async fn list(postgres: &Postgres, after: Option<Name>, limit: Limit) -> Result<Page> {
    let query = sqlx::query(
        "SELECT t.name AS position, v.document AS json FROM templates t JOIN template_versions v USING (version)
         WHERE t.name > $1 ORDER BY t.name LIMIT $2",
    );
    postgres.page::<Name>(query.bind(after.as_ref().map_or("", Name::as_str)), limit).await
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

pub async fn save(connection: &mut Connection, template: &Template) -> Result<()> {
    let query = sqlx::query(
        "WITH named AS (
             INSERT INTO templates (name, version) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = $2
         ) INSERT INTO template_versions (name, version, document, schedule) VALUES ($1, $2, $3, $4)",
    );
    let query =
        query.bind(&template.name).bind(template.version).bind(to_json(&template.summary()));
    connection.execute(query.bind(to_json(&template.schedule))).await
}

pub async fn delete(connection: &mut Connection, name: &Name) -> Result<()> {
    connection.execute(sqlx::query("DELETE FROM templates WHERE name = $1").bind(name)).await
}
