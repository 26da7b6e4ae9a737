//! Reading the delivery log, and sending again from it.

use sqlx::{AssertSqlSafe, Row, postgres::PgRow};

use crate::{
    domain::{
        Instant, Name, UserId,
        delivery::{
            log::{Delivery, DeliveryStatus},
            message::MessageSubject,
            webhook::Endpoint,
        },
        wire::{
            json::to_json,
            page::{Item, Limit, Page},
        },
    },
    store::{
        error::{Error, Result},
        handle::Store,
        postgres::statement::{Statement, column},
        request::SharedWrite,
    },
};

/// What [`delivery`] reads, from the rows `d` of `deliveries` and `w` of `webhooks`.
macro_rules! select_deliveries {
    () => {
        "SELECT d.seq, d.id, w.name, d.body, d.status, d.attempts, d.reached_ms, d.tried_ms, d.retry_ms,
                d.last_status, d.last_error, d.last_reply FROM deliveries d JOIN webhooks w ON w.id = d.webhook_id "
    };
}

pub struct DeliveryQuery {
    pub status: Option<DeliveryStatus>,
    /// The `seq` of the last item of the page before.
    pub before: Option<i64>,
    pub limit: Limit,
}

fn delivery(row: &PgRow) -> Result<Delivery> {
    let MessageSubject { user_id, ref_type, id: entry_id, at, day, title } =
        MessageSubject::of(row.try_get(3)?)?;
    let reached_ms: i64 = row.try_get(6)?;
    Ok(Delivery {
        id: row.try_get(1)?,
        webhook: row.try_get(2)?,
        user_id,
        ref_type,
        entry_id,
        at,
        day,
        title,
        status: row.try_get(4)?,
        attempts: row.try_get(5)?,
        reached_at: Instant::clamped(reached_ms),
        lateness_ms: row.try_get::<Option<i64>, _>(7)?.map(|tried| (tried - reached_ms).max(0)),
        retry_at: row.try_get::<Option<i64>, _>(8)?.map(Instant::clamped),
        last_status: row.try_get(9)?,
        last_error: row.try_get(10)?,
        last_reply: row.try_get(11)?,
    })
}

impl Store {
    /// Newest first, without the receivers' replies, which are not for a user's own eyes.
    pub async fn user_deliveries(&self, user: &UserId, query: DeliveryQuery) -> Result<Page> {
        let statement = sqlx::query(concat!(
            select_deliveries!(),
            "WHERE d.user_id = $1 AND d.status = ANY($2) AND d.seq < $3 ORDER BY d.seq DESC LIMIT $4"
        ));
        self.delivery_page(statement.bind(user.as_str()), query, false).await
    }

    /// Newest first.
    pub async fn webhook_deliveries(&self, name: &Name, query: DeliveryQuery) -> Result<Page> {
        let statement = sqlx::query(concat!(
            "SELECT page.* FROM unnest($2::text[]) AS wanted (status), LATERAL (",
            select_deliveries!(),
            "WHERE d.webhook_id = $1 AND d.status = wanted.status AND d.seq < $3 ORDER BY d.seq DESC LIMIT $4
             ) AS page ORDER BY seq DESC LIMIT $4"
        ));
        self.delivery_page(statement.bind(self.endpoint(name).await?.id), query, true).await
    }

    async fn delivery_page(
        &self,
        statement: Statement<'_>,
        query: DeliveryQuery,
        shows_replies: bool,
    ) -> Result<Page> {
        let statuses = DeliveryStatus::ALL
            .into_iter()
            .filter(|it| query.status.is_none_or(|only| only == *it));
        let statement = statement.bind(statuses.map(DeliveryStatus::name).collect::<Vec<_>>());
        let statement = statement
            .bind(query.before.unwrap_or(i64::MAX))
            .bind(i64::from(query.limit.to_fetch()));
        let item = |row: &PgRow| {
            let mut delivery = delivery(row)?;
            delivery.last_reply = delivery.last_reply.filter(|_| shows_replies);
            Ok(Item::<i64> { position: row.try_get(0)?, json: to_json(&delivery) })
        };
        let items = self.postgres.rows(statement).await?.iter().map(item).collect::<Result<_>>()?;
        Ok(Page::new(items, query.limit))
    }

    /// Of the users' deliveries after `seq`, the first that went wrong, or else the first that is still waiting.
    pub(super) async fn first_undelivered(
        &self,
        users: &[UserId],
        seq: i64,
    ) -> Result<Option<Delivery>> {
        let statement = sqlx::query(concat!(
            select_deliveries!(),
            "WHERE d.user_id = ANY($1) AND d.seq > $2 AND d.status <> 'delivered' ORDER BY d.last_error IS NULL, d.seq LIMIT 1"
        ));
        self.postgres
            .rows(statement.bind(column(users, UserId::as_str)).bind(seq))
            .await?
            .first()
            .map(delivery)
            .transpose()
    }

    /// Makes the failed deliveries, and those that wait for a retry, due now. Returns how many there were.
    pub async fn retry_deliveries(
        &self,
        request: SharedWrite,
        name: &Name,
        since: Option<Instant>,
        user: Option<&UserId>,
    ) -> Result<usize> {
        let Endpoint { id, webhook, .. } = &*self.endpoint(name).await?;
        request.precondition.check(webhook.version, true)?;
        if webhook.disabled {
            return Err(Error::Conflict(format!(
                "`{name}` is disabled, since its receiver answered 410; PUT it again first"
            )));
        }
        // Two statements rather than one with an OR, so that each gets a plan with its own index.
        let is_users = if user.is_some() { "user_id = $7" } else { "$7 IS NULL" };
        let (now, mut count) = (Instant::now().ms(), 0);
        for status in [DeliveryStatus::Pending, DeliveryStatus::Failed] {
            let mut after = Some(0_i64);
            while let Some(seq) = after {
                let statement = sqlx::query(AssertSqlSafe(format!(
                    "WITH batch AS (
                         SELECT ctid, seq FROM deliveries WHERE webhook_id = $1 AND status = $2 AND seq > $3
                         AND {is_users} AND reached_ms >= $4 AND last_error IS NOT NULL ORDER BY seq LIMIT 5000 FOR UPDATE SKIP LOCKED
                     ), due AS (
                         UPDATE deliveries SET status = 'pending', retry_ms = $5, give_up_ms = $5 + $6
                         WHERE ctid = ANY(ARRAY(SELECT ctid FROM batch))
                     ) SELECT count(*), max(seq) FROM batch",
                )));
                let statement = statement
                    .bind(id)
                    .bind(status.name())
                    .bind(seq)
                    .bind(since.unwrap_or(Instant::MIN).ms())
                    .bind(now)
                    .bind(webhook.max_late_seconds * 1000)
                    .bind(user.map(UserId::as_str));
                let row = self.postgres.one_row(statement).await?;
                count += usize::try_from(row.try_get::<i64, _>(0)?).unwrap_or(0);
                after = row.try_get(1)?;
            }
        }
        self.signals.retries_are_due.store(true, std::sync::atomic::Ordering::SeqCst);
        self.signals.sender.notify_one();
        Ok(count)
    }
}
