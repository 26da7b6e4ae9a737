// Makes each jump of the clock an action, and words what it passed and delivered.

import { explain } from "../page/refusal.js";
import { isOutage, statusOf } from "../service/api.js";
import { Advance } from "../service/travel.js";
import * as format from "../time/format.js";

/** @import { State, User } from "../service/user.js" */
/** @import { Action, Report } from "./outcome.js" */

const NAMES_SHOWN = 6;

export class Moves {
  #user;
  /** @type {{name: string, advance: Advance} | undefined} The last move, if no reply said how it ended. */
  #unconfirmed;

  /** @param {User} user */
  constructor(user) {
    this.#user = user;
  }

  /**
   * Every jump is an advance, since only that keeps the rate and the expiry.
   * @param {string} name Equal for two presses that ask for the same.
   * @param {(state: State) => object | Promise<object>} target
   * @param {string} deliver
   * @returns {Action}
   */
  action(name, target, deliver) {
    return async (reason, state) => {
      if (this.#unconfirmed?.name === name) return this.#send(name, this.#unconfirmed.advance, state);
      const body = { ...(await target(state)), deliver, ...(reason && { reason }) };
      return this.#send(name, new Advance(this.#user.path, body, Math.floor(state.clock.real)), state);
    };
  }

  /** @param {string} name @param {Advance} advance @param {State} state @returns {Promise<Report>} */
  async #send(name, advance, state) {
    const isRepeat = this.#unconfirmed?.advance === advance;
    const askedAt = state.clock.real;
    this.#unconfirmed = undefined;
    /** @type {Action} */
    const action = (_, state) => this.#send(name, advance, state);
    try {
      const jump = await advance.send();
      const wasMade = isRepeat && Date.parse(jump.updatedAt) < askedAt;
      const lines = [movedLine(jump, state), ...(await orApology(passedLines(advance, jump)))];
      return { lines: wasMade ? ["The earlier press had got through.", ...lines] : lines };
    } catch (error) {
      if (statusOf(error) === 424) {
        return {
          error,
          lines: await orApology(stoppedLines(advance)),
          offer: { label: "Try again and go on", action },
        };
      }
      if (!isOutage(error)) throw error;
      this.#unconfirmed = { name, advance };
      const lines = ["The move may have been made. Asking for it again will not make it twice."];
      return { error, lines, offer: { label: "Try again", action } };
    }
  }
}

/** @param {Api.Advanced} jump @param {State} state */
function movedLine(jump, { zone }) {
  const to = Date.parse(jump.to);
  const distance = to - Date.parse(jump.from);
  if (distance === 0) return `Already at ${zone.dateTime(to)}.`;
  return `Moved ${distance < 0 ? "back" : "forward"} ${format.span(distance)}, to ${zone.dateTime(to)}.`;
}

/** @param {Advance} advance @param {Api.Advanced} jump */
async function passedLines(advance, jump) {
  if (jump.from === jump.to) return [];
  const { items, more } = await advance.passed(jump);
  const verb = jump.to < jump.from ? "Went back over" : "Passed";
  const total = format.count(items.length, "entry", "entries");
  const names = namesOf(items.map(format.entryName));
  const passed = names
    ? `${verb} ${more ? `more than ${total}, starting with` : total}: ${names}`
    : `${verb} no entries.`;
  if (!jump.deliveries) return [passed];
  if (advance.body.deliver !== "step")
    return [passed, `Queued ${format.count(jump.deliveries, "delivery", "deliveries")}.`];

  const own = await advance.deliveries();
  const delivered = namesOf(own.map(format.deliveryName));
  const count = jump.deliveries.toLocaleString("en");
  const line = jump.clock
    ? `Delivered ${count} on this shared clock. For this user: ${delivered || "none"}`
    : `Delivered ${count}${own.length < jump.deliveries ? ", ending with" : ""}: ${delivered}`;
  return delivered === names ? [line] : [passed, line];
}

/** @param {Advance} advance One that a delivery stopped. */
async function stoppedLines(advance) {
  const deliveries = await advance.deliveries();
  /** @param {string} words @param {boolean} isDelivered */
  const line = (words, isDelivered) => {
    const some = deliveries.filter(({ status }) => (status === "delivered") === isDelivered);
    return some.length > 0 ? [`${words}: ${namesOf(some.map(format.deliveryName))}`] : [];
  };
  return [...line("Delivered", true), ...line("Stopped at", false)];
}

/** The clock did move, so a failed read must not look like a failed move. @param {Promise<string[]>} lines */
const orApology = (lines) => lines.catch((error) => [`What it passed could not be read. ${explain(error)}`]);

/** Counts repeats, so that a daily entry does not crowd out the rest. @param {string[]} all */
function namesOf(all) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const name of all) times.set(name, (times.get(name) ?? 0) + 1);
  const names = [...times].map(([name, n]) => (n > 1 ? `${name} ×${n}` : name));
  const shown = names.slice(0, NAMES_SHOWN).join(", ");
  return names.length > NAMES_SHOWN ? `${shown} and others` : shown;
}
