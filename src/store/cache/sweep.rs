//! The sweep, which every instance runs: within the term, it invalidates the keys in the outbox, and
//! so earns its lease.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use sqlx::Row;
use tokio::time::sleep;

use super::{
    Cache, StampedLink,
    lease::{LEASE, Tenure},
    outbox::delete_rows,
    settle::delete_keys,
    stamp::Stamp,
    term::TermWatch,
};
use crate::{
    domain,
    logging::Outage,
    store::{
        error::Result,
        postgres::{pool::Postgres, statement::column},
    },
};

/// More rows than this are a backlog, to be drained before any lease is earned.
const BATCH: u16 = 5000;

static SWEEP_FAILS: Outage = Outage::new("cannot sweep the outbox; hits stop when the lease ends");
static OUTSIDE_THE_TERM: Outage =
    Outage::new("this instance serves no hits, and its writes are slow");

/// What one pass of the sweep saw, when it began, and on which link in which term.
struct Pass {
    tenure: Arc<Tenure>,
    began: Instant,
    ids: HashSet<i64>,
}

struct OutboxRow {
    id: i64,
    keys: Vec<String>,
    created_ms: i64,
}

impl Cache {
    pub(super) async fn sweep_forever(self: Arc<Self>) {
        let (postgres, mut watch, mut previous) =
            (self.postgres.batch_pool(), TermWatch::default(), None);
        let mut last_in_term = Instant::now();
        loop {
            let next = Instant::now() + LEASE / 8;
            let swept = SWEEP_FAILS.watch(self.sweep(&postgres, &mut watch, previous).await);
            if !matches!(swept, Some(None)) || self.is_connected() == Some(false) {
                last_in_term = Instant::now();
                OUTSIDE_THE_TERM.ended();
            } else if last_in_term.elapsed() > 3 * LEASE {
                OUTSIDE_THE_TERM.failed(&"other instances are using another Redis, or none");
            }
            previous = swept.flatten();
            tokio::time::sleep_until(next.into()).await;
        }
    }

    /// Returns `None` if the next pass cannot build on this one.
    async fn sweep(
        &self,
        postgres: &Postgres,
        watch: &mut TermWatch,
        mut previous: Option<Pass>,
    ) -> Result<Option<Pass>> {
        // While a backlog drains, each batch starts after the last, and not among the rows just deleted.
        let mut after = i64::MIN;
        loop {
            let began = Instant::now();
            let tenure = self.tenure(postgres, watch, previous.as_ref()).await?;
            let rows = read_outbox(postgres, after).await?;
            let is_backlog = rows.len() == usize::from(BATCH) || after > i64::MIN;
            self.report_outbox(postgres, &rows, is_backlog && tenure.is_none()).await?;
            let Some(tenure) = tenure else { return Ok(None) };
            let previous = previous.take().filter(|pass| Arc::ptr_eq(&pass.tenure, &tenure));

            // A row seen for the first time is left to its writer, who is most likely invalidating it.
            let seen_before = |id| previous.as_ref().is_some_and(|pass| pass.ids.contains(&id));
            let (overdue, fresh): (Vec<_>, Vec<_>) =
                rows.iter().partition(|row| is_backlog || seen_before(row.id));
            if let Some(link) = &tenure.link
                && delete_keys(link, overdue.iter().flat_map(|row| &row.keys)).await.is_err()
            {
                return Ok(None);
            }
            // The rows that a backlog's batch left out may include some that the last pass saw.
            if let Some(pass) = previous.filter(|_| !is_backlog) {
                self.lease.renew(&tenure, pass.began);
            }
            delete_rows(postgres, &column(&overdue, |row| row.id)).await?;
            if !is_backlog {
                return Ok(Some(Pass {
                    tenure,
                    began,
                    ids: fresh.iter().map(|row| row.id).collect(),
                }));
            }
            after = rows.get(usize::from(BATCH) - 1).map_or(i64::MIN, |last| last.id);
        }
    }

    /// This instance's link, if the term names its server. It is the `previous` pass's own if neither has changed.
    async fn tenure(
        &self,
        postgres: &Postgres,
        watch: &mut TermWatch,
        previous: Option<&Pass>,
    ) -> Result<Option<Arc<Tenure>>> {
        let link = self.link();
        if link.is_none() && self.redis.is_some() {
            return Ok(None);
        }
        let Some(term) =
            watch.join(postgres, link.as_ref().map_or("", |link| &link.server_id)).await?
        else {
            self.lease.give_up();
            return Ok(None);
        };
        let is_same = |tenure: &Arc<Tenure>| {
            tenure.term == term
                && tenure.link.as_ref().map(|it| Arc::as_ptr(&it.link))
                    == link.as_ref().map(Arc::as_ptr)
        };
        let known = previous.map(|pass| pass.tenure.clone()).filter(is_same);
        Ok(Some(known.unwrap_or_else(|| {
            let link = link.map(|link| Arc::new(StampedLink { link, stamp: Stamp::new(term) }));
            Arc::new(Tenure { term, link })
        })))
    }

    /// A backlog that nobody here can drain is counted, up to a million rows and only now and then.
    async fn report_outbox(
        &self,
        postgres: &Postgres,
        rows: &[OutboxRow],
        is_stuck: bool,
    ) -> Result<()> {
        let age_ms =
            rows.iter().map(|row| domain::Instant::now().ms() - row.created_ms).max().unwrap_or(0);
        self.metrics
            .outbox_age
            .set(Duration::from_millis(age_ms.try_into().unwrap_or(0)).as_secs_f64());
        if !is_stuck {
            self.metrics.outbox_depth.set(rows.len().try_into().unwrap_or(i64::MAX));
            return Ok(());
        }
        let query = sqlx::query(
            "SELECT count(*) FROM (SELECT FROM outbox ORDER BY id LIMIT 1000000) AS backlog",
        );
        let count = postgres.one_row(query).await?;
        self.metrics.outbox_depth.set(count.try_get(0)?);
        sleep(LEASE).await;
        Ok(())
    }
}

/// By its index, because the table keeps the size that its largest backlog gave it.
async fn read_outbox(postgres: &Postgres, after: i64) -> Result<Vec<OutboxRow>> {
    let query =
        sqlx::query("SELECT id, keys, created_ms FROM outbox WHERE id > $1 ORDER BY id LIMIT $2");
    let rows = postgres.rows(query.bind(after).bind(i64::from(BATCH))).await?;
    rows.iter()
        .map(|row| {
            Ok(OutboxRow {
                id: row.try_get(0)?,
                keys: row.try_get(1)?,
                created_ms: row.try_get(2)?,
            })
        })
        .collect()
}
