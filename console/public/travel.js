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

  /** @param {object} move @returns {Promise<Api.Advanced>} */
  advance(move) {
    return call(`${this.#path}/offset/advance`, { method: "POST", body: { ...move, ...this.#reason } });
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
