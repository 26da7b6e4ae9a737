// Shows the user's clock beside real time, with its marks and programme days.

import { byId, fill, h, setText } from "./dom.js";
import * as format from "./format.js";

/** @import { State, User } from "./user.js" */

/** @param {User} user */
export function showClock(user) {
  setText(byId("clock-user"), user.id);
  user.on("tick", tick);
  user.on("change", ({ clock: { reply }, programmes }) => {
    const offset = /[+-][\d:]+$/.exec(reply.local)?.[0] ?? "+00:00";
    setText(byId("clock-zone"), reply.timeZone === "UTC" ? "UTC" : `${reply.timeZone} · UTC${offset}`);
    const note = `For this user it is still ${format.date(Date.parse(reply.date))}: their day has not rolled over.`;
    setText(byId("clock-note"), reply.date === reply.local.slice(0, 10) ? "" : note);
    fill(byId("programmes"), ...programmes.map(programme));
  });
}

/** @param {State} state */
function tick({ clock, zone, offset }) {
  const real = zone.wall(clock.real);
  setText(byId("clock-time"), format.seconds(clock.wall));
  setText(byId("clock-date"), format.longDate(clock.wall));
  setText(byId("real-time"), format.seconds(real));
  setText(byId("real-date"), format.date(real));

  const { rate } = clock.reply;
  const left = offset.expiresAt ? Math.max(0, Date.parse(offset.expiresAt) - clock.real) : null;
  const off = clock.shift !== 0 || rate !== 1;
  const marks = [
    off ? mark("shifted", format.shift(clock.shift)) : mark("real", "On real time"),
    rate !== 1 && mark("speed", format.speed(rate)),
    left !== null && mark("expiry", `Expires in ${format.span(left)}`),
  ].filter((element) => element !== false);
  const shown = byId("clock-marks");
  if (shown.textContent !== marks.map((element) => element.textContent).join("")) fill(shown, ...marks);
  byId("clock").classList.toggle("off", off);
}

/** @param {string} kind @param {string} text */
const mark = (kind, text) => h("span", { className: `badge is-${kind}` }, text);

/** @param {State["programmes"][number]} programme */
function programme({ timeline, day }) {
  const number = `Day ${day.dayIndex}${timeline.days ? ` of ${timeline.days}` : ""}`;
  const words = {
    upcoming: `Starts on ${format.date(Date.parse(timeline.startDate ?? ""))}`,
    active: number,
    paused: `${number}, paused`,
    ended: `Ended (day ${day.dayIndex})`,
  };
  return h(
    "li",
    {},
    h("bdi", {}, format.timelineName(timeline)),
    h("strong", {}, words[day.status]),
    timeline.days !== null && h("progress", { max: timeline.days, value: day.dayIndex, ariaHidden: "true" }),
  );
}
