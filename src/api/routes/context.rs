//! `/v1/users/{userId}/context`

use axum::extract::State;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{App, Json, MayRead, MayWriteContext, NoBody, Query, ReadOptions, Result, reply};
use crate::{
    domain::{Context, Flag, context::ContextInput},
    error::Error,
    store,
    write::context::{self, ContextWrite},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ContextQuery {
    /// The zone, day start or times before were a mistake, and are forgotten. No date is held for a mistaken zone. A token needs `time:write`.
    #[param(value_type = Option<bool>)]
    correction: Option<Flag>,
}

impl ContextQuery {
    fn mode(&self, merges: bool) -> ContextWrite {
        ContextWrite { merges, is_correction: self.correction.unwrap_or_default().0 }
    }
}

/// Read a user's context
#[utoipa::path(get, path = "/v1/users/{userId}/context", tag = "Context", responses(
    (status = 200, description = "The context", body = Context),
    (status = 304),
    (status = 404, description = "The user has no context"),
))]
pub async fn get_context(app: State<App>, MayRead(user): MayRead, options: ReadOptions) -> Result {
    let none = || Error::NotFound("this user has no context; PUT one with a `timeZone`".into());
    let read = store::context::read(&app.store, &user, options.freshness).await?;
    let read = read.map(|it| if it.version > 0 { Ok(it) } else { Err(none()) });
    Ok(reply::document_if_found(read, &options))
}

/// Set a user's context
///
/// Only `timeZone` is required. A change of zone or `dayStart` never takes the user's date back:
/// the date holds until the new zone catches up.
#[utoipa::path(put, path = "/v1/users/{userId}/context", tag = "Context", params(ContextQuery), request_body = ContextInput,
    responses((status = 200, description = "The context", body = Context)))]
pub async fn put_context(
    app: State<App>,
    MayWriteContext(request): MayWriteContext,
    Query(query): Query<ContextQuery>,
    Json(input): Json<ContextInput>,
) -> Result {
    Ok(reply::written(context::save(&app.writer, request, input, query.mode(false)).await?))
}

/// Change part of a user's context
///
/// A JSON merge patch. For a user with no context it must include `timeZone`.
#[utoipa::path(patch, path = "/v1/users/{userId}/context", tag = "Context", params(ContextQuery), request_body = ContextInput,
    responses((status = 200, description = "The context", body = Context)))]
pub async fn patch_context(
    app: State<App>,
    MayWriteContext(request): MayWriteContext,
    Query(query): Query<ContextQuery>,
    Json(input): Json<ContextInput>,
) -> Result {
    Ok(reply::written(context::save(&app.writer, request, input, query.mode(true)).await?))
}

/// Delete a user's context
///
/// The user is then in UTC. For a token without `time:write` that is a change of zone, and holds the date.
#[utoipa::path(delete, path = "/v1/users/{userId}/context", tag = "Context", responses((status = 204)))]
pub async fn delete_context(
    app: State<App>,
    MayWriteContext(request): MayWriteContext,
    _: NoBody,
) -> Result {
    Ok(reply::deleted(context::delete(&app.writer, request).await?))
}
