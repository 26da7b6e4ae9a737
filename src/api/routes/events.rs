//! `/v1/users/{userId}/events`
//!
//! A stream never forwards what it is told. Whenever it wakes, for a notice or for a heartbeat, it
//! reads the user's state and sends what differs from what it last sent.

use std::{collections::BTreeMap, convert::Infallible, time::Duration};

use axum::{
    extract::State,
    response::{IntoResponse, Sse, sse::Event},
};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use tokio::time::sleep;
use utoipa::ToSchema;

use super::{App, MayListen, Result};
use crate::{
    domain::{Date, Instant, RefType, UserId, clock::now::Now, to_json},
    error,
    shares::Admitted,
    store::{
        Freshness,
        changes::Watch,
        clock::time,
        timeline::catalog::{self, CatalogItem},
    },
};

/// The `data` of one event: a `Now` for the event `now`, and a `TimelineEvent` for `timeline`. Later releases may add more.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum EventData<'a> {
    Now(Now<'a>),
    Timeline(TimelineEvent<'a>),
}

impl EventData<'_> {
    fn into_event(self) -> Event {
        let name = match self {
            Self::Now(_) => "now",
            Self::Timeline(_) => "timeline",
        };
        Event::default().event(name).data(to_json(&self))
    }
}

/// The data of a `timeline` event.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TimelineEvent<'a> {
    ref_type: &'a RefType,
    /// 0 when the timeline was deleted.
    version: i64,
}

/// Follow a user's time
///
/// Server-sent events. `now` has the data of `GET now`; it comes on connect, when the context or
/// the offset changes, when the user's day rolls over, and when the clock expires. `timeline` has a
/// `TimelineEvent`; it comes when a timeline is written, or a change of zone moves its schedule.
/// Changes in quick succession may come as one event, and a comment line comes as
/// a heartbeat. The stream ends when its token is no longer valid and when the instance stops: connect again.
/// Credentials go in the `Authorization` header, so use `fetch` rather than `EventSource`.
#[utoipa::path(get, path = "/v1/users/{userId}/events", tag = "Now",
    responses((status = 200, description = "The stream", content_type = "text/event-stream", body = EventData)))]
pub async fn stream_events(
    State(app): State<App>,
    MayListen { user, authorization, until, place }: MayListen,
) -> Result {
    app.metrics.event_streams.inc();
    let mut events_of_user = EventStream {
        watch: app.store.changes.watch(&user),
        app,
        user,
        authorization,
        until,
        _place: place,
        sent: None,
        wake_at: None,
    };
    let first = events_of_user.new_events().await?;
    let rest = stream::unfold(events_of_user, async |mut events_of_user| {
        Some((events_of_user.next().await?, events_of_user))
    });
    let events = stream::iter([first]).chain(rest).flat_map(stream::iter).map(Ok::<_, Infallible>);
    // So that neither nginx nor a proxy that compresses holds events back.
    let headers =
        [("x-accel-buffering", "no"), ("cache-control", "private, no-cache, no-transform")];
    Ok((headers, Sse::new(events)).into_response())
}

struct EventStream {
    app: App,
    user: UserId,
    /// Checked at each wake-up, since a token expires and its key can be withdrawn.
    authorization: Option<Box<str>>,
    /// When the caller's token expires.
    until: Option<Instant>,
    _place: Admitted,
    watch: Watch,
    sent: Option<Snapshot>,
    /// When to look again even with no notice: the day's end, the clock's expiry, or a retry.
    wake_at: Option<Instant>,
}

/// Enough of a user's state to tell whether it has changed.
struct Snapshot {
    /// The context's version, the offset's, the date, and whether that is held.
    time: (i64, i64, Date, bool),
    /// Each one's version, and the wall clock that places its schedule if it has one.
    timelines: BTreeMap<RefType, (i64, Option<u32>)>,
}

impl EventStream {
    /// `None` ends the stream.
    async fn next(&mut self) -> Option<Vec<Event>> {
        let heartbeat = Instant::now().plus_ms(self.app.heartbeat_ms);
        let wake_at =
            [self.wake_at, self.until].into_iter().flatten().fold(heartbeat, Instant::min);
        let wait =
            Duration::from_millis((wake_at.ms() + 1 - Instant::now().ms()).try_into().unwrap_or(0));
        tokio::select! {
            () = self.app.stopping.cancelled() => return None,
            () = self.watch.changed() => {}
            () = sleep(wait) => {}
        }
        // Boxed, so that an idle stream does not hold the memory that reading takes.
        let mut events = Box::pin(self.new_events()).await.unwrap_or_else(|_| {
            self.wake_at = Some(Instant::now().plus_ms(1000));
            Vec::new()
        });
        if events.is_empty() {
            events.push(Event::default().comment(""));
        }
        let caller = Box::pin(self.app.access.identify(self.authorization.as_deref())).await;
        caller.is_ok().then_some(events)
    }

    async fn new_events(&mut self) -> error::Result<Vec<Event>> {
        let (store, user) = (&self.app.store, &self.user);
        let (time, timelines) = tokio::try_join!(
            time::read(store, user, Freshness::Cached),
            catalog::read(store, user, Freshness::Cached)
        )?;
        let time = time.value;
        let placing = |it: &CatalogItem| it.has_schedule.then(|| time.wall_clock().fingerprint());
        let timelines =
            timelines.value.iter().map(|it| (it.ref_type.clone(), (it.version, placing(it))));
        let is_held = time.days.is_held_at(time.reading());
        let current = Snapshot {
            time: (time.context_version, time.offset.version, time.day().date, is_held),
            timelines: timelines.collect(),
        };
        let mut events = Vec::new();
        if self.sent.as_ref().is_none_or(|sent| sent.time != current.time) {
            events.push(EventData::Now(time.describe(time.reading())).into_event());
        }
        if let Some(Snapshot { timelines: sent, .. }) = &self.sent {
            let deleted = sent.keys().filter(|name| !current.timelines.contains_key(name));
            let written =
                current.timelines.iter().filter(|(name, new)| sent.get(name) != Some(new));
            for (ref_type, version) in
                deleted.map(|it| (it, 0)).chain(written.map(|(it, new)| (it, new.0)))
            {
                events.push(EventData::Timeline(TimelineEvent { ref_type, version }).into_event());
            }
        }
        (self.sent, self.wake_at) = (Some(current), time.next_change());
        Ok(events)
    }
}

impl Drop for EventStream {
    fn drop(&mut self) {
        self.app.metrics.event_streams.dec();
    }
}
