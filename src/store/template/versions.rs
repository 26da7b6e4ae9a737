//! Reading and writing templates. These routes are for a team's own tools, so Postgres answers them.

use sqlx::AssertSqlSafe;

use super::memory::TEMPLATE_JSON;
use crate::{
    domain::{
        Instant, Name,
        timeline::template::{Template, TemplateInput},
        wire::{
            json::to_json,
            page::{Limit, Page},
        },
    },
    store::{
        document::{Document, document_at},
        error::{Error, Result},
        handle::Store,
        postgres::{pool::Connection, statement::Statement},
        request::SharedWrite,
    },
};

pub fn no_template(name: &Name) -> Error {
    Error::NotFound(format!("there is no template `{name}`; /v1/templates lists them"))
}

fn template_statement(name: &Name, version: Option<i64>) -> Statement<'static> {
    let sql = format!(
        "SELECT v.version, {TEMPLATE_JSON}, NULL::text FROM templates t JOIN template_versions v
         ON v.name = t.name AND v.version = coalesce($2, t.version) WHERE t.name = $1"
    );
    sqlx::query(AssertSqlSafe(sql)).bind(name.as_str()).bind(version)
}

/// Begins a write to a template, and gives its current version and a number for the next.
/// Enrolments in progress finish first, and new ones wait.
pub async fn begin(connection: &mut Connection<'_>, name: &Name) -> Result<(Document, i64)> {
    // No user id has a control character, so this is no user's lock.
    let next = connection.begin_locked(&format!("template\n{name}")).await?;
    let lock = sqlx::query("SELECT FROM templates WHERE name = $1 FOR UPDATE").bind(name.as_str());
    connection.execute(lock).await?;
    let current = connection.rows(template_statement(name, None)).await?.pop();
    Ok((current.map(|row| document_at(&row, 0)).transpose()?.unwrap_or_default(), next))
}

impl Store {
    /// The current version, unless another is named.
    pub async fn template(&self, name: &Name, version: Option<i64>) -> Result<Document> {
        match (self.postgres.rows(template_statement(name, version)).await?.pop(), version) {
            (Some(row), _) => document_at(&row, 0),
            (None, Some(version)) => {
                Err(Error::NotFound(format!("no template `{name}` has the version {version}")))
            }
            (None, None) => Err(no_template(name)),
        }
    }

    /// The current versions without their schedules, by name.
    pub async fn list_templates(&self, after: Option<Name>, limit: Limit) -> Result<Page> {
        let query = sqlx::query(
            "SELECT t.name, v.document FROM templates t JOIN template_versions v USING (version)
             WHERE t.name > $1 ORDER BY t.name LIMIT $2",
        );
        self.postgres.page(query.bind(after.as_ref().map_or("", Name::as_str)), limit).await
    }

    pub async fn put_template(
        &self,
        request: SharedWrite,
        name: Name,
        input: TemplateInput,
    ) -> Result<Document> {
        let mut connection = self.postgres.connection().await?;
        let (current, version) = begin(&mut connection, &name).await?;
        let outcome = async {
            request.precondition.check(current.version, current.version > 0)?;
            let template = input.resolve(name, version, Instant::now())?;
            if current.parse::<Template>()?.is_some_and(|it| it.has_same_content(&template)) {
                return Ok(current);
            }
            let query = sqlx::query(
                "WITH named AS (
                     INSERT INTO templates (name, version) VALUES ($1, $2)
                     ON CONFLICT (name) DO UPDATE SET version = $2
                 ) INSERT INTO template_versions (name, version, document, schedule)
                   VALUES ($1, $2, $3, $4)",
            );
            let query = query.bind(template.name.as_str()).bind(version);
            let query = query.bind(to_json(&template.summary())).bind(to_json(&template.schedule));
            connection.execute(query).await?;
            Ok(Document::new(version, to_json(&template)))
        }
        .await;
        connection.finish(outcome).await
    }

    pub async fn delete_template(&self, request: SharedWrite, name: Name) -> Result<Document> {
        let mut connection = self.postgres.connection().await?;
        let (current, _) = begin(&mut connection, &name).await?;
        let outcome = async {
            request.precondition.check(current.version, current.version > 0)?;
            let enrolled = sqlx::query("SELECT FROM timelines WHERE template = $1 LIMIT 1");
            if !connection.rows(enrolled.bind(name.as_str())).await?.is_empty() {
                return Err(Error::Conflict(format!(
                    "users are enrolled on `{name}`; \
                     delete their timelines, or take them off it, first"
                )));
            }
            let query = sqlx::query("DELETE FROM templates WHERE name = $1");
            connection.execute(query.bind(name.as_str())).await?;
            Ok(Document::default())
        }
        .await;
        connection.finish(outcome).await
    }
}
