// Lets the clocks in a browser's tabs make do with one event stream for each user. Over HTTP/1.1 a
// browser opens six connections to a host, and six streams would leave none for anything else.

/** An event of the stream, as one clock passes it on to the others. */
export interface Notice {
  event: string | undefined;
  data: string;
  /** It is the first of a connection, so some may have been missed before it. */
  isFirst: boolean;
}

/** One clock's time on the stream. */
export interface Turn {
  /** If not, the page is hidden or another clock holds the stream. */
  isHolder: boolean;
  /** Aborts at `end` and when the clock closes. A holder's also does when the page is hidden. */
  signal: AbortSignal;
  end(): void;
}

export interface Tabs {
  /** Does not wait, so it may not be a holder's. */
  takeTurn(): Promise<Turn>;
  /** A holder's, unless the clock closes first. */
  waitForTurn(): Promise<Turn>;
  passOn(notice: Notice): void;
}

/** `name` is the same for the clocks that can share a stream. `closed` aborts as this one closes. */
export function joinTabs(
  name: string,
  onNotice: (notice: Notice) => void,
  closed: AbortSignal,
): Tabs {
  if (typeof document === "undefined") {
    const always = async () => newTurn(true, closed);
    return { takeTurn: always, waitForTurn: always, passOn() {} };
  }
  // Only a secure context has them. Without, each visible clock has a stream of its own.
  const locks: LockManager | undefined = globalThis.navigator?.locks;
  const channel = locks && new BroadcastChannel(name);
  channel?.addEventListener("message", ({ data }) => onNotice(data));
  closed.addEventListener("abort", () => channel?.close());

  async function askForTurn(waits: boolean): Promise<Turn> {
    if (document.hidden) return newTurn(false, closed);
    const turn = newTurn(true, closed);
    // A browser may stop a hidden page, which would then keep the others from their events.
    endWhenShownOrHidden(turn);
    if (!locks || (await holdLock(locks, name, waits, turn.signal))) return turn;
    turn.end();
    return newTurn(false, closed);
  }

  return {
    takeTurn: () => askForTurn(false),
    async waitForTurn() {
      for (;;) {
        const turn = await askForTurn(true);
        if (turn.isHolder || closed.aborted) return turn;
        endWhenShownOrHidden(turn);
        if (document.hidden) await aborted(turn.signal);
        turn.end();
      }
    },
    passOn: (notice) => channel?.postMessage(notice),
  };
}

function newTurn(isHolder: boolean, closed: AbortSignal): Turn {
  const ending = new AbortController();
  const end = () => ending.abort();
  closed.addEventListener("abort", end, { signal: ending.signal });
  if (closed.aborted) end();
  return { isHolder, signal: ending.signal, end };
}

/** It removes its listener by hand, since jsdom refuses a Node signal as the `signal` option. */
function endWhenShownOrHidden({ end, signal }: Turn) {
  document.addEventListener("visibilitychange", end);
  void aborted(signal).then(() => document.removeEventListener("visibilitychange", end));
}

/** Resolves with whether it has the lock, which it then holds until `signal` aborts. */
function holdLock(locks: LockManager, name: string, waits: boolean, signal: AbortSignal) {
  return new Promise<boolean>((resolve) => {
    const hold = async (lock: Lock | null) => {
      resolve(lock !== null);
      if (lock) await aborted(signal);
    };
    // A sandboxed frame is refused every lock, and goes ahead without one.
    locks
      .request(name, waits ? { signal } : { ifAvailable: true }, hold)
      .catch(() => resolve(!signal.aborted));
  });
}

function aborted(signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    signal.addEventListener("abort", resolve);
    if (signal.aborted) resolve(undefined);
  });
}
