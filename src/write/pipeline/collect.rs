//! Before its change, a write collects what each user's clock had reached, so that no change can lose that.
//! It has an allowance, so that no amount is too much for it. What that does not cover gets a row that says so.

use crate::{
    domain::{
        Instant, Passage, Revision,
        delivery::{
            allowance::Allowances,
            backlog::Backlogs,
            decide::{Decision, Rest, decide},
            edit::Contents,
            found::Found,
        },
    },
    error::Result,
    shares::{off_thread, reserve_for_json},
    store::{
        Connection, Endpoints, Store,
        clock::time::TimeRecord,
        column,
        delivery::{
            backlog,
            occurrences::{self, Listing},
        },
    },
};

const MIB: usize = 1024 * 1024;

/// A user whom a webhook is for, as they were when the write began.
pub struct Followed {
    /// The last stretch that their clock ran.
    pub(super) running: Passage,
    /// What it had reached and nobody had collected.
    pub collected: Decision,
    /// One who has none has no deliveries either, since the two are saved together.
    pub(super) has_watermark: bool,
    pub(super) has_timelines: bool,
    /// The first occurrence ahead of the clock, if `knows_next`.
    pub(super) next: Option<Instant>,
    pub(super) knows_next: bool,
    /// The part of a timeline that the write is to, if it is to one.
    pub(super) contents: Option<Contents>,
}

/// All that one write can list of `passages`, in their order.
pub(super) async fn list_for_write(
    store: &Store,
    connection: &mut Connection,
    passages: Vec<Passage>,
) -> Result<(Vec<Passage>, Vec<Found>)> {
    if passages.is_empty() {
        return Ok(Default::default());
    }
    let whole = Allowances::of_write(&passages);
    // How much it will find is not known, and nearly always little. So it tries with little memory first.
    let mut listings = Vec::new();
    for bytes in [MIB, 8 * MIB, usize::MAX] {
        listings.clear();
        if bytes > MIB {
            reserve_for_json(bytes).await?;
        }
        let allowances = whole.with_bytes_for_each(bytes / passages.len());
        listings = occurrences::list(store, connection, passages.clone(), allowances).await?;
        let had_all = allowances.user.bytes >= whole.user.bytes;
        if had_all || listings.iter().all(|it| it.found.cut().is_none()) {
            break;
        }
    }
    Ok(listings.into_iter().map(Listing::finish).unzip())
}

/// Those that limit what `passage` may add: only a fast clock has any.
pub async fn backlogs(
    connection: &mut Connection,
    passage: &Passage,
    found: &Found,
) -> Result<Backlogs> {
    if passage.is_fast() && found.count() > 0 {
        return backlog::of_user(connection, passage).await;
    }
    Ok(Backlogs::new())
}

/// As [`decide`], off the async threads if there is much to do.
pub async fn decide_off_thread(
    passage: &Passage,
    found: Found,
    backlogs: Backlogs,
    rest: Rest,
) -> Result<Decision> {
    if found.rows() + found.unlistable.len() + found.left_out.len() < 100 {
        return Ok(decide(passage, found, backlogs, rest));
    }
    let passage = passage.clone();
    off_thread(move || decide(&passage, found, backlogs, rest)).await
}

/// Follows those of `records` whom a webhook is for.
pub async fn collect(
    store: &Store,
    connection: &mut Connection,
    &Revision { version, at: now, .. }: &Revision,
    records: &[TimeRecord],
    endpoints: &Endpoints,
) -> Result<Vec<Followed>> {
    let endpoints_of = |record: &TimeRecord| endpoints.of(&record.time.offset.user_id);
    let wanted = records.iter().filter(|it| !endpoints_of(it).is_empty());
    // Each with what was collected before their clock expired. Such a clock takes a second round, on real time.
    let mut behind: Vec<(_, Option<Decision>)> = wanted.map(|record| (record, None)).collect();
    let mut followed = Vec::new();
    while !behind.is_empty() {
        let passages = column(&behind, |(record, before_expiry)| {
            let watermark = before_expiry.as_ref().map(|it| &it.watermark);
            let watermark = watermark.or(record.watermark.as_ref());
            Passage::of_running(&record.time, watermark, endpoints_of(record), now, version)
        });
        let (passages, lists) = list_for_write(store, connection, passages).await?;
        let round = std::mem::take(&mut behind).into_iter().zip(passages).zip(lists);
        for (((record, before_expiry), running), found) in round {
            let has_watermark = record.watermark.is_some() || before_expiry.is_some();
            let (next, knows_next, has_timelines) =
                (found.next, found.knows_next(), found.has_timelines);
            let backlogs = backlogs(connection, &running, &found).await?;
            let collected = decide_off_thread(&running, found, backlogs, Rest::Skipped).await?;
            let collected = collected.after(before_expiry);
            if running.epoch_after_expiry.is_some() {
                behind.push((record, Some(collected)));
            } else {
                followed.push(Followed {
                    running,
                    collected,
                    has_watermark,
                    has_timelines,
                    next,
                    knows_next,
                    contents: None,
                });
            }
        }
    }
    Ok(followed)
}
