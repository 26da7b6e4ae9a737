//! The one door for every move of a clock, shared or not. Nothing else saves an offset.

use std::collections::BTreeMap;

use serde_json::value::to_raw_value;

use super::{change::Record, transaction::Transaction};
use crate::{
    domain::{ClockMove, Offset, UserId, history::OffsetWithReading},
    error::Result,
    store::{cache::Invalidation, clock::offset, context},
};

/// Saves each clock, and what its move does to the memory of earlier zones. Returns what the users'
/// histories are to show.
pub async fn save(
    tx: &mut Transaction,
    moves: &[ClockMove],
    stale: &mut Invalidation,
) -> Result<BTreeMap<UserId, Record>> {
    let (mut offsets, mut records) = (Vec::new(), BTreeMap::new());
    for ClockMove { before, after, shown } in moves {
        let user = before.user();
        stale.keys.insert(offset::key(&tx.store, user).name);
        if after.offset.version > 0 {
            offsets.push(&after.offset);
        } else {
            offset::delete(&mut tx.connection, user).await?;
        }
        if after.memory() != before.memory() {
            stale.keys.insert(context::key(&tx.store, user).name);
            context::save_memory(&mut tx.connection, user, &after.memory()).await?;
        }
        if let Some((kind, from)) = shown {
            let json = |offset: &Offset| {
                to_raw_value(&OffsetWithReading { offset, reading: offset.reading(before.real) })
            };
            let (before, after) = (Some(json(from)?), Some(json(&after.offset)?));
            let record = Record { resource: "offset".into(), action: kind.into(), before, after };
            records.insert(user.clone(), record);
        }
    }
    if !offsets.is_empty() {
        offset::save(&mut tx.connection, &offsets).await?;
    }
    Ok(records)
}
