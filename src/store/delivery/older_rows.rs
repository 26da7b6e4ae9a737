//! The deliveries that 0.2 stored. They say what they are about only in their body.

use sqlx::FromRow;

use crate::{
    domain::{UserId, delivery::occurrence::Subject},
    error::Result,
    store::{Connection, column},
};

#[derive(FromRow)]
pub struct OlderRow {
    pub id: String,
    pub webhook_id: i64,
    pub body: String,
}

pub struct Identified {
    pub id: String,
    pub subject: Subject,
    /// The id that its occurrence has today, if that is another.
    pub same_as: Option<String>,
}

/// The user's newest that have not been identified.
pub async fn select(
    connection: &mut Connection,
    user: &UserId,
    most: u16,
) -> Result<Vec<OlderRow>> {
    let query = sqlx::query(
        "SELECT id, webhook_id, body FROM deliveries WHERE user_id = ANY($1) AND ref_type IS NULL
         ORDER BY user_id DESC, seq DESC LIMIT $2",
    );
    connection.rows(query.bind([user]).bind(i64::from(most))).await
}

pub async fn save(connection: &mut Connection, rows: &[Identified]) -> Result<()> {
    let query = sqlx::query(
        "UPDATE deliveries d SET (ref_type, entry_id, at_ms, date, same_as) = (new.ref_type, new.entry_id, new.at_ms, new.date, new.same_as)
         FROM unnest($1::text[], $2::text[], $3::text[], $4::bigint[], $5::text[], $6::text[])
              AS new (id, ref_type, entry_id, at_ms, date, same_as)
         WHERE d.id = ANY(ARRAY[new.id])",
    );
    let query = query
        .bind(column(rows, |it| &it.id))
        .bind(column(rows, |it| &it.subject.ref_type))
        .bind(column(rows, |it| &it.subject.id))
        .bind(column(rows, |it| it.subject.at))
        .bind(column(rows, |it| it.subject.date.map(|date| date.to_string())))
        .bind(column(rows, |it| it.same_as.as_deref()));
    connection.execute(query).await
}
