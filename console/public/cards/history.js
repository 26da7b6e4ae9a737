// Lists every write to the user.

import { h } from "../page/dom.js";
import { pagedList } from "../page/paged-list.js";
import { list } from "../service/api.js";
import { describeWrite } from "./history-words.js";

/** @import { Page } from "../page/dom.js" */
/** @import { User } from "../service/user.js" */

/** @param {Page} page @param {User} user */
export function showHistory(page, user) {
  /** @param {Api.Write} write */
  const row = (write) =>
    h(
      "li",
      {},
      h("p", {}, describeWrite(write, user.zone)),
      write.reason && h("q", { dir: "auto" }, write.reason),
      h(
        "p",
        { className: "hint" },
        h("bdi", {}, write.caller),
        ` · ${user.zone.dateTime(Date.parse(write.at))}`,
      ),
    );
  const reload = pagedList({
    parent: page.byId("history-list"),
    signal: user.signal,
    read: (most) => read(user.path, most),
    row,
    empty: () => "Nothing is on record.",
  });
  user.on("change", reload);
}

/**
 * Release 1 recorded only moves of the clock, in a list of their own. They come after all the rest.
 * @param {string} path
 * @param {number} most
 * @returns {Promise<Api.List<Api.Write>>}
 */
async function read(path, most) {
  /** @type {Api.List<Api.Write>} */
  const writes = await list(`${path}/history`, most);
  if (writes.more) return writes;
  /** @type {Api.List<Api.ClockChange>} */
  const moves = await list(`${path}/offset/history`, most);
  const oldest = writes.items.at(-1)?.version ?? Number.POSITIVE_INFINITY;
  const older = moves.items
    .filter(({ version }) => version < oldest)
    .map((move) => ({
      ...move,
      resource: "offset",
      before: { reading: move.from },
      after: { ...move, reading: move.to },
    }));
  const items = [...writes.items, ...older];
  return { items: items.slice(0, most), more: moves.more || items.length > most };
}
