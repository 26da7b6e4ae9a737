// For backends: the time of the user whose request is being handled, and checking a delivery.
import type { Schemas } from "./bodies.js";
import type { Client } from "./client.js";
import { checkPathValue } from "./path.js";
import { isPermanent } from "./retry.js";
import { inScope, type ReadClock, setClockOf } from "./scope.js";
import { tick } from "./tick.js";

export { WebhookVerificationError } from "standardwebhooks";
export { now, nowOf, requireScope } from "./scope.js";
export { verifyDelivery } from "./verify.js";

export interface UserTimeOptions {
  /**
   * What to do when there is no reply in time, or it is a 408, a 429 or a 5xx; `"fail"` by default.
   * Any other refusal, such as a wrong key's, always fails.
   */
  whenUnreachable?: "fail" | "real-time";
  /** Called each time that real time stands in, so that the app can log or count it. */
  onFallback?: (error: Error, userId: string) => void;
  /** How long the read may take; 2,000 by default. */
  timeoutMs?: number;
}

/** Null and undefined stand for nobody, who is on real time. */
type UserId = string | number | bigint | null | undefined;

export interface UserTime {
  /** Reads the user's clock once, and calls `work` with `now()` on it. */
  run<Result>(userId: UserId, work: () => Result | Promise<Result>): Promise<Result>;
  /** Does the same for the rest of a request, in Express and its like. A failure goes to `next`. */
  middleware<Request>(
    userIdOf: (request: Request) => UserId | Promise<UserId>,
  ): (request: Request, response: unknown, next: (error?: unknown) => void) => void;
}

const realTime: ReadClock = () => new Date();

export function createUserTime(
  client: Client,
  { whenUnreachable = "fail", onFallback, timeoutMs = 2000 }: UserTimeOptions = {},
): UserTime {
  async function clockOf(userId: UserId): Promise<ReadClock> {
    if (!userId && userId !== 0 && userId !== 0n) return realTime;
    checkPathValue("userId", userId);
    try {
      const reading = await read(client, String(userId), timeoutMs);
      const skewMs = Date.parse(reading.realNow) - performance.now();
      return () => tick(reading, performance.now() + skewMs);
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      if (whenUnreachable !== "real-time" || isPermanent(error)) throw error;
      onFallback?.(error, String(userId));
      return realTime;
    }
  }

  return {
    run: async (userId, work) => inScope(await clockOf(userId), work),
    middleware: (userIdOf) => (request, _response, next) => {
      Promise.resolve(request)
        .then(userIdOf)
        .then(clockOf)
        .then(
          (clock) => {
            setClockOf(request as object, clock);
            inScope(clock, next);
          },
          // Express would answer with a `TimeMachineError`'s status, as if its own caller were at fault.
          (cause) => next(new Error(`Could not read the user's time: ${cause}`, { cause })),
        );
    },
  };
}

function read(client: Client, userId: string, timeoutMs: number): Promise<Schemas["Now"]> {
  const request = new AbortController();
  return new Promise((resolve, reject) => {
    // Rejects by itself, since an abort does not interrupt the app's credential function.
    const timer = setTimeout(() => {
      reject(new Error(`No reading from TimeMachine within ${timeoutMs} ms`));
      request.abort();
    }, timeoutMs);
    client
      .GET("/v1/users/{userId}/now", { params: { path: { userId } }, signal: request.signal })
      .then(({ data }) => resolve(data), reject)
      .finally(() => clearTimeout(timer));
  });
}
