// Keeps the clock of the user whose request or job is being handled. It patches nothing.
/// <reference types="node" />
import { AsyncLocalStorage } from "node:async_hooks";

export type ReadClock = () => Date;

interface Scopes {
  current: AsyncLocalStorage<ReadClock>;
  ofRequest: WeakMap<object, ReadClock>;
  isRequired: boolean;
}

// Bundlers and package managers can load this file twice, and both copies must see one scope.
const KEY = Symbol.for("timemachine-client.scopes");
const shared = globalThis as { [KEY]?: Scopes };
shared[KEY] ??= { current: new AsyncLocalStorage(), ofRequest: new WeakMap(), isRequired: false };
const scopes: Scopes = shared[KEY];

/** Calls `work` with `now()` on `clock`. */
export function inScope<Result>(clock: ReadClock, work: () => Result): Result {
  return scopes.current.run(clock, work);
}

/** For `nowOf`. */
export function setClockOf(request: object, clock: ReadClock): void {
  scopes.ofRequest.set(request, clock);
}

/** What the current user's clock reads, with no request. Where there is no user, real time. */
export function now(): Date {
  const clock = scopes.current.getStore();
  if (!clock && scopes.isRequired) {
    throw new Error(
      "now() was called outside the middleware and `run`, or after something that has lost their " +
        "context. Use nowOf(request), or `run(null, work)` for real time",
    );
  }
  return clock ? clock() : new Date();
}

/** What the clock of a request's user reads, even where the async context has been lost. */
export function nowOf(request: object): Date {
  const clock = scopes.ofRequest.get(request);
  if (!clock) throw new Error("this request has not been through TimeMachine's middleware");
  return clock();
}

/** Makes `now()` throw outside the middleware and `run`, in the whole process. */
export function requireScope(isRequired = true): void {
  scopes.isRequired = isRequired;
}
