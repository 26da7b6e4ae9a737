//! Brings timelines up to the zone rules in this binary, each by an ordinary write, which also renews
//! its cached copies and its user's next delivery.
//!
//! Timelines only ever move to later rules, so instances with different ones do not undo each
//! other's work, and doing one twice changes nothing.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tokio::time::sleep;

use super::head;
use crate::{
    domain::{Budget, Instant, Size, TZDB_VERSION, ValidEntry},
    error::Result,
    logging::Outage,
    metrics::Work,
    shares::off_thread,
    store::{
        Document,
        timeline::{
            entry::{self, EntryRow, NewEntryRow},
            zone_rules::{self, OutdatedTimeline},
        },
    },
    write::{
        Change, SharedWrite, Target, Writer,
        background::{SET_ASIDE_MS, write_each},
        write,
    },
};

const BATCH: i64 = 500;
/// How soon a timeline is noticed that an instance with older rules has written.
const POLL_INTERVAL: Duration = Duration::from_secs(10);

static FAILING: Outage = Outage::new("cannot bring timelines up to the zone rules; trying again");

pub async fn rezone_forever(writer: Arc<Writer>) {
    // By a timeline's id, until when it is left alone.
    let mut set_aside = HashMap::new();
    loop {
        if FAILING.watch(rezone_batch(&writer, &mut set_aside).await) != Some(true) {
            sleep(POLL_INTERVAL).await;
            // Only now, so that they are tried again when all the rest are done.
            set_aside.retain(|_, until| Instant::now() < *until);
        }
    }
}

/// Returns whether there was anything to do.
async fn rezone_batch(writer: &Writer, set_aside: &mut HashMap<i64, Instant>) -> Result<bool> {
    let postgres = writer.store.postgres.without_metrics();
    let except: Vec<_> = set_aside.keys().copied().collect();
    let mut batch = zone_rules::next_outdated(&postgres, BATCH, &except).await?;
    let had_any = !batch.is_empty();
    batch.retain(|it| it.has_wall_times);
    // Instances that have the same batch then seldom work on the same timeline.
    fastrand::shuffle(&mut batch);
    let rezone = |timeline| rezone(writer, timeline);
    for index in write_each(writer, Work::ZoneRules, &batch, |it| &it.user_id, rezone).await? {
        set_aside.insert(batch[index].id, Instant::now().plus_ms(SET_ASIDE_MS));
    }
    Ok(had_any)
}

async fn rezone(
    writer: &Writer,
    OutdatedTimeline { user_id, ref_type, .. }: &OutdatedTimeline,
) -> Result<()> {
    let request = SharedWrite::by(&format!("tzdb {TZDB_VERSION}")).to(user_id.clone());
    let written = write(writer, request, Target::Timeline(ref_type), async |tx| {
        let rows = zone_rules::outdated_entries(&mut tx.connection, user_id, ref_type).await?;
        let Some(timeline) =
            zone_rules::mark_up_to_date(&mut tx.connection, user_id, ref_type).await?
        else {
            return Ok(Change::nothing(Document::default()));
        };
        let (entries, growth) = off_thread(move || place_again(&rows)).await??;
        entry::save(&mut tx.connection, timeline, &entries).await?;
        let mut record = None;
        if let Some(added_bytes) = growth {
            let mut current = head::stored(tx, ref_type).await?;
            current.size.bytes += added_bytes;
            let new = head::with_new_version(tx, &current).await?;
            record = Some(head::change(tx, "rezone", &current, &new).await?);
        }
        Ok(Change::edited(record))
    });
    written.await.map(drop)
}

/// Those with wall times, under these rules. If any has changed, also by how many bytes they have grown.
fn place_again(rows: &[EntryRow]) -> Result<(Vec<NewEntryRow>, Option<i64>)> {
    let (mut placed, mut budget) = (Vec::new(), Budget::default());
    let (mut growth, mut has_changed) = (Size::default(), false);
    for row in rows {
        let entry = row.parse()?;
        // A series that was stored is never refused. Not knowing where it ends only makes it slower to pass over.
        let last_start = entry.last_start(&mut budget).unwrap_or(Some(Instant::MAX));
        let new = NewEntryRow::new(&ValidEntry { entry, last_start });
        if new.walls.is_some() {
            growth = growth.with(&new.json).without(&row.document);
            has_changed |= new.json != row.document;
            placed.push(new);
        }
    }
    Ok((placed, has_changed.then_some(growth.bytes)))
}
