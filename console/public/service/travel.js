// Moves a user's clock, once for each press however many requests that takes.

import { occurrenceOf } from "../time/occurrence.js";
import { call, isOutage, list, Problem, statusOf, userPath } from "./api.js";
import { sleep } from "./tasks.js";

/** @import { State } from "./user.js" */
/** @import { Zone } from "../time/zone.js" */

/** @typedef {{deliver: string, reason?: string, to?: string}} Body */

/** The service gives a stepping advance 30 seconds. */
const TIMEOUT_MS = 40_000;
const RETRY_WAITS_MS = [500, 1500];
const MOST_LISTED = 1000;

/** One advance, which can be sent again: the service applies its key once, or goes on where it stopped. */
export class Advance {
  /** @param {Body} body @param {State} state */
  static start(body, { clock, offset }) {
    // `crypto.randomUUID` is missing from pages on plain HTTP.
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const startedAt = new Date(clock.real).toISOString();
    return new Advance({
      path: userPath(offset.userId),
      key,
      body,
      startedAt,
      from: clock.now,
      version: offset.version,
    });
  }

  /**
   * @param {object} fields
   * @param {string} fields.path The user's.
   * @param {string} fields.key
   * @param {Body} fields.body
   * @param {string} fields.startedAt No later than the service's real time.
   * @param {number} fields.from The clock's reading before.
   * @param {number} fields.version Of the clock before.
   */
  constructor({ path, key, body, startedAt, from, version }) {
    this.path = path;
    this.key = key;
    this.body = body;
    this.startedAt = startedAt;
    this.from = from;
    this.version = version;
  }

  /** @param {Record<string, string>} [headers] @returns {Promise<Api.Advanced>} */
  async send(headers) {
    const sendOnce = () =>
      call(`${this.path}/offset/advance`, {
        method: "POST",
        headers: { ...headers, "Idempotency-Key": this.key },
        body: this.body,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
    for (const wait of RETRY_WAITS_MS) {
      try {
        return await sendOnce();
      } catch (error) {
        if (!isOutage(error) || (error instanceof Problem && error.code === "timeout")) throw error;
        await sleep(wait);
      }
    }
    return sendOnce();
  }

  /** Gives nothing, and moves nothing, if the clock is no longer the one that this was meant for. */
  async sendAgain() {
    if (await this.#isOvertaken()) return undefined;
    // The service checks `If-Match` only if it has not seen the key.
    return this.send({ "If-Match": `"${this.version}"` }).catch((error) => {
      if (statusOf(error) === 412) return undefined;
      throw error;
    });
  }

  /** The clock's jumps since this began, with one for each of its own requests that got there, and its version. */
  async since() {
    /** @type {[Api.List<Api.OffsetChange>, Api.Offset]} */
    const [{ items }, { version }] = await Promise.all([
      list(`${this.path}/offset/history`, 100),
      call(`${this.path}/offset`),
    ]);
    return { jumps: items.filter(({ at, action }) => at >= this.startedAt && action !== "adjust"), version };
  }

  /** The service goes on with a half-done advance whatever has become of the clock, so the history must tell. */
  async #isOvertaken() {
    const { jumps, version } = await this.since();
    if (jumps.length > 0) {
      const isOwn = jumps.every(
        ({ action, reason }) => action === "advance" && reason === (this.body.reason ?? null),
      );
      const hasExpired = version === 0;
      // Going on never turns the clock back.
      return !isOwn || hasExpired || jumps.slice(0, -1).some(({ from, to }) => to < from);
    }
    // A running clock may have passed the entry that this was for. Only those are given as instants.
    if (!this.body.to?.endsWith("Z")) return false;
    /** @type {Api.Now} */
    const { now } = await call(`${this.path}/now`);
    const target = Date.parse(this.body.to);
    return this.from < target && target <= Date.parse(now);
  }

  /** What the user's clock has reached since this began, oldest first. */
  async deliveries() {
    /** @type {Api.List<Api.Delivery>} */
    const { items } = await list(`${this.path}/deliveries`, Number.POSITIVE_INFINITY, {
      from: this.startedAt,
    });
    return items.reverse();
  }

  /**
   * The entries between the two readings, in the order passed.
   * @param {Api.Advanced} jump
   * @returns {Promise<Api.List<Api.Entry>>}
   */
  passed({ from, to }) {
    const query =
      from <= to ? { after: from, through: to, order: "asc" } : { after: to, through: from, order: "desc" };
    return list(`${this.path}/due`, MOST_LISTED, query);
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
