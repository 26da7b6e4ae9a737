// Lists what webhooks were sent for the user, and sends again what went wrong.

import { h, say } from "../page/dom.js";
import { pagedList } from "../page/paged-list.js";
import { explain } from "../page/refusal.js";
import { call, list } from "../service/api.js";
import * as format from "../time/format.js";

/** @import { Page } from "../page/dom.js" */
/** @import { User } from "../service/user.js" */
/** @import { Zone } from "../time/zone.js" */

const STATUS_WORDS = { pending: "Waiting", delivered: "Delivered", failed: "Failed", skipped: "Skipped" };

/** @param {Page} page @param {User} user */
export function showDeliveries(page, user) {
  const status = page.byId("deliveries-status");
  /** @type {Set<string>} The webhooks that have a delivery to try again. */
  let failing = new Set();

  /** @param {number} most */
  async function read(most) {
    /** @type {Api.List<Api.Delivery>} */
    const found = await list(`${user.path}/deliveries`, most);
    const failed = found.items.filter(
      ({ status, lastError }) => status === "failed" || (status === "pending" && lastError),
    );
    failing = new Set(failed.map(({ webhook }) => webhook));
    page.byId("deliveries").hidden = found.items.length === 0;
    page.byId("retry").hidden = failing.size === 0;
    if (failing.size === 0) status.querySelector(".problem")?.remove();
    return found;
  }

  const reload = pagedList({
    parent: page.byId("deliveries-list"),
    signal: user.signal,
    read,
    row: (delivery) => row(delivery, user.zone),
    empty: () => "",
    isChanging: ({ status }) => status === "pending",
  });
  user.on("change", reload);

  page.byId("retry").onclick = async () => {
    try {
      let count = 0;
      for (const webhook of failing) {
        /** @type {{deliveries: number}} */
        const reply = await call(`v1/webhooks/${webhook}/retry`, {
          method: "POST",
          body: { userId: user.id },
        });
        count += reply.deliveries;
      }
      say(status, "hint", `Asked for ${format.count(count, "delivery", "deliveries")} to be sent again.`);
      reload();
    } catch (error) {
      say(status, "problem", explain(error));
    }
  };
}

/** @param {Api.Delivery} delivery @param {Zone} zone */
function row(delivery, zone) {
  const { status, at, day, webhook, attempts, lastError, retryAt } = delivery;
  const facts = [day && `Day ${day}`, zone.dateTime(Date.parse(at)), `to ${webhook}`];
  const trouble = [
    status !== "delivered" && lastError && explain(lastError),
    attempts > 1 && `Tried ${attempts} times.`,
    retryAt && `Next try at ${format.seconds(zone.wall(Date.parse(retryAt)))}, real time.`,
  ];
  return h(
    "li",
    {},
    h("span", { className: `badge is-${status}` }, STATUS_WORDS[status]),
    h("bdi", {}, format.deliveryName(delivery)),
    h("p", { className: "hint" }, facts.filter(Boolean).join(" · ")),
    h("p", { className: "hint" }, trouble.filter(Boolean).join(" ")),
  );
}
