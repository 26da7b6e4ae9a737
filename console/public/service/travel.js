// Moves a user's clock, once for each press however many requests that takes.

import { occurrenceOf } from "../time/occurrence.js";
import { call, isOutage, list, Problem } from "./api.js";
import { sleep } from "./tasks.js";

/** @import { Zone } from "../time/zone.js" */

/** The service gives a stepping advance 30 seconds. */
const TIMEOUT_MS = 40_000;
const RETRY_WAITS_MS = [500, 1500];
const MOST_LISTED = 1000;

/** One advance, which can be sent again: the service applies its key once, or goes on where it stopped. */
export class Advance {
  // `crypto.randomUUID` is missing from pages on plain HTTP.
  #key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #path;
  #startedAt;

  /**
   * @param {string} path The user's.
   * @param {{deliver: string}} body
   * @param {number} startedAt No later than the service's real time.
   */
  constructor(path, body, startedAt) {
    this.#path = path;
    this.body = body;
    this.#startedAt = startedAt;
  }

  /** @returns {Promise<Api.Advanced>} */
  async send() {
    for (const wait of RETRY_WAITS_MS) {
      try {
        return await this.#sendOnce();
      } catch (error) {
        if (!isOutage(error) || (error instanceof Problem && error.code === "timeout")) throw error;
        await sleep(wait);
      }
    }
    return this.#sendOnce();
  }

  /** @returns {Promise<Api.Advanced>} */
  #sendOnce() {
    return call(`${this.#path}/offset/advance`, {
      method: "POST",
      headers: { "Idempotency-Key": this.#key },
      body: this.body,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  }

  /** What the user's clock has reached since this began, oldest first. */
  async deliveries() {
    /** @type {Api.List<Api.Delivery>} */
    const { items } = await list(`${this.#path}/deliveries`, MOST_LISTED);
    return items.filter(({ reachedAt }) => Date.parse(reachedAt) >= this.#startedAt).reverse();
  }

  /**
   * The entries between the two readings, in the order passed.
   * @param {Api.Advanced} jump
   * @returns {Promise<Api.List<Api.Entry>>}
   */
  passed({ from, to }) {
    const query =
      from <= to ? { after: from, through: to, order: "asc" } : { after: to, through: from, order: "desc" };
    return list(`${this.#path}/due`, MOST_LISTED, query);
  }
}

/** The target of an advance to the next entry of any timeline. @param {string} path @param {Zone} zone */
export async function nextEntry(path, zone) {
  /** @type {Api.Now} */
  const { now } = await call(`${path}/now`);
  // An all-day entry of another zone can be open already while its date still lies ahead.
  /** @type {Api.List<Api.Entry>[]} */
  const found = await Promise.all([
    list(`${path}/due`, MOST_LISTED, { from: now, through: now, overlapping: "true" }),
    list(`${path}/due`, 100, { after: now, through: "now+P100Y" }),
  ]);
  const ahead = found
    .flatMap(({ items }) => items.map((entry) => occurrenceOf(entry, zone).destination))
    .filter((destination) => destination > Date.parse(now));
  if (ahead.length === 0) throw new Problem("No entry lies ahead of this clock");
  return { to: new Date(Math.min(...ahead)).toISOString() };
}
