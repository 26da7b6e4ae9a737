// Makes each jump of the clock an action, which can be taken up again if it fails on the way.

import { callForText, Problem } from "../service/api.js";
import { Advance } from "../service/travel.js";
import { describeMove } from "./move-words.js";
import { Unfinished } from "./unfinished.js";

/** @import { Page } from "../page/dom.js" */
/** @import { DeliveryLog } from "../service/deliveries.js" */
/** @import { State, User } from "../service/user.js" */
/** @import { Action, Outcome, Report } from "./outcome.js" */
/** @import { Stop } from "./unfinished.js" */

const PAGE_WAS_LEFT = "The page was left or reloaded before the reply came";
/** @type {Report} */
const OVERTAKEN = {
  lines: ["The clock has changed since that move, so it was left as it is."],
  isRepeat: true,
};

export class Moves {
  #user;
  #unfinished;

  /** @param {Page} page @param {User} user @param {DeliveryLog} log @param {Outcome} outcome */
  constructor(page, user, log, outcome) {
    this.#user = user;
    this.#unfinished = new Unfinished(page, user, log, (stop) =>
      outcome.run(async (_, state) => (await this.#goOn(stop, state)) ?? OVERTAKEN),
    );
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
      const { stop } = this.#unfinished;
      // A press that got no reply is not made twice by pressing again.
      const repeated = stop?.name === name && stop.isInDoubt && (await this.#goOn(stop, state));
      if (repeated) return repeated;
      const advance = Advance.start({ ...(await target(state)), deliver, ...(reason && { reason }) }, state);
      return this.#attempt(name, advance, async () => ({
        lines: await describeMove(advance, await advance.send(), state.zone),
      }));
    };
  }

  /** @type {Action} */
  reset = async (reason) => {
    await callForText(`${this.#user.path}/offset`, { method: "DELETE", query: { reason } });
    this.#unfinished.drop();
    return { lines: ["Back on real time."], isSo: ({ clock }) => !clock.isOffRealTime };
  };

  /** Gives no report if something else has changed the clock since. @param {Stop} stop @param {State} state */
  #goOn({ name, advance }, { clock, zone }) {
    const askedAt = clock.real;
    return this.#attempt(name, advance, async () => {
      const jump = await advance.sendAgain();
      if (!jump) return undefined;
      const wasMade = Date.parse(jump.updatedAt) < askedAt;
      if (wasMade && (await advance.since()).jumps.some(({ at }) => at > jump.updatedAt)) return undefined;
      const lines = await describeMove(advance, jump, zone);
      return { lines: wasMade ? ["The earlier press had got through.", ...lines] : lines, isRepeat: true };
    });
  }

  /**
   * Keeps the move if it stops on the way. One that is refused leaves any earlier stop as it was.
   * @template {Report | undefined} T
   * @param {string} name
   * @param {Advance} advance
   * @param {() => Promise<T>} send
   * @returns {Promise<T | Report>}
   */
  async #attempt(name, advance, send) {
    try {
      // With no name, since on a fresh page any press is a new move.
      const ifLeft = { name: "", advance, message: PAGE_WAS_LEFT, isInDoubt: true };
      const report = await this.#unfinished.during(ifLeft, send);
      this.#unfinished.drop();
      return report;
    } catch (error) {
      if (!(error instanceof Problem && (error.status === 424 || error.isInDoubt))) throw error;
      const { message, delivery, isInDoubt } = error;
      await this.#unfinished.keep({ name, advance, message, delivery, isInDoubt });
      return { lines: [], isUnfinished: true };
    }
  }
}
