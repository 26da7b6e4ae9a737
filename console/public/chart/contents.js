// Reads what one timeline has in a window, or else what lies nearest to it.

import { list } from "../service/api.js";
import { occurrenceOf } from "../time/occurrence.js";

/** @import { Occurrence } from "../time/occurrence.js" */
/** @import { Span } from "../time/programme.js" */
/** @import { Zone } from "../time/zone.js" */

/**
 * @typedef {object} Contents
 * @property {Occurrence[]} occurrences In order, with those that began earlier and have not ended.
 * @property {Span} [unloaded] The part of the window that there was no room for.
 * @property {Occurrence} [earlier] Only if the window is empty.
 * @property {Occurrence} [later] The same.
 */

/**
 * @param {string} path Of the timeline's entries.
 * @param {Span} window
 * @param {Zone} zone
 * @param {{most: number, order: string}} batch With `desc`, it is read from the window's end.
 * @returns {Promise<Contents>}
 */
export async function readContents(path, window, zone, { most, order }) {
  /** @param {number} most @param {Record<string, string>} query */
  async function read(most, query) {
    /** @type {Api.List<Api.Entry>} */
    const { items, more } = await list(path, most, query);
    return { found: items.map((entry) => occurrenceOf(entry, zone)), more };
  }
  const [from, to] = [new Date(window.from).toISOString(), new Date(window.to).toISOString()];
  const { found, more } = await read(most, { from, to, order, overlapping: "true" });
  // The service goes by instants, so it also gives an all-day entry of a date just outside.
  const occurrences = (order === "asc" ? found : found.toReversed())
    .filter(({ entry, from, to }) => !entry.allDay || (from < window.to && (to ?? from) > window.from))
    .sort(byStart);
  const last = found.at(-1)?.from ?? window.from;
  if (more) return { occurrences, unloaded: { ...window, [order === "asc" ? "from" : "to"]: last } };
  if (occurrences.length > 0) return { occurrences };

  const [before, after] = await Promise.all([read(1, { to: from, order: "desc" }), read(1, { from: to })]);
  const around = [...before.found, ...found, ...after.found].sort(byStart);
  const earlier = around.findLast(({ from }) => from < window.from);
  return { occurrences, earlier, later: around.find(({ from }) => from >= window.to) };
}

/** @param {Occurrence} a @param {Occurrence} b */
const byStart = (a, b) => a.from - b.from;
