//! Runs background loops, restarts one that dies, and stops them all. `serve` says which there are.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::time::sleep;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// Keeps a loop that dies at once from spinning.
const RESTART_DELAY: Duration = Duration::from_millis(250);

#[derive(Clone, Default)]
pub struct Supervisor {
    stopping: CancellationToken,
    tasks: TaskTracker,
    /// The loops that end by themselves.
    finishing: TaskTracker,
}

impl Supervisor {
    /// Runs `work` on `state` until [`Self::stop`], and again whenever it returns or panics.
    pub fn start<T, F>(
        &self,
        name: &'static str,
        state: &Arc<T>,
        work: impl Fn(Arc<T>) -> F + Send + 'static,
    ) where
        T: Send + Sync + 'static,
        F: Future<Output = ()> + Send + 'static,
    {
        let looping = restart_until(self.stopping.clone(), name, state.clone(), work);
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(looping));
    }

    /// The same for a loop that has work to finish, and returns by itself once `stopping` is cancelled.
    pub fn start_until<T, F>(
        &self,
        name: &'static str,
        state: &Arc<T>,
        stopping: &CancellationToken,
        work: impl Fn(Arc<T>, CancellationToken) -> F + Send + 'static,
    ) where
        T: Send + Sync + 'static,
        F: Future<Output = ()> + Send + 'static,
    {
        let given = stopping.clone();
        let work = move |state| work(state, given.clone());
        self.finishing.spawn(restart_until(stopping.clone(), name, state.clone(), work));
    }

    /// Waits for the loops that end by themselves, and then drops each other where it waits. Whatever
    /// one of those leaves half done, a crash could too.
    pub async fn stop(&self) {
        self.finishing.close();
        self.finishing.wait().await;
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

async fn restart_until<T, F: Future<Output = ()>>(
    stopping: CancellationToken,
    name: &'static str,
    state: Arc<T>,
    work: impl Fn(Arc<T>) -> F,
) {
    loop {
        let running = work(state.clone());
        let panicked = AssertUnwindSafe(running).catch_unwind().await.is_err();
        if stopping.is_cancelled() {
            return;
        }
        tracing::error!(worker = name, panicked, "a background loop ended; restarting it");
        sleep(RESTART_DELAY).await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::watch;

    use super::*;

    #[tokio::test]
    async fn a_loop_that_panics_or_returns_is_restarted_until_the_stop() {
        let (supervisor, runs) = (Supervisor::default(), Arc::new(watch::Sender::new(0)));
        supervisor.start("test", &runs, async |runs: Arc<watch::Sender<u8>>| {
            runs.send_modify(|count| *count += 1);
            let count = *runs.borrow();
            assert!(count != 1, "the first run dies");
            if count == 3 {
                std::future::pending::<()>().await;
            }
        });
        runs.subscribe().wait_for(|count| *count == 3).await.unwrap();
        supervisor.stop().await;
        assert_eq!(Arc::strong_count(&runs), 1, "the loop is gone");
    }
}
