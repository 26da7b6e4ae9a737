//! How long this instance may go on serving hits, and acknowledging writes at once, without another
//! look at the term and the outbox.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::RwLock;

use super::stamp::StampedLink;

/// Not a setting, because the promise holds only if every instance has the same one.
pub const LEASE: Duration = Duration::from_secs(1);
/// With room for clocks that do not run at quite the same speed.
pub const OUTLASTS_A_LEASE: Duration = Duration::from_millis(1100);

/// One link in one term, which is what a lease is for.
pub struct LinkInTerm {
    pub term: i64,
    /// `None` while the service runs uncached.
    pub link: Option<Arc<StampedLink>>,
}

/// An instance starts without one.
#[derive(Default)]
pub struct Lease(RwLock<Option<(Arc<LinkInTerm>, Instant)>>);

impl Lease {
    pub fn held(&self) -> Option<Arc<LinkInTerm>> {
        self.0.read().as_ref().filter(|(_, ends)| Instant::now() < *ends).map(|it| it.0.clone())
    }

    /// The last one, also if it has run out.
    pub fn last_held(&self) -> Option<Arc<LinkInTerm>> {
        self.0.read().as_ref().map(|it| it.0.clone())
    }

    /// Every write that committed before `swept` is known to have been invalidated.
    pub fn renew(&self, link_in_term: &Arc<LinkInTerm>, swept: Instant) {
        *self.0.write() = Some((link_in_term.clone(), swept + LEASE));
    }

    pub fn give_up(&self) {
        *self.0.write() = None;
    }
}
