//! The sweep, which every instance runs: within the term, it invalidates the keys in the outbox, and
//! so earns its lease.

use std::{sync::Arc, time::Instant};

use super::{
    lease::{LEASE, LinkInTerm},
    outbox::{self, Position},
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

static SWEEP_FAILS: Outage = Outage::new("cannot sweep the outbox; hits stop when the lease ends");
static OUTSIDE_THE_TERM: Outage =
    Outage::new("this instance serves no hits, and its writes are slow");

struct Sweep {
    cache: Arc<Cache>,
    postgres: Postgres,
    watch: TermWatch,
    /// That of the last pass that was in a term.
    link_in_term: Option<Arc<LinkInTerm>>,
    seen: Seen,
}

/// What the passes so far have seen of the outbox, in this term.
#[derive(Default)]
struct Seen {
    position: Position,
    /// The rows before that position that may still be there.
    ids: Vec<i64>,
    /// Every write that committed before this is among them, or has been invalidated. `None` in a backlog.
    complete_at: Option<Instant>,
}

enum Outcome {
    Done,
    HasBacklog,
    OutsideTheTerm,
    RedisFailed,
}

pub async fn sweep_forever(cache: Arc<Cache>) {
    let (postgres, watch) = (cache.postgres.background_pool(), TermWatch::default());
    let mut sweep = Sweep { cache, postgres, watch, link_in_term: None, seen: Seen::default() };
    let mut last_in_term = Instant::now();
    loop {
        let next = Instant::now() + LEASE / 8;
        let outcome = SWEEP_FAILS.watch(sweep.pass().await);
        if !matches!(outcome, Some(Outcome::OutsideTheTerm)) {
            last_in_term = Instant::now();
            OUTSIDE_THE_TERM.ended();
        } else if last_in_term.elapsed() > 3 * LEASE {
            OUTSIDE_THE_TERM.failed(&match sweep.cache.is_connected() {
                Some(false) => "other instances can use Redis, and this one cannot",
                _ => "other instances are using another Redis, database number or key prefix, or no Redis",
            });
        }
        if !matches!(outcome, Some(Outcome::HasBacklog)) {
            tokio::time::sleep_until(next.into()).await;
        }
    }
}

impl Sweep {
    /// Invalidates the rows that earlier passes saw. A row seen for the first time is left to its writer, who is
    /// most likely invalidating it.
    async fn pass(&mut self) -> Result<Outcome> {
        let Some(link_in_term) = self.join_term().await? else {
            self.cache.lease.give_up();
            self.report_outbox(0, None);
            return Ok(Outcome::OutsideTheTerm);
        };
        let Self { cache, postgres, seen, .. } = &*self;
        let overdue = outbox::read(postgres, cache.key_prefix(), &seen.ids).await?;
        if let Some(link) = &link_in_term.link {
            let left = cache.left_behind.next_batch();
            let keys: Vec<_> = overdue.iter().flat_map(|row| &row.keys).chain(&left).collect();
            if !keys.is_empty() && link.check_out().await.delete(&keys).await.is_err() {
                return Ok(Outcome::RedisFailed);
            }
            cache.left_behind.forget(&left);
        }
        if let Some(complete_at) = seen.complete_at {
            cache.lease.renew(&link_in_term, complete_at);
        }
        let mut ids = column(&overdue, |row| row.id);
        outbox::delete(postgres, &ids).await?;

        let began = Instant::now();
        let new = outbox::new_rows(postgres, &seen.position).await?;
        let oldest = overdue.iter().map(|row| row.created).chain(new.oldest).min();
        // The overdue ones stay until they are found gone, since the delete passes over any that another has locked.
        ids.extend(new.ids);
        self.report_outbox(ids.len(), oldest);
        let complete_at = Some(began).filter(|_| !new.has_more);
        self.seen = Seen { position: new.position, ids, complete_at };
        Ok(if new.has_more { Outcome::HasBacklog } else { Outcome::Done })
    }

    /// This instance's link, if the term names its cache. It is the last pass's own if neither has changed.
    async fn join_term(&mut self) -> Result<Option<Arc<LinkInTerm>>> {
        let cache = &self.cache;
        if cache.redis.as_ref().is_some_and(|redis| !redis.has_been_tried()) {
            return Ok(None);
        }
        let link = cache.link();
        let place = CachePlace {
            server_id: link.as_ref().map_or("", |it| &it.server_id),
            keys: &cache.keys_id,
            has_lost_redis: link.is_none() && cache.redis.is_some(),
        };
        let Some(term) = self.watch.join(&self.postgres, place).await? else { return Ok(None) };
        let known = self.link_in_term.take().filter(|it| it.term == term);
        if known.is_none() {
            // Postgres may be giving out the numbers of transactions again.
            self.seen = Seen::default();
        }
        let has_this_link = |known: &Arc<LinkInTerm>| {
            known.link.as_ref().map(|it| Arc::as_ptr(&it.link)) == link.as_ref().map(Arc::as_ptr)
        };
        self.link_in_term = known.filter(has_this_link).or_else(|| {
            let link = link.map(|link| Arc::new(StampedLink { link, stamp: Stamp::new(term) }));
            Some(Arc::new(LinkInTerm { term, link }))
        });
        Ok(self.link_in_term.clone())
    }

    fn report_outbox(&self, rows: usize, oldest: Option<domain::Instant>) {
        let metrics = &self.cache.metrics;
        metrics.outbox_age.set(oldest.map_or(0.0, |it| domain::Instant::now().seconds_since(it)));
        metrics.outbox_depth.set(rows.try_into().unwrap_or(i64::MAX));
    }
}
