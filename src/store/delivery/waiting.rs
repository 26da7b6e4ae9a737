//! Finding and changing the deliveries that may still go out.

use sqlx::FromRow;

use crate::{
    domain::{
        EntryId, Instant, RefType, UserId,
        delivery::{
            log::Reason,
            message::MessageSubject,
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
    ref_type: Option<RefType>,
    entry_id: Option<EntryId>,
    at_ms: Option<Instant>,
    date: Option<String>,
    /// Only where the columns above are NULL.
    body: Option<String>,
    reached_ms: Instant,
    window_end_ms: Option<Instant>,
    closes_ms: Option<Instant>,
}

impl WaitingRow {
    fn parse(self) -> Result<(UserId, Waiting)> {
        let date = self.date.map(|date| date.parse()).transpose()?;
        let (subject, day) = if let (Some(ref_type), Some(id), Some(at)) =
            (self.ref_type, self.entry_id, self.at_ms)
        {
            (Subject { ref_type, id, at, date }, None)
        } else {
            let MessageSubject { ref_type, id, at, day, .. } =
                MessageSubject::of(&self.body.unwrap_or_default())?;
            let (ref_type, id) = (RefType::from_stored(&ref_type), EntryId::from_stored(&id));
            (Subject { ref_type, id, at, date }, day)
        };
        let (window_end, closes_at) = (self.window_end_ms, self.closes_ms);
        Ok((
            self.user_id,
            Waiting { id: self.id, subject, day, reached: self.reached_ms, window_end, closes_at },
        ))
    }
}

pub async fn select(
    connection: &mut Connection,
    users: &[UserId],
    filter: Filter<'_>,
) -> Result<Vec<(UserId, Waiting)>> {
    let query = sqlx::query(
        "SELECT user_id, id, ref_type, entry_id, at_ms, date, CASE WHEN ref_type IS NULL THEN body END AS body,
                reached_ms, window_end_ms, closes_ms
         FROM deliveries WHERE user_id = ANY($1) AND status IN ('pending', 'failed') AND reason IS DISTINCT FROM 'closed'
         AND (ref_type = $2) IS NOT FALSE AND (entry_id = $3) IS NOT FALSE AND (window_end_ms IS NOT NULL OR NOT $4)",
    );
    let query = query.bind(users).bind(filter.ref_type).bind(filter.id);
    let rows = connection.rows(query.bind(filter.only_with_window)).await?;
    let mut rows = rows.into_iter().map(WaitingRow::parse).collect::<Result<Vec<_>>>()?;
    rows.retain(|(_, row)| filter.includes(row));
    Ok(rows)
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

/// Each pair is the id that 0.2 gave an item's delivery, and the id that it has today. If there is a row
/// under the first, it stands for the second from now on.
pub async fn link_ids(connection: &mut Connection, pairs: &[(String, String)]) -> Result<()> {
    for pairs in pairs.chunks(1000) {
        let query = sqlx::query(
            "UPDATE deliveries d SET same_as = pair.today FROM unnest($1::text[], $2::text[]) AS pair (earlier, today)
             WHERE d.id = ANY($1) AND d.id = pair.earlier AND d.same_as IS NULL",
        );
        let query = query.bind(column(pairs, |it| &it.0)).bind(column(pairs, |it| &it.1));
        connection.execute(query).await?;
    }
    Ok(())
}
