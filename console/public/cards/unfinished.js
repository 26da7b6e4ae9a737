// Shows a move that stopped on its way, through outages and reloads, until it is taken up again, it is
// dismissed, or something else makes the clock jump.

import { fill, h } from "../page/dom.js";
import { inTab } from "../page/kept.js";
import { explain } from "../page/refusal.js";
import { userLink } from "../page/route.js";
import { list, Problem, userPath } from "../service/api.js";
import { RETRY_MS, repeating } from "../service/tasks.js";
import { Advance } from "../service/travel.js";
import { hasJumped } from "../time/clock.js";
import * as format from "../time/format.js";
import { cause } from "./delivery-words.js";
import { deliveryLines } from "./move-words.js";

/** @import { Child, Page } from "../page/dom.js" */
/** @import { State, User } from "../service/user.js" */

/**
 * @typedef {object} Stop
 * @property {string} name Of the press.
 * @property {Advance} advance
 * @property {string} message The error's.
 * @property {boolean} isInDoubt Whether no reply said how far it got.
 * @property {Api.Delivery} [delivery] The one that it stopped at, as it stands now.
 * @property {Api.Now} [seen] The last reading of the clock since.
 */

export class Unfinished {
  /** @type {Stop | undefined} */
  stop;

  #box;
  #user;
  #goOn;
  #recheck;
  /** False while a read may still be under way that began before the stop. */
  #isWatching = true;
  /** @type {string[] | undefined} What the move has delivered, once that is read. */
  #lines;

  /** @param {Page} page @param {User} user @param {(stop: Stop) => void} goOn */
  constructor(page, user, goOn) {
    this.#box = page.byId("unfinished");
    this.#user = user;
    this.#goOn = goOn;
    this.#recheck = repeating(user.signal, () => this.#read().catch(() => RETRY_MS));
    const kept = inTab.get(`unfinished ${user.id}`);
    this.stop = kept && { ...kept, advance: new Advance(kept.advance) };
    user.on("change", (state) => this.#watch(state));
  }

  /** @param {Stop} stop */
  async keep(stop) {
    [this.#isWatching, this.#lines] = [false, undefined];
    this.#set(stop);
    this.#user.refresh().then(() => {
      this.#isWatching = true;
      if (this.#user.state && !this.#user.problem) this.#watch(this.#user.state);
    });
    if (!stop.isInDoubt) await this.#recheck();
  }

  drop() {
    this.#set(undefined);
  }

  /** @param {Stop | undefined} stop */
  #set(stop) {
    this.stop = stop;
    inTab.set(`unfinished ${this.#user.id}`, stop);
    fill(this.#box, ...(stop ? this.#words(stop) : []));
  }

  /** @param {State} state */
  #watch({ clock }) {
    const { stop } = this;
    if (!stop || !this.#isWatching) return;
    if (stop.seen && hasJumped(stop.seen, clock.reply)) return this.drop();
    this.#set(Object.assign(stop, { seen: clock.reply }));
    this.#recheck();
  }

  /** Follows the delivery that it stopped at, which the service goes on trying. */
  async #read() {
    const { stop } = this;
    if (!stop) return undefined;
    const delivery = stop.delivery && (await readAgain(stop.delivery));
    const isSame = delivery?.status === stop.delivery?.status;
    const lines = (isSame && this.#lines) || deliveryLines(await stop.advance.deliveries());
    if (stop !== this.stop) return undefined;
    this.#lines = lines;
    this.#set(Object.assign(stop, { delivery }));
    return delivery?.status === "pending" || delivery?.status === "failed" ? RETRY_MS : undefined;
  }

  /** @param {Stop} stop @returns {Child[]} */
  #words(stop) {
    const { id, zone, state } = this.#user;
    const { delivery, message, isInDoubt, seen, advance } = stop;
    const isClear = delivery?.status === "delivered" || delivery?.status === "skipped";
    const doubt =
      seen && state?.offset.version === advance.version
        ? "The move was not made."
        : "The move may have been made, or part of it. Asking for it again will not make it twice.";
    const why = delivery ? stoppedAt(delivery, id, zone) : [explain(new Problem(message), { zone })];
    const goOn = () => this.stop && this.#goOn(this.stop);
    const disabled = !state?.rights.travel.allowed;
    return [
      h("p", { className: isClear ? "" : "problem" }, ...why),
      ...[...(isInDoubt ? [doubt] : []), ...(this.#lines ?? [])].map((line) => h("p", {}, line)),
      h(
        "div",
        { className: "wrap offers" },
        h(
          "button",
          { className: "quiet", key: "on", disabled, onclick: goOn },
          isClear ? "Go on" : "Try again and go on",
        ),
        h("button", { className: "quiet", key: "dismiss", onclick: () => this.drop() }, "Dismiss"),
      ),
    ];
  }
}

/** @param {Api.Delivery} delivery @param {string} userId The open user's. @param {State["zone"]} zone @returns {Child[]} */
function stoppedAt(delivery, userId, zone) {
  const { status, webhook, at } = delivery;
  const fate = {
    delivered: "has been delivered since.",
    skipped: "has been skipped since.",
    pending: "",
    failed: "",
  }[status];
  return [
    `The move stopped on ${zone.dateTime(Date.parse(at))} at “${format.deliveryName(delivery)}”`,
    ...(delivery.userId === userId ? [] : [" of ", userLink(delivery.userId)]),
    `, which ${fate || `was not delivered to ${webhook}. ${cause(delivery) || "It was not answered in time."}`}`,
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
  const found = items.find(({ id }) => id === delivery.id);
  return found ? { ...delivery, status: found.status } : delivery;
}
