// Shows the start of one of the API's lists, with a button for more, and keeps it current.

import { isFinal } from "../service/api.js";
import { POLL_MS, RETRY_MS, repeating } from "../service/tasks.js";
import { fill, h } from "./dom.js";
import { explain } from "./refusal.js";

/**
 * @template T
 * @param {object} options
 * @param {HTMLElement} options.parent
 * @param {AbortSignal} options.signal Stops the reading.
 * @param {(most: number) => Promise<Api.List<T>>} options.read
 * @param {(item: T) => HTMLElement} options.row
 * @param {(more: boolean) => string} options.empty What to say if there are no items, though there may be `more`.
 * @param {number} [options.most] How many to show at first.
 * @param {string} [options.failure] What to say before an error.
 * @returns {() => Promise<void>} Reads the list again.
 */
export function pagedList({ parent, signal, read, row, empty, most = 5, failure = "" }) {
  const onclick = () => {
    most += 25;
    reload();
  };
  const reload = repeating(signal, async () => {
    try {
      const { items, more } = await read(most);
      fill(
        parent,
        items.length
          ? h("ul", { className: "rows" }, ...items.map(row))
          : h("p", { className: "empty" }, empty(more)),
        more && h("button", { className: "quiet", key: "more", onclick }, "Show more"),
      );
      return POLL_MS;
    } catch (error) {
      // A caller with fewer rights is not a fault.
      fill(
        parent,
        h("p", { className: isFinal(error) ? "empty" : "problem" }, `${failure} ${explain(error)}`.trim()),
      );
      return isFinal(error) ? undefined : RETRY_MS;
    }
  });
  fill(parent, h("p", { className: "empty" }, "Loading…"));
  return reload;
}
