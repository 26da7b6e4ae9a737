// Reads what one timeline has in a window, or else what lies nearest to it.

import { list } from "../service/api.js";
import { occurrenceOf } from "../time/occurrence.js";

/** @import { Occurrence } from "../time/occurrence.js" */
/** @import { Span } from "../time/programme.js" */
/** @import { Zone } from "../time/zone.js" */

/**
 * @typedef {object} Contents
 * @property {Occurrence[]} occurrences In order, with those that began earlier and have not ended.
 * @property {boolean} more
 * @property {Occurrence} [earlier] Only if the window is empty.
 * @property {Occurrence} [later] The same.
 */

/**
 * @param {string} path Of the timeline's entries.
 * @param {Span} window
 * @param {Zone} zone
 * @param {number} most
 * @returns {Promise<Contents>}
 */
export async function readContents(path, window, zone, most) {
  /** @param {number} most @param {Record<string, string>} query */
  async function read(most, query) {
    /** @type {Api.List<Api.Entry>} */
    const { items, more } = await list(path, most, query);
    return { found: items.map((entry) => occurrenceOf(entry, zone)), more };
  }
  const [from, to] = [new Date(window.from).toISOString(), new Date(window.to).toISOString()];
  const { found, more } = await read(most, { from, to, overlapping: "true" });
  // The service goes by instants, so it also gives an all-day entry of a date just outside.
  const occurrences = found
    .filter(({ entry, from, to }) => !entry.allDay || (from < window.to && (to ?? from) > window.from))
    .sort(byStart);
  if (occurrences.length > 0 || more) return { occurrences, more };

  const [before, after] = await Promise.all([read(1, { to: from, order: "desc" }), read(1, { from: to })]);
  const around = [...before.found, ...found, ...after.found].sort(byStart);
  const earlier = around.findLast(({ from }) => from < window.from);
  return { occurrences, more, earlier, later: around.find(({ from }) => from >= window.to) };
}

/** @param {Occurrence} a @param {Occurrence} b */
const byStart = (a, b) => a.from - b.from;
