// Shows the user's clock beside real time, with its marks, who shares it, and a date that differs from it.

import { badge, fill, firstClickOnly, setText } from "../page/dom.js";
import { userLink } from "../page/route.js";
import { call, callContext } from "../service/api.js";
import { repeating } from "../service/tasks.js";
import * as format from "../time/format.js";

/** @import { Page } from "../page/dom.js" */
/** @import { State, User } from "../service/user.js" */
/** @import { Outcome } from "./outcome.js" */

/** @param {Page} page @param {User} user @param {Outcome} outcome */
export function showClock(page, user, outcome) {
  setText(page.byId("clock-user"), user.id);
  user.on("tick", (state) => tick(page, state));
  user.on("change", ({ clock: { reply } }) => {
    const offset = /[+-][\d:]+$/.exec(reply.local)?.[0] ?? "+00:00";
    setText(page.byId("clock-zone"), reply.timeZone === "UTC" ? "UTC" : `${reply.timeZone} · UTC${offset}`);
    setText(page.byId("clock-note"), dateNote(reply));
    page.byId("correct-choice").hidden = !reply.dateHeld;
  });
  user.on(
    "change",
    repeating(user.signal, () => showSharers(page, user)),
  );
  page.byId("correct-zone").onclick = firstClickOnly(() =>
    outcome.run(
      async (reason) => {
        const query = { correction: "true", reason };
        await callContext(user.path, { method: "PATCH", query, body: {} });
        return { lines: ["The earlier setting is forgotten, and the date is no longer held."] };
      },
      { box: "today-status" },
    ),
  );
}

/** @param {Api.Now} now */
function dateNote({ date, dateHeld, local }) {
  const day = format.date(Date.parse(date));
  if (dateHeld)
    return `The date is held at ${day}, which it had reached before the zone or day start changed.`;
  return date === local.slice(0, 10)
    ? ""
    : `For this user it is still ${day}: their day has not rolled over.`;
}

/** @param {Page} page @param {State} state */
function tick(page, { clock, zone, offset }) {
  const [wall, real] = [zone.wall(clock.now), zone.wall(clock.real)];
  setText(page.byId("clock-time"), format.seconds(wall));
  setText(page.byId("clock-date"), format.longDate(wall));
  setText(page.byId("real-time"), format.seconds(real));
  setText(page.byId("real-date"), format.date(real));

  const { rate } = clock.reply;
  const left = offset.expiresAt ? Math.max(0, Date.parse(offset.expiresAt) - clock.real) : null;
  fill(
    page.byId("clock-marks"),
    clock.isOffRealTime ? badge("shifted", format.shift(clock.shift)) : badge("real", "On real time"),
    rate !== 1 && badge("speed", format.speed(rate)),
    left !== null && badge("expiry", `Expires in ${format.span(left)}`),
  );
  page.byId("clock").classList.toggle("off", clock.isOffRealTime);
}

/** @param {Page} page @param {User} user @returns {Promise<undefined>} */
async function showSharers(page, user) {
  const name = user.state?.offset.clock;
  if (!name) return void fill(page.byId("sharers"));
  /** @type {{userIds: string[]}} Not every key that reads a user may read who else is on their clock. */
  const { userIds } = await call(`v1/clocks/${name}`).catch(() => ({ userIds: [] }));
  const others = userIds.filter((id) => id !== user.id);
  const links = others.flatMap((id, index) => [index === 0 ? " with " : ", ", userLink(id)]);
  fill(page.byId("sharers"), `Shares the clock “${name}”`, ...links, ". A move here moves everyone on it.");
}
