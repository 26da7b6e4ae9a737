//! The collector, which looks at each user when their clock reaches something.

use std::{sync::Arc, time::Duration};

use sqlx::Row;
use tokio::time::sleep;

use super::{
    enqueue::Collected,
    reached::Wanted,
    signals::{IDLE_POLL_INTERVAL, POLL_INTERVAL},
    walk::Walk,
};
use crate::{
    domain::{
        Instant, UserId,
        delivery::{passage::Passage, webhook::Endpoint},
    },
    logging::Outage,
    store::{
        clock::stored::{StoredClock, stored_clocks},
        error::Result,
        handle::Store,
        postgres::{
            pool::{Connection, Postgres},
            statement::{column, lock_number},
        },
    },
};

/// Each user of a batch takes an entry in Postgres's table of locks, which holds a few thousand.
const BATCH: usize = 256;
/// Lets batches form under a steady load, and keeps a fast clock from taking a core.
const MIN_PAUSE: Duration = Duration::from_millis(10);

static FAILING: Outage = Outage::new("cannot collect what clocks have reached; trying again");

impl Store {
    /// How the user's clock has run since their watermark, or since a webhook was first for them.
    pub(super) fn passage(
        &self,
        clock: &StoredClock,
        endpoints: &[Arc<Endpoint>],
        now: Instant,
        unused_epoch: i64,
    ) -> Result<Passage> {
        let first_scope =
            endpoints.iter().flat_map(|it| it.scopes_for(&clock.user)).map(|it| it.from).min();
        let start = first_scope
            .unwrap_or(now)
            .min(now)
            .max(clock.watermark.map_or(Instant::MIN, |it| it.collected));
        let epoch = clock.watermark.map_or(unused_epoch, |it| it.epoch);
        Passage::of_running(start, now, epoch, |real| {
            self.parse_time(&clock.user, &clock.context, &clock.offset, real)
        })
    }

    pub(in crate::store) async fn collect_forever(self: Arc<Self>) {
        let (postgres, mut walk) = (self.postgres.batch_pool(), Walk::default());
        loop {
            self.signals.collector_is_looking();
            let pause = FAILING
                .watch(self.collect_due(&postgres, &mut walk).await)
                .unwrap_or(POLL_INTERVAL);
            if !pause.is_zero() {
                sleep(MIN_PAUSE).await;
                self.signals.collector_sleeps(pause.saturating_sub(MIN_PAUSE)).await;
            }
        }
    }

    /// Returns how long there is nothing more to do.
    async fn collect_due(&self, postgres: &Postgres, walk: &mut Walk) -> Result<Duration> {
        let query = sqlx::query(
            "SELECT count(*), count(walk_after), (SELECT min(wake_ms) FROM watermarks) FROM webhooks",
        );
        let row = postgres.one_row(query).await?;
        let (webhooks, walks, wake_ms): (i64, i64, Option<i64>) =
            (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
        if webhooks == 0 {
            return Ok(IDLE_POLL_INTERVAL);
        }
        let wait_ms = wake_ms.map_or(i64::MAX, |ms| ms - Instant::now().ms());
        let mut pause = Duration::from_millis(wait_ms.max(1).unsigned_abs()).min(POLL_INTERVAL);
        if wait_ms <= 0 {
            while self.collect_batch(postgres).await? == BATCH {}
        }
        if walks > 0 {
            pause = if walk.go_on(&self.endpoints, postgres).await? {
                Duration::ZERO
            } else {
                MIN_PAUSE
            };
        }
        Ok(pause)
    }

    /// Returns how many users it collected.
    async fn collect_batch(&self, postgres: &Postgres) -> Result<usize> {
        let mut connection = postgres.connection().await?;
        let (users, unused_epoch) = claim_users(&mut connection).await?;
        let (endpoints, now) = (self.endpoints.current(&mut connection).await?, Instant::now());
        let mut passages = Vec::new();
        for clock in stored_clocks(&mut connection, &users).await? {
            let own = endpoints.of(&clock.user);
            passages.push((self.passage(&clock, &own, now, unused_epoch)?, own, clock.watermark));
        }
        let wanted = column(&passages, |(passage, endpoints, _)| Wanted {
            time: &passage.time,
            span: passage.span.clone(),
            endpoints,
        });
        let lists = self.list_reached(&mut connection, &wanted).await?;

        let (mut collected, mut erased) = (Collected::default(), Vec::new());
        for ((passage, endpoints, before), listed) in passages.iter().zip(&lists) {
            // The walk takes no lock, so it can make a row for a user who has just been erased.
            if !listed.has_timelines && before.is_none_or(|it| it.collected.ms() == 0) {
                erased.push(passage.user().as_str());
                continue;
            }
            let watermark = collected
                .add_passage(&mut connection, passage, listed, endpoints, unused_epoch)
                .await?;
            collected.watermarks.push((passage.user().clone(), watermark));
        }
        if !erased.is_empty() {
            connection
                .execute(sqlx::query("DELETE FROM watermarks WHERE user_id = ANY($1)").bind(erased))
                .await?;
        }
        collected.save(&mut connection, now).await?;
        connection.end(true).await?;
        self.announce_collected(&collected);
        Ok(users.len())
    }

    /// Call this once it has been committed.
    pub(in crate::store) fn announce_collected(&self, collected: &Collected) {
        self.metrics.count_deliveries("skipped", collected.skipped);
        if !collected.deliveries.is_empty() {
            self.signals.sender.notify_one();
        }
        if let Some(wake) = collected.watermarks.iter().filter_map(|it| it.1.wake).min() {
            self.signals.collect_at(wake);
        }
    }
}

/// Begins a transaction that holds the locks of some due users, and takes a number from `versions`.
/// A user who is being written is passed over, since the write collects for them.
async fn claim_users(connection: &mut Connection<'_>) -> Result<(Vec<UserId>, i64)> {
    let statements = format!(
        "SELECT nextval('versions');
         SELECT user_id FROM watermarks WHERE wake_ms <= {} ORDER BY wake_ms LIMIT {BATCH} FOR UPDATE SKIP LOCKED",
        Instant::now().ms()
    );
    let rows = connection.begin_with(&statements).await?;
    let (number, due) = rows.split_first().ok_or(sqlx::Error::RowNotFound)?;
    let due = due.iter().map(|row| Ok(row.try_get(0)?)).collect::<Result<Vec<&str>>>()?;
    let query = sqlx::query(
        "SELECT user_id FROM unnest($1::text[], $2::bigint[]) AS due (user_id, lock)
         WHERE pg_try_advisory_xact_lock(lock)",
    );
    let locked =
        connection.rows(query.bind(&due).bind(column(&due, |user| lock_number(user)))).await?;
    let users = locked.iter().map(|row| Ok(UserId::from_stored(row.try_get(0)?)));
    Ok((users.collect::<Result<_>>()?, number.try_get(0)?))
}
