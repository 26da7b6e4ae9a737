// Makes each jump of the clock an action, which can be taken up again if it fails on the way.

import { isOutage, Problem } from "../service/api.js";
import { Advance } from "../service/travel.js";
import * as format from "../time/format.js";
import { deliveryLines, describeMove } from "./move-words.js";

/** @import { State, User } from "../service/user.js" */
/** @import { Action, Report } from "./outcome.js" */

export class Moves {
  #user;
  /** @type {{name: string, advance: Advance} | undefined} The last move, if no reply said how it ended. */
  #unconfirmed;

  /** @param {User} user */
  constructor(user) {
    this.#user = user;
  }

  /**
   * Every jump is an advance, since only that keeps the rate and the expiry.
   * @param {string} name Equal for two presses that ask for the same.
   * @param {(state: State) => object | Promise<object>} target
   * @param {string} deliver
   * @returns {Action}
   */
  action(name, target, deliver) {
    return async (reason, state) => {
      if (this.#unconfirmed?.name === name) return this.#send(name, this.#unconfirmed.advance, state);
      const body = { ...(await target(state)), deliver, ...(reason && { reason }) };
      return this.#send(name, new Advance(this.#user.path, body, Math.floor(state.clock.real)), state);
    };
  }

  /** @param {string} name @param {Advance} advance @param {State} state @returns {Promise<Report>} */
  async #send(name, advance, state) {
    const isRepeat = this.#unconfirmed?.advance === advance;
    const askedAt = state.clock.real;
    this.#unconfirmed = undefined;
    /** @type {Action} */
    const action = (_, state) => this.#send(name, advance, state);
    try {
      const jump = await advance.send();
      const wasMade = isRepeat && Date.parse(jump.updatedAt) < askedAt;
      const lines = await describeMove(advance, jump, state.zone);
      return { lines: wasMade ? ["The earlier press had got through.", ...lines] : lines };
    } catch (error) {
      if (error instanceof Problem && error.status === 424) return stopped(error, advance, action);
      if (!isOutage(error)) throw error;
      this.#unconfirmed = { name, advance };
      const lines = ["The move may have been made. Asking for it again will not make it twice."];
      return { error, lines, offer: { label: "Try again", action } };
    }
  }
}

/** A stepping advance goes past what is skipped. @param {Api.Delivery} delivery */
const holdsUp = ({ status }) => status === "pending" || status === "failed";

/**
 * Says where a delivery stopped the move, and says it differently once a retry has got that through.
 * @param {Problem} error
 * @param {Advance} advance
 * @param {Action} goOn
 * @returns {Promise<Report>}
 */
async function stopped(error, advance, goOn) {
  const offer = { label: "Try again and go on", action: goOn };
  const deliveries = await advance.deliveries().catch(() => []);
  const failed = deliveries.find(holdsUp);
  if (!failed) return { error, lines: deliveryLines(deliveries), offer };

  const name = format.deliveryName(failed);
  error.message = error.message.replace(
    `\`${failed.entryId}\` of \`${failed.refType}\``,
    () => `\`${name}\``,
  );
  async function recheck() {
    const now = await advance.deliveries();
    if (now.some(holdsUp)) return undefined;
    const lines = [`The move stopped at “${name}”, which has been delivered since.`, ...deliveryLines(now)];
    return { lines, offer: { ...offer, label: "Go on" } };
  }
  return { error, lines: deliveryLines(deliveries), offer, recheck };
}
