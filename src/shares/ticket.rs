//! A request's claim on its caller's share, and the ways in which the code that it runs is charged to it.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::{
    limits::Resource,
    memory::{Reservation, SMALL_BYTES},
    share::{Held, Owner, Share, Shares},
};
use crate::{
    domain::Caller,
    error::{Error, Result},
    logging::spawn_blocking,
};

/// JSON is held as it came, as it is parsed, as it is worked on and as it goes out.
pub const COPIES_OF_JSON: usize = 4;
/// Working through this much takes well under a millisecond.
const QUICK_BYTES: usize = 64 * 1024;

tokio::task_local! {
    static CURRENT: Option<Ticket>;
}

/// Its memory is given back when the last copy is dropped.
#[derive(Clone)]
pub struct Ticket(Arc<Claim>);

struct Claim {
    share: Arc<Share>,
    memory: Mutex<Reservation>,
}

/// Held for as long as a request or a stream goes on.
pub struct Admitted {
    _place: Held,
    _connection: Held,
}

impl Ticket {
    pub fn new(shares: &Arc<Shares>, caller: &Caller) -> Self {
        Self::of(
            shares.of(Owner { name: caller.name.clone(), is_backend: caller.reaches_all_users() }),
        )
    }

    /// For what needs no credential. All who ask for `what` have one user's share between them.
    pub fn for_anyone(shares: &Arc<Shares>, what: &str) -> Self {
        // No caller's name has a control character.
        Self::of(shares.of(Owner { name: format!("\n{what}").into(), is_backend: false }))
    }

    fn of(share: Arc<Share>) -> Self {
        Self(Arc::new(Claim { memory: Reservation::new(&share).into(), share }))
    }

    /// A place among the requests in progress. It waits only behind the caller's own.
    pub async fn admit(&self) -> Result<Admitted> {
        let share = &self.0.share;
        let connection = share.try_take(Resource::Connections)?;
        let place = match share.try_take(Resource::Requests) {
            Err(Error::PastShare(_)) => share.take(Resource::Requests).await,
            taken => taken,
        };
        Ok(Admitted { _place: place?, _connection: connection })
    }

    /// A place among the open event streams. They last for hours, so there is no wait for one.
    pub fn admit_stream(&self) -> Result<Admitted> {
        let share = &self.0.share;
        Ok(Admitted {
            _place: share.try_take(Resource::Streams)?,
            _connection: share.try_take(Resource::Connections)?,
        })
    }

    pub fn current() -> Option<Self> {
        CURRENT.try_with(Option::clone).ok()?
    }

    /// Runs `work`, and charges this ticket for it.
    pub fn charge<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(Some(self.clone()), work)
    }

    /// Gives back what is reserved beyond `bytes`.
    pub async fn keep_memory(&self, bytes: usize) {
        self.0.memory.lock().await.shrink_to(bytes);
    }
}

/// One of `resource`. Background work gets `None`, and no wait.
pub async fn take(resource: Resource) -> Result<Option<Held>> {
    let Some(ticket) = Ticket::current() else { return Ok(None) };
    ticket.0.share.take(resource).await.map(Some)
}

/// Raises the request's memory to `bytes`, if it has less. Call it before using that much.
pub async fn reserve(bytes: usize) -> Result<()> {
    reserve_with(Resource::LargeWorkTurn, bytes).await
}

/// The same for reading or parsing the request's body.
pub async fn reserve_for_body(bytes: usize) -> Result<()> {
    reserve_with(Resource::LargeBodyTurn, bytes).await
}

async fn reserve_with(turn: Resource, bytes: usize) -> Result<()> {
    let Some(Ticket(claim)) = (bytes >= SMALL_BYTES).then(Ticket::current).flatten() else {
        return Ok(());
    };
    Box::pin(async { claim.memory.lock().await.grow_to(&claim.share, bytes, turn).await }).await
}

/// Reserves for working on that many `bytes` of stored JSON.
pub async fn reserve_for_json(bytes: usize) -> Result<()> {
    reserve(bytes.saturating_mul(COPIES_OF_JSON)).await
}

/// For a request that goes on for long after it has used its memory.
pub async fn release_memory() {
    if let Some(ticket) = Ticket::current() {
        ticket.keep_memory(0).await;
    }
}

/// `None` in background work.
pub fn caller_name() -> Option<Arc<str>> {
    Some(Ticket::current()?.0.share.caller_name().clone())
}

/// For work that clears up after a request, and so must not be refused.
pub async fn uncharged<F: Future>(work: F) -> F::Output {
    CURRENT.scope(None, work).await
}

/// Runs `work` off the async threads.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let _thread = take(Resource::Threads).await?;
    Ok(spawn_blocking(work).await?)
}

/// The same for work that goes through `bytes`, unless they are few.
pub async fn off_thread_if_large<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    if bytes <= QUICK_BYTES { Ok(work()) } else { Box::pin(off_thread(work)).await }
}
