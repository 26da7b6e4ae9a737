// Sets the clock's speed and expiry, and resets it. No button toggles, so neither a second press nor
// another tester's can turn its meaning round.

import { call, callForText } from "../service/api.js";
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
    page.byId("resume").classList.toggle("is-needless", offset.rate !== 0);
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
  page.byId("resume").onclick = () =>
    outcome.run(async (reason, state) => {
      /** @type {Api.Offset} */
      const offset = await call(`${user.path}/offset`);
      return offset.rate === 0 ? setRate(runningRate)(reason, state) : speedReport(offset);
    });
  page.byId("reset").onclick = () =>
    outcome.run(async (reason) => {
      await callForText(`${user.path}/offset`, { method: "DELETE", query: { reason } });
      return { lines: ["Back on real time."], isSo: ({ clock }) => !clock.isOffRealTime };
    });

  // Both forms are emptied, so that neither looks like the clock's present setting.
  page.onSubmit("rate-form", (form) => {
    outcome.run(setRate(page.field("rate").valueAsNumber), { form });
    form.reset();
  });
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
    outcome.run(setExpiry, { form });
    form.reset();
  });
}

/** @param {Api.Offset} offset @returns {Report} */
const speedReport = ({ rate }) => ({
  lines: [rate === 0 ? "The clock is frozen." : `The clock is running, at ${format.rate(rate)}.`],
  isSo: ({ offset }) => offset.rate === rate,
});
