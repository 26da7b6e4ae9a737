// Keeps the open user's id in the URL's fragment, so that a link or a reload returns to them.

import { h } from "./dom.js";

/** @param {string} userId */
export const linkTo = (userId) => `#user=${encodeURIComponent(userId)}`;

/** @param {string} id */
export const userLink = (id) => h("a", { href: linkTo(id), key: `user ${id}`, dir: "auto" }, id);

/** Empty if there is none. A `+` is a plus sign, as it is in the API's paths. */
export function userInUrl() {
  return new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("user") ?? "";
}
