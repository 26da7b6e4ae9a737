// Lists what became of the user's reminders, and sends again what went wrong.

import { badge, fill, firstClickOnly, h, say, setText } from "../page/dom.js";
import { pagedList } from "../page/paged-list.js";
import { explain } from "../page/refusal.js";
import { call } from "../service/api.js";
import { FIRST_ROWS, hasFailed, LOSSES, shownStatus } from "../service/deliveries.js";
import * as format from "../time/format.js";
import { pauseOn } from "../time/programme.js";
import { fate, gaps, plan } from "./delivery-words.js";

/** @import { Page } from "../page/dom.js" */
/** @import { DeliveryLog } from "../service/deliveries.js" */
/** @import { User } from "../service/user.js" */

const NO_ROW = "What a clock has not reached, or was set past, has no row. Old rows are removed.";

/** @param {Page} page @param {User} user @param {DeliveryLog} log */
export function showDeliveries(page, user, log) {
  const [date, undelivered] = [page.field("deliveries-date"), page.field("undelivered")];
  const currentGaps = () => (log.webhooks ? gaps(log.webhooks, user.state?.timelines ?? []) : []);

  /** @param {Api.Delivery} delivery */
  function isWanted({ status, at, plannedAt, date: own }) {
    if (undelivered.checked && status === "delivered") return false;
    if (!date.value || own === date.value) return true;
    const instants = [at, plannedAt ?? at].map(Date.parse);
    return instants.some((it) => format.isoDate(user.zone.asOf(it).wall(it)) === date.value);
  }

  function whyEmpty() {
    if (log.rows.length === 0 && currentGaps().length > 0) return currentGaps().join(" ");
    const planned = date.value && ` that was planned for ${format.date(Date.parse(date.value))}`;
    const where = log.hasMore ? "among the rows read so far" : "on record";
    const none = `Nothing${planned} is ${where}${undelivered.checked ? " as not delivered" : ""}.`;
    const paused = (user.state?.timelines ?? []).filter(
      (timeline) => date.value && pauseOn(timeline, date.value),
    );
    const why = paused.map((timeline) => `“${format.timelineName(timeline)}” is paused on that date.`);
    return [none, ...(why.length > 0 ? why : log.hasMore ? [] : [NO_ROW])].join(" ");
  }

  const redraw = pagedList({
    parent: page.byId("deliveries-list"),
    signal: user.signal,
    async read(most) {
      if (log.problem) throw log.problem;
      const wanted = log.rows.filter(isWanted);
      return { items: wanted.slice(0, most), more: wanted.length > most };
    },
    row: (delivery) => row(delivery, user),
    empty: whyEmpty,
    failure: "The deliveries could not be read.",
  });
  // Until the log has been read, the list would seem to be empty.
  date.oninput = undelivered.oninput = () => log.webhooks && redraw();
  page.byId("deliveries-further").onclick = () => log.readFurtherBack();

  log.onRead(() => {
    redraw();
    const failed = log.rows.filter(hasFailed);
    const lost = log.rows.filter(
      ({ status, reason = "" }) => status === "skipped" && LOSSES.includes(reason),
    );
    const counts = Object.entries({ failed, "given up on": lost }).filter(([, rows]) => rows.length > 0);
    setText(
      page.byId("failures"),
      counts.map(([what, rows]) => `${format.number(rows.length)} ${what}`).join(", "),
    );
    page.byId("retry-choice").hidden = toRetry(log).size === 0;
    if (failed.length === 0) page.byId("deliveries-status").querySelector(".problem")?.remove();
    const notes = log.rows.length > 0 ? currentGaps() : [];
    fill(page.byId("deliveries-gaps"), notes.join(" "));
    page.byId("deliveries-cut").hidden = !log.hasMore;
  });
  page.byId("failures").onclick = () => {
    [date.value, undelivered.checked] = ["", true];
    redraw();
  };
  let isRetrying = false;
  page.byId("retry").onclick = firstClickOnly(async () => {
    if (isRetrying) return;
    isRetrying = true;
    await retry(page.byId("deliveries-status"), user, log);
    isRetrying = false;
  });
}

/** The webhooks that may have something to send again. No other is asked, since a retry also ends a webhook's backing off. @param {DeliveryLog} log */
function toRetry({ rows, hasMore, webhooks }) {
  const names = new Set(
    rows.filter((row) => hasFailed(row) && row.reason !== "closed").map(({ webhook }) => webhook),
  );
  const mayHaveUnread = hasMore && rows.filter(hasFailed).length >= FIRST_ROWS;
  for (const { name, disabled } of webhooks?.items ?? []) {
    if (disabled) names.delete(name);
    else if (mayHaveUnread) names.add(name);
  }
  return names;
}

/** One webhook's refusal does not keep the others from being asked. @param {HTMLElement} status @param {User} user @param {DeliveryLog} log */
async function retry(status, user, log) {
  let count = 0;
  const problems = [];
  for (const name of toRetry(log)) {
    try {
      /** @type {{deliveries: number}} */
      const reply = await call(`v1/webhooks/${name}/retry`, { method: "POST", body: { userId: user.id } });
      count += reply.deliveries;
    } catch (error) {
      problems.push(`${name}: ${explain(error)}`);
    }
  }
  const asked = `Asked for ${format.count(count, "delivery", "deliveries")} to be sent again.`;
  say(
    status,
    problems.length > 0 ? "problem" : "hint",
    [...(count > 0 || problems.length === 0 ? [asked] : []), ...problems].join("\n"),
  );
  log.reload();
}

/** @param {Api.Delivery} delivery @param {User} user */
function row(delivery, { state, zone }) {
  const { refType, day, date, webhook } = delivery;
  const status = shownStatus(delivery);
  const timeline = state?.timelines.find((it) => it.refType === refType);
  const source = [
    h("bdi", {}, timeline?.title || refType),
    day ? ` · day ${day}${date ? ` (${format.dayAndMonth(Date.parse(date))})` : ""}` : "",
    ` · to ${webhook}`,
  ];
  return h(
    "li",
    {},
    h(
      "div",
      {},
      badge(status, format.STATUS_WORDS[status]),
      h("bdi", {}, format.deliveryName(delivery)),
      h("p", { className: "hint" }, ...source),
    ),
    h("p", {}, plan(delivery, zone).filter(Boolean).join(" ")),
    h("p", {}, fate(delivery, zone).filter(Boolean).join(" ")),
  );
}
