// Lists what became of the user's reminders, and sends again what went wrong.

import { fill, h, say, setText } from "../page/dom.js";
import { pagedList } from "../page/paged-list.js";
import { explain } from "../page/refusal.js";
import { call } from "../service/api.js";
import { hasFailed, standingOf } from "../service/deliveries.js";
import * as format from "../time/format.js";
import { fate, gaps, plan, statusBadge } from "./delivery-words.js";

/** @import { Page } from "../page/dom.js" */
/** @import { DeliveryLog } from "../service/deliveries.js" */
/** @import { User } from "../service/user.js" */

/** @param {Page} page @param {User} user @param {DeliveryLog} log */
export function showDeliveries(page, user, log) {
  const [date, undelivered] = [page.field("deliveries-date"), page.field("undelivered")];
  const currentGaps = () => (log.webhooks ? gaps(log.webhooks, user.state?.timelines ?? []) : []);

  /** @param {Api.Delivery} delivery */
  function isWanted({ status, at, plannedAt }) {
    const dates = [at, plannedAt ?? at]
      .map(Date.parse)
      .map((it) => format.isoDate(user.zone.asOf(it).wall(it)));
    return !(undelivered.checked && status === "delivered") && (!date.value || dates.includes(date.value));
  }

  function whyEmpty() {
    if (log.rows.length === 0 && currentGaps().length > 0) return currentGaps().join(" ");
    const planned = date.value && ` that was planned for ${format.date(Date.parse(date.value))}`;
    const none = undelivered.checked
      ? `Nothing${planned} is on record as not delivered.`
      : `Nothing${planned} is on record.`;
    return `${none} What a clock has not reached, or was set past, has no row. Old rows are removed.`;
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
  date.oninput = undelivered.oninput = () => log.webhooks && redraw();
  page.byId("deliveries-further").onclick = () => log.readFurtherBack();

  log.onRead(() => {
    redraw();
    const failed = log.rows.filter(hasFailed);
    setText(page.byId("failures"), failed.length > 0 ? `${failed.length.toLocaleString("en")} failed` : "");
    page.byId("retry-choice").hidden = !failed.some(canBeRetried);
    if (failed.length === 0) page.byId("deliveries-status").querySelector(".problem")?.remove();
    const notes = log.rows.length > 0 ? currentGaps() : [];
    fill(page.byId("deliveries-gaps"), notes.join(" "));
    page.byId("deliveries-cut").hidden = !log.hasMore;
  });
  page.byId("failures").onclick = () => {
    [date.value, undelivered.checked] = ["", true];
    redraw();
  };
  page.byId("retry").onclick = () => retry(page.byId("deliveries-status"), user, log);
}

/** @param {Api.Delivery} delivery */
const canBeRetried = (delivery) => hasFailed(delivery) && delivery.reason !== "closed";

/** One webhook's refusal does not keep the others from being asked. @param {HTMLElement} status @param {User} user @param {DeliveryLog} log */
async function retry(status, user, log) {
  // With a long log, one may have failures further back than has been read.
  const enabled = (log.webhooks?.items ?? []).filter(({ disabled }) => !disabled).map(({ name }) => name);
  const names = new Set([...log.rows.filter(canBeRetried).map(({ webhook }) => webhook), ...enabled]);
  let count = 0;
  const problems = [];
  for (const name of names) {
    try {
      /** @type {{deliveries: number}} */
      const reply = await call(`v1/webhooks/${name}/retry`, { method: "POST", body: { userId: user.id } });
      count += reply.deliveries;
    } catch (error) {
      problems.push(`${name}: ${explain(error)}`);
    }
  }
  const asked = `Asked for ${format.count(count, "delivery", "deliveries")} to be sent again.`;
  say(status, problems.length > 0 ? "problem" : "hint", [asked, ...problems].join("\n"));
  log.reload();
}

/** @param {Api.Delivery} delivery @param {User} user */
function row(delivery, { state, zone }) {
  const { refType, day, webhook } = delivery;
  const timeline = state?.timelines.find((it) => it.refType === refType);
  const source = [h("bdi", {}, timeline?.title || refType), day ? ` · day ${day}` : "", ` · to ${webhook}`];
  return h(
    "li",
    {},
    h(
      "div",
      {},
      statusBadge(standingOf(delivery)),
      h("bdi", {}, format.deliveryName(delivery)),
      h("p", { className: "hint" }, ...source),
    ),
    h("p", {}, plan(delivery, zone).filter(Boolean).join(" ")),
    h("p", {}, fate(delivery, zone).filter(Boolean).join(" ")),
  );
}
