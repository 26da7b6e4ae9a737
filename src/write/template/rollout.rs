//! Rollouts. Instances take turns to claim the next batch of enrolled timelines, and move each by an
//! ordinary write. Moving one twice changes nothing, so a crash or a claim that ran out only repeats work.

use std::{sync::Arc, time::Duration};

use tokio::time::timeout;

use crate::{
    domain::{
        Instant, Name, TemplateVersion,
        access::UserPatterns,
        timeline::rollout::{Rollout, rolled_out},
        to_json,
    },
    error::{Error, Result},
    logging::Outage,
    metrics::Work,
    store::{
        Document,
        lock::{Lock, with_lock},
        shared_keys::SharedKey,
        template::{
            rollout::{self, EnrolledTimeline, RolloutRow},
            versions,
        },
    },
    write::{
        Change, SharedWrite, Target, Transaction, Writer,
        background::{SET_ASIDE_MS, report_set_aside, write_each},
        timeline::head,
        write,
    },
};

const BATCH: u16 = 200;
/// How soon an instance notices a rollout that another started or left behind.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

static FAILING: Outage = Outage::new("a rollout cannot go on; trying again");

/// Starts again from the first enrolled timeline, with the current version.
pub async fn start(
    writer: &Writer,
    request: SharedWrite,
    name: &Name,
    users: Option<UserPatterns>,
    key: Option<&SharedKey<'_>>,
) -> Result<Rollout> {
    let postgres = &writer.store.postgres;
    with_lock(postgres, Lock::Template(name), async |connection, id| {
        if let Some(key) = key
            && !key.mark_applied(connection, id).await?
        {
            return Ok(());
        }
        // Before the template's row is locked, so that no enrolment waits for the count.
        if users.is_some() {
            check_cuts_nothing_short(rollout::progress(connection, name).await?, users.as_ref())?;
        }
        let current = versions::lock_for_change(connection, name).await?;
        let version = current.ok_or_else(|| versions::not_found(name))?.version;
        request.precondition.check(version)?;
        let row = RolloutRow {
            id,
            template: name.clone(),
            version,
            caller: to_json(&request.caller.name),
            reason: request.reason.as_ref().map(to_json),
            users: users.map(String::from),
            after_timeline: Some(0),
            set_aside: Vec::new(),
        };
        rollout::save(connection, &row).await
    })
    .await?;
    writer.signals.rollout_started.notify_one();
    let started = rollout::progress(&mut postgres.connection().await?, name).await?;
    started.ok_or_else(|| versions::not_found(name))
}

/// A rollout takes the place of the one before it, whose other users would be left behind unnoticed.
fn check_cuts_nothing_short(earlier: Option<Rollout>, users: Option<&UserPatterns>) -> Result<()> {
    match earlier {
        Some(earlier) if earlier.remaining > 0 && earlier.users.as_ref() != users => {
            Err(Error::Conflict(format!(
                "a rollout to other users has {} to go; wait until its `remaining` is 0, or roll out to everyone",
                earlier.remaining
            )))
        }
        _ => Ok(()),
    }
}

pub async fn roll_out_forever(writer: Arc<Writer>) {
    loop {
        if FAILING.watch(roll_out_batch(&writer).await) != Some(true) {
            let _ = timeout(POLL_INTERVAL, writer.signals.rollout_started.notified()).await;
        }
    }
}

/// Returns whether there was a rollout to work on.
async fn roll_out_batch(writer: &Writer) -> Result<bool> {
    let postgres = writer.store.postgres.without_metrics();
    let Some(mut claimed) = rollout::claim(&postgres).await? else { return Ok(false) };
    let reason = claimed.reason.as_deref().and_then(|json| serde_json::from_str(json).ok());
    let request = SharedWrite {
        reason,
        ..SharedWrite::by(&serde_json::from_str::<String>(&claimed.caller)?)
    };
    let is_retry = claimed.after_timeline.is_none();
    let batch = if is_retry {
        let count = claimed.set_aside.len().min(BATCH.into());
        let ids: Vec<_> = claimed.set_aside.drain(..count).collect();
        rollout::timelines_among(&postgres, &claimed, &ids).await?
    } else {
        let batch = rollout::next_timelines(&postgres, &claimed, BATCH).await?;
        claimed.after_timeline = batch.last().map(|last| last.id);
        batch
    };
    let roll_out = |timeline| roll_out(writer, request.clone(), timeline, claimed.version);
    let failed = write_each(writer, Work::Rollout, &batch, |it| &it.user_id, roll_out).await?;
    claimed.set_aside.extend(failed.iter().map(|index| batch[*index].id));
    let pause_ms = if is_retry && !failed.is_empty() { SET_ASIDE_MS } else { 0 };
    rollout::give_back(&postgres, &claimed, Instant::now().plus_ms(pause_ms)).await?;
    Ok(true)
}

async fn roll_out(
    writer: &Writer,
    request: SharedWrite,
    timeline: &EnrolledTimeline,
    version: i64,
) -> Result<()> {
    let EnrolledTimeline { user_id, ref_type, .. } = timeline;
    let change = async |tx: &mut Transaction| {
        let (current, time) = (head::stored(tx, ref_type).await?, tx.time().await?);
        let previous = current.head.template_versions.last().copied();
        let both: Vec<_> =
            previous.into_iter().chain([TemplateVersion::from_day_one(version)]).collect();
        let templates = tx.store.templates.load(&mut tx.connection, &both).await?;
        let find = |version| templates.iter().find(|template| template.version == version);
        let versions = previous.and_then(|it| find(it.version)).zip(find(version));
        let new =
            versions.and_then(|(old, new)| rolled_out(&current.head, old, new, time.day().date));
        let Some(new) = new else { return Ok(Change::nothing(Document::default())) };
        let new = new.written(&tx.revision, time.zone());
        Ok(Change::edited(Some(head::change(tx, "rollout", &current, &new).await?)))
    };
    match write(writer, request.to(user_id.clone()), Target::Head(ref_type), change).await {
        // Such as a timeline at its size limit. It stays on its version, and is not tried again.
        Err(refusal @ Error::Invalid(_)) => {
            report_set_aside(&writer.metrics, Work::Rollout, user_id, &refusal);
            Ok(())
        }
        written => written.map(drop),
    }
}
