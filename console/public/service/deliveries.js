// Holds the open user's delivery log, and the webhooks that are for them.

import { DAY } from "../time/format.js";
import { call, isFinal, list } from "./api.js";
import { POLL_MS, RETRY_MS, repeating } from "./tasks.js";

/** @import { User } from "./user.js" */
/** @typedef {Api.Delivery["status"]} Status */

export const FIRST_ROWS = 1000;
const FURTHER_ROWS = 4000;
const MOVES_READ = 200;
/** @type {Status[]} */
const UNDELIVERED = ["failed", "pending", "skipped"];

/** One that waits for another try has failed, so far. @param {Api.Delivery} delivery @returns {Status} */
export const shownStatus = ({ status, lastError }) => (status === "pending" && lastError ? "failed" : status);

/** @param {Api.Delivery} delivery */
export const hasFailed = (delivery) => shownStatus(delivery) === "failed";

/** The reasons for a skip that nobody chose. */
export const LOSSES = ["too_late", "backlog_full", "unlistable"];

/** Of several statuses, the one that most needs a look. @param {(Status | undefined)[]} statuses */
export const worst = (statuses) =>
  /** @type {Status[]} */ ([...UNDELIVERED, "delivered"]).find((status) => statuses.includes(status));

export class DeliveryLog {
  /** @type {Api.Delivery[]} Newest first. */
  rows = [];
  /** Whether the log has older rows too. */
  hasMore = false;
  /** @type {Api.UserWebhooks | undefined} */
  webhooks;
  /** @type {unknown} Why the last read failed, if it did. */
  problem;

  #user;
  #most = FIRST_ROWS;
  /** @type {(() => void)[]} */
  #listeners = [];
  /** @type {Map<string, Api.Delivery[]>} */
  #byOccurrence = new Map();
  /** The pending rows, and when those last changed. */
  #waiting = { rows: "", since: 0 };

  /** @param {User} user */
  constructor(user) {
    this.#user = user;
    this.reload = repeating(user.signal, () => this.#read());
    user.on("change", this.reload);
  }

  /** @param {() => void} listener Called after each read. */
  onRead(listener) {
    this.#listeners.push(listener);
  }

  readFurtherBack() {
    this.#most += FURTHER_ROWS;
    this.reload();
  }

  /**
   * The worst that any webhook made of an occurrence. An item that was edited since is still the one of its day.
   * @param {string} refType
   * @param {Api.Entry} entry
   */
  fateOf(refType, { id, at, day }) {
    const rows = this.#byOccurrence.get(occurrenceKey(refType, id, day ?? at)) ?? [];
    const ofThisDate = rows.filter((row) => Math.abs(Date.parse(row.at) - Date.parse(at)) < DAY);
    return worst(ofThisDate.map(shownStatus));
  }

  async #read() {
    try {
      await this.#readAll();
      this.problem = undefined;
    } catch (error) {
      this.problem = error;
    }
    for (const listener of this.#listeners) listener();
    if (this.problem) return isFinal(this.problem) ? undefined : RETRY_MS;

    // Rows that have stood still for a while can wait for the user's next read.
    const waiting = this.rows
      .filter(({ status }) => status === "pending")
      .map((row) => row.id + row.retryAt)
      .join();
    if (waiting !== this.#waiting.rows) this.#waiting = { rows: waiting, since: performance.now() };
    return waiting && performance.now() - this.#waiting.since < POLL_MS ? RETRY_MS : undefined;
  }

  async #readAll() {
    const { path } = this.#user;
    /** @type {[Api.List<Api.Delivery>, Api.UserWebhooks, Api.List<Api.OffsetChange>]} */
    const [newest, webhooks, moves] = await Promise.all([
      this.#list({}),
      call(`${path}/webhooks`),
      list(`${path}/offset/history`, MOVES_READ),
    ]);
    // No number of later deliveries may hide one that went wrong.
    const older = await Promise.all(newest.more ? UNDELIVERED.map((status) => this.#list({ status })) : []);
    const byId = new Map([newest, ...older].flatMap(({ items }) => items.map((row) => [row.id, row])));
    this.rows = [...byId.values()].sort((a, b) => Date.parse(b.reachedAt) - Date.parse(a.reachedAt));
    [this.hasMore, this.webhooks] = [newest.more, webhooks];

    // Once the clock is turned back over an occurrence, it is to come again, and its row no longer speaks for it.
    const backward = moves.items.filter(({ from, to }) => to < from);
    const current = this.rows.filter(
      (row) => !backward.some(({ at, to }) => at > row.reachedAt && to < row.at),
    );
    this.#byOccurrence = Map.groupBy(current, (row) =>
      occurrenceKey(row.refType, row.entryId, row.day ?? row.at),
    );
  }

  /** @param {Record<string, string>} query @returns {Promise<Api.List<Api.Delivery>>} */
  #list(query) {
    return list(`${this.#user.path}/deliveries`, this.#most, query);
  }
}

/** @param {string} refType @param {string} id @param {number | string} when An item's day, or an entry's instant. */
const occurrenceKey = (refType, id, when) => `${refType} ${when} ${id}`;
