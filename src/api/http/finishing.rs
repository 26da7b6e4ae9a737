//! A request is finished, logged and counted even if its client hangs up. hyper would drop it half way, and
//! its caller could then start more work than their share, and leave connections to Postgres unusable.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use tokio::runtime::Handle;
use tokio_util::task::TaskTracker;

/// If this is dropped early, its work goes on as a task. Spawning each at once would slow a cached read.
pub struct Finishing<'a, F: Future<Output: Send> + Send + 'static> {
    unfinished: Option<Pin<Box<F>>>,
    tasks: &'a TaskTracker,
}

impl<'a, F: Future<Output: Send> + Send + 'static> Finishing<'a, F> {
    pub fn new(work: F, tasks: &'a TaskTracker) -> Self {
        Self { unfinished: Some(Box::pin(work)), tasks }
    }
}

impl<F: Future<Output: Send> + Send + 'static> Future for Finishing<'_, F> {
    type Output = F::Output;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let mut work = self.unfinished.take().expect("it is not polled once it has ended");
        let polled = work.as_mut().poll(context);
        self.unfinished = polled.is_pending().then_some(work);
        polled
    }
}

impl<F: Future<Output: Send> + Send + 'static> Drop for Finishing<'_, F> {
    fn drop(&mut self) {
        if let Some(work) = self.unfinished.take()
            && let Ok(runtime) = Handle::try_current()
        {
            self.tasks.spawn_on(work, &runtime);
        }
    }
}
