//! `/v1/users/{userId}/timelines/{refType}/calendar.ics`

use axum::{
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{
    App, Body, Code, LARGE, MayRead, MayWrite, Path, Problem, Query, ReadOptions, Result, reply,
};
use crate::{
    domain::{
        Entry, Flag, Instant, Limit, Order, Range, RefType, TimelineHead, UserTime,
        revision::VersionTag,
        timeline::{
            calendar::{
                File,
                export::{self, export},
            },
            replies::ImportedTimeline,
        },
    },
    error,
    shares::{off_thread, reserve_for_json},
    store::{
        Read,
        clock::time,
        timeline::{catalog, query, whole},
    },
    write::timeline::whole::import_calendar,
};

/// How far ahead of the user's day a schedule is exported: two years.
const HORIZON_MS: i64 = 730 * 86_400_000;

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
    app: State<App>,
    MayRead(user): MayRead,
    Path(ref_type): Path<RefType>,
    options: ReadOptions,
) -> Result {
    let (store, freshness) = (&app.store, options.freshness);
    if let Some(known) = &options.if_none_match {
        let Read { value: time, mut source } = time::read(store, &user, freshness).await?;
        let catalog = source.add(catalog::read(store, &user, freshness).await?);
        let item = catalog.iter().find(|item| item.ref_type == ref_type);
        let tag = item.map_or(tag(0, None), |it| tag(it.version, it.has_schedule.then_some(&time)));
        if known.includes_exactly(tag) {
            let unchanged = reply::with_tag(StatusCode::NOT_MODIFIED.into_response(), tag);
            return Ok(reply::with_source(unchanged, source));
        }
    }
    let Read { value: timeline, mut source } =
        whole::read(store, &user, &ref_type, freshness).await?;
    // Second, so that the zones are no older than the SEQUENCE which they go out under.
    let time = source.add(time::read(store, &user, freshness).await?);
    let (revised, (head, entries)) = (whole::revised(&timeline)?, parse(timeline.body).await?);
    let tag = tag(head.version, head.has_schedule().then_some(&time));
    let schedule = query::schedule(store, head.clone(), &time, &mut source).await?;
    let horizon = time.day().starts_at.plus_ms(HORIZON_MS);
    let scheduled = schedule.as_ref().map_or(0, |it| it.bytes_through(time.zone().date(horizon)));
    reserve_for_json(export::bytes_of(&entries) + scheduled).await?;
    let span = Instant::ALL.start..time.day().starts_at.ms() + HORIZON_MS;
    let file = off_thread(move || {
        let range = Range::new(span, Order::Asc, Limit::ONE, None);
        let scheduled = schedule.iter().flat_map(|it| it.occurrences(&range));
        export(&head, revised, &entries, scheduled.map(|it| it.entry()))
    });
    let file = file.await??;
    let response = ([(CONTENT_TYPE, "text/calendar; charset=utf-8")], file).into_response();
    Ok(reply::with_source(reply::with_tag(response, tag), source))
}

/// A schedule's occurrences also depend on the user's wall clock and on their day.
fn tag(version: i64, time: Option<&UserTime>) -> VersionTag {
    let variant = time.map(|time| {
        time.wall_clock().fingerprint() ^ crc32fast::hash(&time.day().starts_at.ms().to_be_bytes())
    });
    VersionTag { version, variant }
}

async fn parse(timeline: bytes::Bytes) -> error::Result<(TimelineHead, Vec<Entry>)> {
    #[derive(Deserialize)]
    struct Entries {
        entries: Vec<Entry>,
    }
    reserve_for_json(timeline.len()).await?;
    off_thread(move || {
        let Entries { entries } = serde_json::from_slice(&timeline)?;
        Ok((serde_json::from_slice(&timeline)?, entries))
    })
    .await?
}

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
    app: State<App>,
    MayWrite(request): MayWrite,
    Path(ref_type): Path<RefType>,
    Query(query): Query<ImportQuery>,
    body: Body<LARGE>,
) -> Result {
    let file = body.parse(|bytes| {
        File::read(bytes).map_err(|cause| {
            let detail = format!("the body must be an iCalendar file: {cause}");
            Problem::new(Code::UnreadableBody, detail)
        })
    });
    let skips_invalid = query.skip_invalid.unwrap_or_default().0;
    Ok(reply::written(
        import_calendar(&app.writer, request, &ref_type, file.await?, skips_invalid).await?,
    ))
}
