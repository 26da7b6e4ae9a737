//! What every write to a timeline does with its head.

use serde_json::value::to_raw_value;

use crate::{
    domain::{
        RefType, Size, TimelineHead, refuse_field,
        timeline::{replies::TimelineSummary, size::MAX_TIMELINES},
        to_json,
    },
    error::Result,
    store::timeline::{
        earlier_entries::TimelineKey,
        head::{self, StoredTimeline},
    },
    write::{Record, Transaction},
};

pub async fn stored(tx: &mut Transaction, ref_type: &RefType) -> Result<StoredTimeline> {
    head::select(&mut tx.connection, &tx.request.user, ref_type).await
}

/// The timeline that this write replaces, if the request's precondition holds for it.
pub async fn to_replace(tx: &mut Transaction, ref_type: &RefType) -> Result<StoredTimeline> {
    let timeline = stored(tx, ref_type).await?;
    tx.request.precondition.check(timeline.head.version)?;
    Ok(timeline)
}

/// The head after a write that changes only entries.
pub async fn with_new_version(
    tx: &mut Transaction,
    current: &StoredTimeline,
) -> Result<TimelineHead> {
    let zone = match &current.head.time_zone {
        Some(zone) => zone.clone(),
        None => tx.time().await?.zone().clone(),
    };
    Ok(current.head.clone().written(&tx.revision, &zone))
}

/// Enforces the limits on timelines, and saves the head.
pub async fn save(
    tx: &mut Transaction,
    current: &StoredTimeline,
    new: &TimelineHead,
    size: Size,
) -> Result<TimelineKey> {
    size.check(&to_json(new))?;
    if current.head.version == 0
        && head::entry_counts(&mut tx.connection, &new.user_id).await?.len() >= MAX_TIMELINES
    {
        refuse_field!("refType", "the limit is {MAX_TIMELINES} timelines a user; delete one first");
    }
    head::save(&mut tx.connection, new, size).await
}

/// Saves `new`, and leaves the entries alone.
pub async fn change(
    tx: &mut Transaction,
    action: &'static str,
    current: &StoredTimeline,
    new: &TimelineHead,
) -> Result<Record> {
    save(tx, current, new, current.size).await?;
    record(action, current, Some((new, current.size)))
}

pub fn record(
    action: &'static str,
    before: &StoredTimeline,
    after: Option<(&TimelineHead, Size)>,
) -> Result<Record> {
    let shown = |(head, size): (&TimelineHead, Size)| {
        let json = to_json(head);
        let (head, entry_count) = (serde_json::from_str(&json)?, size.entries);
        to_raw_value(&TimelineSummary { head, entry_count, has_schedule: false })
    };
    let resource = format!("timelines/{}", before.head.ref_type);
    let before = (before.head.version > 0).then_some((&before.head, before.size));
    let [before, after] = [before, after].map(|it| it.map(shown).transpose());
    Ok(Record { resource, action, before: before?, after: after? })
}
