// Sets the clock's speed and expiry. No button toggles, so neither a second press nor
// another tester's can turn its meaning round.

import { call } from "../service/api.js";
import * as format from "../time/format.js";

/** @import { Page } from "../page/dom.js" */
/** @import { User } from "../service/user.js" */
/** @import { Action, Outcome, Report } from "./outcome.js" */

/** @param {Page} page @param {User} user @param {Outcome} outcome */
export function showSpeedAndExpiry(page, user, outcome) {
  let runningRate = 1;
  let expiresAt = Number.NaN;
  user.on("change", ({ clock, offset, zone }) => {
    runningRate = offset.version === 0 ? 1 : offset.rate || runningRate;
    page.byId("freeze").classList.toggle("is-needless", offset.rate === 0);
    page.byId("unfreeze").classList.toggle("is-needless", offset.rate !== 0);
    // The history has no row for this.
    if (!offset.expiresAt && !clock.isOffRealTime && expiresAt <= clock.real) {
      outcome.tell({
        lines: [`The clock expired on ${zone.dateTime(expiresAt)}, and is back on real time.`],
      });
    }
    expiresAt = Date.parse(offset.expiresAt ?? "");
  });

  /** @param {object} body @param {string} reason @returns {Promise<Api.Offset>} */
  const patch = (body, reason) => call(`${user.path}/offset`, { method: "PATCH", query: { reason }, body });
  /** @param {number} rate @returns {Action} */
  const setRate = (rate) => async (reason) => speedReport(await patch({ rate }, reason));

  page.byId("freeze").onclick = () => outcome.run(setRate(0));
  page.byId("unfreeze").onclick = () =>
    outcome.run(async (reason, state) => {
      /** @type {Api.Offset} */
      const offset = await call(`${user.path}/offset`);
      return offset.rate === 0 ? setRate(runningRate)(reason, state) : speedReport(offset);
    });

  /**
   * Empties the field once its value is set, so that it does not look like the clock's present setting.
   * @param {string} id
   * @param {HTMLFormElement} form
   * @param {Action} action
   */
  function submit(id, form, action) {
    const field = page.field(id);
    const sent = field.value;
    /** @type {Action} */
    const thenEmpty = async (reason, state) => {
      const report = await action(reason, state);
      if (field.value === sent) form.reset();
      return report;
    };
    outcome.run(thenEmpty, { form });
  }
  page.onSubmit("rate-form", (form) => submit("rate", form, setRate(page.field("rate").valueAsNumber)));
  page.onSubmit("expiry-form", (form) => {
    const [window = "", seconds] = page.field("expiry").value.split("=");
    const expiry = seconds ? { maxSeconds: null, idleSeconds: null, [window]: Number(seconds) } : null;
    /** @type {Action} */
    const setExpiry = async (reason, { zone }) => {
      const { expiresAt } = await patch({ expiry }, reason);
      const end = expiresAt && zone.dateTime(Date.parse(expiresAt));
      const line = end ? `The clock expires on ${end}, real time.` : "The clock stays until it is reset.";
      return { lines: [line], isSo: ({ offset }) => offset.expiresAt === expiresAt };
    };
    submit("expiry", form, setExpiry);
  });
}

/** @param {Api.Offset} offset @returns {Report} */
const speedReport = ({ rate }) => ({
  lines: [rate === 0 ? "The clock is frozen." : `The clock is running, at ${format.rate(rate)}.`],
  isSo: ({ offset }) => offset.rate === rate,
});
