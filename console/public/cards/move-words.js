// Says how far a move went, and what it passed and delivered.

import { explain } from "../page/refusal.js";
import { shownStatus } from "../service/deliveries.js";
import * as format from "../time/format.js";

/** @import { Advance } from "../service/travel.js" */
/** @import { Zone } from "../time/zone.js" */

const NAMES_SHOWN = 6;
const VERBS = {
  delivered: ["Delivered", "to"],
  pending: ["Still to deliver", "to"],
  failed: ["Failed to deliver", "to"],
  skipped: ["Skipped", "for"],
};

/** @param {Advance} advance @param {Api.Advanced} jump @param {Zone} zone */
export async function describeMove(advance, jump, zone) {
  const to = Date.parse(jump.to);
  const distance = to - Date.parse(jump.from);
  if (distance === 0) return [`Already at ${zone.dateTime(to)}.`];
  const moved = `Moved ${distance < 0 ? "back" : "forward"} ${format.span(distance)}, to ${zone.dateTime(to)}.`;
  try {
    return [moved, ...(await passedLines(advance, jump))];
  } catch (error) {
    // The clock did move, so this must not read as a failed move.
    return [moved, `What it passed could not be read. ${explain(error)}`];
  }
}

/** @param {Advance} advance @param {Api.Advanced} jump */
async function passedLines(advance, jump) {
  const { items, more } = await advance.passed(jump);
  const verb = jump.to < jump.from ? "Went back over" : "Passed";
  const total = format.count(items.length, "entry", "entries");
  const names = namesOf(items.map(format.entryName));
  const passed = `${verb} ${names ? `${more ? `more than ${total}, starting with` : total}: ${names}` : "no entries."}`;
  if (advance.body.deliver === "none" && names && jump.to > jump.from)
    return [passed, "Nothing was sent, as chosen under “More”."];
  if (!jump.deliveries) return [passed];
  const count = format.count(jump.deliveries, "delivery", "deliveries");
  if (advance.body.deliver !== "step") return [passed, `Queued ${count}.`];

  const own = await advance.deliveries();
  const lines = deliveryLines(own);
  if (own.filter(({ status }) => status !== "skipped").length < jump.deliveries)
    lines.push(`${count} in all${jump.clock ? ", on this shared clock" : ""}.`);
  return names && lines[0]?.endsWith(`: ${names}`) ? lines : [passed, ...lines];
}

/** A line for each webhook and status. @param {Api.Delivery[]} deliveries */
export function deliveryLines(deliveries) {
  const webhooks = [...new Set(deliveries.map(({ webhook }) => webhook))].sort();
  return Object.entries(VERBS).flatMap(([status, [verb, preposition]]) =>
    webhooks.flatMap((name) => {
      const some = deliveries.filter((it) => it.webhook === name && shownStatus(it) === status);
      const words = `${verb} ${format.number(some.length)} ${preposition} ${name}`;
      return some.length > 0 ? [`${words}: ${namesOf(some.map(format.deliveryName))}`] : [];
    }),
  );
}

/** Counts repeats, so that a daily entry does not crowd out the rest. @param {string[]} all */
export function namesOf(all) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const name of all) times.set(name, (times.get(name) ?? 0) + 1);
  const names = [...times].map(([name, n]) => (n > 1 ? `${name} ×${n}` : name));
  const shown = names.slice(0, NAMES_SHOWN).join(", ");
  return names.length > NAMES_SHOWN ? `${shown} and others` : shown;
}
