//! Finding and changing the deliveries that may still go out.

use std::collections::HashMap;

use sqlx::{FromRow, Row, postgres::PgRow};

use crate::{
    domain::{
        EntryId, Instant, Passage, RefType, UserId,
        delivery::{
            log::Reason,
            occurrence::Subject,
            waiting::{Revised, Waiting},
        },
    },
    error::Result,
    store::{Connection, Endpoints, column},
};

const PAGE: usize = 5000;
const BOOKMARKS_AT_ONCE: usize = 100;

/// Which of a user's waiting rows a write can change.
#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub ref_type: Option<&'a RefType>,
    pub id: Option<&'a EntryId>,
    pub only_with_window: bool,
}

#[derive(FromRow)]
struct WaitingRow {
    id: String,
    ref_type: RefType,
    entry_id: EntryId,
    at_ms: Instant,
    date: Option<String>,
    reached_ms: Instant,
    window_end_ms: Option<Instant>,
    closes_ms: Option<Instant>,
}

impl WaitingRow {
    fn parse(self) -> Result<Waiting> {
        let date = self.date.map(|date| date.parse()).transpose()?;
        let subject = Subject { ref_type: self.ref_type, id: self.entry_id, at: self.at_ms, date };
        let (reached, window_end, closes_at) =
            (self.reached_ms, self.window_end_ms, self.closes_ms);
        Ok(Waiting { id: self.id, subject, reached, window_end, closes_at })
    }
}

/// Where the pages of one user's rows for one webhook go on.
#[derive(FromRow)]
struct Bookmark {
    user_id: UserId,
    webhook_id: i64,
    reached_ms: Instant,
    seq: i64,
}

struct PageRow {
    wanted: Option<(UserId, WaitingRow)>,
    bookmark: Option<Bookmark>,
}

impl FromRow<'_, PgRow> for PageRow {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let mut parsed = Self { wanted: None, bookmark: None };
        if row.try_get("is_wanted")? {
            parsed.wanted = Some((row.try_get("user_id")?, WaitingRow::from_row(row)?));
        }
        if row.try_get("is_last")? {
            parsed.bookmark = Some(Bookmark::from_row(row)?);
        }
        Ok(parsed)
    }
}

/// Some users' waiting rows, a page at a time, since there is no limit to how many have failed.
pub struct Pages(Vec<Bookmark>);

impl Pages {
    pub fn of(passages: &[Passage], Endpoints(webhooks): &Endpoints) -> Self {
        let of_one = |passage: &Passage| {
            column(webhooks, |endpoint| Bookmark {
                user_id: passage.time.user().clone(),
                webhook_id: endpoint.id,
                reached_ms: Instant::MIN,
                seq: 0,
            })
        };
        Self(passages.iter().flat_map(of_one).collect())
    }

    /// By user. `None` after the last page.
    pub async fn next(
        &mut self,
        connection: &mut Connection,
        filter: Filter<'_>,
    ) -> Result<Option<HashMap<UserId, Vec<Waiting>>>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let marks = self.0.split_off(self.0.len().saturating_sub(BOOKMARKS_AT_ONCE));
        let query = sqlx::query(include_str!("waiting.sql"))
            .bind(column(&marks, |it| &it.user_id))
            .bind(column(&marks, |it| it.webhook_id))
            .bind(column(&marks, |it| it.reached_ms))
            .bind(column(&marks, |it| it.seq))
            .bind(i64::try_from(PAGE / marks.len()).unwrap_or(1));
        let query = query.bind(filter.ref_type).bind(filter.id).bind(filter.only_with_window);
        let mut page = HashMap::<_, Vec<_>>::new();
        for PageRow { wanted, bookmark } in connection.rows(query).await? {
            self.0.extend(bookmark);
            if let Some((user, row)) = wanted {
                page.entry(user).or_default().push(row.parse()?);
            }
        }
        Ok(Some(page))
    }
}

/// Returns the webhook's id of each that it has withdrawn. A row that has been delivered meanwhile stays so.
pub async fn revise(connection: &mut Connection, rows: &[Revised]) -> Result<Vec<i64>> {
    let mut withdrawn = Vec::new();
    for rows in rows.chunks(1000) {
        let query = sqlx::query(include_str!("revise.sql"))
            .bind(column(rows, |it| &it.id))
            .bind(column(rows, |it| it.is_withdrawn))
            .bind(column(rows, |it| it.window_end))
            .bind(column(rows, |it| it.closes_at))
            .bind(column(rows, |it| it.body.as_deref()));
        withdrawn.extend(connection.values::<i64>(query.bind(Reason::Withdrawn.explain())).await?);
    }
    Ok(withdrawn)
}
