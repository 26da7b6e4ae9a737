//! `/v1/users/{userId}/now` and `zones`, and `/v1/now`

use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{App, Code, Json, MayRead, MayReadAll, Problem, Query, ReadOptions, Result, reply};
use crate::{
    domain::{
        Instant, List, UserId, UserTime, When, clock::now::Now, time::zone_offsets::UserZones,
        to_json,
    },
    store::clock::time,
};

/// Room for 1,000 ids of the greatest length.
const USERS_BODY_LIMIT: usize = 1 << 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AtQuery {
    /// Answer for this instant in place of the clock's reading.
    at: Option<When>,
}

impl AtQuery {
    pub fn instant(&self, time: &UserTime) -> Result<Instant> {
        let instant = self.at.map_or_else(|| Ok(time.reading()), |at| at.resolve(time.zone()));
        instant.map_err(|invalid| Problem::invalid(Code::InvalidQuery, &invalid.within("at")))
    }
}

/// Ask what time it is for a user
///
/// An unknown user is on real time in UTC.
#[utoipa::path(get, path = "/v1/users/{userId}/now", tag = "Now", params(AtQuery),
    responses((status = 200, description = "The user's time", body = Now)))]
pub async fn get_now(
    app: State<App>,
    MayRead(user): MayRead,
    options: ReadOptions,
    Query(query): Query<AtQuery>,
) -> Result {
    let read = time::read(&app.store, &user, options.freshness).await?;
    let instant = query.instant(&read.value)?;
    Ok(reply::computed(read.map(|time| to_json(&time.describe(instant)))))
}

/// Get the UTC offsets of a user's zones
///
/// With these a frontend can show any instant as the service would, however old its own zone data is.
#[utoipa::path(get, path = "/v1/users/{userId}/zones", tag = "Now",
    responses((status = 200, description = "The user's zone, and those before it", body = UserZones)))]
pub async fn get_zones(app: State<App>, MayRead(user): MayRead, options: ReadOptions) -> Result {
    let read = time::read(&app.store, &user, options.freshness).await?;
    Ok(reply::computed(read.map(|time| to_json(&time.zones()))))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"userIds": ["demo", "qa-1"]})))]
pub struct NowRequest {
    #[schema(value_type = Vec<UserId>, max_items = 1000)]
    user_ids: List<UserId, 1000>,
}

#[derive(Serialize, ToSchema)]
struct NowList<'a> {
    items: Vec<Now<'a>>,
}

/// Ask what time it is for up to 1,000 users
#[utoipa::path(post, path = "/v1/now", tag = "Now", request_body = NowRequest,
    responses((status = 200, description = "One item for each id, in the order given", body = NowList)))]
pub async fn get_now_for_users(
    app: State<App>,
    _: MayReadAll,
    options: ReadOptions,
    Json(request): Json<NowRequest, USERS_BODY_LIMIT>,
) -> Result {
    let read = time::read_many(&app.store, &request.user_ids.0, options.freshness).await?;
    let items = read.value.iter().map(|time| time.describe(time.reading())).collect();
    Ok(reply::with_source(reply::json(to_json(&NowList { items })), read.source))
}
