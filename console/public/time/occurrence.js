// Places an entry on a user's own calendar, and says when it is.

import * as format from "./format.js";
import { browserOffset } from "./zone.js";

/** @import { Zone } from "./zone.js" */

/**
 * @typedef {object} Occurrence
 * @property {Api.Entry} entry
 * @property {string} key Tells it from the other occurrences, which may share its id.
 * @property {number} from
 * @property {number | null} to Exclusive.
 * @property {number} destination Where a clock goes to be at it.
 */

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

  /** Rounding makes up for a browser whose zone data is old. @param {number} midnight */
  const onSameDate = (midnight) => {
    const wall = midnight + (browserOffset(entry.timeZone ?? "UTC", midnight) || 0);
    return zone.instant(Math.round(wall / format.DAY) * format.DAY);
  };
  const from = onSameDate(at);
  // Webhooks go by `at`, so the clock goes that far if it can do so on the first date.
  const destination = at > from && at < from + format.DAY ? at : from;
  return { entry, key, from, to: onSameDate(until ?? at + format.DAY), destination };
}

/** @param {Occurrence} occurrence @param {Zone} zone */
export function whenOf({ entry, from, to }, zone) {
  const start = format.date(zone.wall(from));
  if (entry.allDay) {
    const last = format.date(zone.wall((to ?? from) - 1));
    return `${start === last ? start : `${start} – ${last}`} (all day)`;
  }
  if (to === null || to === from) return zone.dateTime(from);
  const end = format.date(zone.wall(to)) === start ? format.minutes(zone.wall(to)) : zone.dateTime(to);
  return `${zone.dateTime(from)} – ${end}`;
}
