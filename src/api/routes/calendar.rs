//! `/v1/users/{userId}/timelines/{refType}/calendar.ics`

use axum::{
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::timeline::Timeline;
use crate::{
    api::{
        access::permit::{MayRead, MayWrite},
        app::App,
        http::{
            body::{Body, LARGE},
            extract::{Query, ReadOptions},
            problem::{Code, Problem, Result},
            reply,
        },
    },
    domain::{
        RefType,
        timeline::calendar::{File, left_out::LeftOut},
        wire::input::Flag,
    },
    store::{CalendarExport, Read},
};

#[derive(ToSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "describes JSON that is put together from stored text")]
struct ImportedTimeline {
    #[serde(flatten)]
    timeline: Timeline,
    left_out: LeftOut,
}

/// An iCalendar file in UTF-8.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "describes a format that is not JSON")]
struct CalendarFile(String);

/// Export a timeline as iCalendar
#[utoipa::path(get, path = "/v1/users/{userId}/timelines/{refType}/calendar.ics", tag = "Timelines", responses(
    (status = 200, description = "One VEVENT for each entry and override, and for each occurrence of the schedule up to two years ahead", content_type = "text/calendar", body = inline(CalendarFile)),
    (status = 304),
    (status = 422),
))]
pub async fn get_calendar(
    State(app): State<App>,
    MayRead(user): MayRead,
    ref_type: RefType,
    options: ReadOptions,
) -> Result {
    let known = options.if_none_match.as_ref();
    let Read { value: CalendarExport { tag, file }, source } =
        app.store.calendar(&user, &ref_type, options.freshness, known).await?;
    let response = match file {
        Some(file) => ([(CONTENT_TYPE, "text/calendar; charset=utf-8")], file).into_response(),
        None => StatusCode::NOT_MODIFIED.into_response(),
    };
    Ok(reply::with_source(reply::with_tag(response, tag), source))
}

/// Unknown parameters are ignored here, since released callers may send them.
#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ImportQuery {
    /// Take the rest of the file when an event cannot be read, and list that in `leftOut.skipped`.
    #[param(value_type = Option<bool>)]
    skip_invalid: Option<Flag>,
}

/// Replace a timeline's entries with the events of an iCalendar file
///
/// All or nothing, unless `skipInvalid`. An event's UID becomes its entry's id, so importing the file again changes no
/// id. The timeline keeps its title, zone and programme.
#[utoipa::path(put, path = "/v1/users/{userId}/timelines/{refType}/calendar.ics", tag = "Timelines",
    params(ImportQuery),
    request_body(content = inline(CalendarFile), content_type = "text/calendar", example = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:diary\nDTSTART:20270301T210000\nRRULE:FREQ=DAILY;COUNT=42\nSUMMARY:Diary\nEND:VEVENT\nEND:VCALENDAR\n"),
    responses((status = 200, description = "The timeline, and what was left out", body = ImportedTimeline)))]
pub async fn put_calendar(
    State(app): State<App>,
    MayWrite(request): MayWrite,
    ref_type: RefType,
    Query(query): Query<ImportQuery>,
    mut body: Body<LARGE>,
) -> Result {
    let file = body.parse(|bytes| {
        File::read(bytes).map_err(|cause| {
            Problem::new(
                Code::UnreadableBody,
                format!("the body must be an iCalendar file: {cause}"),
            )
        })
    });
    Ok(reply::written(
        app.store
            .put_calendar(request, ref_type, file.await?, query.skip_invalid.unwrap_or_default().0)
            .await?,
    ))
}
