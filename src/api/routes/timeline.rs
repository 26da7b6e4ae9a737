//! `/v1/users/{userId}/timelines`, and whole timelines under it

use axum::extract::State;

use super::{
    App, Code, Json, LARGE, MayRead, MayWrite, NoBody, PageParameters, PageQuery, Path, PostBody,
    Problem, Query, ReadOptions, Result, now::AtQuery, page_of, reply,
};
use crate::{
    domain::{
        RefType, Timeline,
        timeline::{
            input::TimelineInput,
            pause::{PauseInput, ResumeInput},
            programme::ProgrammeDay,
            replies::TimelineSummary,
        },
        to_json,
    },
    store::{
        Read,
        clock::time,
        timeline::{catalog, whole},
    },
    write::{
        WriteRequest,
        timeline::whole::{change_pauses, delete, patch, put},
    },
};

page_of!(TimelinePage, TimelineSummary);

/// List a user's timelines
#[utoipa::path(get, path = "/v1/users/{userId}/timelines", tag = "Timelines", params(PageParameters),
    responses((status = 200, description = "A page of timelines without their entries, by `refType`", body = TimelinePage)))]
pub async fn list_timelines(
    app: State<App>,
    MayRead(user): MayRead,
    options: ReadOptions,
    Query(query): Query<PageQuery<RefType>>,
) -> Result {
    let page = catalog::page(&app.store, &user, query.into_parts(), options.freshness);
    let Read { value, source } = page.await?;
    Ok(reply::with_source(TimelinePage::reply(value).await?, source))
}

/// Read a whole timeline
///
/// With nothing stored, it has no entries and version 0.
#[utoipa::path(get, path = "/v1/users/{userId}/timelines/{refType}", tag = "Timelines",
    responses((status = 200, description = "The timeline", body = Timeline), (status = 304)))]
pub async fn get_timeline(
    app: State<App>,
    MayRead(user): MayRead,
    Path(ref_type): Path<RefType>,
    options: ReadOptions,
) -> Result {
    let read = whole::read(&app.store, &user, &ref_type, options.freshness).await?;
    Ok(reply::document(read, &options))
}

/// Replace a whole timeline
///
/// To enrol a user on a template, store the template first.
#[utoipa::path(put, path = "/v1/users/{userId}/timelines/{refType}", tag = "Timelines",
    request_body(content = TimelineInput, examples(
        ("own" = (summary = "With a schedule of its own", value = json!({
            "title": "Trial", "startDate": "today", "days": 30, "schedule": [{"id": "diary", "time": "07:30", "everyDays": 1}]
        }))),
        ("template" = (summary = "Enrolled on the example template", value = json!({"template": "cbti", "startDate": "today"}))),
    )),
    responses((status = 200, description = "The timeline", body = Timeline)))]
pub async fn put_timeline(
    app: State<App>,
    MayWrite(request): MayWrite,
    Path(ref_type): Path<RefType>,
    Json(input): Json<TimelineInput, LARGE>,
) -> Result {
    Ok(reply::written(put(&app.writer, request, &ref_type, input).await?))
}

/// Change a timeline, except for its entries
///
/// A JSON merge patch, so a list such as `schedule` or `pauses` is replaced whole.
#[utoipa::path(patch, path = "/v1/users/{userId}/timelines/{refType}", tag = "Timelines", request_body = TimelineInput,
    responses((status = 200, description = "The timeline", body = Timeline)))]
pub async fn patch_timeline(
    app: State<App>,
    MayWrite(request): MayWrite,
    Path(ref_type): Path<RefType>,
    Json(input): Json<TimelineInput, LARGE>,
) -> Result {
    Ok(reply::written(patch(&app.writer, request, &ref_type, input).await?))
}

/// Pause a programme
///
/// Starts a pause with no end. Schedule items wait for it, and entries stay where they are.
/// Repeating it changes nothing.
#[utoipa::path(post, path = "/v1/users/{userId}/timelines/{refType}/pause", tag = "Timelines", request_body = Option<PauseInput>, responses(
    (status = 200, description = "The timeline", body = Timeline),
    (status = 404, description = "There is no such timeline"),
))]
pub async fn pause_timeline(
    app: State<App>,
    MayWrite(request): MayWrite,
    Path(ref_type): Path<RefType>,
    PostBody(input, idempotency): PostBody<PauseInput>,
) -> Result {
    let request = WriteRequest { idempotency, ..request };
    let pause = |pauses: &[_], time: &_| input.apply(pauses, time);
    Ok(reply::written(change_pauses(&app.writer, request, &ref_type, "pause", pause).await?))
}

/// Resume a programme
///
/// Ends the pause, and drops it if no date is left in it. Repeating it changes nothing.
#[utoipa::path(post, path = "/v1/users/{userId}/timelines/{refType}/resume", tag = "Timelines", request_body = Option<ResumeInput>, responses(
    (status = 200, description = "The timeline", body = Timeline),
    (status = 404, description = "There is no such timeline"),
))]
pub async fn resume_timeline(
    app: State<App>,
    MayWrite(request): MayWrite,
    Path(ref_type): Path<RefType>,
    PostBody(input, idempotency): PostBody<ResumeInput>,
) -> Result {
    let request = WriteRequest { idempotency, ..request };
    let resume = |pauses: &[_], time: &_| input.apply(pauses, time);
    Ok(reply::written(change_pauses(&app.writer, request, &ref_type, "resume", resume).await?))
}

/// Delete a timeline and its entries
#[utoipa::path(delete, path = "/v1/users/{userId}/timelines/{refType}", tag = "Timelines", responses((status = 204)))]
pub async fn delete_timeline(
    app: State<App>,
    MayWrite(request): MayWrite,
    Path(ref_type): Path<RefType>,
    _: NoBody,
) -> Result {
    Ok(reply::deleted(delete(&app.writer, request, &ref_type).await?))
}

/// Ask which programme day a user is on
///
/// Days are the user's dates. `startDate` is day 1, and paused dates do not count.
#[utoipa::path(get, path = "/v1/users/{userId}/timelines/{refType}/day", tag = "Timelines", params(AtQuery), responses(
    (status = 200, description = "The programme day", body = ProgrammeDay),
    (status = 404, description = "The timeline has no `startDate`"),
))]
pub async fn get_day(
    app: State<App>,
    MayRead(user): MayRead,
    Path(ref_type): Path<RefType>,
    options: ReadOptions,
    Query(query): Query<AtQuery>,
) -> Result {
    let (Read { value: time, mut source }, head) = tokio::try_join!(
        time::read(&app.store, &user, options.freshness),
        catalog::read_head(&app.store, &user, &ref_type, options.freshness)
    )?;
    let programme =
        source.add(head).programme().map_err(|it| Problem::invalid(Code::NotFound, &it))?;
    let day = programme.on(time.days.containing(query.instant(&time)?), &time.wall_clock());
    Ok(reply::computed(Read { value: to_json(&day), source }))
}
