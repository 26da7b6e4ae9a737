//! `/v1/users`, and each user as a whole

use axum::extract::State;

use super::{
    App, Json, MayRead, MayReadAll, MayReadAs, MayReplace, MayWrite, NoBody, PageParameters,
    PageQuery, Query, ReadOptions, Result, UsersQuery, page_of, reply,
};
use crate::{
    domain::{
        Instant, UserTime,
        history::HistoryItem,
        rights::Rights,
        to_json,
        user::{MAX_USER_BYTES, User, UserHead, UserInput, UserSummary},
    },
    error::Error,
    store::{
        clock::time,
        history::{self, Shown},
        user,
    },
    write::user::{erase, replace},
};

page_of!(UserPage, UserSummary);
page_of!(UserHistoryPage, HistoryItem);

/// List the users who have anything stored
#[utoipa::path(get, path = "/v1/users", tag = "Users", params(UsersQuery),
    responses((status = 200, description = "A page of users, by id", body = UserPage)))]
pub async fn list_users(app: State<App>, _: MayReadAll, Query(query): Query<UsersQuery>) -> Result {
    let (prefix, after, limit) = query.parts();
    UserPage::reply(user::list(&app.store.postgres, prefix, after, limit).await?).await
}

/// Read all of a user
///
/// From one snapshot, and up to 32 MiB. PUT it to another id to make a twin.
#[utoipa::path(get, path = "/v1/users/{userId}", tag = "Users", responses(
    (status = 200, description = "The user", body = User),
    (status = 404, description = "Nothing is stored"),
    (status = 422),
))]
pub async fn get_user(app: State<App>, MayRead(user): MayRead) -> Result {
    let (record, timelines) =
        user::select(&app.store, &mut app.store.postgres.connection().await?, &user).await?;
    let head = UserHead::new(record.context.parse()?, &UserTime::new(record.time, Instant::now()));
    if !head.is_stored() && timelines.0.is_empty() {
        return Err(Error::NotFound("nothing is stored for this user".into()).into());
    }
    Ok(reply::uncached(timelines.with_head(head).await?))
}

/// Ask what you may do to a user
///
/// It goes by your credential, by `TIMEMACHINE_TRAVEL_USERS` and by whether the user shares a clock.
#[utoipa::path(get, path = "/v1/users/{userId}/rights", tag = "Users",
    responses((status = 200, description = "Each kind of write, and why not if it is refused", body = Rights)))]
pub async fn get_rights(
    app: State<App>,
    MayReadAs(user, caller): MayReadAs,
    options: ReadOptions,
) -> Result {
    let read = time::read(&app.store, &user, options.freshness).await?;
    let travel_users = &app.store.travel_users;
    Ok(reply::computed(read.map(|time| to_json(&Rights::new(&caller, &time.offset, travel_users)))))
}

/// Replace all of a user
///
/// The context, the offset and the timelines, whole or not at all. The history stays.
#[utoipa::path(put, path = "/v1/users/{userId}", tag = "Users", request_body = UserInput,
    responses((status = 200, description = "The user", body = User)))]
pub async fn put_user(
    app: State<App>,
    MayReplace { request, may_travel }: MayReplace,
    Json(input): Json<UserInput, MAX_USER_BYTES>,
) -> Result {
    if input.is_off_real_time() {
        may_travel?;
    }
    Ok(reply::json(replace(&app.writer, request, input).await?.body))
}

/// List every write to a user
///
/// Newest first. A page of large items may be shorter than `limit`.
#[utoipa::path(get, path = "/v1/users/{userId}/history", tag = "Users", params(PageParameters),
    responses((status = 200, description = "A page of writes", body = UserHistoryPage)))]
pub async fn list_history(
    app: State<App>,
    MayReadAs(user, reader): MayReadAs,
    Query(query): Query<PageQuery<i64>>,
) -> Result {
    let page = history::list(&app.store.postgres, &user, reader, Shown::Writes, query.into_parts());
    UserHistoryPage::reply(page.await?).await
}

/// Erase a user
///
/// Removes the context, the offset, the history and every timeline, from Postgres and the cache.
/// Other users' histories lose this user's id and reasons.
#[utoipa::path(delete, path = "/v1/users/{userId}", tag = "Users", responses((status = 204)))]
pub async fn erase_user(app: State<App>, MayWrite(request): MayWrite, _: NoBody) -> Result {
    Ok(reply::deleted(erase(&app.writer, request).await?))
}
