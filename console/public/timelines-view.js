// Shows the user's timelines in one shared window of time, which follows the clock.

import { fraction, place, ticks } from "./axis.js";
import { byId, field, fill, h, setText } from "./dom.js";
import { DAY, date } from "./format.js";
import { Lane } from "./lane.js";
import { programmeSpans } from "./programme.js";

/** @import { Span } from "./programme.js" */
/** @import { State, User } from "./user.js" */

/** @param {User} user @param {(when: string) => void} travelTo */
export function showTimelines(user, travelTo) {
  const chart = byId("chart");
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  /** @type {Span | undefined} */
  let shown;
  // Off while the tester looks elsewhere, until the clock is next moved.
  let following = true;
  let version = -1;
  let width = 0;

  /** @param {State} state @param {Span} window */
  function draw(state, window) {
    const { timelines, zone } = state;
    const none = timelines.length === 0;
    byId("no-timelines").hidden = !none;
    for (const id of ["chart", "window", "window-controls"]) byId(id).hidden = none;
    shown = window;
    width = chart.clientWidth;
    setText(byId("window"), `${date(zone.wall(window.from))} – ${date(zone.wall(window.to - 1))}`);
    const labels = ticks(window, zone, width).filter(({ at }) => (1 - fraction(window, at)) * width > 56);
    fill(byId("axis"), ...labels.map(({ at, label }) => place(h("span", {}, label), window, at)));

    for (const [refType, lane] of lanes) {
      if (timelines.some((timeline) => timeline.refType === refType)) continue;
      lane.element.remove();
      lanes.delete(refType);
    }
    const parent = byId("lanes");
    timelines.forEach((timeline, index) => {
      const view = { timeline, state, window, width };
      const lane = lanes.get(timeline.refType) ?? new Lane(user.path, view, travelTo);
      lanes.set(timeline.refType, lane);
      // Moving an element drops its focus, so only new lanes are inserted.
      if (!lane.element.isConnected) parent.insertBefore(lane.element, parent.children[index] ?? null);
      lane.update(view);
    });
  }

  /** @param {number} direction */
  function pan(direction) {
    if (!user.state || !shown) return;
    following = false;
    const step = (direction * (shown.to - shown.from)) / 2;
    draw(user.state, { from: shown.from + step, to: shown.to + step });
  }

  function recentre() {
    following = true;
    if (user.state) draw(user.state, windowAtClock(user.state));
  }

  fill(byId("lanes"));
  byId("earlier").onclick = () => pan(-1);
  byId("later").onclick = () => pan(1);
  byId("to-clock").onclick = recentre;
  byId("zoom").onchange = recentre;

  user.on("change", (state) => {
    if (state.offset.version !== version) following = true;
    version = state.offset.version;
    draw(state, shown ?? windowAtClock(state));
  });
  user.on("tick", (state) => {
    if (!shown) return;
    const { now, real } = state.clock;
    if (following && (now < shown.from || now >= shown.to)) recentre();
    else if (width !== chart.clientWidth) draw(state, shown);
    // The hands are placed by CSS, which leaves a tick two properties to write.
    chart.style.setProperty("--clock", String(fraction(shown, now)));
    chart.style.setProperty("--real", String(fraction(shown, real)));
    for (const lane of lanes.values()) lane.tick(now);
  });
}

/** A window that holds the clock, and if it can, all of a programme too. @param {State} state */
function windowAtClock(state) {
  const size = Number(field("zoom").value) * DAY;
  const { now } = state.clock;
  const starts = state.timelines.flatMap((timeline) => {
    const whole = programmeSpans(timeline, state)?.whole;
    if (!whole) return [];
    const spare = size - (Math.max(whole.to, now) - Math.min(whole.from, now));
    return spare >= 2 * DAY ? [Math.min(whole.from, now) - spare / 2] : [];
  });
  const from = state.zone.midnight(starts[0] ?? now - size / 4);
  return { from, to: state.zone.midnight(from + size + DAY / 2) };
}
