// Orders and repeats asynchronous work.

/** How often to read what no event tells of. */
export const POLL_MS = 15_000;
/** How soon to read again after a failure. */
export const RETRY_MS = 2000;

/**
 * Runs `task` when called, and again after the wait that it returns, while the page is visible. Runs
 * take turns, so that an old reply never lands on a newer one, and calls made during one share the next.
 * @param {AbortSignal} signal Ends it all.
 * @param {() => Promise<number | undefined>} task Handles its own errors.
 */
export function repeating(signal, task) {
  let last = Promise.resolve();
  let isQueued = false;
  let timer = 0;
  function run() {
    if (isQueued) return last;
    isQueued = true;
    last = last.then(async () => {
      isQueued = false;
      clearTimeout(timer);
      const wait = signal.aborted ? undefined : await task();
      if (wait !== undefined) timer = setTimeout(runOnceVisible, wait);
    });
    return last;
  }
  function runOnceVisible() {
    if (document.hidden) document.addEventListener("visibilitychange", run, { once: true, signal });
    else run();
  }
  return run;
}

/** @param {number} ms @returns {Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
