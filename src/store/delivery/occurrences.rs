//! Lists what lies between two readings of users' clocks. It reads Postgres and never the cache, and
//! works occurrences out as `due` does.

use std::sync::Arc;

use sqlx::FromRow;

use crate::{
    domain::{
        Budget, Endpoint, Instant, Item, Limit, Order, Passage, Position, Range, RefType, UserTime,
        delivery::occurrence::{MAX_LISTED, Occurrence, Occurrences},
        timeline::{occurrences::Unlistable, schedule::Schedule},
    },
    error::Result,
    logging::{Outage, spawn_blocking},
    store::{
        Connection, Store, column,
        timeline::{
            entry::RECURRING_SCORE,
            slice::{self, EntryFilter, Slice},
        },
    },
};

/// Keeps the reply for a whole batch of users small.
const LARGE_BYTES: i64 = 32 * 1024;

static UNREADABLE: Outage =
    Outage::new("a timeline cannot be read, and its occurrences are not delivered");

pub struct Wanted<'a> {
    pub time: &'a UserTime,
    /// Milliseconds on the user's clock.
    pub span: std::ops::Range<i64>,
    /// Only the timelines that these are for are read.
    pub endpoints: &'a [Arc<Endpoint>],
}

impl<'a> Wanted<'a> {
    pub fn of(passage: &'a Passage, endpoints: &'a [Arc<Endpoint>]) -> Self {
        Self { time: &passage.time, span: passage.span.clone(), endpoints }
    }
}

#[derive(FromRow)]
struct FirstSlice {
    /// Which of the users it belongs to, from 1.
    number: i64,
    ref_type: RefType,
    is_large: bool,
    #[sqlx(flatten)]
    slice: Slice,
}

/// One page of one timeline of one of the users who are asked about.
struct TimelineRead {
    owner: usize,
    ref_type: RefType,
    range: Range,
}

/// As much of a [`TimelineRead`] as could be worked out.
struct Listed {
    items: Vec<Item<Position>>,
    unlistable: Option<Unlistable>,
    schedule: Option<Schedule>,
}

/// In the order of `wanted`. One round trip, unless a timeline is large or has more than a few
/// occurrences in its span.
pub async fn list(
    store: &Store,
    connection: &mut Connection,
    wanted: &[Wanted<'_>],
) -> Result<Vec<Occurrences>> {
    let query =
        sqlx::query(include_str!("first_slices.sql")).bind(column(wanted, |it| it.time.user()));
    let query = query.bind(column(wanted, |it| it.span.start)).bind(Instant::ALL.end);
    let query =
        query.bind(i64::from(Limit::FEW.to_fetch())).bind(RECURRING_SCORE).bind(LARGE_BYTES);

    let mut lists = column(wanted, |_| Occurrences::default());
    let (mut slices, mut unread) = (Vec::new(), Vec::new());
    for FirstSlice { number, ref_type, is_large, slice } in connection.rows(query).await? {
        let owner = usize::try_from(number - 1).unwrap_or_default();
        let Wanted { time, span, endpoints } = &wanted[owner];
        lists[owner].has_timelines = true;
        let mut scopes = endpoints.iter().flat_map(|it| it.scopes_for(time.user()));
        if !scopes.any(|scope| scope.has_timeline(&ref_type)) {
            continue;
        }
        let range = Range::new(span.start..Instant::ALL.end, Order::Asc, Limit::FEW, None);
        let read = TimelineRead { owner, ref_type, range };
        if is_large { unread.push(read) } else { slices.push((read, slice)) }
    }
    loop {
        for (read, page) in expand(store, connection, slices, wanted).await? {
            let (list, span) = (&mut lists[read.owner], &wanted[read.owner].span);
            match page {
                Ok(page) => unread.extend(add(list, span, read, page)),
                // Neither a write nor the other users of a batch may fail for one timeline.
                Err(error) => UNREADABLE.failed(&error),
            }
        }
        let Some(read) = unread.pop() else { break };
        let (user, filter) = (wanted[read.owner].time.user(), EntryFilter::Range(&read.range));
        let slice = slice::select(connection, user, &read.ref_type, filter).await?;
        slices = vec![(read, slice)];
    }
    Ok(lists)
}

/// Each slice's page, worked out off the async threads if any has a series or a schedule.
async fn expand(
    store: &Store,
    connection: &mut Connection,
    slices: Vec<(TimelineRead, Slice)>,
    wanted: &[Wanted<'_>],
) -> Result<Vec<(TimelineRead, Result<Listed>)>> {
    let (mut work, mut is_plain) = (Vec::new(), true);
    for (read, mut slice) in slices {
        let schedule = slice.take_schedule(store, connection, wanted[read.owner].time).await?;
        is_plain &= slice.recurring.is_empty() && schedule.is_none();
        work.push((read, slice, schedule));
    }
    let expand = move || {
        let pages = work.into_iter().map(|(read, slice, schedule)| {
            let page = slice.into_listable(schedule.as_ref(), &read.range, &mut Budget::default());
            (read, page.map(|(items, unlistable)| Listed { items, unlistable, schedule }))
        });
        pages.collect()
    };
    Ok(if is_plain { expand() } else { spawn_blocking(expand).await? })
}

/// Takes in a page of `span`, and returns what must be read next, if anything.
fn add(
    list: &mut Occurrences,
    span: &std::ops::Range<i64>,
    read: TimelineRead,
    Listed { items: page, unlistable, schedule }: Listed,
) -> Option<TimelineRead> {
    let (TimelineRead { ref_type, range, .. }, end) = (&read, span.end);
    if let Some(Unlistable { id, .. }) = unlistable {
        list.note_unlistable(ref_type, id, Instant::clamped(span.start));
    }
    let is_full = page.len() >= range.limit.to_fetch().into();
    let resume = page.last().map(|item| item.position.clone());
    let mut next = page.iter().map(|item| item.position.at).find(|at| at.ms() >= end);
    let reached = page.into_iter().take_while(|item| item.position.at.ms() < end);
    let programme = schedule.as_ref().map(Schedule::programme);
    list.items.extend(reached.map(|item| Occurrence::new(ref_type, item, programme)));
    if next.is_none() && is_full {
        if list.items.len() <= MAX_LISTED {
            let range = Range::new(range.span.clone(), Order::Asc, range.limit.grown(), resume);
            return Some(TimelineRead { range, ..read });
        }
        (list.is_incomplete, next) = (true, Some(Instant::clamped(end)));
    }
    list.next = list.next.into_iter().chain(next).min();
    None
}
