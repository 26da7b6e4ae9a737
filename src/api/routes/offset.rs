//! `/v1/users/{userId}/offset` and `/v1/offsets`

use std::time::Duration;

use axum::extract::State;

use super::{
    App, Json, MayRead, MayReadAll, MayReadAs, MayTravel, NoBody, Nothing, PageParameters,
    PageQuery, PostBody, Query, ReadOptions, Result, UsersQuery, page_of, reply,
};
use crate::{
    delivery::step,
    domain::{
        Offset,
        advance::{AdvanceInput, Advanced, Deliver},
        clock::travel::{OffsetInput, OffsetPatch},
        history::OffsetChange,
    },
    store::{clock::offset, history},
    write::{WriteRequest, clock},
};

/// Read a user's offset
///
/// With nothing stored, or after the clock has expired, `offsetMs` is 0 and `rate` is 1.
#[utoipa::path(get, path = "/v1/users/{userId}/offset", tag = "Offset",
    responses((status = 200, description = "The offset", body = Offset), (status = 304)))]
pub async fn get_offset(app: State<App>, MayRead(user): MayRead, options: ReadOptions) -> Result {
    Ok(reply::document(offset::read(&app.store, &user, options.freshness).await?, &options))
}

/// Set a user's clock
#[utoipa::path(put, path = "/v1/users/{userId}/offset", tag = "Offset", request_body = OffsetInput,
    responses((status = 200, description = "The offset", body = Offset)))]
pub async fn put_offset(
    app: State<App>,
    MayTravel(request): MayTravel,
    Json(input): Json<OffsetInput>,
) -> Result {
    Ok(reply::written(clock::put(&app.writer, request.because(input.reason.clone()), input).await?))
}

/// Change a clock's speed or expiry
///
/// The clock's reading stays where it is: `{"rate": 0}` freezes it and `{"rate": 1}` lets it run.
#[utoipa::path(patch, path = "/v1/users/{userId}/offset", tag = "Offset", request_body = OffsetPatch,
    responses((status = 200, description = "The offset", body = Offset)))]
pub async fn patch_offset(
    app: State<App>,
    MayTravel(request): MayTravel,
    Json(patch): Json<OffsetPatch>,
) -> Result {
    Ok(reply::written(
        clock::patch(&app.writer, request.because(patch.reason.clone()), patch).await?,
    ))
}

/// Return a user to real time
#[utoipa::path(delete, path = "/v1/users/{userId}/offset", tag = "Offset",
    responses((status = 204)))]
pub async fn delete_offset(app: State<App>, MayTravel(request): MayTravel, _: NoBody) -> Result {
    Ok(reply::deleted(clock::reset(&app.writer, request).await?))
}

/// Move a user's clock
///
/// By a duration in either direction, or to an instant, a programme day or a timeline's next entry.
/// The move is atomic and keeps the rate and the expiry. Webhooks get what it passes, as `deliver`
/// says. A step that fails or outlasts `timeoutSeconds` is a 424, with the clock left at that
/// occurrence, and another move meanwhile is a 409. Repeated with its `Idempotency-Key`, it goes on to
/// the same target.
#[utoipa::path(post, path = "/v1/users/{userId}/offset/advance", tag = "Offset", request_body = AdvanceInput, responses(
    (status = 200, description = "The offset and the two readings", body = Advanced),
    (status = 409),
    (status = 424),
))]
pub async fn advance_offset(
    app: State<App>,
    MayTravel(request): MayTravel,
    PostBody(input, idempotency): PostBody<AdvanceInput>,
) -> Result {
    let request = WriteRequest { idempotency, ..request }.because(input.reason.clone());
    let (destination, longest) =
        (input.destination()?, Duration::from_secs(input.timeout_seconds()));
    Ok(reply::written(match input.deliver() {
        Deliver::Step => {
            step::advance(&app.writer, request, destination, longest, &app.stopping).await?
        }
        deliver => clock::advance(&app.writer, request, destination, deliver).await?,
    }))
}

/// Restart a clock's sliding window
///
/// Changes nothing on a clock that has no `idleSeconds` or has already expired.
#[utoipa::path(post, path = "/v1/users/{userId}/offset/touch", tag = "Offset",
    responses((status = 200, description = "The offset", body = Offset)))]
pub async fn touch_offset(
    app: State<App>,
    MayTravel(request): MayTravel,
    PostBody(Nothing {}, idempotency): PostBody<Nothing>,
) -> Result {
    Ok(reply::written(clock::touch(&app.writer, WriteRequest { idempotency, ..request }).await?))
}

page_of!(HistoryPage, OffsetChange);

/// List the changes of a user's clock
///
/// Newest first. A touch is not a change.
#[utoipa::path(get, path = "/v1/users/{userId}/offset/history", tag = "Offset", params(PageParameters),
    responses((status = 200, description = "A page of changes", body = HistoryPage)))]
pub async fn list_offset_history(
    app: State<App>,
    MayReadAs(user, reader): MayReadAs,
    Query(query): Query<PageQuery<i64>>,
) -> Result {
    let (postgres, shown) = (&app.store.postgres, history::Shown::ChangesOfTheClock);
    HistoryPage::reply(history::list(postgres, &user, reader, shown, query.into_parts()).await?)
        .await
}

page_of!(OffsetPage, Offset);

/// List the users who are off real time
#[utoipa::path(get, path = "/v1/offsets", tag = "Offset", params(UsersQuery),
    responses((status = 200, description = "A page of offsets, by user id", body = OffsetPage)))]
pub async fn list_offsets(
    app: State<App>,
    _: MayReadAll,
    Query(query): Query<UsersQuery>,
) -> Result {
    let (prefix, after, limit) = query.parts();
    OffsetPage::reply(offset::list_shifted(&app.store, prefix, after, limit).await?).await
}
