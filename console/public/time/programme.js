// Works out where a programme and its pauses lie in time.

import { DAY, isoDate } from "./format.js";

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
  return pauseOn(timeline, isoDate(Date.parse(pause.through) + DAY)) ?? pause;
}

/**
 * @param {Api.Timeline} timeline
 * @param {State} state
 * @returns {{whole: Span, pauses: Span[]} | null} `null` if the timeline is not a programme.
 */
export function programmeSpans(timeline, { zone, context }) {
  if (!timeline.startDate) return null;
  const pauses = timeline.pauses
    .map(({ from, through }) => ({
      from: Date.parse(from),
      to: through ? Date.parse(through) + DAY : Number.POSITIVE_INFINITY,
    }))
    .sort((a, b) => a.from - b.from);
  const start = Date.parse(timeline.startDate);
  let end = start + (timeline.days ?? Number.POSITIVE_INFINITY) * DAY;
  // Each paused date inside the programme puts its end off by a day, once.
  let counted = start;
  for (const { from, to } of pauses) {
    if (from >= end || to <= counted) continue;
    end += to - Math.max(from, counted);
    counted = to;
  }

  const dayStart = Date.parse(`1970-01-01T${context?.dayStart ?? "00:00"}Z`);
  /** @param {number} date */
  const begins = (date) => (Number.isFinite(date) ? zone.instant(date + dayStart) : date);
  return {
    whole: { from: begins(start), to: begins(end) },
    pauses: pauses.map(({ from, to }) => ({ from: begins(from), to: begins(to) })),
  };
}
