//! Lists what lies between two readings of users' clocks. It reads Postgres and never the cache, and
//! works occurrences out as `due` does.

use std::sync::Arc;

use sqlx::FromRow;

use crate::{
    domain::{
        Budget, Endpoint, Instant, Item, Limit, Order, Passage, Position, Range, RefType, UserTime,
        delivery::decide::Occurrences, timeline::size::MAX_ENTRIES,
    },
    error::Result,
    logging::{Outage, spawn_blocking},
    store::{
        Connection, Store, column,
        timeline::{
            entry::RECURRING_SCORE,
            query::in_timeline,
            slice::{self, EntryFilter, Slice},
        },
    },
};

/// The most occurrences that are listed for one user at a time: all that a timeline can hold.
const MAX_LISTED: usize = MAX_ENTRIES;
/// Keeps the reply for a whole batch of users small.
const LARGE_BYTES: i64 = 32 * 1024;

static UNLISTABLE: Outage =
    Outage::new("a timeline's occurrences cannot be worked out, and are not delivered");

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
            let (list, end) = (&mut lists[read.owner], wanted[read.owner].span.end);
            match page {
                Ok(page) => unread.extend(add(list, end, read, page)),
                // Neither a write nor the other users of a batch may fail for one timeline.
                Err(error) => UNLISTABLE.failed(&error),
            }
        }
        let Some(read) = unread.pop() else { break };
        let (user, filter) = (wanted[read.owner].time.user(), EntryFilter::Range(&read.range));
        let slice = slice::select(connection, user, &read.ref_type, filter).await?;
        slices = vec![(read, slice)];
    }
    for list in &mut lists {
        list.items.sort_by(|a, b| a.position.cmp(&b.position));
    }
    Ok(lists)
}

/// Each slice's page, worked out off the async threads if any has a series or a schedule.
async fn expand(
    store: &Store,
    connection: &mut Connection,
    slices: Vec<(TimelineRead, Slice)>,
    wanted: &[Wanted<'_>],
) -> Result<Vec<(TimelineRead, Result<Vec<Item<Position>>>)>> {
    let (mut work, mut is_plain) = (Vec::new(), true);
    for (read, mut slice) in slices {
        let schedule = slice.take_schedule(store, connection, wanted[read.owner].time).await?;
        is_plain &= slice.recurring.is_empty() && schedule.is_none();
        work.push((read, slice, schedule));
    }
    let expand = move || {
        let pages = work.into_iter().map(|(read, slice, schedule)| {
            let page = slice.into_items(schedule.as_ref(), &read.range, &mut Budget::default());
            (read, page)
        });
        pages.collect()
    };
    Ok(if is_plain { expand() } else { spawn_blocking(expand).await? })
}

/// Takes in a page of a span that ends at `end`, and returns what must be read next, if anything.
fn add(
    list: &mut Occurrences,
    end: i64,
    read: TimelineRead,
    page: Vec<Item<Position>>,
) -> Option<TimelineRead> {
    let TimelineRead { ref_type, range, .. } = &read;
    let is_full = page.len() >= range.limit.to_fetch().into();
    let resume = page.last().map(|item| item.position.clone());
    let mut next = page.iter().map(|item| item.position.at).find(|at| at.ms() >= end);
    let reached = page.into_iter().take_while(|item| item.position.at.ms() < end);
    list.items.extend(reached.map(|item| in_timeline(item, ref_type)));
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
