// Lays a timeline's occurrences out as marks and labels that do not overlap, and draws each.

import { h } from "../page/dom.js";
import { worst } from "../service/deliveries.js";
import { count, entryName, STATUS_WORDS } from "../time/format.js";
import { whenOf } from "../time/occurrence.js";
import { fraction } from "./axis.js";

/** @import { Occurrence } from "../time/occurrence.js" */
/** @import { Span } from "../time/programme.js" */
/** @import { Zone } from "../time/zone.js" */

/**
 * @typedef {object} Mark Occurrences too close to tell apart share one.
 * @property {Occurrence} first
 * @property {Occurrence[]} members
 * @property {number} x At the left edge for what began before the window.
 * @property {{below: boolean, before: boolean, room: number}} [label]
 */

const MARK_PX = 22;
const GAP_PX = 12;
const SHORT_LABEL_PX = 60;
const LONG_LABEL_PX = 170;
const LETTER_PX = 7;
/** So that colour is not the only sign. The legend in `index.html` has them too. */
const SIGNS = { delivered: "✓", skipped: "–", failed: "!", pending: "…" };

/** @param {Occurrence[]} occurrences In order. @param {Span} window @param {number} width */
export function layOut(occurrences, window, width) {
  /** @type {Mark[]} */
  const marks = [];
  for (const occurrence of occurrences) {
    const x = Math.max(0, fraction(window, occurrence.from)) * width;
    const mark = marks.at(-1);
    if (mark && x - mark.x < MARK_PX) mark.members.push(occurrence);
    else marks.push({ first: occurrence, members: [occurrence], x });
  }
  label(marks, width);
  return marks;
}

/** @param {Mark[]} marks @param {number} width */
function label(marks, width) {
  // A run of one name, such as a daily entry, is labelled once.
  const named = marks
    .filter(({ members }) => members.length === 1)
    .filter(({ first }, index, singles) => {
      const previous = singles[index - 1];
      return !previous || entryName(previous.first.entry) !== entryName(first.entry);
    });
  // Labels take turns above and below the line, so a label's neighbours are two away.
  named.forEach((mark, index) => {
    const next = named[index + 2];
    const previous = named[index - 2];
    const right = (next?.x ?? width) - mark.x - GAP_PX;
    const left = mark.x - (previous ? previous.x + labelWidth(previous.first) : 0) - GAP_PX;
    const before = !next && right < LONG_LABEL_PX && left > right;
    const room = Math.min(before ? left : right, LONG_LABEL_PX);
    if (room >= SHORT_LABEL_PX) mark.label = { below: index % 2 === 1, before, room };
  });
}

/** @param {Occurrence} occurrence */
const labelOf = ({ entry }) => (entry.day ? `Day ${entry.day}: ${entryName(entry)}` : entryName(entry));

/** A guess, which spares measuring. @param {Occurrence} occurrence */
const labelWidth = (occurrence) => Math.min(LONG_LABEL_PX, LETTER_PX * labelOf(occurrence).length);

/** @param {Mark} mark @param {Zone} zone @param {number} width */
export function drawMark({ first, members, x, label }, zone, width) {
  const { length } = members;
  const { day } = first.entry;
  const name = entryName(first.entry);
  const when =
    length === 1
      ? `${name}, ${day ? `day ${day}, ` : ""}${whenOf(first, zone)}`
      : `${count(length, "entry", "entries")}, from ${whenOf({ ...first, to: first.entry.allDay ? first.to : null }, zone)}`;
  const statuses = Object.entries(STATUS_WORDS).flatMap(([status, word]) => {
    const n = members.filter((member) => member.status === status).length;
    return n === 0 ? [] : [`${length > 1 ? `${n} ` : ""}${word.toLowerCase()}`];
  });
  const words = [when, ...statuses].join(", ");
  const status = worst(members.map((member) => member.status));
  const element = h(
    "button",
    { className: length === 1 ? "mark" : "mark many", key: first.key, ariaLabel: words },
    h(
      "span",
      { className: status ? `dot was-${status}` : "dot" },
      length > 1 ? (length > 9 ? "9+" : String(length)) : status && SIGNS[status],
    ),
    h("span", { className: x > width / 2 ? "tip before" : "tip" }, words),
  );
  element.style.left = `${(100 * x) / width}%`;
  if (label) {
    const text = element.appendChild(h("span", { className: "label" }, labelOf(first)));
    text.classList.toggle("below", label.below);
    text.classList.toggle("before", label.before);
    text.style.maxWidth = `${label.room}px`;
  }
  return element;
}
