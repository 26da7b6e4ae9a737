// Places an entry on a user's own calendar, and says when it is.

import * as format from "./format.js";

/** @import { Zone } from "./zone.js" */

/**
 * @typedef {object} Occurrence
 * @property {Api.Entry} entry
 * @property {string} key Tells it from the other occurrences, which may share its id.
 * @property {number} from
 * @property {number | null} to Exclusive.
 * @property {number} destination Where a clock goes to be at it.
 * @property {Api.Delivery["status"]} [status] What the delivery log says of it.
 */

/** @type {Map<string, Intl.DateTimeFormat>} Each is slow to make. */
const dateStyles = new Map();

/**
 * An all-day entry is stored as midnights in its own zone, but means the same dates for everyone.
 * @param {Api.Entry} entry
 * @param {Zone} zone The user's.
 * @returns {Occurrence}
 */
export function occurrenceOf(entry, zone) {
  const key = `${entry.recurrenceId ?? entry.day ?? ""} ${entry.id}`;
  const at = Date.parse(entry.at);
  const until = entry.until ? Date.parse(entry.until) : null;
  if (!entry.allDay) return { entry, key, from: at, to: until, destination: at };

  const date = dateBegunAt(at, entry.timeZone);
  const starts = zone.startOf(date);
  // Webhooks go by `at`, so the clock goes that far if it can do so on the first date.
  const destination = at > starts && at < zone.instant(date + format.DAY) ? at : starts;
  const to = zone.instant(dateBegunAt(until ?? at + format.DAY, entry.timeZone));
  return { entry, key, from: zone.instant(date), to, destination };
}

/** Goes by noon, for which the browser's zone data is good enough. @param {number} midnight */
function dateBegunAt(midnight, timeZone = "UTC") {
  const style = dateStyles.get(timeZone) ?? dateStyle(timeZone);
  dateStyles.set(timeZone, style);
  const parts = style.formatToParts(midnight + format.DAY / 2);
  const { year, month, day } = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return Date.parse(`${year?.padStart(4, "0")}-${month}-${day}`);
}

/** UTC stands in for a zone that the browser does not know. @param {string} timeZone @returns {Intl.DateTimeFormat} */
function dateStyle(timeZone) {
  try {
    return new Intl.DateTimeFormat("en", { timeZone, year: "numeric", month: "2-digit", day: "2-digit" });
  } catch {
    return dateStyle("UTC");
  }
}

/** Whether it is sent only before its `until`. @param {Api.Entry} entry */
export const hasWindow = ({ openFor, day, until, untilNext }) =>
  Boolean(openFor || (day && until && !untilNext));

/** @param {Occurrence} occurrence @param {Zone} present The user's zone. */
export function whenOf({ entry, from, to }, present) {
  if (entry.allDay) {
    const [first, last] = [from, (to ?? from) - 1].map((instant) => format.date(present.wall(instant)));
    return `${first === last ? first : `${first} – ${last}`} (all day)`;
  }
  const zone = present.asOf(from);
  if (to === null || to === from) return zone.dateTime(from);
  const [start, end] = [zone.wall(from), zone.wall(to)];
  const between = hasWindow(entry) ? ", open until " : " – ";
  return `${format.dateTime(start)}${between}${format.timeAfter(start, end)}${zone.suffix}`;
}
