// Lists the users who are off real time.

import { byId, h } from "./dom.js";
import * as format from "./format.js";
import { pagedList } from "./paged-list.js";
import { linkTo } from "./route.js";

/** @param {Api.Offset} offset */
function state({ offsetMs, rate, anchoredAt }) {
  if (rate === 1) return format.shift(offsetMs);
  // At any other rate, `offsetMs` is only where the clock started from.
  const start = format.dateTime(Date.parse(anchoredAt ?? "") + offsetMs);
  return `${format.speed(rate)} ${rate === 0 ? "at" : "from"} ${start} UTC`;
}

/** @param {Api.Offset} offset */
function row(offset) {
  const { userId, expiresAt } = offset;
  const end = expiresAt ? `until ${format.dateTime(Date.parse(expiresAt))} UTC` : "no expiry";
  return h(
    "li",
    {},
    h("a", { href: linkTo(userId), key: `user ${userId}`, dir: "auto" }, userId),
    h("p", { className: "hint" }, `${state(offset)} · ${end}`),
  );
}

export const reloadTravellers = pagedList({
  parent: byId("travellers-list"),
  path: "v1/offsets",
  empty: "Everyone is on real time.",
  row,
});
