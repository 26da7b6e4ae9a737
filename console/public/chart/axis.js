// Places things in a window of time, and chooses the labels of its axis.

import { DAY, dayAndMonth, HOUR, minutes, monthAndYear } from "../time/format.js";

/** @import { Span } from "../time/programme.js" */
/** @import { Zone } from "../time/zone.js" */

const LABEL_PX = 76;
const STEPS = [3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY];
const FIRST_MONDAY = 4 * DAY;

/** 0 at the window's start and 1 at its end. @param {Span} window @param {number} instant */
export const fraction = ({ from, to }, instant) => (instant - from) / (to - from);

/**
 * Puts an element at an instant, or stretches it over the part of a span that is in the window.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Span} window
 * @param {number} from
 * @param {number} [to]
 */
export function place(element, window, from, to) {
  /** @param {number} instant */
  const percent = (instant) => 100 * Math.min(1, Math.max(0, fraction(window, instant)));
  element.style.left = `${percent(from)}%`;
  if (to !== undefined) element.style.width = `${percent(to) - percent(from)}%`;
  element.hidden = from >= window.to || (to ?? from) < window.from;
  return element;
}

/** Round wall times, as many as there is room to label. @param {Span} window @param {Zone} zone @param {number} width */
export function ticks(window, zone, width) {
  const from = zone.wall(window.from);
  const to = zone.wall(window.to);
  const least = ((to - from) * LABEL_PX) / Math.max(width, LABEL_PX);
  const step = STEPS.find((size) => size >= least);
  const walls = [];
  if (step) {
    const first = Math.ceil((from - FIRST_MONDAY) / step) * step + FIRST_MONDAY;
    for (let wall = first; wall < to; wall += step) walls.push(wall);
  } else {
    const month = new Date(Math.floor(from / DAY) * DAY);
    month.setUTCMonth(month.getUTCMonth() + 1, 1);
    for (; month.getTime() < to; month.setUTCMonth(month.getUTCMonth() + Math.ceil(least / (30 * DAY)))) {
      walls.push(month.getTime());
    }
  }
  const date = step ? dayAndMonth : monthAndYear;
  return walls.map((wall) => ({ at: zone.instant(wall), label: wall % DAY ? minutes(wall) : date(wall) }));
}
