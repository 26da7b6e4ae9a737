//! The one way to write to a user. A subject names its [`Target`], makes its change and says what that
//! did. All else is done here, so no subject has a step to remember.

mod change;
mod clocks;
pub mod collect;
pub mod deliveries;
mod edits;
mod older_rows;
mod target;
mod transaction;

use std::mem::take;

use tracing::Instrument;

use self::deliveries::decide_after_change;
pub use self::{
    change::{Change, Effect, Record, Reply},
    target::Target,
    transaction::Transaction,
};
use super::{WriteRequest, Writer};
use crate::{
    domain::{Instant, UserId},
    error::{Error, Result},
    logging::spans,
    metrics::DeliveryResult,
    store::{
        Document,
        cache::{self, outbox},
        delivery::enqueue,
    },
};

/// By when a write has settled the cache, even if Redis is down or its instance dies.
const SETTLED_WITHIN_MS: i64 = 2000;

/// Dropping this half way is as safe as a crash: the outbox finishes what was committed.
pub async fn write(
    writer: &Writer,
    request: WriteRequest,
    target: Target<'_>,
    apply: impl AsyncFnOnce(&mut Transaction) -> Result<Change>,
) -> Result<Document> {
    let (store, span) = (&writer.store, spans::write(target.into()));
    let steps = async move {
        let (mut tx, place_in_line) = Transaction::lock(store, request, target).await?;
        let mut stale = target.stale_keys(store, &tx.request.user);

        // Gives the reply and, if there is anything to commit, what was decided.
        let outcome: Result<_> = async {
            if let Some(reply) = tx.replay(&mut stale).await? {
                return Ok((reply, None));
            }

            // Collect what the clocks had reached.
            if !matches!(target, Target::Erasure) {
                tx.collect(target).await?;
            }

            // Apply the change.
            let Change { effect, record, reply } = apply(&mut tx).await?;
            if matches!(effect, Effect::Nothing) && tx.request.idempotency.is_none() {
                return Ok((reply.into_document(None).unwrap_or_default(), None));
            }
            let mut records = clocks::save(&mut tx, effect.moves(), &mut stale).await?;
            records.extend(record.map(|record| (tx.request.user.clone(), record)));
            tx.revise_exports(&effect, &mut stale).await?;

            // Decide the deliveries.
            let (connection, revision, followed) =
                (&mut tx.connection, &tx.revision, take(&mut tx.followed));
            let mut decided =
                decide_after_change(store, connection, revision, followed, target, &effect).await?;

            // Save them, with the reply, the history and the outbox.
            let (is_awaited, passing) = (effect.is_awaited(), effect.passing());
            let settled = Instant::now().plus_ms(SETTLED_WITHIN_MS);
            decided.save(store, connection, (!is_awaited).then_some(revision.at), settled).await?;
            decided.revise_waiting(store, connection, &tx.webhooks, target, &effect).await?;
            if matches!(effect, Effect::ErasedUser { .. }) {
                // The reply vouches for earlier writes too, whose instance may have died.
                let prefix = store.cache.key_prefix();
                stale.keys.extend(outbox::pending_keys(connection, prefix, &revision.user).await?);
            }
            target.add_stale_keys(store, &revision.user, effect, &mut stale);
            let reply = reply.into_document(decided.caused());
            if let Some(reply) = &reply {
                tx.keep_reply(target, reply).await?;
            }
            let deliver =
                |user: &UserId| passing.deliver().filter(|_| decided.subscribed.contains(user));
            tx.save_history_and_outbox(target, &records, &stale, deliver).await?;
            Ok((reply.unwrap_or_default(), Some((decided, settled, is_awaited))))
        }
        .await;

        // Commit. After a failure the connection is in doubt, and closing it rolls back.
        if outcome.as_ref().is_err_and(Error::is_failure) {
            return outcome.map(|(reply, _)| reply);
        }
        let commits = matches!(outcome, Ok((_, Some(_))));
        tx.connection.end(commits).await?;
        drop(place_in_line);

        // Settle the cache, after a refusal too: it may be reporting the row of a writer that died.
        cache::settle(&store.cache, stale, commits.then_some(tx.revision.version)).await;

        // Announce, only now, so that whoever hears of the write and reads the user finds it.
        let (reply, committed) = outcome?;
        if let Some((decided, settled, is_awaited)) = committed {
            tracing::debug!(version = tx.revision.version, "committed");
            tx.users.iter().for_each(|user| store.changes.announce(user));
            if decided.has_queued() {
                // If this fails, they go a little later.
                let _ = enqueue::mark_settled(&store.postgres, &tx.users, settled).await;
            } else if is_awaited {
                // A stepping advance has nothing to wait for.
                writer.signals.recorded.send_replace(());
            }
            for (&webhook_id, &count) in &decided.withdrawn {
                writer.count_deliveries(webhook_id, DeliveryResult::Withdrawn, count);
            }
            writer.announce(&decided.decisions);
        }
        Ok(reply)
    };
    Box::pin(steps.instrument(span)).await
}
