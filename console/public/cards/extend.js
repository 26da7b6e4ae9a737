// Gives a programme more days.

import { fill } from "../page/dom.js";
import { call, Problem, statusOf } from "../service/api.js";
import * as format from "../time/format.js";

/** @import { Page } from "../page/dom.js" */
/** @import { Programme, User } from "../service/user.js" */
/** @import { Action, Outcome } from "./outcome.js" */

const MOVES_ITEMS =
  "Items that count from its end move with it, and one that was sent is sent again on its new date.";
const HAS_ENDED =
  "It has ended, so any renewals since then move too, and can be billed again. Reminders of added days that are past are not sent.";
const CHANGED = "It has been changed meanwhile. Check its end, and press “Extend” again";

/**
 * @param {Page} page
 * @param {User} user
 * @param {Outcome} outcome
 * @returns {(programme: Programme) => void} Opens the form for one.
 */
export function showExtending(page, user, outcome) {
  const [panel, more] = [page.byId("extend-form"), page.field("extend-days")];
  /** As it was when the form opened. The days are added to that, so a second press adds nothing more. */
  let [refType, daysBefore] = ["", 0];

  page.byId("extend-cancel").onclick = () => {
    panel.hidden = true;
  };
  page.onSubmit("extend-form", (form) => {
    const [path, days] = [`${user.path}/timelines/${refType}`, daysBefore + more.valueAsNumber];
    /** @type {Action} */
    async function extend(reason, { timelines }) {
      const timeline = timelines.find((it) => it.refType === refType);
      if (!timeline || (timeline.days !== daysBefore && timeline.days !== days)) throw new Problem(CHANGED);
      if (timeline.days !== days) {
        const headers = { "If-Match": `"${timeline.version}"` };
        await call(path, { method: "PATCH", query: { reason }, headers, body: { days } }).catch((error) => {
          throw statusOf(error) === 412 ? new Problem(CHANGED) : error;
        });
      }
      panel.hidden = true;
      return { lines: [`${format.timelineName(timeline)} now has ${format.count(days, "day")}.`] };
    }
    outcome.run(extend, { form, box: "today-status" });
  });

  function warn() {
    const { timeline, day } = user.state?.programmes.find((it) => it.timeline.refType === refType) ?? {};
    const warnings = timeline?.hasSchedule ? [MOVES_ITEMS, day?.status === "ended" && ` ${HAS_ENDED}`] : [];
    fill(page.byId("extend-note"), ...warnings);
  }
  user.on("change", warn);

  return ({ timeline }) => {
    [refType, daysBefore] = [timeline.refType, timeline.days ?? 0];
    fill(page.byId("extend-name"), format.timelineName(timeline));
    warn();
    panel.hidden = false;
    more.focus();
  };
}
