//! Counting what waits: for the limit on a fast clock, and for the gauges.

use sqlx::FromRow;

use crate::{
    domain::{
        Instant, Passage,
        delivery::backlog::{Backlogs, MAX_BACKLOG},
    },
    error::Result,
    store::{Connection, Postgres, column},
};

/// For each of the user's webhooks, counted no further than the limit.
pub async fn of_user(connection: &mut Connection, passage: &Passage) -> Result<Backlogs> {
    let query = sqlx::query(
        "SELECT id, (SELECT count(*) FROM (
             SELECT FROM deliveries WHERE user_id = $1 AND webhook_id + 0 = webhook.id AND status = 'pending'
             AND reached_ms IS NOT NULL ORDER BY reached_ms LIMIT $3) AS pending)
         FROM unnest($2::bigint[]) AS webhook (id)",
    );
    let query = query.bind(passage.time.user()).bind(column(&passage.endpoints, |it| it.id));
    let counts =
        connection.rows(query.bind(i64::try_from(MAX_BACKLOG).unwrap_or(i64::MAX))).await?;
    Ok(counts
        .into_iter()
        .map(|(id, count): (i64, i64)| (id, count.try_into().unwrap_or(0)))
        .collect())
}

#[derive(Default, FromRow)]
pub struct Waits {
    /// Counted up to a million.
    pub pending: i64,
    /// When the row was reached that has been queued for longest.
    pub queued_since: Option<Instant>,
    /// The earliest time at which a user in each of the collector's lines is due.
    pub front_due: Option<Instant>,
    pub back_due: Option<Instant>,
}

pub async fn of_everyone(postgres: &Postgres) -> Result<Waits> {
    // Planned afresh each time, since these tables are empty one minute and large the next.
    let query = sqlx::query(include_str!("waits.sql")).persistent(false);
    Ok(postgres.row(query).await?.unwrap_or_default())
}
