// Lists the users who are off real time.

import { byId, h } from "./dom.js";
import * as format from "./format.js";
import { pagedList } from "./paged-list.js";
import { linkTo } from "./route.js";

/** @param {Api.Offset} offset */
function row({ userId, offsetMs, rate, expiresAt }) {
  // At any other rate, `offsetMs` is only where the clock started from.
  const state = rate === 1 ? format.shift(offsetMs) : format.speed(rate);
  const end = expiresAt ? `until ${format.dateTime(Date.parse(expiresAt))} UTC` : "no expiry";
  return h(
    "li",
    {},
    h("a", { href: linkTo(userId), key: `user ${userId}`, dir: "auto" }, userId),
    h("p", { className: "hint" }, `${state} · ${end}`),
  );
}

export const reloadTravellers = pagedList({
  parent: byId("travellers-list"),
  path: "v1/offsets",
  empty: "Everyone is on real time.",
  row,
});
