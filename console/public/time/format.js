// Puts times, spans and counts into words. A `wall` time is an instant plus its zone's offset.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** @param {Intl.DateTimeFormatOptions} options @returns {(wall: number) => string} */
const style = (options) => new Intl.DateTimeFormat("en-GB", { ...options, timeZone: "UTC" }).format;

export const seconds = style({ timeStyle: "medium" });
export const minutes = style({ timeStyle: "short" });
export const longDate = style({ dateStyle: "full" });
export const date = style({ dateStyle: "medium" });
export const dayAndMonth = style({ day: "numeric", month: "short" });
export const monthAndYear = style({ month: "short", year: "numeric" });

/** As the API writes a date. @param {number} wall */
export const isoDate = (wall) => new Date(wall).toISOString().slice(0, 10);

/** @param {number} wall */
export const dateTime = (wall) => `${date(wall)}, ${minutes(wall)}`;

/** @param {number} wall */
export const dateAndSeconds = (wall) => `${date(wall)}, ${seconds(wall)}`;

/** Leaves out a date that `earlier` has given. @param {number} earlier @param {number} wall */
export const timeAfter = (earlier, wall) => (date(wall) === date(earlier) ? minutes(wall) : dateTime(wall));

/** @param {number} instant */
export const inUtc = (instant) => `${dateTime(instant)} UTC`;

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} one @param {string} many */
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

/** The size of a span in its two largest units, such as `3 days 4 hours`. @param {number} ms */
export function span(ms) {
  const size = Math.abs(ms);
  if (size < 1000) return `${Math.round(size)} ms`;
  if (size < MINUTE - 500) return count(Math.round(size / 1000), "second");
  const step = size < DAY ? MINUTE : HOUR;
  const rounded = Math.round(size / step) * step;
  const parts = {
    day: Math.floor(rounded / DAY),
    hour: Math.floor((rounded % DAY) / HOUR),
    minute: (rounded % HOUR) / MINUTE,
  };
  return Object.entries(parts)
    .flatMap(([unit, n]) => (n ? [count(n, unit)] : []))
    .join(" ");
}

/** @param {number} ms */
export const shift = (ms) => `${span(ms)} ${ms < 0 ? "behind" : "ahead"}`;

/** @param {number} rate */
export function speed(rate) {
  if (rate === 0) return "Frozen";
  return rate === 1 ? "Real speed" : `${rate > 1 ? "Fast" : "Slow"} ×${rate}`;
}

/** @param {number} rate Above 0. */
export const rate = (rate) => (rate === 1 ? "real speed" : `×${rate}`);

export const STATUS_WORDS = {
  pending: "Waiting",
  delivered: "Delivered",
  failed: "Failed",
  skipped: "Skipped",
};

/** @param {Api.Delivery} delivery */
export const deliveryName = (delivery) => delivery.title || delivery.entryId;

/** @param {Api.Entry} entry */
export const entryName = (entry) => entry.title || entry.id;

/** @param {Api.Timeline} timeline */
export const timelineName = (timeline) => timeline.title || timeline.refType;
