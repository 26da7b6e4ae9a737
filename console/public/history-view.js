// Lists the changes of the user's clock.

import { byId, fill, h } from "./dom.js";
import * as format from "./format.js";
import { pagedList } from "./paged-list.js";

/** @import { User } from "./user.js" */

/** @param {User} user */
export function showHistory(user) {
  /** @param {string} instant */
  const when = (instant) =>
    format.dateTime(user.state?.zone.wall(Date.parse(instant)) ?? Date.parse(instant));

  /** @param {Api.Change} change */
  function row(change) {
    const distance = Date.parse(change.to) - Date.parse(change.from);
    const expiry = change.expiresAt ? `until ${when(change.expiresAt)}` : "no expiry";
    const words = {
      set: `Set to ${when(change.to)}`,
      advance: `${distance < 0 ? "Back" : "Forward"} to ${when(change.to)}`,
      adjust: `Adjusted: ${format.speed(change.rate).toLowerCase()}, ${expiry}`,
      reset: "Reset to real time",
    };
    return h(
      "li",
      {},
      h("p", {}, words[change.action]),
      change.reason && h("q", { dir: "auto" }, change.reason),
      h("p", { className: "hint" }, h("bdi", {}, change.caller), ` · ${when(change.at)}`),
    );
  }

  // Each user gets an element of their own, so a late reply cannot land under the next user's name.
  const parent = h("div");
  fill(byId("history-list"), parent);
  const path = `${user.path}/offset/history`;
  user.on("change", pagedList({ parent, path, empty: "No moves are on record.", row }));
}
