// Carries out the tester's presses in order, and says what came of the last for as long as that is so.

import { choice, h, replace, reveal } from "../page/dom.js";
import { explain } from "../page/refusal.js";
import { isOutage, outages, Problem } from "../service/api.js";

/** @import { Page } from "../page/dom.js" */
/** @import { State, User } from "../service/user.js" */

/**
 * @typedef {object} Report
 * @property {string[]} lines
 * @property {unknown} [error] If the action was refused, or failed.
 * @property {boolean} [isUnfinished] If it stopped on the way, which `unfinished.js` tells of.
 * @property {boolean} [isRepeat] If it went on with an earlier press, which had its own reason.
 * @property {boolean} [isQuestion] If nothing is done until one of the offers is taken.
 * @property {{label: string, action: Action}[]} [offers] What the tester may want to do next.
 * @property {(state: State) => boolean} [isSo] Whether the lines are true of the clock as read afterwards.
 */
/** @typedef {(reason: string, state: State) => Promise<Report>} Action */
/**
 * @typedef {object} Press
 * @property {HTMLFormElement} [form] Where it came from.
 * @property {string} [box] The id of the element near it, for what comes of it.
 * @property {string} [slowBecause] Why it may take long.
 */

/** After this long the page says that it is waiting, and takes no more presses. */
const SLOW_MS = 500;
const TRAVEL_BOX = "travel-status";
const HINT = "Move the clock, or click an entry on a timeline to go there.";

export class Outcome {
  #page;
  #user;
  #queue = Promise.resolve();
  #failures = 0;
  #isSlow = false;
  /** Has the words on show. */
  #box;
  /** @type {string | undefined} The circumstances in which those were said. */
  #saidIn;

  /** @param {Page} page @param {User} user */
  constructor(page, user) {
    this.#page = page;
    this.#user = user;
    this.#box = page.byId(TRAVEL_BOX);
    this.#clear();
    user.on("tick", () => {
      if (this.#saidIn && this.#saidIn !== this.#circumstances()) this.#clear();
    });
  }

  /**
   * Quick presses queue up rather than disable their buttons, which would drop focus. Those behind
   * a failure are dropped, since they were meant for a clock that had moved.
   * @param {Action} action
   * @param {Press} press
   */
  run(action, press = {}) {
    if (this.#isSlow) return this.#box.scrollIntoView({ block: "nearest" });
    const field = this.#page.field("reason");
    const [reason, failures] = [field.value.trim(), this.#failures];
    field.value = "";
    this.#queue = this.#queue.then(async () => {
      const { state, signal } = this.#user;
      if (!state || signal.aborted) return;
      if (failures !== this.#failures) {
        field.value ||= reason;
        return;
      }
      const report = await this.#carryOut(() => action(reason, state), press);
      if (report.error || report.isQuestion || report.isRepeat) field.value ||= reason;
      if (report.error || report.isUnfinished) this.#failures++;
      this.tell(report, press);
    });
  }

  /** @param {Report} report @param {Press} press */
  tell({ lines, error, isUnfinished, isQuestion, offers = [], isSo }, { form, box } = {}) {
    const { state, problem } = this.#user;
    const isOvertaken = isSo && state && !problem && !isSo(state);
    const said = isOvertaken ? ["Something else changed the clock just afterwards."] : lines;
    const buttons = offers.map(({ label, action }) => choice(label, () => this.run(action, { box })));
    this.#show(
      box,
      Boolean(error) && h("p", { className: "problem" }, explain(error, { form, zone: state?.zone })),
      ...said.map((line) => h("p", {}, line)),
      buttons.length > 0 && h("div", { className: "wrap offers" }, ...buttons),
    );
    this.#saidIn = this.#circumstances();
    if (isQuestion || (error && form)) reveal(this.#box);
    else if (error || isUnfinished)
      (box ? this.#box : this.#page.byId("outcome")).scrollIntoView({ block: "nearest" });
  }

  /** Waits for the action, and for the state that it leaves. @param {() => ReturnType<Action>} act @param {Press} press */
  async #carryOut(act, { box, slowBecause = "" }) {
    const timer = setTimeout(() => {
      this.#setSlow(true);
      this.#show(box, h("p", { className: "hint" }, `Waiting for the service… ${slowBecause}`));
    }, SLOW_MS);
    this.#saidIn = undefined;
    const report = await act().catch(failure);
    const refreshed = this.#user.refresh();
    if (!isOutage(report.error) && !report.isUnfinished) await refreshed;
    clearTimeout(timer);
    this.#setSlow(false);
    return report;
  }

  /** @param {boolean} isSlow */
  #setSlow(isSlow) {
    this.#isSlow = isSlow;
    this.#page.root.classList.toggle("is-waiting", isSlow);
    for (const button of this.#page.byId("travel").querySelectorAll("button")) {
      button.ariaDisabled = isSlow ? "true" : null;
    }
  }

  /** @param {string | undefined} id @param {import("../page/dom.js").Child[]} words */
  #show(id = TRAVEL_BOX, ...words) {
    const box = this.#page.byId(id);
    if (box !== this.#box) this.#clear();
    this.#box = box;
    replace(box, ...words);
  }

  #clear() {
    this.#saidIn = undefined;
    replace(this.#box, this.#box.id === TRAVEL_BOX && h("p", { className: "hint idle" }, HINT));
  }

  #circumstances() {
    const { clock, offset, context, programmes = [] } = this.#user.state ?? {};
    const plans = programmes.map(({ timeline }) => [timeline.pauses, timeline.days]);
    // What is said of a programme is about today. A fast clock must not wipe what is said of a move.
    const today = this.#box.id !== TRAVEL_BOX && clock?.reply.date;
    return JSON.stringify([offset?.version, context?.timeZone, today, plans, outages.ended]);
  }
}

/** @param {unknown} error @returns {Report} */
const failure = (error) => ({
  error,
  lines: error instanceof Problem && error.isInDoubt ? ["The change may or may not have been made."] : [],
});
