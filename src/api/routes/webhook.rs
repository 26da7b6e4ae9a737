//! `/v1/webhooks`, and the delivery log

use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    App, Json, MayAdminister, MayRead, NoBody, PageParameters, PageQuery, Path, PostBody, Problem,
    Query, ReadOptions, Result, page_of, reply,
};
use crate::{
    domain::{
        AnyCase, Bound, Cursor, InField, Instant, Limit, Name, Webhook, Zone,
        delivery::{
            health::WebhookHealth,
            log::{Delivery, DeliveryStatus, Reason},
            webhook::{RetryInput, UserWebhooks, WebhookInput, WebhookWithSecret},
        },
        timeline::range::Bounds,
        to_json,
    },
    store::{
        delivery::{
            health,
            log::{self, DeliveryQuery},
            retries::GoneWrong,
            webhooks,
        },
        shared_keys::KeyOwner,
        timeline::catalog,
    },
    write::{
        once::{KeyUse, once},
        webhook,
    },
};

page_of!(WebhookPage, Webhook);
page_of!(DeliveryPage, Delivery);

/// List the webhooks
#[utoipa::path(get, path = "/v1/webhooks", tag = "Webhooks", params(PageParameters),
    responses((status = 200, description = "A page of webhooks, by name", body = WebhookPage)))]
pub async fn list_webhooks(
    app: State<App>,
    _: MayAdminister,
    Query(query): Query<PageQuery<Name>>,
) -> Result {
    let (after, limit) = query.into_parts();
    WebhookPage::reply(webhooks::list(&app.store.postgres, after, limit).await?).await
}

/// Read a webhook
#[utoipa::path(get, path = "/v1/webhooks/{name}", tag = "Webhooks", responses(
    (status = 200, description = "The webhook, without its secret", body = Webhook),
    (status = 304),
    (status = 404, description = "There is no such webhook"),
))]
pub async fn get_webhook(
    app: State<App>,
    _: MayAdminister,
    Path(name): Path<Name>,
    options: ReadOptions,
) -> Result {
    let webhook = &webhooks::read(&app.store, &name).await?.webhook;
    Ok(reply::shared(webhook.version, webhook, &options))
}

/// Store a webhook
///
/// From now on it gets a signed POST whenever a user's clock reaches an entry, a recurrence or a
/// schedule item. This also enables one that a 410 disabled.
#[utoipa::path(put, path = "/v1/webhooks/{name}", tag = "Webhooks", request_body = WebhookInput,
    responses((status = 200, description = "The webhook, with its secret", body = WebhookWithSecret)))]
pub async fn put_webhook(
    app: State<App>,
    MayAdminister(request): MayAdminister,
    Path(name): Path<Name>,
    Json(input): Json<WebhookInput>,
) -> Result {
    let saved = webhook::put(&app.writer, request, name, input).await?;
    Ok(reply::saved(saved.webhook.version, &saved))
}

/// Delete a webhook, with its log and all that waits to be sent to it
#[utoipa::path(delete, path = "/v1/webhooks/{name}", tag = "Webhooks", responses((status = 204)))]
pub async fn delete_webhook(
    app: State<App>,
    MayAdminister(request): MayAdminister,
    Path(name): Path<Name>,
    _: NoBody,
) -> Result {
    Ok(reply::deleted(webhook::delete(&app.writer, request, &name).await?))
}

