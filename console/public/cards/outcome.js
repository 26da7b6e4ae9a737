// Carries out the tester's presses in order, and says what came of the last for as long as that is so.

import { h, replace, reveal } from "../page/dom.js";
import { explain } from "../page/refusal.js";
import { isOutage, outages } from "../service/api.js";
import { RETRY_MS, repeating } from "../service/tasks.js";

/** @import { Page } from "../page/dom.js" */
/** @import { State, User } from "../service/user.js" */

/**
 * @typedef {object} Report
 * @property {string[]} lines
 * @property {unknown} [error] If the action failed part of the way.
 * @property {{label: string, action: Action}} [offer] What the tester may want to do next.
 * @property {(state: State) => boolean} [isSo] Whether the lines are true of the clock as read afterwards.
 * @property {() => Promise<Report | undefined>} [recheck] Asked while this is on show, for one to take its place.
 */
/** @typedef {(reason: string, state: State) => Promise<Report>} Action */

/** After this long the page says that it is waiting, and takes no more presses. */
const SLOW_MS = 500;
const HINT = "Move the clock, or click an entry on a timeline to go there.";

export class Outcome {
  #page;
  #user;
  #queue = Promise.resolve();
  #failures = 0;
  #isSlow = false;
  /** @type {string | undefined} The circumstances in which the words on show were said. */
  #saidIn;
  /** @type {Report | undefined} */
  #shown;
  #recheck;

  /** @param {Page} page @param {User} user */
  constructor(page, user) {
    this.#page = page;
    this.#user = user;
    this.#recheck = repeating(user.signal, async () => {
      const shown = this.#shown;
      const next = await shown?.recheck?.().catch(() => undefined);
      if (next && shown === this.#shown) this.tell(next);
      return this.#shown?.recheck && RETRY_MS;
    });
    this.#hint(HINT);
    user.on("tick", () => {
      if (this.#saidIn && this.#saidIn !== this.#circumstances()) this.#hint(HINT);
    });
  }

  /**
   * Quick presses queue up rather than disable their buttons, which would drop focus. Those behind
   * a failure are dropped, since they were meant for a clock that had moved.
   * @param {Action} action
   * @param {{form?: HTMLFormElement, slowBecause?: string}} options Where the press came from; why it may take long.
   */
  run(action, { form, slowBecause = "" } = {}) {
    if (this.#isSlow) return this.#page.byId("outcome").scrollIntoView({ block: "nearest" });
    const field = this.#page.field("reason");
    const [reason, failures] = [field.value.trim(), this.#failures];
    field.value = "";
    this.#queue = this.#queue.then(async () => {
      const { state, signal } = this.#user;
      if (!state || signal.aborted || failures !== this.#failures) return;
      [this.#saidIn, this.#shown] = [undefined, undefined];
      const timer = setTimeout(() => {
        this.#setSlow(true);
        this.#hint(`Waiting for the service… ${slowBecause}`);
      }, SLOW_MS);
      /** @type {Report} */
      const report = await action(reason, state).catch(failure);
      const refreshed = this.#user.refresh();
      if (!isOutage(report.error)) await refreshed;
      clearTimeout(timer);
      this.#setSlow(false);
      if (report.error) {
        this.#failures++;
        field.value ||= report.offer ? "" : reason;
      }
      this.tell(report, form);
    });
  }

  /** @param {Report} report @param {HTMLFormElement} [form] */
  tell(report, form) {
    const { lines, error, offer, isSo } = report;
    const { state, problem } = this.#user;
    const isOvertaken = isSo && state && !problem && !isSo(state);
    const said = isOvertaken ? ["Something else changed the clock just afterwards."] : lines;
    const box = this.#page.byId("outcome");
    replace(
      box,
      Boolean(error) && h("p", { className: "problem" }, explain(error, { form, zone: state?.zone })),
      ...said.map((line) => h("p", {}, line)),
      offer &&
        h("button", { className: "quiet", key: "offer", onclick: () => this.run(offer.action) }, offer.label),
    );
    [this.#saidIn, this.#shown] = [this.#circumstances(), report];
    this.#recheck();
    if (error && form) reveal(box);
    else if (error) box.scrollIntoView({ block: "nearest" });
  }

  /** @param {boolean} isSlow */
  #setSlow(isSlow) {
    this.#isSlow = isSlow;
    this.#page.root.classList.toggle("is-waiting", isSlow);
    for (const button of this.#page.byId("travel").querySelectorAll("button")) {
      button.ariaDisabled = isSlow ? "true" : null;
    }
  }

  /** @param {string} text */
  #hint(text) {
    [this.#saidIn, this.#shown] = [undefined, undefined];
    replace(this.#page.byId("outcome"), h("p", { className: "hint" }, text));
  }

  #circumstances() {
    const { offset, context, programmes = [] } = this.#user.state ?? {};
    const pauses = programmes.map(({ timeline }) => timeline.pauses).filter((list) => list.length > 0);
    return JSON.stringify([offset?.version, context?.timeZone, pauses, outages.ended]);
  }
}

/** @param {unknown} error @returns {Report} */
const failure = (error) => ({
  error,
  lines: isOutage(error) ? ["The change may or may not have been made."] : [],
});
