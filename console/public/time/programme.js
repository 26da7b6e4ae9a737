// Works out where a programme and its pauses lie in time, and says how far a user is in it.

import * as format from "./format.js";

/** @import { State } from "../service/user.js" */
/** @typedef {{from: number, to: number}} Span Instants; `to` is exclusive and may be infinite. */

/** The pause that lasts until a resume. @param {Pick<Api.Timeline, "pauses">} timeline */
export const openPause = ({ pauses }) => pauses.find(({ through }) => through === null);

/**
 * The pause that includes a date, or the last of those that follow straight on from it.
 * @param {Api.Timeline} timeline
 * @param {string} date
 * @returns {Api.Pause | undefined}
 */
export function pauseOn(timeline, date) {
  const pause = timeline.pauses.find(({ from, through }) => from <= date && date <= (through ?? date));
  if (!pause?.through) return pause;
  return pauseOn(timeline, format.isoDate(Date.parse(pause.through) + format.DAY)) ?? pause;
}

/**
 * @param {Api.Timeline} timeline
 * @param {State} state
 * @returns {{whole: Span, pauses: Span[]} | null} `null` if the timeline is not a programme.
 */
export function programmeSpans({ refType, startDate, pauses }, { zone, programmes }) {
  const day = programmes.find(({ timeline }) => timeline.refType === refType)?.day;
  if (!startDate || !day) return null;
  /** @param {string} first @param {string | null} last */
  const span = (first, last) => ({
    from: zone.startOf(Date.parse(first)),
    to: last ? zone.startOf(Date.parse(last) + format.DAY) : Number.POSITIVE_INFINITY,
  });
  return {
    whole: span(startDate, day.lastDate),
    pauses: pauses.map(({ from, through }) => span(from, through)),
  };
}

/** @param {Api.Day} day */
export function dayWords({ status, dayIndex, remainingDays }) {
  if (status === "upcoming") return "Not started";
  if (status === "ended") return `Ended (day ${dayIndex})`;
  return `Day ${dayIndex}${remainingDays === null ? "" : ` of ${dayIndex + remainingDays}`}`;
}

/** @param {Api.Day} day */
export function endWords({ status, lastDate, remainingDays }) {
  if (lastDate) return `${status === "ended" ? "Ended" : "Ends"} on ${format.date(Date.parse(lastDate))}`;
  return remainingDays === null ? "Has no end" : "Its end depends on when it is resumed";
}
