//! `/v1/clocks`

use axum::extract::State;

use super::{
    App, Json, MayTravelAll, NoBody, PageParameters, PageQuery, Path, Query, ReadOptions, Result,
    page_of, reply,
};
use crate::{
    domain::{
        Name,
        clock::shared::{SharedClock, SharedClockInput},
    },
    error::Error,
    store::clock::shared,
    write::clock::set_members,
};

page_of!(SharedClockPage, SharedClock);

/// List the shared clocks
#[utoipa::path(get, path = "/v1/clocks", tag = "Clocks", params(PageParameters),
    responses((status = 200, description = "A page of clocks, by name", body = SharedClockPage)))]
pub async fn list_clocks(
    app: State<App>,
    _: MayTravelAll,
    Query(query): Query<PageQuery<Name>>,
) -> Result {
    let (after, limit) = query.into_parts();
    SharedClockPage::reply(shared::list(&app.store.postgres, after, limit).await?).await
}

/// Ask who shares a clock
#[utoipa::path(get, path = "/v1/clocks/{name}", tag = "Clocks", responses(
    (status = 200, description = "The clock", body = SharedClock),
    (status = 304),
    (status = 404, description = "There is no such clock"),
))]
pub async fn get_clock(
    app: State<App>,
    _: MayTravelAll,
    Path(name): Path<Name>,
    options: ReadOptions,
) -> Result {
    let clock = shared::read(&mut app.store.postgres.connection().await?, &name).await?;
    let clock = clock.ok_or_else(|| {
        Error::NotFound(format!("there is no clock `{name}`; /v1/clocks lists them"))
    })?;
    Ok(reply::shared(clock.version, &clock, &options))
}

/// Put users on one clock
///
/// A new clock takes the first user's offset, and later members take the clock's. From then on a
/// write to any member's offset is a write to all of them. One who is left out keeps their reading.
/// A user is on at most one clock.
#[utoipa::path(put, path = "/v1/clocks/{name}", tag = "Clocks", request_body = SharedClockInput,
    responses((status = 200, description = "The clock", body = SharedClock), (status = 409)))]
pub async fn put_clock(
    app: State<App>,
    MayTravelAll(request): MayTravelAll,
    Path(name): Path<Name>,
    Json(input): Json<SharedClockInput>,
) -> Result {
    Ok(reply::written(set_members(&app.writer, request, &name, &input.members()?).await?))
}

/// End the sharing of a clock
///
/// Each member keeps their reading.
#[utoipa::path(delete, path = "/v1/clocks/{name}", tag = "Clocks", responses((status = 204)))]
pub async fn delete_clock(
    app: State<App>,
    MayTravelAll(request): MayTravelAll,
    Path(name): Path<Name>,
    _: NoBody,
) -> Result {
    Ok(reply::deleted(set_members(&app.writer, request, &name, &[]).await?))
}
