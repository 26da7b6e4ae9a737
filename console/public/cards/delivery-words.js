// Says what became of a delivery, and why a user has none.

import { sentence } from "../page/refusal.js";
import * as format from "../time/format.js";

/** @import { Zone } from "../time/zone.js" */

/** @type {Record<string, string>} Any other reason is explained by its row's `lastError`. */
const REASONS = {
  passed: "An enrolment, a resume or an edit put it in the past, so its time never came.",
  closed: "Its window closed before it could be delivered.",
  withdrawn: "It was deleted, paused or moved before it was delivered.",
  too_late: "It could not be delivered within the time that the webhook allows.",
  disabled: "Your app had turned the webhook off, with a 410.",
};

/** On the user's clock. @param {Api.Delivery} delivery @param {Zone} zone */
export function plan({ at, plannedAt, until, hasWindow }, zone) {
  // A change made the plan, which is therefore in the zone that came with it.
  const then = zone.asOf(Date.parse(at) + (plannedAt ? 1 : 0));
  const planned = Date.parse(plannedAt ?? at);
  /** @param {string} instant */
  const after = (instant) => format.timeAfter(then.wall(planned), then.wall(Date.parse(instant)));
  return [
    `Planned for ${then.dateTime(planned)}.`,
    plannedAt && `A change of zone or times put it off until ${after(at)}.`,
    hasWindow ? `Window until ${until ? after(until) : "after the pause"}.` : "No window.",
  ];
}

/** In real time. @param {Api.Delivery} delivery @param {Zone} zone */
export function fate(delivery, zone) {
  const { sentAt, latenessMs, attempts, retryAt, status } = delivery;
  /** @param {string} instant */
  const real = (instant) => `${format.dateAndSeconds(zone.wall(Date.parse(instant)))}, real time`;
  return [
    sentAt ? `Sent on ${real(sentAt)}, ${format.span(latenessMs ?? 0)} after it fell due.` : cause(delivery),
    attempts > 1 && `Tried ${attempts} times.`,
    retryAt ? `Next try on ${real(retryAt)}.` : status === "pending" && "It waits for its turn.",
  ];
}

/** Why it has not been delivered; empty if nothing has gone wrong yet. @param {Api.Delivery} delivery */
export function cause({ reason = "", attempts, lastStatus, lastError, lastReply }) {
  const known = REASONS[reason];
  // A reason takes the place of the last attempt's error, but that attempt's status is kept.
  const answer = lastStatus ? `the receiver answered ${lastStatus}` : "the last try got no answer";
  const error = known ? attempts > 0 && answer : lastError;
  return [error && sentence(lastReply ? `${error}: ${lastReply}` : error), known].filter(Boolean).join(" ");
}

/** What keeps any of the user's reminders from being sent. @param {Api.UserWebhooks} webhooks @param {Api.Timeline[]} timelines */
export function gaps({ items, others }, timelines) {
  if (items.length === 0)
    return [`No webhook ${others ? "covers this user" : "is set up"}, so nothing is sent.`];
  const uncovered = timelines.filter(({ refType }) => !items.some((it) => it.timelines.includes(refType)));
  const names = uncovered.map((timeline) => `“${format.timelineName(timeline)}”`).join(" or ");
  return [
    ...(names ? [`No webhook covers the timeline ${names}, so nothing of it is sent.`] : []),
    ...items
      .filter(({ disabled }) => disabled)
      .map(
        ({ name }) =>
          `Your app turned the webhook “${name}” off, with a 410. An admin turns it on with PUT /v1/webhooks/${name}.`,
      ),
  ];
}
