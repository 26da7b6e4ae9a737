//! Rollouts. Instances take turns to claim the next batch of enrolled timelines, and move each by an
//! ordinary write. Moving one twice changes nothing, so a crash or a lease that ran out only repeats work.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, TryStreamExt, stream};
use sqlx::Row;
use tokio::time::timeout;

use super::versions::{begin, no_template};
use crate::{
    domain::{
        Instant, Name, RefType, UserId,
        timeline::template::{Rollout, TemplateVersion},
        wire::{input::Text, json::to_json},
    },
    logging::Outage,
    store::{
        cache::Invalidation,
        document::Document,
        error::{Error, Result},
        handle::Store,
        request::{SharedWrite, WriteRequest},
        write::Transaction,
    },
};

const BATCH: i64 = 200;
const LEASE_MS: i64 = 5000;
/// How soon an instance notices a rollout that another started or left behind.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

static FAILING: Outage = Outage::new("a rollout cannot go on; trying again");

impl Store {
    /// Starts again from the first enrolled timeline, with the current version.
    pub async fn start_rollout(&self, request: SharedWrite, name: &Name) -> Result<Rollout> {
        let mut connection = self.postgres.connection().await?;
        let (template, id) = begin(&mut connection, name).await?;
        let outcome = async {
            template.json().ok_or_else(|| no_template(name))?;
            request.precondition.check(template.version, true)?;
            let query = sqlx::query(
                "INSERT INTO rollouts
                     (template, id, version, caller, reason, after_timeline, leased_until_ms)
                 VALUES ($1, $2, $3, $4, $5, 0, 0) ON CONFLICT (template) DO UPDATE
                 SET id = $2, version = $3, caller = $4, reason = $5,
                     after_timeline = 0, leased_until_ms = 0",
            );
            let query = query.bind(name.as_str()).bind(id).bind(template.version);
            // As JSON, which has a way to write a NUL.
            let (caller, reason) = (to_json(&request.caller), request.reason.as_ref().map(to_json));
            connection.execute(query.bind(caller).bind(reason)).await
        }
        .await;
        connection.finish(outcome).await?;
        self.rollout_started.notify_one();
        self.rollout(name).await
    }

    pub async fn rollout(&self, name: &Name) -> Result<Rollout> {
        let query = sqlx::query(
            "SELECT r.version, count(*) FILTER (WHERE t.template_version >= r.version),
                    count(*) FILTER (WHERE t.template_version < r.version AND t.id > r.after_timeline)
             FROM rollouts r LEFT JOIN timelines t USING (template) WHERE r.template = $1 GROUP BY r.version",
        );
        let row = self.postgres.rows(query.bind(name.as_str())).await?.pop();
        let row = row.ok_or_else(|| {
            Error::NotFound(format!("no template `{name}` has been rolled out; POST starts that"))
        })?;
        Ok(Rollout { version: row.try_get(0)?, done: row.try_get(1)?, remaining: row.try_get(2)? })
    }

    pub(in crate::store) async fn roll_out_forever(self: Arc<Self>) {
        loop {
            if FAILING.watch(self.roll_out_batch().await) != Some(true) {
                let _ = timeout(POLL_INTERVAL, self.rollout_started.notified()).await;
            }
        }
    }

    /// Returns whether there was a rollout to work on.
    async fn roll_out_batch(&self) -> Result<bool> {
        let postgres = self.postgres.without_metrics();
        let claim = sqlx::query(
            "UPDATE rollouts SET leased_until_ms = $1 + $2 WHERE template = (
                 SELECT template FROM rollouts WHERE after_timeline IS NOT NULL AND leased_until_ms <= $1
                 ORDER BY leased_until_ms LIMIT 1 FOR UPDATE SKIP LOCKED)
             RETURNING id, version, template, after_timeline, caller, reason",
        );
        let Some(rollout) =
            postgres.rows(claim.bind(Instant::now().ms()).bind(LEASE_MS)).await?.pop()
        else {
            return Ok(false);
        };
        let (id, version): (i64, i64) = (rollout.try_get(0)?, rollout.try_get(1)?);
        let caller: Arc<str> = serde_json::from_str(rollout.try_get(4)?)?;
        let reason: Option<Text> =
            rollout.try_get::<Option<&str>, _>(5)?.and_then(|json| serde_json::from_str(json).ok());
        let query = sqlx::query(
            "SELECT id, user_id, ref_type FROM timelines
             WHERE template = $1 AND id > $2 AND template_version < $3 ORDER BY id LIMIT $4",
        );
        let query = query.bind(rollout.try_get::<&str, _>(2)?).bind(rollout.try_get::<i64, _>(3)?);
        let rows = postgres.rows(query.bind(version).bind(BATCH)).await?;
        let mut writes = Vec::new();
        for row in &rows {
            let request = WriteRequest::by(caller.clone(), UserId::from_stored(row.try_get(1)?));
            let request = WriteRequest { reason: reason.clone(), ..request };
            writes.push(self.roll_out_to(request, RefType::from_stored(row.try_get(2)?), version));
        }
        // Half the pool, which leaves the other half to requests.
        stream::iter(writes)
            .buffer_unordered(postgres.max_connections().div_ceil(2))
            .try_collect::<()>()
            .await?;

        let last: Option<i64> = rows.last().map(|row| row.try_get(0)).transpose()?;
        let query = sqlx::query(
            "UPDATE rollouts SET after_timeline = $2, leased_until_ms = $3 WHERE id = $1",
        );
        postgres.execute(query.bind(id).bind(last).bind(Instant::now().ms())).await?;
        Ok(true)
    }

    async fn roll_out_to(
        &self,
        request: WriteRequest,
        ref_type: RefType,
        version: i64,
    ) -> Result<()> {
        let invalidation = Invalidation::removing(self.timeline_keys(&request.user, &ref_type));
        match self
            .write(request, invalidation, move |tx| Box::pin(tx.roll_out(ref_type, version)))
            .await
        {
            // Such as a timeline at its size limit. One that can never move must not hold up the rest.
            Err(Error::Invalid(invalid)) => {
                tracing::warn!(%invalid, "a rollout left a timeline on its version");
                Ok(())
            }
            written => written.map(drop),
        }
    }
}

impl Transaction<'_> {
    async fn roll_out(&mut self, ref_type: RefType, version: i64) -> Result<Document> {
        let (current, time) = (self.timeline(&ref_type).await?, self.user_time().await?);
        let previous = current.head.template_versions.last().copied();
        let both: Vec<_> =
            previous.into_iter().chain([TemplateVersion { from_day: 1, version }]).collect();
        let templates = self.templates(&both).await?;
        let find = |version| templates.iter().find(|template| template.version == version);
        if let Some((previous, next)) = previous.and_then(|it| find(it.version)).zip(find(version))
            && let Some(head) = current.head.rolled_out(previous, next, time.day().date)
        {
            self.change_head("rollout", &current, &head.written(&self.revision, time.zone()))
                .await?;
        }
        Ok(Document::default())
    }
}
