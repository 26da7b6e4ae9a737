// Edits a user's own times as rows of a name and a time, and looks to the form like one field.

import { h, replace } from "../page/dom.js";
import { readTypedTimeOfDay } from "../time/typed-time.js";

/** @import { Page } from "../page/dom.js" */

export class TimesField {
  /** @type {(() => void) | null} */
  oninput = null;
  #rows;

  /** @param {Page} page */
  constructor(page) {
    this.#rows = page.byId("times-rows");
    this.#rows.oninput = () => this.oninput?.();
    page.byId("times-add").onclick = () =>
      this.#rows.appendChild(this.#row("", "")).querySelector("input")?.focus();
  }

  /** The rows that are not blank, as a JSON list of pairs. */
  get value() {
    const rows = [...this.#rows.children].map((row) =>
      [...row.querySelectorAll("input")].map(({ value }) => value),
    );
    return JSON.stringify(rows.filter((texts) => texts.join("").trim()));
  }

  set value(text) {
    /** @type {[string, string][]} */
    const rows = JSON.parse(text);
    replace(this.#rows, ...rows.map(([name, time]) => this.#row(name, time)));
  }

  /** @param {string} name @param {string} time */
  #row(name, time) {
    const plain = { autocomplete: /** @type {const} */ ("off"), autocapitalize: "off", spellcheck: false };
    const onclick = () => {
      replace(this.#rows, ...[...this.#rows.children].filter((other) => other !== row));
      this.oninput?.();
    };
    const row = h(
      "div",
      { className: "row" },
      h("input", {
        ...plain,
        key: `name ${name}`,
        value: name,
        ariaLabel: "Name of the time",
        placeholder: "wake",
      }),
      h("input", {
        ...plain,
        key: `time ${name}`,
        value: time,
        ariaLabel: `Time of ${name || "day"}`,
        placeholder: "06:30",
      }),
      h(
        "button",
        { type: "button", className: "quiet", ariaLabel: `Remove ${name}`.trim(), onclick },
        "Remove",
      ),
    );
    return row;
  }
}

/** The times that a field's value stands for, as the API takes them. @param {string} value */
export function readTimes(value) {
  /** @type {[string, string][]} */
  const rows = JSON.parse(value);
  const times = new Map();
  for (const [typed, time] of rows) {
    const name = typed.trim().toLowerCase();
    if (!name || !time.trim()) throw new Error(`\`${name || time}\` needs a ${name ? "time" : "name"}`);
    if (times.has(name)) throw new Error(`\`${name}\` is there twice`);
    times.set(name, readTypedTimeOfDay(time));
  }
  return Object.fromEntries(times);
}
