//! The spans of a request, a write and a delivery attempt. A line has the fields of each that it is in.
//!
//! They are at the level `error`, and this module's are always enabled, so that `RUST_LOG` cannot take
//! their fields off a line that it lets through.

use std::sync::Arc;

use tokio::task::JoinHandle;
use tracing::{Instrument, Span, error_span};

pub(super) const TARGET: &str = module_path!();

tokio::task_local! {
    /// A request that has no span.
    static UNSPANNED: RequestTag;
}

/// What a request's lines know it by.
#[derive(Clone)]
pub struct RequestTag {
    pub id: Arc<str>,
    pub trace_id: Option<Arc<str>>,
}

impl RequestTag {
    /// Runs `work` in the request's span.
    pub fn in_span<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        work.instrument(error_span!("request", id = &*self.id, trace_id = self.trace_id.as_deref()))
    }

    /// For a read. A cached one logs nothing, and must not pay for a span. So the tag is only set aside,
    /// and gives its fields to any line that does come.
    pub fn without_span<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        UNSPANNED.scope(self, work)
    }

    pub(super) fn unspanned() -> Option<Self> {
        UNSPANNED.try_with(Self::clone).ok()
    }
}

/// `write` says what kind of thing is written, and never whose.
pub fn write(write: &'static str) -> Span {
    error_span!("write", write)
}

pub fn attempt(webhook: &str, delivery: &str, attempt: i32) -> Span {
    error_span!("attempt", webhook, delivery, attempt)
}

/// Runs `work` off the async threads, with the same fields on its lines as its caller's have.
pub fn spawn_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    let (span, tag) = (Span::current(), RequestTag::unspanned());
    #[expect(clippy::disallowed_methods, reason = "`shares::off_thread` comes here")]
    tokio::task::spawn_blocking(move || match tag {
        Some(tag) => UNSPANNED.sync_scope(tag, || span.in_scope(work)),
        None => span.in_scope(work),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn blocking_work_keeps_its_request_and_a_read_opens_no_span() {
        tracing::subscriber::set_global_default(tracing_subscriber::registry()).unwrap();
        let tag = RequestTag { id: "r1".into(), trace_id: None };
        let look =
            || (RequestTag::unspanned(), Span::current().metadata().map(tracing::Metadata::name));
        let blocking = async || spawn_blocking(look).await.unwrap();

        let (seen, span) = tag.clone().without_span(blocking()).await;
        assert_eq!((&*seen.unwrap().id, span), ("r1", None));
        assert!(RequestTag::unspanned().is_none());
        assert_eq!(tag.in_span(blocking()).await.1, Some("request"));
    }
}
