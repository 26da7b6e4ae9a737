// Pauses and resumes a programme. What would skip a reminder, or bring one again, is asked first.

import { call, list } from "../service/api.js";
import * as format from "../time/format.js";
import { hasWindow } from "../time/occurrence.js";
import { openPause, pauseOn } from "../time/programme.js";
import { namesOf } from "./move-words.js";

/** @import { DeliveryLog } from "../service/deliveries.js" */
/** @import { User } from "../service/user.js" */
/** @import { Action } from "./outcome.js" */

/** @param {User} user @param {DeliveryLog} log @param {Api.Timeline} timeline */
export function pauseActions(user, log, timeline) {
  const [path, name] = [`${user.path}/timelines/${timeline.refType}`, format.timelineName(timeline)];
  /** @type {(verb: string, body: object, reason: string) => Promise<Api.Timeline>} */
  const post = (verb, body, reason) => call(`${path}/${verb}`, { method: "POST", query: { reason }, body });

  /** The items of today's programme day whose time has come. A paused today counts as if it were resumed. */
  async function itemsSoFar() {
    /** @type {[Api.Day, Api.Now, Api.List<Api.Entry>, void]} */
    const [{ dayIndex, status }, { now }, { items }] = await Promise.all([
      call(`${path}/day`),
      call(`${user.path}/now`),
      list(`${path}/entries`, Number.POSITIVE_INFINITY, {
        from: "now-P2D",
        through: "now",
        ifResumed: "true",
      }),
      log.reload(),
    ]);
    const day = status === "paused" ? dayIndex + 1 : dayIndex;
    return { day, now: Date.parse(now), items: items.filter((item) => item.day === day) };
  }

  /** @param {Api.Entry[]} items */
  const named = (items) =>
    namesOf(
      items.map((it) => `${format.entryName(it)} (${format.minutes(user.zone.wall(Date.parse(it.at)))})`),
    );
  /** @param {Api.Entry} item */
  const wasSent = (item) => log.fateOf(timeline.refType, item) === "delivered";

  /** @param {"today" | "tomorrow"} from @returns {Action} */
  const pauseFrom =
    (from) =>
    async (reason, { clock }) => {
      const paused = await post("pause", { from }, reason);
      const start = format.date(Date.parse(openPause(paused)?.from ?? ""));
      return {
        lines: [`${name} is paused from ${start} until it is resumed.`],
        offers: pauseOn(paused, clock.reply.date) ? [] : [{ label: "Pause today too", action: pauseToday }],
      };
    };

  /** @type {Action} */
  const pauseToday = async (reason, state) => {
    const { day, items } = await itemsSoFar();
    // A monthly item keeps its dates.
    const again = items.filter((item) => !item.untilNext);
    if (again.length === 0) return pauseFrom("today")(reason, state);
    const [sent, unsent] = [again.filter(wasSent), again.filter((item) => !wasSent(item))];
    return {
      isQuestion: true,
      lines: [
        `Pausing today gives day ${day} back, so its reminders come again after the pause.`,
        ...(sent.length > 0 ? [`Sent already today, and would be sent again: ${named(sent)}.`] : []),
        ...(unsent.length > 0 ? [`Past already today, and would come again: ${named(unsent)}.`] : []),
      ],
      offers: [
        { label: "Pause from tomorrow", action: pauseFrom("tomorrow") },
        { label: "Pause today anyway", action: pauseFrom("today") },
      ],
    };
  };

  /** @param {"today" | "tomorrow"} on @param {string} line @returns {Action} */
  const resumeOn = (on, line) => async (reason) => {
    await post("resume", { on, keepLater: true }, reason);
    return { lines: [line] };
  };
  const resumeToday = resumeOn("today", `${name} is resumed.`);

  /** @type {Action} */
  const resume = async (reason, state) => {
    const { day, now, items } = await itemsSoFar();
    const missed = items.filter((item) => !wasSent(item));
    if (missed.length === 0) return resumeToday(reason, state);
    /** @param {Api.Entry} item */
    const isOpen = (item) =>
      hasWindow(item) ? now < Date.parse(item.until ?? "") : now - Date.parse(item.at) <= format.MINUTE;
    const [open, closed] = [missed.filter(isOpen), missed.filter((item) => !isOpen(item))];
    return {
      isQuestion: true,
      lines: [
        `Resuming today makes it day ${day}, though part of it has gone.`,
        ...(closed.length > 0 ? [`Would be skipped: ${named(closed)}.`] : []),
        ...(open.length > 0 ? [`Still open, and would be sent now: ${named(open)}.`] : []),
      ],
      offers: [
        {
          label: "Resume tomorrow",
          action: resumeOn("tomorrow", `${name} goes on tomorrow, with day ${day}.`),
        },
        { label: "Resume today anyway", action: resumeToday },
      ],
    };
  };

  /** Resuming on a date that is not paused removes the later open pause, and nothing else. @param {Api.Day} day @returns {Action} */
  const callOff =
    ({ date }) =>
    async (reason) => {
      await post("resume", { on: date }, reason);
      return { lines: [`The pause of ${name} is called off.`] };
    };

  return { pause: pauseFrom("tomorrow"), resume, callOff };
}
