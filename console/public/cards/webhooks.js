// Shows an admin how each webhook is doing, and whose reminders have failed.

import { badge, h } from "../page/dom.js";
import { pagedList } from "../page/paged-list.js";
import { sentence } from "../page/refusal.js";
import { userLink } from "../page/route.js";
import { call, list } from "../service/api.js";
import { LOSSES } from "../service/deliveries.js";
import * as format from "../time/format.js";
import { cause } from "./delivery-words.js";

/** @import { Page } from "../page/dom.js" */

/** A service has no more. */
const MOST_WEBHOOKS = 32;
/** How far back each log is read, for each user on show. */
const ROWS_FOR_A_USER = 50;

/** @returns {Promise<string[]>} */
async function webhookNames() {
  /** @type {Api.List<{name: string}>} */
  const { items } = await list("v1/webhooks", MOST_WEBHOOKS);
  return items.map(({ name }) => name);
}

/** @param {Page} page @param {AbortSignal} signal */
export function showWebhooks(page, signal) {
  pagedList({
    parent: page.byId("webhooks-list"),
    signal,
    async read() {
      const items = [];
      // One at a time, since each counts a day's rows.
      for (const name of await webhookNames()) {
        items.push({ name, .../** @type {Api.Health} */ (await call(`v1/webhooks/${name}/health`)) });
      }
      return { items, more: false };
    },
    row: healthRow,
    empty: () => "No webhook is set up, so nothing is sent.",
  })();
  pagedList({
    parent: page.byId("failed-list"),
    signal,
    read: readFailures,
    row: failureRow,
    empty: (more) =>
      more ? "None is among the newest rows, which are still waiting." : "No failure is on record.",
  })();
}

/** @param {Api.Health} health @returns {[status: Api.Delivery["status"], words: string]} */
function standing({ disabled, backingOff, lastErrorAt, lastSuccessAt, last24Hours }) {
  if (disabled) return ["failed", "Turned off"];
  if (backingOff) return ["failed", "Receiver down"];
  if (lastErrorAt && lastErrorAt > (lastSuccessAt ?? "")) return ["failed", "Failing"];
  if (last24Hours.some(({ status, reason = "" }) => status === "failed" || LOSSES.includes(reason))) {
    return ["pending", "Some failed"];
  }
  return lastSuccessAt ? ["delivered", "Delivering"] : ["skipped", "Not called yet"];
}

/** @param {Api.Health & {name: string}} health */
function healthRow(health) {
  const { name, pending, oldestPendingSeconds, last24Hours, lastSuccessAt, lastErrorAt, lastError } = health;
  const settled = last24Hours.filter(({ status }) => status !== "pending");
  const counts = [...Map.groupBy(settled, ({ status }) => status)].map(([status, parts]) => {
    const total = parts.reduce((sum, { count }) => sum + count, 0);
    return `${format.number(total)} ${format.STATUS_WORDS[status].toLowerCase()}`;
  });
  const facts = [
    `In 24 hours: ${counts.join(", ") || "none finished"}.`,
    pending > 0 &&
      `${format.number(pending)} waiting for a first try or a retry, the oldest for ${format.span((oldestPendingSeconds ?? 0) * 1000)}.`,
    lastSuccessAt && `Last delivered on ${format.inUtc(Date.parse(lastSuccessAt))}.`,
    lastErrorAt && sentence(`last error on ${format.inUtc(Date.parse(lastErrorAt))}: ${lastError}`),
  ];
  return h(
    "li",
    {},
    badge(...standing(health)),
    name,
    ...facts.map((fact) => fact && h("p", { className: "hint" }, fact)),
  );
}

/** Each user's failures, newest first. @param {number} most @returns {Promise<Api.List<Api.Delivery[]>>} */
async function readFailures(most) {
  const queries = [
    { status: "failed" },
    { status: "pending" },
    ...LOSSES.map((reason) => ({ status: "skipped", reason })),
  ];
  /** @type {Api.List<Api.Delivery>[]} */
  const found = [];
  for (const name of await webhookNames()) {
    for (const query of queries)
      found.push(await list(`v1/webhooks/${name}/deliveries`, most * ROWS_FOR_A_USER, query));
  }
  const failures = found.flatMap(({ items }) => items.filter(({ lastError }) => lastError));
  failures.sort((a, b) => Date.parse(b.reachedAt) - Date.parse(a.reachedAt));
  const users = [...Map.groupBy(failures, ({ userId }) => userId).values()];
  return { items: users.slice(0, most), more: users.length > most || found.some(({ more }) => more) };
}

/** @param {Api.Delivery[]} failures One user's. */
function failureRow([last, ...others]) {
  if (!last) return h("li");
  const what = `“${format.deliveryName(last)}” to ${last.webhook}, on ${format.inUtc(Date.parse(last.reachedAt))}`;
  return h(
    "li",
    {},
    userLink(last.userId),
    h("p", { className: "hint" }, `${what}${others.length > 0 ? ", and earlier ones" : ""}. ${cause(last)}`),
  );
}
