// Holds the open user's delivery log, and the webhooks that are for them.

import { DAY } from "../time/format.js";
import { call, isFinal, list } from "./api.js";
import { POLL_MS, RETRY_MS, repeating } from "./tasks.js";

/** @import { User } from "./user.js" */
/** @typedef {Api.Delivery["status"]} Status */

const FIRST_ROWS = 1000;
const FURTHER_ROWS = 4000;
/** @type {Status[]} */
const UNDELIVERED = ["failed", "pending", "skipped"];

/** One that waits for another try has failed, so far. @param {Api.Delivery} delivery @returns {Status} */
export const standingOf = ({ status, lastError }) => (status === "pending" && lastError ? "failed" : status);

/** @param {Api.Delivery} delivery */
export const hasFailed = (delivery) => standingOf(delivery) === "failed";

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
  statusOf(refType, { id, at, day }) {
    const rows = this.#byOccurrence.get(occurrenceKey(refType, id, day ?? at)) ?? [];
    const ofThisDate = rows.filter((row) => Math.abs(Date.parse(row.at) - Date.parse(at)) < DAY);
    // A clock that was turned back leaves older rows, which the newer replace.
    return worst([...new Map(ofThisDate.reverse().map((row) => [row.webhook, standingOf(row)])).values()]);
  }

  async #read() {
    try {
      const { path } = this.#user;
      const [newest, webhooks] = await Promise.all([this.#list({}), call(`${path}/webhooks`)]);
      // No number of later deliveries may hide one that went wrong.
      const older = await Promise.all(newest.more ? UNDELIVERED.map((status) => this.#list({ status })) : []);
      const byId = new Map([newest, ...older].flatMap(({ items }) => items.map((row) => [row.id, row])));
      this.rows = [...byId.values()].sort((a, b) => Date.parse(b.reachedAt) - Date.parse(a.reachedAt));
      this.#byOccurrence = Map.groupBy(this.rows, (row) =>
        occurrenceKey(row.refType, row.entryId, row.day ?? row.at),
      );
      [this.hasMore, this.webhooks, this.problem] = [newest.more, webhooks, undefined];
    } catch (error) {
      this.problem = error;
    }
    for (const listener of this.#listeners) listener();
    if (this.problem) return isFinal(this.problem) ? undefined : RETRY_MS;
    // Otherwise the user's next read is soon enough.
    const soon = (this.#user.state?.clock.real ?? 0) + POLL_MS;
    const isChanging = this.rows.some(
      (row) => row.status === "pending" && !(Date.parse(row.retryAt ?? "") > soon),
    );
    return isChanging ? RETRY_MS : undefined;
  }

  /** @param {Record<string, string>} query @returns {Promise<Api.List<Api.Delivery>>} */
  #list(query) {
    return list(`${this.#user.path}/deliveries`, this.#most, query);
  }
}

/** @param {string} refType @param {string} id @param {number | string} when An item's day, or an entry's instant. */
const occurrenceKey = (refType, id, when) => `${refType} ${when} ${id}`;
