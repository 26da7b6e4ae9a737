// Holds what the service knows of the open user, and keeps it current.

import { call, callContext, list, Problem, statusOf } from "./api.js";
import { Clock } from "./clock.js";
import { follow } from "./events.js";
import { coalesced } from "./tasks.js";
import { Zone } from "./zone.js";

/**
 * @typedef {object} State
 * @property {Clock} clock
 * @property {Zone} zone
 * @property {Api.Offset} offset
 * @property {Api.Context | null} context
 * @property {Api.Timeline[]} timelines
 * @property {{timeline: Api.Timeline, day: Api.Day}[]} programmes
 */

const TICK_MS = 200;
/** Spares the service when a clock is very fast or reads keep failing. */
const REREAD_MS = 2000;

export class User {
  /** @type {State | undefined} */
  state;
  /** @type {unknown} Why the last read failed, if it did. */
  problem;
  /** @type {"connecting" | "live" | "lost"} */
  link = "connecting";

  #events = new EventTarget();
  #stream = new AbortController();
  #closed = false;
  #readAt = 0;
  #ticker = setInterval(() => this.#tick(), TICK_MS);

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    this.path = `v1/users/${encodeURIComponent(id)}`;
  }

  /** @param {"change" | "tick"} event @param {(state: State) => void} listener */
  on(event, listener) {
    this.#events.addEventListener(event, () => this.state && listener(this.state));
  }

  /** @param {() => void} listener Called when `link` or `problem` may have changed. */
  onStatus(listener) {
    this.#events.addEventListener("status", listener);
  }

  connect() {
    this.disconnect();
    this.#stream = new AbortController();
    this.#setLink("connecting");
    // An event only prompts a read, so state has one source and cannot arrive out of order.
    const onEvent = () => {
      this.#setLink("live");
      this.refresh();
    };
    this.refresh();
    follow(`${this.path}/events`, this.#stream.signal, onEvent, () => this.#setLink("lost"));
  }

  disconnect() {
    this.#stream.abort();
  }

  close() {
    this.#closed = true;
    this.disconnect();
    clearInterval(this.#ticker);
  }

  get closed() {
    return this.#closed;
  }

  refresh = coalesced(async () => {
    this.#readAt = Number.POSITIVE_INFINITY;
    try {
      this.state = await this.#read();
      this.problem = undefined;
    } catch (error) {
      this.problem = error;
    }
    this.#readAt = performance.now();
    this.#emit("status");
    if (!this.problem) this.#emit("change");
    this.#emit("tick");
  });

  /** @returns {Promise<State>} */
  async #read() {
    if (this.id === "." || this.id === "..") {
      throw new Problem("A browser cannot ask for the user ids `.` and `..`.", 400);
    }
    const clock = new Clock(await call(`${this.path}/now`));
    const [real, offset, context, { items: timelines }] = await Promise.all([
      call(`${this.path}/now`, { query: { at: clock.reply.realNow } }),
      call(`${this.path}/offset`),
      callContext(this.path).catch(nullIfMissing),
      /** @type {Promise<{items: Api.Timeline[]}>} */ (
        list(`${this.path}/timelines`, Number.POSITIVE_INFINITY)
      ),
    ]);
    const programmes = await Promise.all(
      timelines
        .filter((timeline) => timeline.startDate)
        .map(async (timeline) => ({
          timeline,
          day: await call(`${this.path}/timelines/${timeline.refType}/day`).catch(nullIfMissing),
        })),
    );
    const zone = new Zone(clock.reply, real);
    return { clock, zone, offset, context, timelines, programmes: programmes.filter(({ day }) => day) };
  }

  #tick() {
    const stale = this.problem || this.state?.clock.outdated;
    const following = this.link === "live" && !this.#stream.signal.aborted;
    if (stale && following && performance.now() - this.#readAt > REREAD_MS) this.refresh();
    this.#emit("tick");
  }

  /** @param {User["link"]} link */
  #setLink(link) {
    this.link = link;
    this.#emit("status");
  }

  /** @param {string} event */
  #emit(event) {
    if (!this.#closed) this.#events.dispatchEvent(new Event(event));
  }
}

/** @param {unknown} error */
function nullIfMissing(error) {
  if (statusOf(error) === 404) return null;
  throw error;
}
