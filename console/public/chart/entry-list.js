// The list under a lane. It has rows only while it is open, and keeps its place when they change.

import { badge, h, setText } from "../page/dom.js";
import { rove } from "../page/roving.js";
import * as format from "../time/format.js";
import { whenOf } from "../time/occurrence.js";

/** @import { Occurrence } from "../time/occurrence.js" */
/** @import { State } from "../service/user.js" */

export class EntryList {
  #summary = h("summary");
  #rows = h("div", { className: "entries", role: "toolbar", ariaOrientation: "vertical" });
  element = h("details", {}, this.#summary, this.#rows);

  #travelTo;
  /** @type {Set<string>} The keys of the rows that a numbered mark has picked out. */
  #picked = new Set();
  /** @type {(() => HTMLElement[]) | undefined} Makes the rows, unless they are on show already. */
  #undrawn;

  /** @param {(instant: number) => void} travelTo */
  constructor(travelTo) {
    this.#travelTo = travelTo;
    this.element.ontoggle = () => this.#draw();
    this.element.onkeydown = ({ key }) => {
      if (key !== "Escape") return;
      this.element.open = false;
      this.#summary.focus();
    };
  }

  /** @param {string} name The timeline's. @param {string} summary @param {Occurrence[]} occurrences @param {State} state */
  update(name, summary, occurrences, state) {
    this.#rows.ariaLabel = `${name} as a list`;
    setText(this.#summary, summary);
    this.#undrawn = () => occurrences.map((occurrence) => this.#row(occurrence, state));
    this.#draw();
  }

  /** Opens the list at these. @param {Occurrence[]} occurrences */
  pick(occurrences) {
    this.#picked = new Set(occurrences.map(({ key }) => key));
    this.element.open = true;
    this.#draw();
    const picked = this.#buttons().filter((row) =>
      row.classList.toggle("picked", this.#picked.has(row.dataset.key ?? "")),
    );
    this.#rows.scrollTop = picked[0]?.offsetTop ?? 0;
    picked[0]?.focus();
  }

  #draw() {
    if (!this.element.open || !this.#undrawn) return;
    const { scrollTop } = this.#rows;
    const top = this.#buttons().find((row) => row.offsetTop >= scrollTop);
    const gap = (top?.offsetTop ?? 0) - scrollTop;
    rove(this.#rows, ...this.#undrawn());
    this.#undrawn = undefined;
    const twin = scrollTop > 0 && this.#buttons().find((row) => row.dataset.key === top?.dataset.key);
    this.#rows.scrollTop = twin ? twin.offsetTop - gap : scrollTop;
  }

  #buttons() {
    return [...this.#rows.querySelectorAll("button")];
  }

  /** @param {Occurrence} occurrence @param {State} state */
  #row(occurrence, { zone, rights }) {
    const { entry, key, destination, status } = occurrence;
    const ariaDisabled = rights.travel.allowed ? null : "true";
    return h(
      "button",
      {
        key,
        ariaDisabled,
        className: this.#picked.has(key) ? "picked" : "",
        onclick: () => this.#travelTo(destination),
      },
      h("span", { className: "hint" }, whenOf(occurrence, zone)),
      h("bdi", {}, format.entryName(entry)),
      Boolean(entry.day) && h("span", { className: "hint" }, `day ${entry.day}`),
      entry.recurrenceId && h("span", { className: "hint" }, "repeats"),
      status && badge(status, format.STATUS_WORDS[status]),
    );
  }
}
