// Shows a move that stopped on its way, through outages and reloads, until it is taken up again, it is
// dismissed, or something else makes the clock jump.

import { choice, fill, h } from "../page/dom.js";
import { inTab } from "../page/kept.js";
import { explain } from "../page/refusal.js";
import { userLink } from "../page/route.js";
import { list, Problem, userPath } from "../service/api.js";
import { repeating } from "../service/tasks.js";
import { Advance } from "../service/travel.js";
import * as format from "../time/format.js";
import { cause } from "./delivery-words.js";
import { deliveryLines } from "./move-words.js";

/** @import { Child, Page } from "../page/dom.js" */
/** @import { DeliveryLog } from "../service/deliveries.js" */
/** @import { State, User } from "../service/user.js" */

/**
 * @typedef {object} Stop
 * @property {string} name Of the press.
 * @property {Advance} advance
 * @property {string} message The error's.
 * @property {boolean} isInDoubt Whether no reply said how far it got.
 * @property {Api.Delivery} [delivery] The one that it stopped at, as it stands now.
 * @property {{jumps: number, version: number}} [seen] At the last read: the jumps since the move began, and the clock's version.
 */

export class Unfinished {
  /** @type {Stop | undefined} */
  stop;

  #box;
  #user;
  #goOn;
  #recheck;
  #isSending = false;
  /** @type {string[]} What the move has delivered. */
  #lines = [];

  /** @param {Page} page @param {User} user @param {DeliveryLog} log @param {(stop: Stop) => void} goOn */
  constructor(page, user, log, goOn) {
    this.#box = page.byId("unfinished");
    this.#user = user;
    this.#goOn = goOn;
    // A failed read is tried again after the log's next one.
    this.#recheck = repeating(user.signal, () => this.#read().catch(() => undefined));
    log.onRead(this.#recheck);
    const kept = inTab.get(`unfinished ${user.id}`);
    this.stop = kept && { ...kept, advance: new Advance(kept.advance) };
    user.on("change", () => this.#draw());
  }

  /**
   * While a move is under way, the tab keeps `ifLeft` for a page that is reloaded or left before it ends.
   * @template T
   * @param {Stop} ifLeft
   * @param {() => Promise<T>} move
   */
  async during(ifLeft, move) {
    this.#isSending = true;
    this.#store(ifLeft);
    try {
      return await move();
    } finally {
      this.#isSending = false;
      this.#store(this.stop);
    }
  }

  /** @param {Stop} stop */
  async keep(stop) {
    this.#lines = [];
    this.#set(stop);
    if (!stop.isInDoubt) await this.#recheck();
  }

  drop() {
    this.#set(undefined);
  }

  /** @param {Stop | undefined} stop */
  #set(stop) {
    this.stop = stop;
    this.#store(stop);
    this.#draw();
  }

  /** @param {Stop | undefined} stop */
  #store(stop) {
    inTab.set(`unfinished ${this.#user.id}`, stop);
  }

  #draw() {
    fill(this.#box, ...(this.stop ? this.#words(this.stop) : []));
  }

  /** Follows the clock, and the move's deliveries, which the service goes on trying. @returns {Promise<undefined>} */
  async #read() {
    const { stop } = this;
    if (!stop || this.#isSending) return;
    const [{ jumps, version }, delivery, all] = await Promise.all([
      stop.advance.since(),
      stop.delivery && readAgain(stop.delivery),
      stop.advance.deliveries(),
    ]);
    if (stop !== this.stop || this.#isSending) return;
    const { seen } = stop;
    const hasExpired = version === 0 && seen?.version !== 0;
    if (seen && (jumps.length > seen.jumps || hasExpired)) return void this.drop();
    this.#lines = deliveryLines(all);
    this.#set({ ...stop, delivery, seen: { jumps: jumps.length, version } });
  }

  /** @param {Stop} stop @returns {Child[]} */
  #words(stop) {
    const { id, zone, state } = this.#user;
    const { delivery, message, isInDoubt, seen } = stop;
    const isClear = delivery && (isSettled(delivery) || delivery.reason === "closed");
    const doubt =
      seen?.jumps === 0
        ? "The move was not made."
        : "The move may have been made, or part of it. Going on with it will not make it twice.";
    const error = explain(new Problem(message), { zone });
    // Only the service's words tell a time-out from a refusal, once the delivery has gone on.
    const verb = message.includes("not been answered in time") ? "ran out of time" : "stopped";
    const why = delivery
      ? [`The move ${verb} on `, ...stoppedAt(delivery, id, zone)]
      : [isInDoubt && "A move got no reply. ", error];
    const goOn = () => this.stop && this.#goOn(this.stop);
    const disabled = !state?.rights.travel.allowed;
    return [
      h("p", { className: isClear ? "" : "problem" }, ...why),
      ...[...(isInDoubt ? [doubt] : []), ...this.#lines].map((line) => h("p", {}, line)),
      h(
        "div",
        { className: "wrap offers" },
        choice(isClear ? "Go on" : "Try again and go on", goOn, { key: "go on", disabled }),
        choice("Dismiss", () => this.drop()),
      ),
    ];
  }
}

/** Whether nothing more can become of it. @param {Api.Delivery} delivery */
const isSettled = ({ status }) => status === "delivered" || status === "skipped";

/** @param {Api.Delivery} delivery @param {string} userId The open user's. @param {State["zone"]} zone @returns {Child[]} */
function stoppedAt(delivery, userId, zone) {
  const { status, webhook, at } = delivery;
  const fate = isSettled(delivery)
    ? `has been ${status} since.`
    : `was not delivered to ${webhook}. ${cause(delivery) || "It has had no answer yet."}`;
  return [
    `${zone.dateTime(Date.parse(at))} at “${format.deliveryName(delivery)}”`,
    ...(delivery.userId === userId ? [] : [" of ", userLink(delivery.userId)]),
    `, which ${fate}`,
  ];
}

/** A user's log leaves out the receiver's words, so those are kept. @param {Api.Delivery} delivery */
async function readAgain(delivery) {
  const [from, to] = [delivery.reachedAt, new Date(Date.parse(delivery.reachedAt) + 1).toISOString()];
  /** @type {Api.List<Api.Delivery>} */
  const { items } = await list(`${userPath(delivery.userId)}/deliveries`, Number.POSITIVE_INFINITY, {
    from,
    to,
  });
  return { ...delivery, ...items.find(({ id }) => id === delivery.id) };
}
