// Orders asynchronous work.

/**
 * Runs `task` one at a time, so that an old reply never lands on a newer one. Calls made during a run
 * share one more run.
 * @param {() => Promise<void>} task Handles its own errors.
 */
export function coalesced(task) {
  let last = Promise.resolve();
  let waiting = false;
  return () => {
    if (!waiting) {
      waiting = true;
      last = last.then(() => {
        waiting = false;
        return task();
      });
    }
    return last;
  };
}

/** @param {number} ms @returns {Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
