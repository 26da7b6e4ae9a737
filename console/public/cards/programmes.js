// Shows the user's day in each programme, and pauses and resumes it.

import { fill, h } from "../page/dom.js";
import { call } from "../service/api.js";
import * as format from "../time/format.js";
import { openPause, pauseOn } from "../time/programme.js";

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
      const paused = await post(timeline, "pause", { from }, reason);
      const start = format.date(Date.parse(openPause(paused)?.from ?? ""));
      const offer = { label: "Pause today too", action: pause(timeline, "today") };
      return {
        lines: [`${format.timelineName(timeline)} is paused from ${start} until it is resumed.`],
        ...(!pauseOn(paused, clock.reply.date) && { offer }),
      };
    };

  /** @param {Api.Timeline} timeline @returns {Action} */
  const resume = (timeline) => async (reason) => {
    await post(timeline, "resume", {}, reason);
    return { lines: [`${format.timelineName(timeline)} is no longer on pause.`] };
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
        (pauseOn(timeline, day.date) || openPause(timeline)) && button("Resume", resume(timeline)),
        day.status !== "ended" && button("Pause", pause(timeline, "tomorrow")),
      ),
      timeline.days !== null &&
        h("progress", { max: timeline.days, value: day.dayIndex, ariaHidden: "true" }),
    );
  }

  user.on("change", ({ programmes }) => fill(page.byId("programmes"), ...programmes.map(row)));
}

/** @param {Api.Timeline} timeline @param {Api.Day} day */
function standing(timeline, day) {
  const start = timeline.startDate ?? "";
  if (day.status === "upcoming") {
    const date = format.date(Date.parse(start));
    const pause = pauseOn(timeline, start);
    return pause ? `Due to start on ${date}, but ${paused(pause)}` : `Starts on ${date}`;
  }
  const isEnded = day.status === "ended";
  const number = isEnded
    ? `Ended (day ${day.dayIndex})`
    : `Day ${day.dayIndex}${timeline.days ? ` of ${timeline.days}` : ""}`;
  const pause = pauseOn(timeline, day.date);
  if (pause) return `${number}, ${paused(pause)}`;
  const [next] = timeline.pauses
    .map(({ from }) => from)
    .filter((from) => from > day.date)
    .sort();
  return next && !isEnded ? `${number}, pauses on ${format.dayAndMonth(Date.parse(next))}` : number;
}

/** @param {Api.Pause} pause */
const paused = ({ through }) =>
  through ? `paused through ${format.dayAndMonth(Date.parse(through))}` : "paused";
