//! The rows of webhooks.

use std::sync::Arc;

use crate::{
    domain::{Endpoint, Limit, Name, Page, Webhook, delivery::webhook::WebhookPrivate, to_json},
    error::{Error, Result},
    store::{Connection, Postgres, Store, memory::webhooks::Endpoints},
};

pub async fn all(store: &Store) -> Result<Arc<Endpoints>> {
    store.endpoints.current(&mut store.postgres.connection().await?).await
}

pub async fn read(store: &Store, name: &Name) -> Result<Arc<Endpoint>> {
    all(store).await?.named(name).ok_or_else(|| {
        Error::NotFound(format!("there is no webhook `{name}`; /v1/webhooks lists them"))
    })
}

pub async fn list(postgres: &Postgres, after: Option<Name>, limit: Limit) -> Result<Page> {
    let sql = "SELECT name AS position, document AS json FROM webhooks WHERE name > $1 ORDER BY name LIMIT $2";
    postgres
        .page::<Name>(sqlx::query(sql).bind(after.as_ref().map_or("", Name::as_str)), limit)
        .await
}

/// A new one starts a walk through the existing users, as one does that `has_new_scope`.
pub async fn save(
    connection: &mut Connection,
    webhook: &Webhook,
    private: &WebhookPrivate,
    has_new_scope: bool,
) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO webhooks (name, id, version, document, notes, walk_after)
         VALUES ($1, $2, $2, $3, $4, '') ON CONFLICT (name) DO UPDATE
         SET version = $2, document = $3, notes = $4, walk_after = CASE WHEN $5 THEN '' ELSE webhooks.walk_after END",
    );
    let query = query.bind(&webhook.name).bind(webhook.version).bind(to_json(webhook));
    connection.execute(query.bind(to_json(private)).bind(has_new_scope)).await
}

/// Returns whether the webhook still had the version `replaces`.
pub async fn update(connection: &mut Connection, replaces: i64, webhook: &Webhook) -> Result<bool> {
    let query = sqlx::query("UPDATE webhooks SET version = $2, document = $3 WHERE version = $1");
    let query = query.bind(replaces).bind(webhook.version).bind(to_json(webhook));
    Ok(connection.rows_changed(query).await? > 0)
}

pub async fn delete(connection: &mut Connection, name: &Name) -> Result<()> {
    connection.execute(sqlx::query("DELETE FROM webhooks WHERE name = $1").bind(name)).await
}
