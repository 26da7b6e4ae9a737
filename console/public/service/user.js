// Holds what the service knows of the open user, and keeps it current.

import { Clock } from "../time/clock.js";
import { Zone } from "../time/zone.js";
import { call, callContext, isFinal, list, statusOf, userPath } from "./api.js";
import { follow } from "./events.js";
import { POLL_MS, RETRY_MS, repeating } from "./tasks.js";

/**
 * @typedef {object} State
 * @property {Clock} clock
 * @property {Zone} zone
 * @property {Api.Offset} offset
 * @property {Api.Context | null} context
 * @property {Api.Timeline[]} timelines
 * @property {Programme[]} programmes
 * @property {Api.Rights} rights
 */
/** @typedef {{timeline: Api.Timeline, day: Api.Day}} Programme */

const TICK_MS = 200;

export class User {
  /** @type {State | undefined} */
  state;
  /** @type {unknown} Why the last read failed, if it did. */
  problem;
  /** @type {"connecting" | "live" | "lost"} */
  link = "connecting";

  #events = new EventTarget();
  #stream = new AbortController();

  /** @param {string} id @param {AbortSignal} signal Closes the user. */
  constructor(id, signal) {
    this.id = id;
    this.signal = signal;
    this.refresh = repeating(signal, () => this.#refresh());
    const ticker = setInterval(() => document.hidden || this.#emit("tick"), TICK_MS);
    signal.addEventListener("abort", () => clearInterval(ticker));
    document.addEventListener("visibilitychange", () => this.connect(), { signal });
  }

  get path() {
    return userPath(this.id);
  }

  /** UTC until the user has been read. */
  get zone() {
    return this.state?.zone ?? Zone.UTC;
  }

  /** @param {"change" | "tick"} event `change` follows each read. @param {(state: State) => void} listener */
  on(event, listener) {
    this.#events.addEventListener(event, () => this.state && listener(this.state));
  }

  /** @param {() => void} listener Called when `link`, `problem` or `state` may have changed. */
  onStatus(listener) {
    this.#events.addEventListener("status", listener);
  }

  /** A browser has six connections to a host over HTTP/1.1, so a hidden page holds no stream. */
  async connect() {
    this.#stream.abort();
    this.#stream = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#stream.signal]);
    this.#setLink("connecting");
    if (document.hidden) return;
    await this.refresh();
    if (isFinal(this.problem)) return this.#setLink("lost");
    // An event only prompts a read, so state has one source and cannot arrive out of order.
    const onEvent = () => {
      this.#setLink("live");
      this.refresh();
    };
    follow(`${this.path}/events`, signal, onEvent, () => this.#setLink("lost"));
  }

  /** Returns how long until the next read. */
  async #refresh() {
    try {
      const state = await read(this.path, this.state);
      [this.state, this.problem] = [state, undefined];
      this.#emit("status", "change", "tick");
      // The lower bound spares the service when a clock is very fast.
      return Math.max(RETRY_MS, Math.min(POLL_MS, state.clock.msToNextQuarterHour));
    } catch (error) {
      this.problem = error;
      if (isFinal(error)) this.state = undefined;
      this.#emit("status");
      return isFinal(error) ? undefined : RETRY_MS;
    }
  }

  /** @param {User["link"]} link */
  #setLink(link) {
    this.link = link;
    this.#emit("status");
  }

  /** @param {string[]} events */
  #emit(...events) {
    if (this.signal.aborted) return;
    for (const event of events) this.#events.dispatchEvent(new Event(event));
  }
}

/** @param {string} path @param {State} [last] @returns {Promise<State>} */
async function read(path, last) {
  const clock = new Clock(await call(`${path}/now`));
  const [rights, offset, context, { items: timelines }] = await Promise.all([
    call(`${path}/rights`),
    call(`${path}/offset`),
    callContext(path).catch(nullIfMissing),
    /** @type {Promise<Api.List<Api.Timeline>>} */ (list(`${path}/timelines`, Number.POSITIVE_INFINITY)),
  ]);
  const programmes = await Promise.all(
    timelines
      .filter((timeline) => timeline.startDate)
      .map(async (timeline) => ({
        timeline,
        day: await call(`${path}/timelines/${timeline.refType}/day`).catch(nullIfMissing),
      })),
  );
  // A clock that goes back forgets the earlier zones.
  const isSame = last && last.context?.version === context?.version && last.offset.version === offset.version;
  const zone = isSame && last.zone.name === clock.reply.timeZone ? last.zone : await readZone(path, context);
  return { clock, zone, offset, context, timelines, programmes: programmes.filter(({ day }) => day), rights };
}

/** @param {string} path @param {Api.Context | null} context */
async function readZone(path, context) {
  /** @type {Api.Zones} */
  const { present, earlier } = await call(`${path}/zones`);
  return new Zone(present, earlier, context?.dayStart);
}

/** @param {unknown} error */
function nullIfMissing(error) {
  if (statusOf(error) === 404) return null;
  throw error;
}
