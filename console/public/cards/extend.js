// Gives a programme more days.

import { fill } from "../page/dom.js";
import { call, Problem, statusOf } from "../service/api.js";
import * as format from "../time/format.js";

/** @import { Page } from "../page/dom.js" */
/** @import { Programme, User } from "../service/user.js" */
/** @import { Outcome } from "./outcome.js" */

const MOVES_ITEMS =
  "Items that count from its end move with it, and one that was sent is sent again on its new date.";
const HAS_ENDED = "It has ended, so any renewals since then move too, and can be billed again.";

/**
 * @param {Page} page
 * @param {User} user
 * @param {Outcome} outcome
 * @returns {(programme: Programme) => void} Opens the form for one.
 */
export function showExtending(page, user, outcome) {
  const [panel, more] = [page.byId("extend-form"), page.field("extend-days")];
  let refType = "";

  page.byId("extend-cancel").onclick = () => {
    panel.hidden = true;
  };
  page.onSubmit("extend-form", (form) => {
    // As the tester sees it at the press, so that a second press adds nothing more.
    const timeline = user.state?.timelines.find((it) => it.refType === refType);
    const days = (timeline?.days ?? 0) + more.valueAsNumber;
    const path = `${user.path}/timelines/${refType}`;
    /** @param {string} reason */
    async function extend(reason) {
      if (panel.hidden) return undefined;
      if (!timeline?.days) throw new Problem("That programme no longer has an end");
      const headers = { "If-Match": `"${timeline.version}"` };
      await call(path, { method: "PATCH", query: { reason }, headers, body: { days } }).catch((error) => {
        throw statusOf(error) === 412
          ? new Problem("It was changed just before. Check its end, and try again")
          : error;
      });
      panel.hidden = true;
      return { lines: [`${format.timelineName(timeline)} now has ${format.count(days, "day")}.`] };
    }
    outcome.run(extend, { form, box: "today-status" });
  });

  return ({ timeline, day }) => {
    refType = timeline.refType;
    fill(page.byId("extend-name"), format.timelineName(timeline));
    const warnings = timeline.hasSchedule ? [MOVES_ITEMS, day.status === "ended" && ` ${HAS_ENDED}`] : [];
    fill(page.byId("extend-note"), ...warnings);
    panel.hidden = false;
    more.focus();
  };
}
