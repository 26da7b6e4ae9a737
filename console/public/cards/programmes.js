// Shows the user's day in each programme, and pauses and resumes it.

import { fill, h } from "../page/dom.js";
import { call } from "../service/api.js";
import * as format from "../time/format.js";
import { openPause } from "../time/programme.js";

/** @import { Page } from "../page/dom.js" */
/** @import { State, User } from "../service/user.js" */
/** @import { Action, Outcome } from "./outcome.js" */

/** @param {Page} page @param {User} user @param {Outcome} outcome */
export function showProgrammes(page, user, outcome) {
  /** @type {(timeline: Api.Timeline, verb: string, body: object, reason: string) => Promise<Api.Timeline>} */
  const post = ({ refType }, verb, body, reason) =>
    call(`${user.path}/timelines/${refType}/${verb}`, { method: "POST", query: { reason }, body });

  /** @param {Api.Timeline} timeline @param {"today" | "tomorrow"} from @returns {Action} */
  const pause =
    (timeline, from) =>
    async (reason, { clock }) => {
      const start = openPause(await post(timeline, "pause", { from }, reason))?.from ?? "";
      const offer = { label: "Pause today too", action: pause(timeline, "today") };
      return {
        lines: [`${format.timelineName(timeline)} is paused from ${format.date(Date.parse(start))}.`],
        ...(start > clock.reply.date && { offer }),
      };
    };

  /** @param {Api.Timeline} timeline @returns {Action} */
  const resume = (timeline) => async (reason) => {
    await post(timeline, "resume", {}, reason);
    return { lines: [`${format.timelineName(timeline)} is resumed, and today counts.`] };
  };

  /** @param {State["programmes"][number]} programme */
  function row({ timeline, day }) {
    const name = format.timelineName(timeline);
    /** @param {string} label @param {Action} action */
    const button = (label, action) => {
      const [key, ariaLabel] = [`${label} ${timeline.refType}`, `${label} ${name}`];
      return h("button", { className: "quiet", key, ariaLabel, onclick: () => outcome.run(action) }, label);
    };
    return h(
      "li",
      {},
      h("p", {}, h("bdi", {}, name), " ", h("strong", {}, standing(timeline, day))),
      h(
        "div",
        { className: "wrap" },
        // Pause comes last and stays, so that the second click of a double click cannot land on Resume.
        (day.status === "paused" || openPause(timeline)) && button("Resume", resume(timeline)),
        day.status !== "ended" && button("Pause", pause(timeline, "tomorrow")),
      ),
      timeline.days !== null &&
        h("progress", { max: timeline.days, value: day.dayIndex, ariaHidden: "true" }),
    );
  }

  user.on("change", ({ programmes }) => fill(page.byId("programmes"), ...programmes.map(row)));
}

/** @param {Api.Timeline} timeline @param {Api.Day} day */
function standing(timeline, { dayIndex, status }) {
  const number = `Day ${dayIndex}${timeline.days ? ` of ${timeline.days}` : ""}`;
  const pause = openPause(timeline);
  const pauseAhead = pause ? `, pauses on ${format.dayAndMonth(Date.parse(pause.from))}` : "";
  return {
    upcoming: `Starts on ${format.date(Date.parse(timeline.startDate ?? ""))}${pauseAhead}`,
    active: number + pauseAhead,
    paused: `${number}, paused`,
    ended: `Ended (day ${dayIndex})`,
  }[status];
}
