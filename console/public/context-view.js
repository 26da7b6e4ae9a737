// Edits the user's context. Only edited fields are sent, and live updates fill only the others.

import { callContext, detailOf, Problem } from "./api.js";
import { byId, field, fill, h, onSubmit, setText } from "./dom.js";
import { mergePatch, parseExactly } from "./json.js";

/** @import { User } from "./user.js" */

const LABELS = {
  timeZone: "Time zone",
  locale: "Locale",
  dayStart: "Day starts at",
  weekStart: "Week starts on",
  hourCycle: "Hour cycle",
  metadata: "Metadata",
};
const FIELDS = /** @type {(keyof typeof LABELS)[]} */ (Object.keys(LABELS));

/** @param {User} user */
export function showContext(user) {
  /** @type {Record<string, string>} What each field held before any edit. */
  const before = {};
  /** @param {string} name */
  const edited = (name) => field(name).value !== before[name];

  /** @param {Api.Context | null} context @param {(name: string) => boolean} replace */
  function load(context, replace) {
    const texts = textsOf(context);
    for (const name of FIELDS.filter(replace)) {
      before[name] = texts[name];
      if (edited(name)) field(name).value = texts[name];
    }
    byId("no-context").hidden = context !== null;
  }

  function undo() {
    load(user.state?.context ?? null, () => true);
    report("");
  }

  /** @param {string} name */
  function change(name) {
    const text = field(name).value.trim();
    if (name !== "metadata") return text || null;
    try {
      return mergePatch(parseExactly(before.metadata || "{}"), parseExactly(text || "{}"));
    } catch (error) {
      throw new Problem(`metadata: ${detailOf(error)}`, 0, name);
    }
  }

  onSubmit("context-form", async () => {
    const sent = new Map(FIELDS.map((name) => [String(name), field(name).value]));
    const names = FIELDS.filter(edited);
    if (names.length === 0) return report("Nothing to save.");
    try {
      const body = Object.fromEntries(names.map((name) => [name, change(name)]));
      const saved = await callContext(user.path, { method: "PATCH", body });
      if (user.closed) return;
      load(saved, (name) => field(name).value === sent.get(name));
      report("Saved.");
      user.refresh();
    } catch (error) {
      if (!user.closed) report("", error);
    }
  });
  byId("context-undo").onclick = undo;
  byId("context-form").oninput = () => setText(byId("context-status"), "");
  fill(byId("zones"), ...Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })));

  undo();
  user.on("change", ({ context }) => load(context, (name) => !edited(name)));
}

/** @param {string} status @param {unknown} [error] */
function report(status, error) {
  setText(byId("context-status"), status);
  setText(byId("context-problem"), error ? detailOf(error, LABELS) : "");
  const faulty = error instanceof Problem ? error.field : undefined;
  for (const name of FIELDS) field(name).ariaInvalid = String(name === faulty);
}

/** @param {Api.Context | null} context */
function textsOf(context) {
  const metadata = JSON.stringify(context?.metadata ?? {}, null, 2);
  return {
    timeZone: context?.timeZone ?? "",
    locale: context?.locale ?? "",
    dayStart: context?.dayStart ?? "",
    weekStart: context?.weekStart ?? "monday",
    hourCycle: context?.hourCycle ?? "",
    metadata: metadata === "{}" ? "" : metadata,
  };
}
