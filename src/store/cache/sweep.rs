//! The sweep, which every instance runs: within the term, it invalidates the keys in the outbox, and
//! so earns its lease.

use std::{collections::HashSet, sync::Arc, time::Instant};

use tokio::time::sleep;

use super::{
    lease::{LEASE, LinkInTerm},
    outbox::{self, OutboxRow},
    stamp::{Stamp, StampedLink},
    state::Cache,
    term::{CachePlace, TermWatch},
};
use crate::{
    domain,
    error::Result,
    logging::Outage,
    store::{Postgres, column},
};

/// More rows than this are a backlog, to be drained before any lease is earned.
const BATCH: u16 = 5000;

static SWEEP_FAILS: Outage = Outage::new("cannot sweep the outbox; hits stop when the lease ends");
static OUTSIDE_THE_TERM: Outage =
    Outage::new("this instance serves no hits, and its writes are slow");

/// What one pass of the sweep saw, when it began, and on which link in which term.
struct Pass {
    link_in_term: Arc<LinkInTerm>,
    began: Instant,
    ids: HashSet<i64>,
}

pub async fn sweep_forever(cache: Arc<Cache>) {
    let (postgres, mut watch, mut previous) =
        (cache.postgres.background_pool(), TermWatch::default(), None);
    let mut last_in_term = Instant::now();
    loop {
        let next = Instant::now() + LEASE / 8;
        let swept = SWEEP_FAILS.watch(sweep(&cache, &postgres, &mut watch, previous).await);
        if !matches!(swept, Some(None)) || cache.is_connected() == Some(false) {
            last_in_term = Instant::now();
            OUTSIDE_THE_TERM.ended();
        } else if last_in_term.elapsed() > 3 * LEASE {
            OUTSIDE_THE_TERM.failed(&"other instances are using another Redis, database number or key prefix, or no Redis");
        }
        previous = swept.flatten();
        tokio::time::sleep_until(next.into()).await;
    }
}

/// Returns `None` if the next pass cannot build on this one.
async fn sweep(
    cache: &Cache,
    postgres: &Postgres,
    watch: &mut TermWatch,
    mut previous: Option<Pass>,
) -> Result<Option<Pass>> {
    // While a backlog drains, each batch starts after the last, and not among the rows just deleted.
    let mut after = i64::MIN;
    loop {
        let began = Instant::now();
        let link_in_term = join_term(cache, postgres, watch, previous.as_ref()).await?;
        let rows = outbox::read(postgres, cache.key_prefix(), after, BATCH).await?;
        let is_backlog = rows.len() == usize::from(BATCH) || after > i64::MIN;
        report_outbox(cache, postgres, &rows, is_backlog && link_in_term.is_none()).await?;
        let Some(link_in_term) = link_in_term else { return Ok(None) };
        let previous =
            previous.take().filter(|pass| Arc::ptr_eq(&pass.link_in_term, &link_in_term));

        // A row seen for the first time is left to its writer, who is most likely invalidating it.
        let seen_before = |id| previous.as_ref().is_some_and(|pass| pass.ids.contains(&id));
        let (overdue, fresh): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| is_backlog || seen_before(row.id));
        let keys: Vec<_> = overdue.iter().flat_map(|row| &row.keys).collect();
        if let Some(link) = link_in_term.link.as_ref().filter(|_| !keys.is_empty())
            && link.check_out().await.delete(&keys).await.is_err()
        {
            return Ok(None);
        }
        // The rows that a backlog's batch left out may include some that the last pass saw.
        if let Some(pass) = previous.filter(|_| !is_backlog) {
            cache.lease.renew(&link_in_term, pass.began);
        }
        outbox::delete(postgres, &column(&overdue, |row| row.id)).await?;
        if !is_backlog {
            let ids = fresh.iter().map(|row| row.id).collect();
            return Ok(Some(Pass { link_in_term, began, ids }));
        }
        after = rows.get(usize::from(BATCH) - 1).map_or(i64::MIN, |last| last.id);
    }
}

/// This instance's link, if the term names its cache. It is the `previous` pass's own if neither has changed.
async fn join_term(
    cache: &Cache,
    postgres: &Postgres,
    watch: &mut TermWatch,
    previous: Option<&Pass>,
) -> Result<Option<Arc<LinkInTerm>>> {
    let link = cache.link();
    if link.is_none() && cache.redis.is_some() {
        return Ok(None);
    }
    let place =
        link.as_ref().map(|it| CachePlace { server_id: &it.server_id, keys: &cache.keys_id });
    let Some(term) = watch.join(postgres, place.unwrap_or_default()).await? else {
        cache.lease.give_up();
        return Ok(None);
    };
    let is_same = |link_in_term: &Arc<LinkInTerm>| {
        link_in_term.term == term
            && link_in_term.link.as_ref().map(|it| Arc::as_ptr(&it.link))
                == link.as_ref().map(Arc::as_ptr)
    };
    let known = previous.map(|pass| pass.link_in_term.clone()).filter(is_same);
    Ok(Some(known.unwrap_or_else(|| {
        let link = link.map(|link| Arc::new(StampedLink { link, stamp: Stamp::new(term) }));
        Arc::new(LinkInTerm { term, link })
    })))
}

/// A backlog that nobody here can drain is counted, up to a million rows and only now and then.
async fn report_outbox(
    cache: &Cache,
    postgres: &Postgres,
    rows: &[OutboxRow],
    is_stuck: bool,
) -> Result<()> {
    let now = domain::Instant::now();
    let oldest = rows.iter().map(|row| row.created).fold(now, Ord::min);
    cache.metrics.outbox_age.set(now.seconds_since(oldest));
    if !is_stuck {
        cache.metrics.outbox_depth.set(rows.len().try_into().unwrap_or(i64::MAX));
        return Ok(());
    }
    cache.metrics.outbox_depth.set(outbox::count(postgres).await?);
    sleep(LEASE).await;
    Ok(())
}
