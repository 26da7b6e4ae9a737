// Disables what the caller may not do to the open user, and says why.

import { Problem } from "../service/api.js";
import { setText } from "./dom.js";
import { explain } from "./refusal.js";

/** @import { Page } from "./dom.js" */

/** Empty if it is allowed. @param {Api.Right} right @param {string} what Such as `move this clock`. */
export const whyNot = ({ detail }, what) =>
  detail ? explain(new Problem(detail)).replace("do this", what) : "";

/**
 * Each element with `data-right` needs that right. One that has `data-what` too says why it is refused.
 * @param {Page} page
 * @param {Api.Rights} rights
 */
export function restrict(page, rights) {
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (page.root.querySelectorAll("[data-right]"))) {
    const [right, what] = [
      rights[/** @type {keyof Api.Rights} */ (element.dataset.right)],
      element.dataset.what,
    ];
    if (what) setText(element, whyNot(right, what));
    else element.toggleAttribute("disabled", !right.allowed);
  }
}
