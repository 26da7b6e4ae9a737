//! Writing contexts. A user's own token may, and it must not win them a day of their trial back. So only a
//! caller who may write the user's timelines can make their date go back.

use super::{Change, Effect, Record, Target, Transaction, WriteRequest, Writer, write};
use crate::{
    domain::{
        Context, access::Permission, clock::memory::ZoneMemory, context::ContextInput,
        time::wall_clock::Routine,
    },
    error::{Error, Result},
    store::{Document, context, timeline::head},
};

#[derive(Clone, Copy, Default)]
pub struct ContextWrite {
    /// Keeps what the input leaves out.
    pub merges: bool,
    /// What it changes was a mistake.
    pub is_correction: bool,
}

pub async fn save(
    writer: &Writer,
    request: WriteRequest,
    input: ContextInput,
    mode: ContextWrite,
) -> Result<Document> {
    if mode.is_correction {
        check_may_turn_date_back(&request)?;
    }
    write(writer, request, Target::Context, async |tx| {
        let (time, stored) = (tx.time().await?, tx.records().await?[0].context.clone());
        tx.request.precondition.check(stored.version)?;
        let base: Option<Context> = stored.parse()?.filter(|_| mode.merges);
        let names_times = input.names_times();
        let context = input.apply(base.as_ref(), &tx.revision)?;
        let (routine, usual) = (context.routine(), if mode.merges { "adjust" } else { "set" });
        let (action, memory) = if mode.is_correction {
            ("correct", time.memory_after_correction(&routine, names_times))
        } else if has_had_days(tx).await? {
            (usual, time.memory_after_change(&routine))
        } else {
            (usual, ZoneMemory::default())
        };
        let saved = context::save(&mut tx.connection, time.user(), Some(&context), &memory).await?;
        let record = Record::new("context", action, stored.json(), saved.json())?;
        let moves_schedules = time.wall_clock() != time.with_routine(routine, memory).wall_clock();
        let effect = Effect::ChangedContext { is_stored: true, moves_schedules };
        Ok(Change::new(effect, Some(record), saved))
    })
    .await
}

pub async fn delete(writer: &Writer, request: WriteRequest) -> Result<Document> {
    write(writer, request, Target::Context, async |tx| {
        let (time, stored) = (tx.time().await?, tx.records().await?[0].context.clone());
        tx.request.precondition.check(stored.version)?;
        if stored.version == 0 {
            return Ok(Change::nothing(Document::default()));
        }
        let (utc, mut memory) = (Routine::default(), ZoneMemory::default());
        if check_may_turn_date_back(&tx.request).is_ok() {
            context::delete(&mut tx.connection, time.user()).await?;
        } else {
            memory = time.memory_after_change(&utc);
            context::save(&mut tx.connection, time.user(), None, &memory).await?;
        }
        let record = Record::new("context", "delete", stored.json(), None)?;
        let moves_schedules = time.wall_clock() != time.with_routine(utc, memory).wall_clock();
        let effect = Effect::ChangedContext { is_stored: false, moves_schedules };
        Ok(Change::new(effect, Some(record), Document::default()))
    })
    .await
}

/// Whether a new zone is a change from the one before. For a first context it is not, since UTC was only
/// a stand-in. But a timeline may have counted days in UTC, which the user's own token cannot take back.
async fn has_had_days(tx: &mut Transaction) -> Result<bool> {
    Ok(tx.records().await?[0].has_context
        || (check_may_turn_date_back(&tx.request).is_err()
            && !head::entry_counts(&mut tx.connection, &tx.request.user).await?.is_empty()))
}

fn check_may_turn_date_back(request: &WriteRequest) -> Result<()> {
    let allowed = request.caller.check(Permission::Write, Some(&request.user));
    allowed.map_err(|missing| {
        Error::Forbidden(format!("a correction can move the date back, so {missing}"))
    })
}
