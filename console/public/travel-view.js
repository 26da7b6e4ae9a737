// Wires the travel buttons and fields, and says what each move did.

import { detailOf } from "./api.js";
import { byId, field, fill, h, onSubmit, setText } from "./dom.js";
import * as format from "./format.js";
import { Travel } from "./travel.js";

/** @import { User } from "./user.js" */

const NAMES_SHOWN = 6;
const LABELS = { to: "Date and time", day: "Programme day", reason: "Reason" };

/**
 * @param {User} user
 * @returns {(when: string) => void} Travels to an instant, as the date field does.
 */
export function showTravel(user) {
  const outcome = byId("outcome");
  const programme = field("day-timeline");
  let queue = Promise.resolve();
  let rateBeforeFreeze = 1;

  /**
   * Moves queue up rather than disable their buttons, which would drop focus and quick clicks.
   * @param {(travel: Travel) => Promise<Api.Advanced | string>} action Gives a jump, or what to say.
   */
  function move(action) {
    const travel = new Travel(user.path, field("reason").value.trim());
    queue = queue.then(async () => {
      try {
        const result = await action(travel);
        await user.refresh();
        const lines = typeof result === "string" ? [result] : await describe(user, travel, result);
        if (!user.closed) fill(outcome, ...lines.map((line) => h("p", {}, line)));
      } catch (error) {
        if (user.closed) return;
        fill(outcome, h("p", { className: "problem" }, detailOf(error, LABELS)));
        outcome.scrollIntoView({ block: "nearest" });
      }
    });
  }

  /** @param {string} when */
  const travelTo = (when) => move((travel) => travel.advance({ to: when }));

  for (const button of byId("steps").querySelectorAll("button")) {
    const by = button.value;
    button.onclick = () => move((travel) => (by ? travel.advance({ by }) : travel.toNextEntry()));
  }
  byId("freeze").onclick = () =>
    move(async (travel) => {
      const rate = user.state?.clock.reply.rate ?? 1;
      const next = rate === 0 ? rateBeforeFreeze : 0;
      await travel.setRate(next);
      rateBeforeFreeze = rate || 1;
      if (next === 0) return "The clock is frozen.";
      return `The clock is running again, at ${next === 1 ? "real speed" : `×${next}`}.`;
    });
  byId("reset").onclick = () =>
    move(async (travel) => {
      await travel.reset();
      return "Back on real time.";
    });
  onSubmit("time-form", () => travelTo(field("time-value").value));
  onSubmit("day-form", () => {
    const target = { timeline: programme.value, day: field("day-value").valueAsNumber };
    move((travel) => travel.advance(target));
  });

  field("reason").value = "";
  fill(
    outcome,
    h("p", { className: "hint" }, "Move the clock, or click an entry on a timeline to go there."),
  );
  user.on("change", ({ clock, programmes }) => {
    setText(byId("freeze"), clock.reply.rate === 0 ? "Resume" : "Freeze");
    byId("day-form").hidden = programmes.length === 0;
    byId("day-choice").hidden = programmes.length < 2;
    const choices = programmes.map(({ timeline }) => [timeline.refType, format.timelineName(timeline)]);
    if (programme.dataset.choices === JSON.stringify(choices)) return;
    programme.dataset.choices = JSON.stringify(choices);
    const chosen = programme.value;
    fill(
      programme,
      ...choices.map(([value, name]) => h("option", { value, selected: value === chosen }, name)),
    );
  });

  return travelTo;
}

/** @param {User} user @param {Travel} travel @param {Api.Advanced} jump */
async function describe({ state }, travel, jump) {
  const to = Date.parse(jump.to);
  const distance = to - Date.parse(jump.from);
  const place = format.dateTime(state?.zone.wall(to) ?? to);
  if (distance === 0) return [`Already at ${place}.`];
  const moved = `Moved ${distance < 0 ? "back" : "forward"} ${format.span(distance)}, to ${place}.`;
  try {
    const { items, more } = await travel.passed(jump);
    const verb = distance < 0 ? "Went back over" : "Passed";
    if (items.length === 0) return [moved, `${verb} no entries.`];
    const total = format.count(items.length, "entry", "entries");
    return [moved, `${verb} ${more ? `more than ${total}, starting with` : total}: ${namesOf(items)}`];
  } catch (error) {
    // The clock did move, so this must not read as a failed move.
    return [moved, `What it passed could not be read: ${detailOf(error)}`];
  }
}

/** Counts repeats, so that a daily entry does not crowd out the rest. @param {Api.Due[]} entries */
function namesOf(entries) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const name of entries.map(format.entryName)) times.set(name, (times.get(name) ?? 0) + 1);
  const names = [...times].map(([name, n]) => (n > 1 ? `${name} ×${n}` : name));
  const shown = names.slice(0, NAMES_SHOWN).join(", ");
  return names.length > NAMES_SHOWN ? `${shown} and others` : shown;
}
