// Notices when the monotonic clock may have lost time, as it does while many devices sleep.

const CHECK_MS = 1000;
const TOLERANCE_MS = 1000;
const ATTEMPT_MS = 5000;

/**
 * Calls `resync` when the wall clock and the monotonic clock part ways. From the device, sleep looks
 * the same as somebody changing the date, so only the service can say which of the two is right.
 */
export function watchForSleep(resync: (signal: AbortSignal) => Promise<void>, signal: AbortSignal) {
  const measure = () => Date.now() - performance.now();
  let settled = measure();
  let attempt: AbortController | undefined;
  let attemptedAt = Number.NEGATIVE_INFINITY;

  const timer = setInterval(() => {
    const gap = measure();
    if (Math.abs(gap - settled) < TOLERANCE_MS) return;
    // A frozen or fast `Date` never stops parting, and a device that just woke may be offline.
    if (performance.now() - attemptedAt < ATTEMPT_MS) return;
    attemptedAt = performance.now();
    attempt?.abort();
    attempt = new AbortController();
    resync(attempt.signal).then(
      () => {
        settled = gap;
      },
      // The gap stays unsettled, so a later check tries again.
      () => {},
    );
  }, CHECK_MS);

  signal.addEventListener("abort", () => {
    clearInterval(timer);
    attempt?.abort();
  });
}
