//! Reading the delivery log, and sending again from it.

use std::ops::Range;

use sqlx::FromRow;
use strum::VariantNames;

use crate::{
    domain::{
        Instant, Item, Limit, Page, UserId,
        delivery::{
            log::{Delivery, DeliveryStatus, Reason},
            message::MessageSubject,
        },
        to_json,
    },
    error::Result,
    shares::off_thread_if_large,
    store::{Connection, Postgres, postgres::Statement},
};

pub struct DeliveryQuery {
    pub status: Option<DeliveryStatus>,
    pub reason: Option<Reason>,
    /// The real times at which they were reached, in milliseconds.
    pub reached: Range<i64>,
    /// That time and the `seq` of the last item of the page before.
    pub before: Option<(i64, i64)>,
    pub limit: Limit,
}

/// A row of `deliveries`, with its webhook's name.
#[derive(FromRow)]
struct LogRow {
    seq: i64,
    id: String,
    name: String,
    body: String,
    status: String,
    reason: Option<String>,
    attempts: i32,
    reached_ms: Instant,
    tried_ms: Option<Instant>,
    retry_ms: Option<Instant>,
    window_end_ms: Option<Instant>,
    date: Option<String>,
    last_status: Option<i32>,
    last_error: Option<String>,
    last_reply: Option<String>,
}

impl LogRow {
    fn parse(self) -> Result<Delivery> {
        let MessageSubject { user_id, ref_type, id: entry_id, at, until, planned_at, day, title } =
            MessageSubject::of(&self.body)?;
        let is_delivered = self.status == <&str>::from(DeliveryStatus::Delivered);
        Ok(Delivery {
            id: self.id,
            webhook: self.name,
            user_id,
            ref_type,
            entry_id,
            at,
            planned_at,
            until: self.window_end_ms.filter(|end| *end < Instant::MAX).or(until),
            has_window: self.window_end_ms.is_some(),
            day,
            date: self.date.map(|date| date.parse()).transpose()?,
            title,
            status: self.status,
            reason: self.reason,
            attempts: self.attempts,
            reached_at: self.reached_ms,
            sent_at: self.tried_ms.filter(|_| is_delivered),
            lateness_ms: self.tried_ms.map(|tried| (tried.ms() - self.reached_ms.ms()).max(0)),
            retry_at: self.retry_ms.filter(|at| *at != Instant::ZERO),
            last_status: self.last_status,
            last_error: self.last_error,
            last_reply: self.last_reply,
        })
    }
}

/// Newest first, without the receivers' replies, which are not for a user's own eyes.
pub async fn of_user(postgres: &Postgres, user: &UserId, query: DeliveryQuery) -> Result<Page> {
    page(postgres, sqlx::query(include_str!("log_of_user.sql")).bind(user), query, false).await
}

/// Newest first.
pub async fn of_webhook(
    postgres: &Postgres,
    webhook_id: i64,
    query: DeliveryQuery,
) -> Result<Page> {
    let statement = sqlx::query(include_str!("log_of_webhook.sql")).bind(webhook_id);
    page(postgres, statement, query, true).await
}

async fn page(
    postgres: &Postgres,
    statement: Statement<'_>,
    DeliveryQuery { status, reason, reached, before, limit }: DeliveryQuery,
    shows_replies: bool,
) -> Result<Page> {
    let statuses = status.map_or(DeliveryStatus::VARIANTS.to_vec(), |only| vec![only.into()]);
    let (end_ms, end_seq) = before.unwrap_or((i64::MAX, 0)).min((reached.end, i64::MIN));
    let statement = statement.bind(statuses).bind(reached.start).bind(end_ms).bind(end_seq);
    let statement = statement.bind(reason.map(<&str>::from)).bind(i64::from(limit.to_fetch()));
    let rows: Vec<LogRow> = postgres.rows(statement).await?;
    let item = move |row: LogRow| {
        let (position, last_reply) =
            ((row.reached_ms.ms(), row.seq), row.last_reply.filter(|_| shows_replies));
        Ok(Item { position, json: to_json(&LogRow { last_reply, ..row }.parse()?) })
    };
    let bytes = rows.iter().map(|row| row.body.len()).sum();
    let items =
        off_thread_if_large(bytes, move || rows.into_iter().map(item).collect::<Result<_>>());
    Ok(Page::new(items.await??, limit))
}

/// A delivery that a stepping advance waits for.
pub struct Awaited {
    pub delivery: Delivery,
    pub went_wrong: bool,
}

/// `seq` is below that of every delivery which the advance has caused and not yet seen go out.
pub async fn awaited(
    connection: &mut Connection,
    users: &[UserId],
    seq: i64,
) -> Result<Option<Awaited>> {
    #[derive(FromRow)]
    struct AwaitedRow {
        #[sqlx(flatten)]
        row: LogRow,
        went_wrong: bool,
    }
    let query = sqlx::query(include_str!("awaited.sql")).bind(users).bind(seq);
    let parse = |AwaitedRow { row, went_wrong }| Ok(Awaited { delivery: row.parse()?, went_wrong });
    connection.row(query).await?.map(parse).transpose()
}

/// Without those that were skipped.
pub async fn count_after(connection: &mut Connection, users: &[UserId], seq: i64) -> Result<usize> {
    let query = sqlx::query(
        "SELECT count(*) FROM unnest($1::text[]) AS wanted (user_id), LATERAL (
             SELECT FROM deliveries WHERE user_id = wanted.user_id AND seq > $2 AND status <> 'skipped' ORDER BY seq) AS d",
    );
    Ok(connection.value::<i64>(query.bind(users).bind(seq)).await?.try_into().unwrap_or(0))
}
