// Draws what one timeline has in the window, and loads it again when either changes.

import { fill, h, replace } from "../page/dom.js";
import { explain } from "../page/refusal.js";
import { rove } from "../page/roving.js";
import { isOutage } from "../service/api.js";
import { RETRY_MS, repeating } from "../service/tasks.js";
import * as format from "../time/format.js";
import { hasWindow, whenOf } from "../time/occurrence.js";
import { programmeSpans } from "../time/programme.js";
import { fraction, place } from "./axis.js";
import { readContents } from "./contents.js";
import { EntryList } from "./entry-list.js";
import { drawMark, layOut } from "./marks.js";

/** @import { DeliveryLog } from "../service/deliveries.js" */
/** @import { State, User } from "../service/user.js" */
/** @import { Occurrence } from "../time/occurrence.js" */
/** @import { Span } from "../time/programme.js" */
/** @import { Contents } from "./contents.js" */
/** @typedef {{timeline: Api.Timeline, state: State, window: Span, width: number}} View */
/** @typedef {Record<"travelTo" | "lookAt", (instant: number) => void>} Commands Move the clock; move the window. */

const BATCH = 1000;

export class Lane {
  #title = h("h3");
  #track = h("div", { className: "track", role: "toolbar" });
  #hands = { real: h("div", { className: "hand real" }), now: h("div", { className: "hand" }) };
  #note = h("div", { className: "wrap note" });
  #removed = new AbortController();

  #log;
  #view;
  #commands;
  #list;
  #load;
  #batch = { most: BATCH, order: "asc" };
  /** @type {Contents | undefined} */
  #contents;
  /** @type {unknown} */
  #problem;
  /** What the lane was last updated for: its window, its entries and its looks. */
  #signatures = { window: "", entries: "", looks: "" };
  /** @type {{element: HTMLElement, members: Occurrence[]}[]} */
  #marks = [];
  /** @type {{key: string, order: string} | undefined} An occurrence to go to, and the order that loads it first. */
  #wanted;

  /** @param {User} user @param {DeliveryLog} log @param {View} view @param {Commands} commands */
  constructor(user, log, view, commands) {
    this.#log = log;
    this.#view = view;
    this.#commands = commands;
    this.#list = new EntryList(commands.travelTo);
    this.element = h(
      "div",
      { className: "lane", role: "group" },
      this.#title,
      this.#track,
      this.#note,
      this.#list.element,
    );
    const path = `${user.path}/timelines/${view.timeline.refType}/entries`;
    this.#load = repeating(AbortSignal.any([user.signal, this.#removed.signal]), () => this.#read(path));
  }

  remove() {
    this.#removed.abort();
    this.element.remove();
  }

