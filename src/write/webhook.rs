//! Storing, deleting and disabling webhooks, and having their deliveries tried again.

use super::{SharedWrite, Writer};
use crate::{
    domain::{
        Instant, Name, Webhook,
        delivery::webhook::{MAX_WEBHOOKS, WebhookInput, WebhookWithSecret},
        refuse_field,
    },
    error::{Error, Result},
    store::{
        Postgres,
        delivery::{
            health::{self, Sighting},
            retries::{self, GoneWrong},
            webhooks,
        },
        lock::{Lock, with_lock},
        shared_keys::{self, KeyOwner},
    },
};

pub async fn put(
    writer: &Writer,
    request: SharedWrite,
    name: Name,
    input: WebhookInput,
) -> Result<WebhookWithSecret> {
    let saved = with_lock(&writer.store.postgres, Lock::Webhooks, async |connection, version| {
        let all = writer.store.endpoints.current(connection).await?;
        let current = all.named(&name);
        request.precondition.check(current.as_ref().map_or(0, |it| it.webhook.version))?;
        if current.is_none() && all.0.len() >= MAX_WEBHOOKS {
            refuse_field!("name", "the limit is {MAX_WEBHOOKS} webhooks; delete one first");
        }
        let (before, now) = (current.as_ref().map(|it| &it.private), Instant::now());
        let (webhook, private) = input.apply(name, before, &writer.webhook_hosts, version, now)?;
        webhooks::save(connection, &webhook, &private, private.scopes[0].from == now).await?;
        Ok(WebhookWithSecret { webhook, secret: private.secrets.current })
    });
    let saved = saved.await?;
    writer.metrics.webhooks.start(saved.webhook.name.as_str());
    writer.signals.collect_at(Instant::MIN);
    Ok(saved)
}

/// Its deliveries are neither sent nor shown from now on, and are cleared away with age.
pub async fn delete(writer: &Writer, request: SharedWrite, name: &Name) -> Result<()> {
    with_lock(&writer.store.postgres, Lock::Webhooks, async |connection, _| {
        let current = writer.store.endpoints.current(connection).await?.named(name);
        request.precondition.check(current.map_or(0, |it| it.webhook.version))?;
        shared_keys::delete_all(connection, KeyOwner::Webhook(name)).await?;
        webhooks::delete(connection, name).await
    })
    .await
}

/// Does nothing if the webhook has changed since it was read as `webhook`.
pub async fn disable(postgres: &Postgres, webhook: &Webhook) -> Result<()> {
    let was_unchanged = with_lock(postgres, Lock::Webhooks, async |connection, version| {
        let disabled =
            Webhook { disabled: true, version, updated_at: Instant::now(), ..webhook.clone() };
        webhooks::update(connection, webhook.version, &disabled).await
    });
    if was_unchanged.await? {
        let webhook = webhook.name.as_str();
        tracing::warn!(
            webhook,
            "a receiver answered 410; its webhook is disabled until the next PUT"
        );
    }
    Ok(())
}

/// Also ends every instance's backing off. Returns how many deliveries are being sent again.
pub async fn retry(
    writer: &Writer,
    request: SharedWrite,
    name: &Name,
    wanted: GoneWrong<'_>,
) -> Result<usize> {
    let endpoint = webhooks::read(&writer.store, name).await?;
    request.precondition.check(endpoint.webhook.version)?;
    if endpoint.webhook.disabled {
        return Err(Error::Conflict(format!(
            "`{name}` is disabled, since its receiver answered 410; PUT it again first"
        )));
    }
    let count = retries::queue_all(&writer.store.postgres, &endpoint, wanted).await?;
    let resumed = Sighting { resumed: Some(Instant::now()), ..Sighting::default() };
    health::save(&writer.store.postgres, endpoint.id, &resumed).await?;
    writer.signals.sender.notify_one();
    Ok(count)
}
