//! Counting what waits: for the limit on a fast clock, and for the gauges.

use std::sync::Arc;

use sqlx::FromRow;

use crate::{
    domain::{
        Endpoint, Instant, Passage,
        delivery::backlog::{Backlogs, MAX_BACKLOG},
    },
    error::Result,
    store::{Connection, Postgres, column},
};

/// For each of the user's webhooks, counted no further than the limit. A disabled webhook's rows fail at
/// once, and wait as such.
pub async fn of_user(connection: &mut Connection, passage: &Passage) -> Result<Backlogs> {
    let query = sqlx::query(
        "SELECT id, (SELECT count(*) FROM (
             SELECT FROM deliveries WHERE user_id || '' = $1 AND webhook_id + 0 = webhook.id AND status = webhook.status
             ORDER BY reached_ms LIMIT $3) AS waiting)
         FROM unnest($2::bigint[], $4::text[]) AS webhook (id, status)",
    );
    let query = query.bind(passage.time.user()).bind(column(&passage.endpoints, |it| it.id));
    let status = |it: &Arc<Endpoint>| if it.webhook.disabled { "failed" } else { "pending" };
    let query = query.bind(i64::try_from(MAX_BACKLOG).unwrap_or(i64::MAX));
    let counts: Vec<(i64, i64)> =
        connection.rows(query.bind(column(&passage.endpoints, status))).await?;
    Ok(counts.into_iter().map(|(id, count)| (id, count.try_into().unwrap_or(0))).collect())
}

/// Since when something has waited, on all instances together.
#[derive(Default, FromRow)]
pub struct Waits {
    /// When the row was reached that has been queued for longest.
    pub queued: Option<Instant>,
    /// The earliest time at which a user in each of the collector's lines is due.
    pub ordinary: Option<Instant>,
    pub heavy: Option<Instant>,
    pub fast: Option<Instant>,
}

pub async fn waits(postgres: &Postgres) -> Result<Waits> {
    let query = sqlx::query(include_str!("waits.sql"));
    Ok(postgres.row(query).await?.unwrap_or_default())
}