  /** @param {View} view */
  update(view) {
    const { timeline, window, state, width } = view;
    const old = this.#signatures;
    this.#view = view;
    this.#signatures = {
      window: [window.from, window.to].join(),
      // Schedules and all-day entries move with the zone. A clock that goes back forgets earlier zones.
      entries: [
        timeline.version,
        state.context?.version,
        timeline.hasSchedule && state.offset.version,
      ].join(),
      looks: [width, state.rights.travel.allowed, JSON.stringify(programmeSpans(timeline, state))].join(),
    };
    const isElsewhere = old.window !== this.#signatures.window;
    if (isElsewhere) {
      [this.#contents, this.#problem] = [undefined, undefined];
      this.#batch = { most: BATCH, order: this.#wanted?.order ?? "asc" };
    }
    if (isElsewhere || old.entries !== this.#signatures.entries) this.#load();
    // A redraw between a press and its release would swallow the click, so none is made in vain.
    if (this.#markStatuses() || isElsewhere || old.looks !== this.#signatures.looks) this.#draw();
  }

  /** Gives each occurrence that the clock has reached its status in the log. Returns whether any has changed. */
  #markStatuses() {
    const { timeline, state } = this.#view;
    let hasChanged = false;
    for (const occurrence of this.#contents?.occurrences ?? []) {
      const { entry } = occurrence;
      const status =
        Date.parse(entry.at) <= state.clock.now ? this.#log.fateOf(timeline.refType, entry) : undefined;
      hasChanged ||= status !== occurrence.status;
      occurrence.status = status;
    }
    return hasChanged;
  }

  /** Writes only what has changed by a pixel, so that a page left alone has nothing to lay out. */
  tick() {
    const { state, window, width } = this.#view;
    for (const name of /** @type {const} */ (["now", "real"])) {
      const [hand, at] = [this.#hands[name], fraction(window, state.clock[name])];
      const left = at < 0 || at > 1 ? "" : `${Math.round(at * width)}px`;
      if (hand.style.left !== left) hand.style.left = left;
      hand.toggleAttribute("hidden", left === "");
    }
    for (const { element, members } of this.#marks) {
      element.classList.toggle("past", (members.at(-1)?.destination ?? 0) <= state.clock.now);
    }
  }

  /** @param {string} path */
  async #read(path) {
    const [{ window, state }, asked] = [this.#view, this.#signatures.window];
    let [contents, problem] = /** @type {[Contents | undefined, unknown]} */ ([undefined, undefined]);
    try {
      contents = await readContents(path, window, state.zone, this.#batch);
    } catch (error) {
      problem = error;
    }
    if (asked !== this.#signatures.window) return;
    [this.#contents, this.#problem] = [contents, problem];
    this.#markStatuses();
    this.#draw();
    for (const { element, members } of this.#marks) {
      const wanted = members.filter(({ key }) => key === this.#wanted?.key);
      if (wanted.length > 0 && members.length > 1) this.#list.pick(wanted);
      else if (wanted.length > 0) element.focus();
    }
    this.#wanted = undefined;
    return isOutage(problem) ? RETRY_MS : undefined;
  }

  #draw() {
    const { timeline, state } = this.#view;
    const { occurrences = [], unloaded } = this.#contents ?? {};
    const name = format.timelineName(timeline);
    const isLoading = !this.#contents && !this.#problem;
    this.element.ariaLabel = name;
    this.element.ariaBusy = String(isLoading);
    this.#track.ariaLabel = `${name} on the time axis`;
    fill(this.#title, h("bdi", {}, name), " ", timeline.title && h("code", {}, timeline.refType));
    this.#drawTrack(occurrences, unloaded);
    const total = format.count(occurrences.length, "entry", "entries");
    const part = unloaded ? `The ${this.#batch.order === "asc" ? "first" : "last"} ` : "";
    this.#list.update(name, isLoading ? "Loading…" : `${part}${total} in view`, occurrences, state);
    this.#list.element.hidden = Boolean(this.#problem);
    this.#drawNote(total);
    this.tick();
  }

  /** @param {Occurrence[]} occurrences @param {Span} [unloaded] */
  #drawTrack(occurrences, unloaded) {
    const { timeline, state, window, width } = this.#view;
    const spans = programmeSpans(timeline, state);
    /** @param {string} className @param {string} title @param {Span} span */
    const band = (className, title, { from, to }) => place(h("div", { className, title }), window, from, to);
    this.#marks = layOut(occurrences, window, width).map((mark) => {
      const { first, members } = mark;
      const element = drawMark(mark, state.zone, width);
      if (members.length === 1 && !state.rights.travel.allowed) element.ariaDisabled = "true";
      element.onclick = () =>
        members.length === 1 ? this.#commands.travelTo(first.destination) : this.#list.pick(members);
      return { element, members };
    });
    rove(
      this.#track,
      spans && band("band", "Programme", spans.whole),
      ...(spans?.pauses ?? []).map((pause) => band("band pause", "Paused", pause)),
      unloaded && band("unloaded", "Not loaded", unloaded),
      ...occurrences.map(
        ({ entry, from, to }) =>
          to !== null &&
          (hasWindow(entry) ? band("window", "Window", { from, to }) : band("length", "", { from, to })),
      ),
      ...this.#marks.map(({ element }) => element),
      this.#hands.real,
      this.#hands.now,
    );
  }

  /** @param {string} total */
  #drawNote(total) {
    const { unloaded, earlier, later } = this.#contents ?? {};
    const { zone } = this.#view.state;
    const load = () => {
      if (unloaded) this.#batch.most += BATCH;
      this.element.ariaBusy = "true";
      this.#load();
    };
    /** @param {string} side @param {Occurrence} occurrence */
    const nearest = (side, occurrence) => {
      const onclick = () => {
        this.#wanted = { key: occurrence.key, order: side === "earlier" ? "desc" : "asc" };
        this.#commands.lookAt(occurrence.from);
      };
      const words = `Nearest ${side}: ${format.entryName(occurrence.entry)}, ${whenOf(occurrence, zone)}`;
      return h("button", { className: "quiet", key: side, onclick }, words);
    };
    replace(
      this.#note,
      Boolean(this.#problem) && h("p", { className: "problem", role: "alert" }, explain(this.#problem)),
      Boolean(this.#problem) && h("button", { key: "retry", onclick: load }, "Try again"),
      unloaded && h("p", {}, `This span has more than ${total}. The striped part is not loaded.`),
      unloaded && h("button", { key: "load", onclick: load }, "Load more"),
      earlier && nearest("earlier", earlier),
      later && nearest("later", later),
    );
  }
}