/// See how a webhook is doing
///
/// What waits, what has become of the last 24 hours' deliveries, and how the receiver last answered.
#[utoipa::path(get, path = "/v1/webhooks/{name}/health", tag = "Webhooks", responses(
    (status = 200, description = "Its state on all instances together", body = WebhookHealth),
    (status = 404, description = "There is no such webhook"),
))]
pub async fn get_webhook_health(
    app: State<App>,
    _: MayAdminister,
    Path(name): Path<Name>,
) -> Result {
    let endpoint = webhooks::read(&app.store, &name).await?;
    Ok(reply::json(to_json(&health::read(&app.store.postgres, &endpoint).await?)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LogQuery {
    #[param(value_type = Option<DeliveryStatus>)]
    status: Option<AnyCase<DeliveryStatus>>,
    /// Only the rows with this `reason`, such as `closed` or `too_late`.
    #[param(value_type = Option<String>, example = "closed")]
    reason: Option<AnyCase<Reason>>,
    /// Only what was reached from this real time on. A wall time is read in UTC, and `now` is real time.
    from: Option<Bound>,
    /// Only what was reached before this real time.
    to: Option<Bound>,
    #[param(value_type = Option<i64>)]
    limit: Option<Limit>,
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<(i64, i64)>>,
}

impl LogQuery {
    fn resolve(self) -> Result<DeliveryQuery> {
        let Self { status, reason, from, to, limit, cursor } = self;
        let reached = Bounds { from, to, ..Bounds::default() }.resolve(&Zone::UTC, Instant::now());
        let reached = reached.map_err(|invalid| Problem::in_query(invalid.into()))?;
        let (status, before) = (status.map(|it| it.0), cursor.map(|it| it.0));
        let reason = reason.map(|it| it.0);
        Ok(DeliveryQuery { status, reason, reached, before, limit: limit.unwrap_or_default() })
    }
}

/// List a webhook's deliveries
#[utoipa::path(get, path = "/v1/webhooks/{name}/deliveries", tag = "Webhooks", params(LogQuery), responses(
    (status = 200, description = "A page of deliveries, newest first", body = DeliveryPage),
    (status = 404, description = "There is no such webhook"),
))]
pub async fn list_webhook_deliveries(
    app: State<App>,
    _: MayAdminister,
    Path(name): Path<Name>,
    Query(query): Query<LogQuery>,
) -> Result {
    let id = webhooks::read(&app.store, &name).await?.id;
    DeliveryPage::reply(log::of_webhook(&app.store.postgres, id, query.resolve()?).await?).await
}

/// List the webhooks that are for a user
#[utoipa::path(get, path = "/v1/users/{userId}/webhooks", tag = "Webhooks",
    responses((status = 200, description = "Their names and timelines, with no URL", body = UserWebhooks)))]
pub async fn list_user_webhooks(
    app: State<App>,
    MayRead(user): MayRead,
    options: ReadOptions,
) -> Result {
    let all = webhooks::all(&app.store).await?;
    let catalog = catalog::read(&app.store, &user, options.freshness).await?.value;
    let timelines: Vec<_> = catalog.into_iter().map(|it| it.ref_type).collect();
    Ok(reply::uncached(to_json(&UserWebhooks::new(&all.0, &user, &timelines))))
}

/// List a user's deliveries
#[utoipa::path(get, path = "/v1/users/{userId}/deliveries", tag = "Webhooks", params(LogQuery),
    responses((status = 200, description = "A page of deliveries, newest first", body = DeliveryPage)))]
pub async fn list_user_deliveries(
    app: State<App>,
    MayRead(user): MayRead,
    Query(query): Query<LogQuery>,
) -> Result {
    DeliveryPage::reply(log::of_user(&app.store.postgres, &user, query.resolve()?).await?).await
}

#[derive(Serialize, ToSchema)]
struct Retried {
    /// How many are being sent again.
    deliveries: usize,
}

/// Send the failed deliveries, and those that wait for a retry, again now
///
/// Each keeps its `webhook-id`, and is tried for another `maxLateSeconds`. Each user's go in order. Nothing is
/// sent whose window has closed, or that was withdrawn.
#[utoipa::path(post, path = "/v1/webhooks/{name}/retry", tag = "Webhooks", request_body = Option<RetryInput>, responses(
    (status = 200, description = "They are on their way", body = Retried),
    (status = 404, description = "There is no such webhook"),
    (status = 409),
))]
pub async fn retry_deliveries(
    app: State<App>,
    MayAdminister(request): MayAdminister,
    Path(name): Path<Name>,
    PostBody(input, idempotency): PostBody<RetryInput>,
) -> Result {
    let since = input
        .since
        .map(|since| since.resolve(&Zone::UTC, Instant::now()))
        .transpose()
        .in_field("since")?;
    let retry = async |KeyUse { first_asked, .. }: KeyUse<'_>| {
        let wanted = GoneWrong { since, user: input.user_id.as_ref(), tried_before: first_asked };
        Ok(to_json(&Retried {
            deliveries: webhook::retry(&app.writer, request, &name, wanted).await?,
        }))
    };
    Ok(reply::json(once(&app.store, KeyOwner::Webhook(&name), idempotency, retry).await?))
}
