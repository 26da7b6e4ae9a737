//! Writing contexts.

use super::{Change, Effect, Record, Target, WriteRequest, Writer, write};
use crate::{
    domain::{Context, context::ContextInput},
    error::Result,
    store::{Document, context},
};

#[derive(Clone, Copy, Default)]
pub struct ContextWrite {
    /// Keeps what the input leaves out.
    pub merges: bool,
    /// The zone before was a mistake.
    pub is_correction: bool,
}

pub async fn save(
    writer: &Writer,
    request: WriteRequest,
    input: ContextInput,
    mode: ContextWrite,
) -> Result<Document> {
    write(writer, request, Target::Context, async |tx| {
        let (time, stored) = (tx.time().await?, tx.records().await?[0].context.clone());
        tx.request.precondition.check(stored.version)?;
        let base: Option<Context> = stored.parse()?.filter(|_| mode.merges);
        let context = input.apply(base.as_ref(), &tx.revision)?;
        let (action, memory) = if mode.is_correction {
            ("correct", time.memory_after_correction(&context.days()))
        } else {
            (if mode.merges { "adjust" } else { "set" }, time.memory_after_change(&context.days()))
        };
        let saved = context::save(&mut tx.connection, &context, &memory).await?;
        let record = Record::new("context", action, stored.json(), saved.json())?;
        Ok(Change::new(Effect::Stored, Some(record), saved))
    })
    .await
}

pub async fn delete(writer: &Writer, request: WriteRequest) -> Result<Document> {
    write(writer, request, Target::Context, async |tx| {
        let stored = tx.records().await?[0].context.clone();
        tx.request.precondition.check(stored.version)?;
        if stored.version == 0 {
            return Ok(Change::nothing(Document::default()));
        }
        context::delete(&mut tx.connection, &tx.request.user).await?;
        let record = Record::new("context", "delete", stored.json(), None)?;
        Ok(Change::edited(Some(record)))
    })
    .await
}
