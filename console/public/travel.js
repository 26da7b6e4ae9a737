// Moves a user's clock. Every jump is an advance, since only that keeps the rate and the expiry.

import { call, list, Problem, send } from "./api.js";

export class Travel {
  #path;
  #reason;

  /** @param {string} path The user's. @param {string} reason For the history; may be empty. */
  constructor(path, reason) {
    this.#path = path;
    this.#reason = reason ? { reason } : undefined;
  }

  /**
   * @param {object} move
   * @param {Record<string, string>} [headers]
   * @returns {Promise<Api.Advanced>}
   */
  advance(move, headers) {
    const body = { ...move, ...this.#reason };
    return call(`${this.#path}/offset/advance`, { method: "POST", body, headers });
  }

  /**
   * A running clock lands later by what it runs during one request, and so never short of an entry.
   * @param {string} when An instant, or a wall time for the server to read in the user's zone.
   */
  async to(when) {
    /** @type {[Api.Now, Api.Offset]} */
    const [target, offset] = await Promise.all([
      call(`${this.#path}/now`, { query: { at: when } }),
      call(`${this.#path}/offset`),
    ]);
    /** @type {Api.Now} */
    const { now } = await call(`${this.#path}/now`);
    const ms = Date.parse(target.now) - Date.parse(now);
    const by = `${ms < 0 ? "-" : ""}PT${(Math.abs(ms) / 1000).toFixed(3)}S`;
    // The distance is wrong if someone else has moved the clock meanwhile.
    return this.advance({ by }, { "If-Match": `"${offset.version}"` });
  }

  /** Goes to the first entry after the clock's reading, in whichever timeline that is. */
  async toNextEntry() {
    /** @type {{items: Api.Due[]}} */
    const { items } = await list(`${this.#path}/due`, 1, { after: "now", through: "now+P100Y" });
    if (!items[0]) throw new Problem("No entry lies ahead of this clock.");
    return this.advance({ timeline: items[0].refType, next: true });
  }

  /** @param {number} rate */
  async setRate(rate) {
    await send(`${this.#path}/offset`, { method: "PATCH", body: { rate, ...this.#reason } });
  }

  async reset() {
    await send(`${this.#path}/offset`, { method: "DELETE", query: this.#reason });
  }

  /**
   * The entries between a jump's two readings, in the order passed.
   * @param {Api.Advanced} jump
   * @returns {Promise<{items: Api.Due[], more: boolean}>}
   */
  passed({ from, to }) {
    const query =
      from <= to ? { after: from, through: to, order: "asc" } : { after: to, through: from, order: "desc" };
    return list(`${this.#path}/due`, 1000, query);
  }
}
