// Shows the user's day in each programme and its end, with the buttons that change them.

import { choice, fill, h } from "../page/dom.js";
import { templateLink } from "../page/route.js";
import * as format from "../time/format.js";
import { dayWords, endWords, openPause, pauseOn } from "../time/programme.js";
import { showExtending } from "./extend.js";
import { pauseActions } from "./pauses.js";

/** @import { Page } from "../page/dom.js" */
/** @import { DeliveryLog } from "../service/deliveries.js" */
/** @import { Programme, User } from "../service/user.js" */
/** @import { Action, Outcome } from "./outcome.js" */

/** @param {Page} page @param {User} user @param {DeliveryLog} log @param {Outcome} outcome */
export function showProgrammes(page, user, log, outcome) {
  const extend = showExtending(page, user, outcome);
  /** @param {Action} action */
  const run = (action) => () => outcome.run(action, { box: "today-status" });

  /** @param {Programme} programme */
  function row(programme) {
    const { timeline, day } = programme;
    const name = format.timelineName(timeline);
    const { pause, resume, callOff } = pauseActions(user, log, timeline);
    const [isPaused, planned] = [Boolean(pauseOn(timeline, day.date)), openPause(timeline)];
    /** @param {string} label @param {() => void} action */
    const button = (label, action) =>
      choice(label, action, { key: `${label} ${timeline.refType}`, ariaLabel: `${label} ${name}` });
    return h(
      "li",
      {},
      h("p", {}, h("bdi", {}, name), " ", h("strong", {}, standing(timeline, day))),
      timeline.days !== null &&
        h("progress", { max: timeline.days, value: day.dayIndex, ariaHidden: "true" }),
      h(
        "p",
        { className: "hint" },
        endWords(day),
        ...(timeline.template ? [" · Template ", templateLink(timeline.template)] : []),
      ),
      h(
        "div",
        { className: "wrap" },
        isPaused && button("Resume", run(resume)),
        !isPaused &&
          planned &&
          button(
            `Call off the pause from ${format.dayAndMonth(Date.parse(planned.from))}`,
            run(callOff(day)),
          ),
        timeline.days !== null && button("Extend", () => extend(programme)),
        !isPaused && day.status !== "ended" && button("Pause", run(pause)),
      ),
    );
  }

  user.on("change", ({ programmes }) => {
    fill(page.byId("programmes"), ...programmes.map(row));
    page.byId("no-programmes").hidden = programmes.length > 0;
    page.byId("programmes-refusal").hidden = programmes.length === 0;
  });
}

/** @param {Api.Timeline} timeline @param {Api.Day} day */
function standing(timeline, day) {
  const start = timeline.startDate ?? "";
  if (day.status === "upcoming") {
    const date = format.date(Date.parse(start));
    const pause = pauseOn(timeline, start);
    return pause ? `Due to start on ${date}, but ${paused(pause)}` : `Starts on ${date}`;
  }
  const pause = pauseOn(timeline, day.date);
  if (pause) return `${dayWords(day)}, ${paused(pause)}`;
  const [next] = timeline.pauses
    .map(({ from }) => from)
    .filter((from) => from > day.date)
    .sort();
  return next && day.status !== "ended"
    ? `${dayWords(day)}, pauses on ${format.dayAndMonth(Date.parse(next))}`
    : dayWords(day);
}

/** @param {Api.Pause} pause */
const paused = ({ through }) =>
  through ? `paused through ${format.dayAndMonth(Date.parse(through))}` : "paused";
