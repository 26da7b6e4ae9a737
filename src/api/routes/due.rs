//! `/v1/users/{userId}/due`

use axum::extract::State;

use super::{App, MayRead, Problem, Query, ReadOptions, Result, entry::RangeQuery, page_of, reply};
use crate::{
    domain::{Bound, timeline::replies::DueEntry},
    store::{Read, timeline::query::due},
};

page_of!(DuePage, DueEntry);

/// List what fell due in a span, across a user's timelines
///
/// With no upper bound, the span ends at the user's `now`. Wall times are read in the user's zone.
#[utoipa::path(get, path = "/v1/users/{userId}/due", tag = "Entries", params(RangeQuery),
    responses((status = 200, description = "A page of entries, by `at`, `refType` and `id`", body = DuePage)))]
pub async fn list_due(
    app: State<App>,
    MayRead(user): MayRead,
    options: ReadOptions,
    Query(mut query): Query<RangeQuery>,
) -> Result {
    if query.to.is_none() {
        query.through.get_or_insert(Bound::NOW);
    }
    let read = due(&app.store, &user, query.into(), options.freshness).await;
    let Read { value, source } = read.map_err(Problem::in_query)?;
    Ok(reply::with_source(DuePage::reply(value).await?, source))
}
