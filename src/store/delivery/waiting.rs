//! Finding and changing the deliveries that may still go out.

use sqlx::FromRow;

use crate::{
    domain::{
        EntryId, Instant, RefType, UserId,
        delivery::{
            log::Reason,
            occurrence::Subject,
            waiting::{Revised, Waiting},
        },
    },
    error::Result,
    store::{Connection, column},
};

/// Which of a user's waiting rows a write can change.
#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub ref_type: Option<&'a RefType>,
    pub id: Option<&'a EntryId>,
    pub only_with_window: bool,
}

impl Filter<'_> {
    pub fn includes(&self, Waiting { subject, window_end, .. }: &Waiting) -> bool {
        self.ref_type.is_none_or(|it| *it == subject.ref_type)
            && self.id.is_none_or(|it| *it == subject.id)
            && (window_end.is_some() || !self.only_with_window)
    }
}

#[derive(FromRow)]
struct WaitingRow {
    user_id: UserId,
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
    fn parse(self) -> Result<(UserId, Waiting)> {
        let date = self.date.map(|date| date.parse()).transpose()?;
        let subject = Subject { ref_type: self.ref_type, id: self.entry_id, at: self.at_ms, date };
        let (reached, window_end, closes_at) =
            (self.reached_ms, self.window_end_ms, self.closes_ms);
        Ok((self.user_id, Waiting { id: self.id, subject, reached, window_end, closes_at }))
    }
}

pub async fn select(
    connection: &mut Connection,
    users: &[UserId],
    filter: Filter<'_>,
) -> Result<Vec<(UserId, Waiting)>> {
    let query = sqlx::query(
        "SELECT user_id, id, ref_type, entry_id, at_ms, date, reached_ms, window_end_ms, closes_ms
         FROM deliveries WHERE user_id = ANY($1) AND status IN ('pending', 'failed') AND reason IS DISTINCT FROM 'closed'
         AND ref_type = coalesce($2, ref_type) AND entry_id = coalesce($3, entry_id) AND (window_end_ms IS NOT NULL OR NOT $4)",
    );
    let query = query.bind(users).bind(filter.ref_type).bind(filter.id);
    let rows = connection.rows(query.bind(filter.only_with_window)).await?;
    rows.into_iter().map(WaitingRow::parse).collect()
}

/// Returns how many it has withdrawn. A row that has been delivered meanwhile stays so.
pub async fn revise(connection: &mut Connection, rows: &[Revised]) -> Result<usize> {
    let mut withdrawn = 0;
    for rows in rows.chunks(1000) {
        let query = sqlx::query(include_str!("revise.sql"))
            .bind(column(rows, |it| &it.id))
            .bind(column(rows, |it| it.is_withdrawn))
            .bind(column(rows, |it| it.window_end))
            .bind(column(rows, |it| it.closes_at))
            .bind(column(rows, |it| it.body.as_deref()));
        withdrawn += connection.value::<i64>(query.bind(Reason::Withdrawn.explain())).await?;
    }
    Ok(withdrawn.try_into().unwrap_or(0))
}
