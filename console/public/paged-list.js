// Shows the start of one of the API's lists, with a button for more.

import { detailOf, list, statusOf } from "./api.js";
import { fill, h } from "./dom.js";
import { coalesced } from "./tasks.js";

/**
 * @template T
 * @param {object} options
 * @param {HTMLElement} options.parent
 * @param {string} options.path
 * @param {string} options.empty What to say if there are no items.
 * @param {(item: T) => HTMLElement} options.row
 * @returns {() => Promise<void>} Reads the list again.
 */
export function pagedList({ parent, path, empty, row }) {
  let most = 5;
  const onclick = () => {
    most += 25;
    reload();
  };
  const reload = coalesced(async () => {
    try {
      /** @type {{items: T[], more: boolean}} */
      const { items, more } = await list(path, most);
      fill(
        parent,
        items.length
          ? h("ul", { className: "rows" }, ...items.map(row))
          : h("p", { className: "empty" }, empty),
        more && h("button", { className: "quiet", key: "more", onclick }, "Show more"),
      );
    } catch (error) {
      // A caller with fewer rights is not a fault.
      const refused = statusOf(error) === 401 || statusOf(error) === 403;
      const text = `${refused ? "Not shown: " : ""}${detailOf(error)}`;
      fill(parent, h("p", { className: refused ? "empty" : "problem" }, text));
    }
  });
  return reload;
}
