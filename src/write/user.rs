//! Replacing and erasing a user as a whole.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{
    Change, Effect, Record, Target, Transaction, WriteRequest, Writer,
    clock::check_may_move,
    timeline::{
        schedule::NameableVersions,
        whole::{NewTimeline, check_copy},
    },
    write,
};
use crate::{
    domain::{
        Budget, ClockMove, MoveKind, Offset, RefType, UserTime,
        clock::memory::ZoneMemory,
        refuse_field,
        timeline::input::TimelineInput,
        to_json,
        user::{CountedUser, MAX_TIMELINES_BYTES, NewUser, UserHead, UserInput, too_large},
        wire::input::parse_object,
    },
    error::{Error, Result},
    shares::off_thread,
    store::{
        Document,
        clock::shared,
        context,
        timeline::{entry, head},
        user,
    },
};

pub async fn replace(writer: &Writer, request: WriteRequest, input: UserInput) -> Result<Document> {
    write(writer, request, Target::User, async |tx| {
        let NewUser { context, mut time, timelines } = input.resolve(&tx.revision)?;
        let old_head = stored_head(tx).await?;
        let old_counts = head::entry_counts(&mut tx.connection, &tx.request.user).await?;
        let before = counted(&old_head, &old_counts);
        tx.request.precondition.check_user(before.is_some())?;
        let moves = replace_clock(tx, &mut time).await?;
        let timelines = check_timelines(tx, timelines, &time).await?;

        delete_context_and_timelines(
            tx,
            old_counts.keys().filter(|it| !timelines.contains_key(*it)),
        )
        .await?;
        if context.is_some() || time.memory() != ZoneMemory::default() {
            context::save(&mut tx.connection, time.user(), context.as_ref(), &time.memory())
                .await?;
        }
        let mut counts = BTreeMap::new();
        for (ref_type, NewTimeline { head, rows, size }) in timelines {
            let timeline = head::save(&mut tx.connection, &head, size).await?;
            entry::replace_all(&mut tx.connection, timeline, rows).await?;
            counts.insert(ref_type, size.entries);
        }
        let head = UserHead::new(context, &time);
        let record =
            Record::new("user", "set", before.as_deref(), counted(&head, &counts).as_deref())?;
        let (_, stored) = user::select(&tx.store, &mut tx.connection, &tx.request.user).await?;
        let reply = Document::new(0, stored.with_head(head).await?);
        if record.before.is_none() && record.after.is_none() {
            return Ok(Change::nothing(reply));
        }
        let timelines = old_counts.into_keys().chain(counts.into_keys()).collect();
        Ok(Change::new(Effect::ReplacedUser { moves, timelines }, Some(record), reply))
    })
    .await
}

pub async fn erase(writer: &Writer, request: WriteRequest) -> Result<Document> {
    // No history is left to say who did it, so the log does, and it must not name the user either.
    let is_own = request.caller.token_user() == Some(request.user.as_str());
    let caller = if is_own { "their own token".into() } else { request.caller.name.clone() };
    write(writer, request, Target::Erasure, async |tx| {
        // A damaged row must not keep its user from being erased.
        let has_head = match stored_head(tx).await {
            Err(Error::Internal(_)) => true,
            head => head?.is_stored(),
        };
        let timelines = head::entry_counts(&mut tx.connection, &tx.request.user).await?;
        let timelines: Vec<_> = timelines.into_keys().collect();
        tx.request.precondition.check_user(has_head || !timelines.is_empty())?;
        shared::remove_member(&mut tx.connection, &tx.request.user, tx.revision.at).await?;
        // First, so that no kept reply makes the entries leave copies behind.
        user::delete_kept_replies(&mut tx.connection, &tx.request.user).await?;
        delete_context_and_timelines(tx, &timelines).await?;
        user::delete_records(&mut tx.connection, &tx.request.user).await?;
        Ok(Change::new(Effect::ErasedUser { timelines }, None, Document::default()))
    })
    .await
    .inspect(|_| tracing::info!(caller = &*caller, "erased a user"))
}

/// Checks each, and their size together, before any is written.
async fn check_timelines(
    tx: &mut Transaction,
    timelines: Vec<Box<RawValue>>,
    time: &UserTime,
) -> Result<BTreeMap<RefType, NewTimeline>> {
    let nameable = NameableVersions::of_caller(tx).await?;
    let (mut checked, mut budget, mut bytes) = (BTreeMap::new(), Budget::default(), 0);
    for (index, json) in timelines.into_iter().enumerate() {
        let check = async {
            let input: TimelineInput = off_thread(move || parse_object(json.get())).await??;
            let ref_type = input.ref_type()?;
            if checked.contains_key(&ref_type) {
                refuse_field!("refType", "`{ref_type}` is used twice");
            }
            check_copy(tx, &ref_type, input, &nameable, time, &mut budget).await
        };
        let timeline = check.await.map_err(|error| error.within(&format!("timelines[{index}]")))?;
        bytes += user::counted_bytes(&timeline.head, timeline.size);
        if bytes > MAX_TIMELINES_BYTES {
            return Err(too_large().into());
        }
        checked.insert(timeline.head.ref_type.clone(), timeline);
        tx.connection.keep_alive().await?;
    }
    Ok(checked)
}

/// Gives the user the new `time`. A member stays on their shared clock, so another reading or rate is
/// one for every member, and `time` then gets that clock.
async fn replace_clock(tx: &mut Transaction, time: &mut UserTime) -> Result<Vec<ClockMove>> {
    let members = tx.times().await?;
    let before = &members[0];
    if before.offset.clock.is_none() {
        return Ok(vec![ClockMove { before: before.clone(), after: time.clone(), shown: None }]);
    }
    if (time.reading(), time.offset.rate) == (before.reading(), before.offset.rate) {
        time.offset = before.offset.clone();
        return Ok(Vec::new());
    }
    check_may_move(&tx.request, &before.offset)?;
    let action = if time.offset.version > 0 { MoveKind::Set } else { MoveKind::Reset };
    let shared = Offset { clock: before.offset.clock.clone(), ..time.offset.clone() };
    time.offset = shared.anchored(before.real).written(&tx.revision);
    let mut moves = ClockMove::of_all(&members, &time.offset, Some((action, &before.offset)));
    moves[0].after = time.clone();
    Ok(moves)
}

async fn stored_head(tx: &mut Transaction) -> Result<UserHead> {
    Ok(UserHead::new(tx.records().await?[0].context.parse()?, &tx.time().await?))
}

async fn delete_context_and_timelines(
    tx: &mut Transaction,
    timelines: impl IntoIterator<Item = &RefType>,
) -> Result<()> {
    let (connection, user) = (&mut tx.connection, &tx.request.user);
    // One at a time, so that no statement has more than one timeline's entries to delete.
    for ref_type in Vec::from_iter(timelines) {
        head::delete(connection, user, ref_type).await?;
    }
    context::delete(connection, user).await
}

/// What the history shows of a user, if anything is stored.
fn counted(head: &UserHead, entry_counts: &BTreeMap<RefType, i64>) -> Option<String> {
    (head.is_stored() || !entry_counts.is_empty())
        .then(|| to_json(&CountedUser { head, entry_counts }))
}
