// A user's clock that ticks locally and follows the service's event stream.
import type { Schemas } from "./bodies.js";
import type { Client } from "./client.js";
import { checkPathValue } from "./path.js";
import { backOff, isPermanent } from "./retry.js";
import { Skew } from "./skew.js";
import { watchForSleep } from "./sleep.js";
import { readStream } from "./stream.js";
import { joinTabs, type Notice } from "./tabs.js";
import { tick } from "./tick.js";

export interface ClockOptions {
  /** The service's `TIMEMACHINE_HEARTBEAT_SECONDS`, in milliseconds; 15,000 by default. */
  heartbeatMs?: number;
  /** How long to keep trying for the first reading; 30,000 by default. */
  connectTimeoutMs?: number;
}

interface ClockEvents {
  /** The clock, the context or the date changed, or may have while the stream was down. */
  change: Schemas["Now"];
  /** A timeline was written or deleted. */
  timeline: Schemas["TimelineEvent"];
  /** The stream was lost, or an attempt to get it back failed. The clock ticks on and retries. */
  disconnect: Error;
  /** A new stream is open. Nothing is replayed, so read again the timelines that you show. */
  reconnect: undefined;
}

export interface Clock {
  /** What the user's clock reads. It sends no request and does not depend on the device's date. */
  now(): Date;
  /** The last `now` event, for the zone, locale, rate and date. Its readings do not tick. */
  readonly latest: Schemas["Now"];
  /** Adds a listener, and returns a function that removes it. */
  on<Name extends keyof ClockEvents>(
    name: Name,
    listener: (event: ClockEvents[Name]) => void,
  ): () => void;
  /** Stops following the service. `now()` ticks on from the last reading. */
  close(): void;
}

/** Resolves once the clock has its first reading. Rejects if refused, or at `connectTimeoutMs`. */
export async function connectClock(
  client: Client,
  userId: string,
  { heartbeatMs = 15_000, connectTimeoutMs = 30_000 }: ClockOptions = {},
): Promise<Clock> {
  // Or it would be tried again, like a failure of the network.
  checkPathValue("userId", userId);
  const closer = new AbortController();
  const { signal } = closer;
  const listeners = new EventTarget();
  const skew = new Skew();
  let latest: Schemas["Now"];

  const clock: Clock = {
    now: () => tick(latest, performance.now() + skew.ms),
    get latest() {
      return latest;
    },
    on(name, listener) {
      const handle = (event: Event) => listener((event as CustomEvent).detail);
      listeners.addEventListener(name, handle);
      return () => listeners.removeEventListener(name, handle);
    },
    close: () => closer.abort(),
  };

  // An EventTarget reports a listener's exception as uncaught, without breaking the stream.
  function emit<Name extends keyof ClockEvents>(name: Name, detail: ClockEvents[Name]) {
    if (!signal.aborted) listeners.dispatchEvent(Object.assign(new Event(name), { detail }));
  }

  // Takes only the real time from the reply, so it cannot undo a newer event from the stream.
  async function resync(signal: AbortSignal) {
    const askedAt = performance.now();
    const params = { path: { userId } };
    const { data } = await client.GET("/v1/users/{userId}/now", { params, signal });
    skew.observe(data.realNow, askedAt, performance.now());
  }

  return new Promise((resolve, reject) => {
    let connected = false;
    let lastError: Error | undefined;
    const deadline = setTimeout(() => {
      const reason = lastError?.message ?? "no reply";
      const message = `No reading from TimeMachine within ${connectTimeoutMs} ms: ${reason}`;
      fail(new Error(message, { cause: lastError }));
    }, connectTimeoutMs);

    function fail(error: Error) {
      clearTimeout(deadline);
      clock.close();
      reject(error);
    }

    /** `askedAt` is when the stream was asked for, if this clock holds it. */
    function take({ event, data, isFirst }: Notice, askedAt = Number.NEGATIVE_INFINITY) {
      if (event === "timeline") emit("timeline", JSON.parse(data));
      if (event !== "now") return;
      latest = JSON.parse(data);
      skew.observe(latest.realNow, askedAt, performance.now());
      if (connected && isFirst) emit("reconnect", undefined);
      emit("change", latest);
      connected = true;
      clearTimeout(deadline);
      resolve(clock);
    }

    // What another clock passes on while this one's first reading is on its way may be the newer.
    const early: Notice[] = [];
    const onNotice = (notice: Notice) => (connected ? take(notice) : early.push(notice));
    const tabs = joinTabs(`timemachine ${client.baseUrl} ${userId}`, onNotice, signal);

    async function follow() {
      let failures = 0;
      while (!signal.aborted) {
        // Each clock gets its first reading by itself, which tries its credential.
        const turn = await (connected ? tabs.waitForTurn() : tabs.takeTurn());
        if (turn.signal.aborted) continue;
        const askedAt = performance.now();
        let isFirst = true;
        early.length = 0;
        const error = await readStream({
          client,
          userId,
          signal: turn.signal,
          // The slack is for the network, and for the read that precedes each heartbeat.
          silenceMs: heartbeatMs * 1.25 + 2000,
          onEvent({ event, data }) {
            if (turn.signal.aborted) return;
            const notice = { event, data, isFirst };
            if (turn.isHolder) tabs.passOn(notice);
            take(notice, askedAt);
            isFirst = false;
            failures = 0;
            if (turn.isHolder) return;
            turn.end();
            for (const missed of early.splice(0)) take(missed);
          },
        });
        if (turn.signal.aborted) continue;
        turn.end();
        lastError = error;
        // Later refusals are retried, since the credential function may yet give a good token.
        if (!connected && isPermanent(error)) return fail(error);
        emit("disconnect", error);
        await backOff(failures++, error, signal);
      }
    }

    watchForSleep(resync, signal);
    follow().catch((error) => {
      emit("disconnect", error);
      fail(error);
    });
  });
}
