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
        write.caller && h("bdi", {}, write.caller),
        write.caller && " · ",
        user.zone.dateTime(Date.parse(write.at)),
      ),
    );
  const reload = pagedList({
    parent: page.byId("history-list"),
    signal: user.signal,
    read: (most) => list(`${user.path}/history`, most),
    row,
    empty: () => "Nothing is on record.",
  });
  user.on("change", reload);
}
