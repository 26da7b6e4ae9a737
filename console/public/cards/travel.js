// Wires the travel buttons and fields.

import { fill, h, setText } from "../page/dom.js";
import { call, callForText } from "../service/api.js";
import { nextEntry } from "../service/travel.js";
import * as format from "../time/format.js";
import { readTypedTime } from "../time/typed-time.js";
import { Moves } from "./moves.js";

/** @import { Page } from "../page/dom.js" */
/** @import { State, User } from "../service/user.js" */
/** @import { Action, Outcome } from "./outcome.js" */

/**
 * @param {Page} page
 * @param {User} user
 * @param {Outcome} outcome
 * @returns {(instant: number) => void} Travels there.
 */
export function showTravel(page, user, outcome) {
  const moves = new Moves(user);
  const programme = page.field("day-timeline");

  /** @param {string} name @param {(state: State) => object | Promise<object>} target @param {HTMLFormElement} [form] */
  const move = (name, target, form) =>
    outcome.run(moves.action(name, target, page.field("deliver").value), form);
  /** @param {object} target @param {HTMLFormElement} [form] */
  const moveTo = (target, form) => move(JSON.stringify(target), () => target, form);

  for (const button of page.byId("steps").querySelectorAll("button")) {
    const by = button.value;
    button.onclick = () => (by ? moveTo({ by }) : move("next", ({ zone }) => nextEntry(user.path, zone)));
  }
  page.onSubmit("time-form", (form) => {
    const typed = page.field("time-value").value;
    move(typed, ({ clock, zone }) => ({ to: readTypedTime(typed, zone.wall(clock.now)) }), form);
  });
  page.onSubmit("day-form", (form) => {
    const time = page.field("day-time").value.trim() || undefined;
    moveTo({ timeline: programme.value, day: page.field("day-value").valueAsNumber, time }, form);
  });
  wireSettings(page, user, outcome);

  user.on("change", ({ clock, programmes }) => {
    setText(page.byId("time-zone"), `in ${clock.reply.timeZone}`);
    page.byId("day-form").hidden = programmes.length === 0;
    page.byId("day-choice").hidden = programmes.length < 2;
    const chosen = programme.value;
    const options = programmes.map(({ timeline }) =>
      h(
        "option",
        { value: timeline.refType, selected: timeline.refType === chosen },
        format.timelineName(timeline),
      ),
    );
    fill(programme, ...options);
  });

  return (instant) => moveTo({ to: new Date(instant).toISOString() });
}

/**
 * Speed, expiry and reset. No button toggles, so a second press or another tester's cannot turn it round.
 * @param {Page} page
 * @param {User} user
 * @param {Outcome} outcome
 */
function wireSettings(page, user, outcome) {
  let runningRate = 1;
  user.on("change", ({ offset: { rate, version } }) => {
    runningRate = version === 0 ? 1 : rate || runningRate;
    page.byId("freeze").classList.toggle("is-needless", rate === 0);
    page.byId("resume").classList.toggle("is-needless", rate !== 0);
  });

  /** @param {object} body @param {string} reason @returns {Promise<Api.Offset>} */
  const patch = (body, reason) => call(`${user.path}/offset`, { method: "PATCH", query: { reason }, body });

  /** @param {number} rate @returns {Action} */
  const setRate = (rate) => async (reason) => {
    await patch({ rate }, reason);
    const line = rate === 0 ? "The clock is frozen." : `The clock is running, at ${format.rate(rate)}.`;
    return { lines: [line], isSo: ({ offset }) => offset.rate === rate };
  };

  page.byId("freeze").onclick = () => outcome.run(setRate(0));
  page.byId("resume").onclick = () =>
    outcome.run(async (reason, state) => {
      /** @type {Api.Offset} */
      const { rate } = await call(`${user.path}/offset`);
      if (rate === 0) return setRate(runningRate)(reason, state);
      return {
        lines: [`The clock is running, at ${format.rate(rate)}.`],
        isSo: ({ offset }) => offset.rate === rate,
      };
    });
  page.byId("reset").onclick = () =>
    outcome.run(async (reason) => {
      await callForText(`${user.path}/offset`, { method: "DELETE", query: { reason } });
      return { lines: ["Back on real time."], isSo: ({ clock }) => !clock.isOffRealTime };
    });
  page.onSubmit("rate-form", (form) => outcome.run(setRate(page.field("rate").valueAsNumber), form));
  page.onSubmit("expiry-form", (form) => {
    const [window = "", seconds] = page.field("expiry").value.split("=");
    const expiry = window ? { maxSeconds: null, idleSeconds: null, [window]: Number(seconds) } : null;
    outcome.run(async (reason, { zone }) => {
      const { expiresAt } = await patch({ expiry }, reason);
      const end = expiresAt && zone.dateTime(Date.parse(expiresAt));
      const line = end ? `The clock returns to real time on ${end}.` : "The clock stays until it is reset.";
      return { lines: [line], isSo: ({ offset }) => offset.expiresAt === expiresAt };
    }, form);
  });
}
