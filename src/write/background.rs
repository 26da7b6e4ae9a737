//! Work on many users that no request waits for. A user on whom it fails is set aside, and the rest go on.

use std::panic::AssertUnwindSafe;

use futures_util::{FutureExt, StreamExt, stream};

use super::Writer;
use crate::{
    domain::UserId,
    error::{Error, Result},
    metrics::{Metrics, Work},
};

/// How long a user is left alone after such work has failed on them.
pub const SET_ASIDE_MS: i64 = 30_000;

/// Makes a panic the failure of `work` alone.
pub fn catching<T>(work: impl Future<Output = Result<T>>) -> impl Future<Output = Result<T>> {
    let caught = AssertUnwindSafe(Box::pin(work)).catch_unwind();
    caught.map(|caught| caught.unwrap_or_else(|_| Err(Error::Internal("it panicked".into()))))
}

pub fn report_set_aside(metrics: &Metrics, work: Work, user: &UserId, cause: &Error) {
    metrics.count_set_aside(work);
    let (work, user) = (<&str>::from(work), user.as_str());
    tracing::error!(work, user, cause = cause.to_string(), "a user was set aside");
}

/// Runs `write` for each of `items` side by side, and returns the indexes of those on which it failed
/// twice. It fails itself only if Postgres does.
pub async fn write_each<'a, T, F: Future<Output = Result<()>>>(
    writer: &Writer,
    work: Work,
    items: &'a [T],
    user_of: fn(&T) -> &UserId,
    write: impl Fn(&'a T) -> F,
) -> Result<Vec<usize>> {
    let (postgres, write) = (writer.store.postgres.without_metrics(), &write);
    let try_twice = |index: usize| async move {
        writer.signals.give_way_to_peak().await;
        catching(write(&items[index])).await.err()?;
        Some((index, catching(write(&items[index])).await.err()?))
    };
    // The rest of the pool is left to requests.
    let at_once = postgres.max_connections().div_ceil(if work == Work::Rollout { 2 } else { 4 });
    let outcomes = stream::iter(0..items.len()).map(try_twice).buffer_unordered(at_once);
    let failures: Vec<_> = outcomes.collect::<Vec<_>>().await.into_iter().flatten().collect();
    if !failures.is_empty() {
        postgres.check_takes_writes().await?;
    }
    for (index, cause) in &failures {
        report_set_aside(&writer.metrics, work, user_of(&items[*index]), cause);
    }
    Ok(failures.into_iter().map(|(index, _)| index).collect())
}
