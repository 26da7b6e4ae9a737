//! Storing webhooks.

use std::sync::Arc;

use crate::{
    domain::{
        Instant, Invalid, Name,
        delivery::webhook::{Endpoint, MAX_WEBHOOKS, Webhook, WebhookInput},
        wire::{
            json::{to_json, with_member},
            page::{Limit, Page},
        },
    },
    store::{
        document::Document,
        error::{Error, Result},
        handle::Store,
        postgres::pool::{Connection, Postgres},
        request::SharedWrite,
    },
};

/// One lock for all webhooks. No user id has a control character, so it is no user's.
const LOCK: &str = "webhooks\n";

impl Store {
    pub async fn webhook(&self, name: &Name) -> Result<Document> {
        let endpoint = self.endpoint(name).await?;
        Ok(Document::new(endpoint.webhook.version, to_json(&endpoint.webhook)))
    }

    pub(super) async fn endpoint(&self, name: &Name) -> Result<Arc<Endpoint>> {
        let endpoints = self.endpoints.current(&mut self.postgres.connection().await?).await?;
        endpoints.named(name).ok_or_else(|| {
            Error::NotFound(format!("there is no webhook `{name}`; /v1/webhooks lists them"))
        })
    }

    pub async fn list_webhooks(&self, after: Option<Name>, limit: Limit) -> Result<Page> {
        let query = sqlx::query(
            "SELECT name, document FROM webhooks WHERE name > $1 ORDER BY name LIMIT $2",
        );
        self.postgres.page(query.bind(after.as_ref().map_or("", Name::as_str)), limit).await
    }

    /// The reply has the secret.
    pub async fn put_webhook(
        &self,
        request: SharedWrite,
        name: Name,
        input: WebhookInput,
    ) -> Result<Document> {
        let mut connection = self.postgres.connection().await?;
        let version = connection.begin_locked(LOCK).await?;
        let outcome = async {
            let (current, count) =
                self.webhook_to_replace(&mut connection, &request, &name).await?;
            if current.is_none() && count >= MAX_WEBHOOKS {
                return Err(Invalid::field(
                    "name",
                    format!("the limit is {MAX_WEBHOOKS} webhooks; delete one first"),
                )
                .into());
            }
            let (before, now) = (current.as_ref().map(|it| &it.private), Instant::now());
            let (webhook, private) =
                input.apply(name, before, &self.webhook_hosts, version, now)?;
            let query = sqlx::query(
                "INSERT INTO webhooks (name, id, version, document, notes, walk_after)
                 VALUES ($1, $2, $2, $3, $4, '') ON CONFLICT (name) DO UPDATE
                 SET version = $2, document = $3, notes = $4,
                     walk_after = CASE WHEN $5 THEN '' ELSE webhooks.walk_after END",
            );
            let (document, has_new_scope) = (to_json(&webhook), private.scopes[0].from == now);
            let query = query.bind(webhook.name.as_str()).bind(version).bind(&document);
            connection.execute(query.bind(to_json(&private)).bind(has_new_scope)).await?;
            Ok(Document::new(
                version,
                with_member(&document, "secret", &to_json(&private.secrets.current)),
            ))
        }
        .await;
        let reply = connection.finish(outcome).await?;
        self.signals.collect_at(Instant::MIN);
        Ok(reply)
    }

    /// Its deliveries are neither sent nor shown from now on, and are cleared away with age.
    pub async fn delete_webhook(&self, request: SharedWrite, name: Name) -> Result<Document> {
        let mut connection = self.postgres.connection().await?;
        connection.begin_locked(LOCK).await?;
        let outcome = async {
            self.webhook_to_replace(&mut connection, &request, &name).await?;
            connection
                .execute(sqlx::query("DELETE FROM webhooks WHERE name = $1").bind(name.as_str()))
                .await?;
            Ok(Document::default())
        }
        .await;
        connection.finish(outcome).await
    }

    /// Checks the precondition, and also says how many webhooks there are.
    async fn webhook_to_replace(
        &self,
        connection: &mut Connection<'_>,
        request: &SharedWrite,
        name: &Name,
    ) -> Result<(Option<Arc<Endpoint>>, usize)> {
        let endpoints = self.endpoints.current(connection).await?;
        let current = endpoints.named(name);
        request
            .precondition
            .check(current.as_ref().map_or(0, |it| it.webhook.version), current.is_some())?;
        Ok((current, endpoints.all.len()))
    }
}

/// Does nothing if the webhook has changed since it was read as `webhook`.
pub async fn disable(postgres: &Postgres, webhook: &Webhook) -> Result<()> {
    let mut connection = postgres.connection().await?;
    let version = connection.begin_locked(LOCK).await?;
    let disabled =
        Webhook { disabled: true, version, updated_at: Instant::now(), ..webhook.clone() };
    let query = sqlx::query("UPDATE webhooks SET version = $2, document = $3 WHERE version = $1");
    let changed = connection
        .execute(query.bind(webhook.version).bind(version).bind(to_json(&disabled)))
        .await;
    if connection.finish(changed).await? > 0 {
        tracing::warn!(
            webhook = webhook.name.as_str(),
            "a receiver answered 410; its webhook is disabled until the next PUT"
        );
    }
    Ok(())
}
