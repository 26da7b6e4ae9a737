// Lists the users who have anything stored, and those who are off real time.

import { h } from "../page/dom.js";
import { keepForBack } from "../page/kept.js";
import { pagedList } from "../page/paged-list.js";
import { userLink } from "../page/route.js";
import { list } from "../service/api.js";
import * as format from "../time/format.js";

/** @import { Page } from "../page/dom.js" */

/** @param {Page} page @param {AbortSignal} signal */
export function showUsers(page, signal) {
  /** @param {{userId: string}} user */
  const row = ({ userId }) => h("li", {}, userLink(userId));
  searchable(page, "users", {
    signal,
    path: "v1/users",
    most: 10,
    none: "No user has anything stored yet.",
    row,
  });
}

/** @param {Page} page @param {AbortSignal} signal */
export function showTravellers(page, signal) {
  /** @param {Api.Offset} offset */
  function row(offset) {
    const end = offset.expiresAt ? `until ${format.inUtc(Date.parse(offset.expiresAt))}` : "no expiry";
    return h(
      "li",
      {},
      userLink(offset.userId),
      h("p", { className: "hint" }, `${standing(offset)} · ${end}`),
    );
  }
  return searchable(page, "travellers", {
    signal,
    path: "v1/offsets",
    most: 5,
    none: "Everyone is on real time.",
    row,
  });
}

/** @param {Api.Offset} offset */
function standing({ offsetMs, rate, anchoredAt }) {
  if (rate === 1) return format.shift(offsetMs);
  // At any other rate, `offsetMs` is only where the clock started from.
  const start = format.inUtc(Date.parse(anchoredAt ?? "") + offsetMs);
  return `${format.speed(rate)} ${rate === 0 ? "at" : "from"} ${start}`;
}

/**
 * @template T
 * @param {Page} page
 * @param {string} card The start of its parts' ids.
 * @param {{signal: AbortSignal, path: string, most: number, none: string, row: (item: T) => HTMLElement}} options
 */
function searchable(page, card, { path, none, ...options }) {
  const search = page.field(`${card}-search`);
  let prefix = "";
  const reload = pagedList({
    ...options,
    parent: page.byId(`${card}-list`),
    read: (most) => {
      prefix = search.value.trim();
      return list(path, most, { prefix });
    },
    empty: () => (prefix ? `No id here starts with “${prefix}”. Capitals count.` : none),
  });
  keepForBack(search, reload);
  reload();
  return reload;
}
