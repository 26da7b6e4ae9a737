//! Reads the parts of timelines that a passage can reach, never more at once than it is told.

use sqlx::FromRow;

use crate::{
    domain::{Instant, Passage, Position, Range, RefType},
    error::Result,
    store::{
        Connection, column,
        timeline::{entry::RECURRING_SCORE, slice::Slice},
    },
};

/// How many plain entries a first read gives. Mostly one is due, and the next says when to wake.
pub const FIRST_ENTRIES: u8 = 4;
/// How many a later read gives, and in how many bytes.
const PAGE: (i64, i64) = (1000, 1 << 20);
/// Timelines up to this size are read together, until they add up to `SMALL_BYTES_AT_ONCE`.
const SMALL_BYTES: i64 = 32 << 10;
const SMALL_BYTES_AT_ONCE: i64 = 4 << 20;

#[derive(FromRow)]
pub struct FirstPart {
    /// Which of the passages it belongs to, from 1.
    pub number: i64,
    pub ref_type: RefType,
    /// The size of the whole timeline.
    pub bytes: i64,
    /// If not, `slice` is empty.
    pub is_read: bool,
    #[sqlx(flatten)]
    pub slice: Slice,
}

/// One for each timeline of each user, in one round trip.
pub async fn of_all(connection: &mut Connection, passages: &[Passage]) -> Result<Vec<FirstPart>> {
    let query = sqlx::query(include_str!("first_parts.sql"));
    let query = query.bind(column(passages, |it| it.time.user()));
    let query = query.bind(column(passages, |it| it.span.start)).bind(Instant::ALL.end);
    let query = query.bind(i64::from(FIRST_ENTRIES)).bind(RECURRING_SCORE);
    connection.rows(query.bind(SMALL_BYTES).bind(SMALL_BYTES_AT_ONCE)).await
}

pub enum Wanted<'a> {
    /// The first entries, with the series and the schedule if those have no more than this many bytes.
    First {
        most_bytes: u64,
    },
    EntriesAfter(&'a Position),
}

/// `None` if it would be larger than is wanted.
pub async fn of_one(
    connection: &mut Connection,
    passage: &Passage,
    ref_type: &RefType,
    wanted: Wanted<'_>,
) -> Result<Option<Slice>> {
    #[derive(FromRow)]
    struct PartRow {
        fits: bool,
        #[sqlx(flatten)]
        slice: Slice,
    }
    let Range { span, resume, .. } = passage.onwards_in(ref_type);
    // No id is empty, so `(score, '')` stands just before that score.
    let start = (span.start, resume.as_ref().map_or("", |last| last.id.as_str()));
    let ((score, id), count, series_from, most_bytes) = match wanted {
        Wanted::First { most_bytes } => {
            (start, FIRST_ENTRIES.into(), Some(RECURRING_SCORE + span.start), most_bytes)
        }
        Wanted::EntriesAfter(last) => {
            (start.max((last.at.ms(), last.id.as_str())), PAGE.0, None, 0)
        }
    };
    let query = sqlx::query(include_str!("part.sql")).bind(passage.time.user()).bind(ref_type);
    let query = query.bind(score).bind(id).bind(span.end).bind(count).bind(PAGE.1);
    let query = query.bind(passage.span.end).bind(series_from);
    let row = connection.row(query.bind(i64::try_from(most_bytes).unwrap_or(i64::MAX))).await?;
    Ok(row.map_or(Some(Slice::default()), |PartRow { fits, slice }| fits.then_some(slice)))
}
