// Wires the buttons and fields that make the clock jump.

import { fill, h, setText } from "../page/dom.js";
import { inField } from "../page/refusal.js";
import { nextEntry } from "../service/travel.js";
import * as format from "../time/format.js";
import { readTypedTime, readTypedTimeOfDay } from "../time/typed-time.js";
import { Moves } from "./moves.js";

/** @import { Page } from "../page/dom.js" */
/** @import { DeliveryLog } from "../service/deliveries.js" */
/** @import { State, User } from "../service/user.js" */
/** @import { Outcome } from "./outcome.js" */

const STEPPING = "If a webhook is set, the clock stands still at each reminder until your app answers.";

/**
 * @param {Page} page
 * @param {User} user
 * @param {DeliveryLog} log
 * @param {Outcome} outcome
 * @returns {(instant: number) => void} Travels there.
 */
export function showTravel(page, user, log, outcome) {
  const moves = new Moves(page, user, log, outcome);
  const programme = page.field("day-timeline");

  /** @param {string} name @param {(state: State) => object | Promise<object>} target @param {HTMLFormElement} [form] */
  function move(name, target, form) {
    const deliver = page.field("deliver").value;
    outcome.run(moves.action(`${deliver} ${name}`, target, deliver), {
      form,
      slowBecause: deliver === "step" ? STEPPING : "",
    });
  }
  /** @param {object} target */
  const moveTo = (target) => move(JSON.stringify(target), () => target);

  for (const button of page.byId("steps").querySelectorAll("button")) {
    const by = button.value;
    button.onclick = () => (by ? moveTo({ by }) : move("next", ({ zone }) => nextEntry(user.path, zone)));
  }
  page.byId("reset").onclick = () => outcome.run(moves.reset);
  page.onSubmit("time-form", (form) => {
    const typed = page.field("time-value").value;
    move(
      typed,
      ({ clock, zone, context }) => ({
        to: inField("to", () => readTypedTime(typed, zone.wall(clock.now), context?.dayStart)),
      }),
      form,
    );
  });
  page.onSubmit("day-form", (form) => {
    const [timeline, day, typed] = [
      programme.value,
      page.field("day-value").valueAsNumber,
      page.field("day-time").value,
    ];
    const target = () => ({
      timeline,
      day,
      time: inField("time", () => readTypedTimeOfDay(typed)) || undefined,
    });
    move(`${timeline} ${day} ${typed}`, target, form);
  });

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

  return (instant) => {
    if (user.state?.rights.travel.allowed) moveTo({ to: new Date(instant).toISOString() });
  };
}
