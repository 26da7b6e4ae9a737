// Makes each jump of the clock an action, which can be taken up again if it fails on the way.

import { call, callForText, isOutage, Problem, statusOf } from "../service/api.js";
import { Advance } from "../service/travel.js";
import { describeMove } from "./move-words.js";
import { Unfinished } from "./unfinished.js";

/** @import { Page } from "../page/dom.js" */
/** @import { State, User } from "../service/user.js" */
/** @import { Action, Outcome, Report } from "./outcome.js" */
/** @import { Stop } from "./unfinished.js" */

export class Moves {
  #user;
  #unfinished;

  /** @param {Page} page @param {User} user @param {Outcome} outcome */
  constructor(page, user, outcome) {
    this.#user = user;
    this.#unfinished = new Unfinished(page, user, (stop) =>
      outcome.run(async (_, state) => {
        // The first click of a double click has dealt with it.
        if (stop !== this.#unfinished.stop) return undefined;
        const report = await this.#goOn(stop, state);
        return report ?? { lines: ["The clock has been changed since that move, so it was left as it is."] };
      }),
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
      if (stop?.name === name && stop.isInDoubt) {
        const isUnmade = (await this.#version()) === stop.advance.version;
        const report = isUnmade ? undefined : await this.#goOn(stop, state);
        if (report) return report;
        if (isUnmade) reason ||= stop.advance.body.reason ?? "";
      }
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
      if (Date.parse(jump.updatedAt) >= askedAt) return { lines: await describeMove(advance, jump, zone) };
      if (jump.version !== (await this.#version())) return undefined;
      return { lines: ["The earlier press had got through.", ...(await describeMove(advance, jump, zone))] };
    });
  }

  /**
   * Keeps the move if it stops on the way. One that is refused leaves any earlier stop as it was.
   * @param {string} name
   * @param {Advance} advance
   * @param {() => Promise<Report | undefined>} send
   * @returns {Promise<Report | undefined>}
   */
  async #attempt(name, advance, send) {
    try {
      const report = await send();
      this.#unfinished.drop();
      return report;
    } catch (error) {
      if (!(error instanceof Problem) || !(statusOf(error) === 424 || isOutage(error))) throw error;
      const { message, delivery } = error;
      await this.#unfinished.keep({ name, advance, message, delivery, isInDoubt: isOutage(error) });
      return { lines: [], isUnfinished: true };
    }
  }

  async #version() {
    /** @type {Api.Offset} */
    const { version } = await call(`${this.#user.path}/offset`);
    return version;
  }
}
