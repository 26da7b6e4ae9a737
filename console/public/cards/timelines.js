// Shows the user's timelines in one shared window of time, which follows the clock.

import { fraction, place, ticks } from "../chart/axis.js";
import { Lane } from "../chart/lane.js";
import { fill, h, setText } from "../page/dom.js";
import { hasJumped } from "../time/clock.js";
import { DAY, date } from "../time/format.js";
import { programmeSpans } from "../time/programme.js";

/** @import { Page } from "../page/dom.js" */
/** @import { State, User } from "../service/user.js" */
/** @import { DeliveryLog } from "../service/deliveries.js" */

/** @param {Page} page @param {User} user @param {DeliveryLog} log @param {(instant: number) => void} travelTo */
export function showTimelines(page, user, log, travelTo) {
  const chart = page.byId("chart");
  const size = () => Number(page.field("zoom").value) * DAY;
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  /** A wall time, so that the window keeps its dates in another zone. */
  let firstDate = 0;
  /** @type {number | undefined} The wall time that the tester looks at, until the clock next jumps. */
  let looksAt;
  /** @type {Api.Now | undefined} */
  let lastClock;

  /** @param {State} state */
  const windowOf = ({ zone }) => ({ from: zone.instant(firstDate), to: zone.instant(firstDate + size()) });

  /** @param {State} state */
  function draw(state) {
    const { timelines, zone } = state;
    const none = timelines.length === 0;
    page.byId("no-timelines").hidden = !none;
    for (const id of ["chart", "window", "window-controls"]) page.byId(id).hidden = none;
    const [window, width] = [windowOf(state), chart.clientWidth];
    setText(page.byId("window"), `${date(firstDate)} – ${date(firstDate + size() - 1)}`);
    const labels = ticks(window, zone, width).filter(({ at }) => (1 - fraction(window, at)) * width > 56);
    fill(page.byId("axis"), ...labels.map(({ at, label }) => place(h("span", {}, label), window, at)));

    for (const [refType, lane] of lanes) {
      if (timelines.some((timeline) => timeline.refType === refType)) continue;
      lane.remove();
      lanes.delete(refType);
    }
    const parent = page.byId("lanes");
    timelines.forEach((timeline, index) => {
      const view = { timeline, state, window, width };
      const lane = lanes.get(timeline.refType) ?? new Lane(user, log, view, { travelTo, lookAt });
      lanes.set(timeline.refType, lane);
      // Moving an element drops its focus, so only new lanes are inserted.
      if (!lane.element.isConnected) parent.insertBefore(lane.element, parent.children[index] ?? null);
      lane.update(view);
    });
  }

  /** @param {number | undefined} wall The middle of the window; the clock if there is none. */
  function centre(wall) {
    if (!user.state) return;
    looksAt = wall;
    firstDate =
      wall === undefined ? firstDateAtClock(user.state, size()) : Math.round((wall - size() / 2) / DAY) * DAY;
    draw(user.state);
  }

  /** @param {number} instant */
  const lookAt = (instant) => centre(user.zone.wall(instant));
  /** @param {number} direction */
  const pan = (direction) => centre(firstDate + size() / 2 + direction * Math.floor(size() / 2 / DAY) * DAY);

  page.byId("earlier").onclick = () => pan(-1);
  page.byId("later").onclick = () => pan(1);
  page.byId("to-clock").onclick = () => centre(undefined);
  page.byId("zoom").onchange = () => centre(looksAt);
  const resizing = new ResizeObserver(() => requestAnimationFrame(() => user.state && draw(user.state)));
  resizing.observe(page.byId("axis"));
  user.signal.addEventListener("abort", () => resizing.disconnect());

  /** @param {State} state */
  function hasLostClock({ clock, zone }) {
    const sinceStart = zone.wall(clock.now) - firstDate;
    return looksAt === undefined && (sinceStart < 0 || sinceStart >= size());
  }

  user.on("change", (state) => {
    if (lastClock && hasJumped(lastClock, state.clock.reply)) looksAt = undefined;
    if (!lastClock || hasLostClock(state)) centre(undefined);
    else draw(state);
    lastClock = state.clock.reply;
  });
  log.onRead(() => user.state && draw(user.state));
  user.on("tick", (state) => {
    if (hasLostClock(state)) centre(undefined);
    for (const lane of lanes.values()) lane.tick();
  });
}

/** The start of a window that holds the clock, and if it can, all of a programme. @param {State} state @param {number} size */
function firstDateAtClock(state, size) {
  const { now } = state.clock;
  const starts = state.timelines.flatMap((timeline) => {
    const whole = programmeSpans(timeline, state)?.whole;
    if (!whole) return [];
    const spare = size - (Math.max(whole.to, now) - Math.min(whole.from, now));
    return spare >= 2 * DAY ? [Math.min(whole.from, now) - spare / 2] : [];
  });
  return Math.floor(state.zone.wall(starts[0] ?? now - size / 4) / DAY) * DAY;
}
