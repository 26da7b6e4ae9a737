// Lays a timeline's entries out as marks and labels that do not overlap.

import { fraction } from "./axis.js";
import { entryName } from "./format.js";

/** @import { Span } from "./programme.js" */

/**
 * @typedef {object} Mark Entries too close to tell apart share one.
 * @property {Api.Entry} first
 * @property {Api.Entry} last
 * @property {number} size
 * @property {number} x
 * @property {{below: boolean, before: boolean, room: number}} [label]
 */

const MARK_PX = 22;
const GAP_PX = 12;
const SHORT_LABEL_PX = 60;
const LONG_LABEL_PX = 140;

/** @param {Api.Entry[]} entries In order. @param {Span} window @param {number} width */
export function layOut(entries, window, width) {
  /** @type {Mark[]} */
  const marks = [];
  for (const entry of entries) {
    const x = fraction(window, Date.parse(entry.at)) * width;
    const mark = marks.at(-1);
    if (mark && x - mark.x < MARK_PX) {
      mark.size++;
      mark.last = entry;
    } else {
      marks.push({ first: entry, last: entry, size: 1, x });
    }
  }
  label(marks, width);
  return marks;
}

/** @param {Mark[]} marks @param {number} width */
function label(marks, width) {
  // A run of one name, such as a daily entry, is labelled once.
  const named = marks
    .filter(({ size }) => size === 1)
    .filter(({ first }, index, singles) => {
      const previous = singles[index - 1];
      return !previous || entryName(previous.first) !== entryName(first);
    });
  // Labels take turns above and below the line, so a label's neighbours are two away.
  named.forEach((mark, index) => {
    const next = named[index + 2];
    const previous = named[index - 2];
    const right = (next?.x ?? width) - mark.x - GAP_PX;
    const left = mark.x - (previous ? previous.x + LONG_LABEL_PX : 0) - GAP_PX;
    const before = !next && right < LONG_LABEL_PX && left > right;
    const room = Math.min(before ? left : right, LONG_LABEL_PX);
    if (room >= SHORT_LABEL_PX) mark.label = { below: index % 2 === 1, before, room };
  });
}
