// Decides whether and when to connect again.
import { TimeMachineError } from "./error.js";

const FIRST_MS = 500;
const LONGEST_MS = 15_000;

/** Whether the same request would be refused again. */
export function isPermanent(error: Error): boolean {
  return (
    error instanceof TimeMachineError && error.status < 500 && ![408, 429].includes(error.status)
  );
}

/** Waits longer with each failure in a row, and at least for `Retry-After`. An abort ends the wait. */
export function backOff(failures: number, error: Error, signal: AbortSignal): Promise<void> {
  const retryAfter = error instanceof TimeMachineError && Number(error.headers.get("Retry-After"));
  // The jitter keeps the clients of a restarted instance from all coming back at once.
  const jittered = Math.min(FIRST_MS * 2 ** failures, LONGEST_MS) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => {
    const timer = setTimeout(done, (retryAfter || 0) * 1000 + jittered);
    signal.addEventListener("abort", done);
    if (signal.aborted) done();

    function done() {
      clearTimeout(timer);
      signal.removeEventListener("abort", done);
      resolve();
    }
  });
}
