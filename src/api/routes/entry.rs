//! A timeline's `entries`

use axum::extract::State;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{
    App, Json, LARGE, MayRead, MayWrite, NoBody, Path, PostBody, Problem, Query, ReadOptions,
    Result, page_of, reply,
};
use crate::{
    domain::{
        AnyCase, Bound, Cursor, Duration, Entry, EntryId, EntryInput, Flag, Limit, Order, Position,
        RefType,
        timeline::{range::Bounds, replies::VersionedEntry},
    },
    store::{
        Read,
        timeline::query::{EntryQuery, entries, entry},
    },
    write::{
        WriteRequest,
        timeline::entry::{delete, put, shift},
    },
};

page_of!(EntryPage, Entry);

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct RangeQuery {
    /// Lower bound, inclusive.
    from: Option<Bound>,
    /// Lower bound, exclusive.
    after: Option<Bound>,
    /// Upper bound, exclusive.
    pub to: Option<Bound>,
    /// Upper bound, inclusive.
    pub through: Option<Bound>,
    /// Also give what began before the span and has not ended.
    #[param(value_type = Option<bool>)]
    overlapping: Option<Flag>,
    /// Place schedule items as a resume today would. Nothing changes.
    #[param(value_type = Option<bool>)]
    if_resumed: Option<Flag>,
    /// `asc` by default.
    #[param(value_type = Option<Order>)]
    order: Option<AnyCase<Order>>,
    #[param(value_type = Option<i64>)]
    limit: Option<Limit>,
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<Position>>,
}

impl From<RangeQuery> for EntryQuery {
    fn from(query: RangeQuery) -> Self {
        let RangeQuery { from, after, to, through, overlapping, if_resumed, order, limit, cursor } =
            query;
        Self {
            bounds: Bounds { from, after, to, through },
            overlapping: overlapping.unwrap_or_default().0,
            if_resumed: if_resumed.unwrap_or_default().0,
            order: order.map(|order| order.0).unwrap_or_default(),
            limit: limit.unwrap_or_default(),
            cursor: cursor.map(|cursor| cursor.0),
        }
    }
}

/// List a timeline's entries in a span
///
/// The bounds apply to each entry's `at`. Wall times in them are read in the timeline's zone.
/// Each occurrence of a recurring entry or a schedule item is an item, with that `id` and its own `at`.
#[utoipa::path(get, path = "/v1/users/{userId}/timelines/{refType}/entries", tag = "Entries", params(RangeQuery),
    responses((status = 200, description = "A page of entries, by `at` and then `id`", body = EntryPage)))]
pub async fn list_entries(
    app: State<App>,
    MayRead(user): MayRead,
    Path(ref_type): Path<RefType>,
    options: ReadOptions,
    Query(query): Query<RangeQuery>,
) -> Result {
    let read = entries(&app.store, &user, &ref_type, query.into(), options.freshness).await;
    let Read { value, source } = read.map_err(Problem::in_query)?;
    Ok(reply::with_source(EntryPage::reply(value).await?, source))
}

/// Read one entry
#[utoipa::path(get, path = "/v1/users/{userId}/timelines/{refType}/entries/{id}", tag = "Entries", responses(
    (status = 200, description = "The entry", body = VersionedEntry),
    (status = 304),
    (status = 404, description = "There is no such entry"),
))]
pub async fn get_entry(
    app: State<App>,
    MayRead(user): MayRead,
    Path(ref_type): Path<RefType>,
    Path(id): Path<EntryId>,
    options: ReadOptions,
) -> Result {
    let read = entry(&app.store, &user, &ref_type, &id, options.freshness).await?;
    Ok(reply::document_if_found(read, &options))
}

/// Add or replace one entry
///
/// A timeline that does not exist is made, in the user's zone.
#[utoipa::path(put, path = "/v1/users/{userId}/timelines/{refType}/entries/{id}", tag = "Entries", request_body = EntryInput,
    responses((status = 200, description = "The entry", body = VersionedEntry)))]
pub async fn put_entry(
    app: State<App>,
    MayWrite(request): MayWrite,
    Path(ref_type): Path<RefType>,
    Path(id): Path<EntryId>,
    Json(input): Json<EntryInput, LARGE>,
) -> Result {
    Ok(reply::written(put(&app.writer, request, &ref_type, id, input).await?))
}

/// Delete one entry
#[utoipa::path(delete, path = "/v1/users/{userId}/timelines/{refType}/entries/{id}", tag = "Entries",
    responses((status = 204)))]
pub async fn delete_entry(
    app: State<App>,
    MayWrite(request): MayWrite,
    Path(ref_type): Path<RefType>,
    Path(id): Path<EntryId>,
    _: NoBody,
) -> Result {
    Ok(reply::deleted(delete(&app.writer, request, &ref_type, id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"by": "PT10M"})))]
pub struct ShiftInput {
    by: Duration,
}

/// Move one entry by a duration
///
/// Atomic, so concurrent shifts add up. `until` moves with `at`. A recurring entry moves as a whole,
/// in wall time.
#[utoipa::path(post, path = "/v1/users/{userId}/timelines/{refType}/entries/{id}/shift", tag = "Entries", request_body = ShiftInput, responses(
    (status = 200, description = "The entry", body = VersionedEntry),
    (status = 404, description = "There is no such entry"),
))]
pub async fn shift_entry(
    app: State<App>,
    MayWrite(request): MayWrite,
    Path(ref_type): Path<RefType>,
    Path(id): Path<EntryId>,
    PostBody(input, idempotency): PostBody<ShiftInput>,
) -> Result {
    let request = WriteRequest { idempotency, ..request };
    Ok(reply::written(shift(&app.writer, request, &ref_type, id, input.by).await?))
}
