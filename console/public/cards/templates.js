// Lists who is on which day of a template.

import { fill, h } from "../page/dom.js";
import { keepForBack } from "../page/kept.js";
import { pagedList } from "../page/paged-list.js";
import { templateInUrl, userLink } from "../page/route.js";
import { list } from "../service/api.js";
import { dayWords, endWords } from "../time/programme.js";

/** @import { Page } from "../page/dom.js" */

/** @param {Page} page @param {AbortSignal} signal */
export function showTemplates(page, signal) {
  const [template, status, day] = [
    page.field("template"),
    page.field("template-status"),
    page.field("template-day"),
  ];

  async function readTemplates() {
    /** @type {Api.List<{name: string, title: string | null}>} */
    const { items } = await list("v1/templates", Number.POSITIVE_INFINITY);
    const chosen = template.value || (history.state?.[template.id] ?? templateInUrl());
    const options = items.map(({ name, title }) =>
      h("option", { value: name }, title ? `${title} (${name})` : name),
    );
    fill(template, ...options);
    if (items.some(({ name }) => name === chosen)) template.value = chosen;
    page.byId("template-filters").hidden = items.length === 0;
  }

  const reload = pagedList({
    parent: page.byId("templates-list"),
    signal,
    most: 10,
    async read(most) {
      await readTemplates();
      if (!template.value || !day.validity.valid) return { items: [], more: false };
      return list(`v1/templates/${template.value}/users`, most, { status: status.value, day: day.value });
    },
    row,
    empty() {
      if (!template.value) return "No template is stored.";
      return status.value || day.value ? "Nobody on this template matches." : "Nobody is on this template.";
    },
  });
  for (const field of [template, status, day]) keepForBack(field, reload);
  reload();
}

/** @param {Api.TemplateUser} user */
function row(user) {
  const standing = `${dayWords(user)}${user.status === "paused" ? ", paused" : ""}`;
  const facts = [standing, endWords(user), `edition ${user.edition}`];
  return h("li", {}, userLink(user.userId), h("p", { className: "hint" }, facts.join(" · ")));
}
