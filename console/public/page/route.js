// Keeps the open user or template in the URL's fragment, so that a link or a reload returns to them.

import { h } from "./dom.js";

/** @param {string} userId */
export const linkTo = (userId) => `#user=${encodeURIComponent(userId)}`;

/** @param {string} id */
export const userLink = (id) => h("a", { href: linkTo(id), key: `user ${id}`, dir: "auto" }, id);

/** @param {string} name */
export const templateLink = (name) => h("a", { href: `#template=${name}` }, name);

/** Empty if there is none. A `+` is a plus sign, as it is in the API's paths. @param {string} name */
const inUrl = (name) => new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get(name) ?? "";

export const userInUrl = () => inUrl("user");
export const templateInUrl = () => inUrl("template");
