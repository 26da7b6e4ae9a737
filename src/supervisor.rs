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
        let state = state.clone();
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(async move {
            loop {
                let running = work(state.clone());
                let panicked = AssertUnwindSafe(running).catch_unwind().await.is_err();
                tracing::error!(worker = name, panicked, "a background loop ended; restarting it");
                sleep(RESTART_DELAY).await;
            }
        }));
    }

    /// Drops each loop where it waits. Whatever a loop leaves half done, a crash could too.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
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
