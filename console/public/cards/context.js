// Edits the user's context. Only edited fields are sent, and live updates fill only the others.

import { fill, h, say } from "../page/dom.js";
import { explain, fieldAtFault } from "../page/refusal.js";
import { callContext, Problem } from "../service/api.js";
import { mergePatch, parseExactly } from "../service/json.js";
import { readTypedTimeOfDay } from "../time/typed-time.js";

/** @import { Page } from "../page/dom.js" */
/** @import { User } from "../service/user.js" */
/** @typedef {keyof ReturnType<typeof textsOf>} Name */

const FIELDS = /** @type {Name[]} */ (Object.keys(textsOf(null)));

/** @param {Page} page @param {User} user */
export function showContext(page, user) {
  const status = page.byId("context-status");
  const isCorrection = page.field("correction");
  /** What the service last said. */
  let stored = textsOf(null);
  /** What each field held before it was edited, which the service may have changed since. */
  const before = textsOf(null);
  /** @type {Set<Name>} */
  const edited = new Set();

  /** @param {Api.Context | null} context */
  function load(context) {
    const texts = textsOf(context);
    if (JSON.stringify(texts) !== JSON.stringify(stored)) clearStatus();
    stored = texts;
    for (const name of FIELDS.filter((name) => !edited.has(name))) {
      before[name] = stored[name];
      if (page.field(name).value !== stored[name]) page.field(name).value = stored[name];
    }
    page.byId("no-context").hidden = context !== null;
    offerCorrection();
  }

  function offerCorrection() {
    const isOffered = stored.timeZone !== "" && (edited.has("timeZone") || edited.has("dayStart"));
    page.byId("correction-choice").hidden = !isOffered;
    isCorrection.checked &&= isOffered;
  }

  function clearStatus() {
    status.replaceChildren();
    for (const name of FIELDS) page.field(name).ariaInvalid = null;
  }

  /** @param {Name} name */
  function change(name) {
    const text = page.field(name).value;
    if (name === "dayStart") return readTypedTimeOfDay(text) || null;
    if (name !== "metadata") return text.trim() || null;
    try {
      // Patching from what was edited keeps others' changes to other keys, unless the edit is to undo those.
      const base = text === before.metadata ? stored.metadata : before.metadata;
      return mergePatch(parseExactly(base || "{}"), parseExactly(text.trim() || "{}"));
    } catch (error) {
      throw new Problem(`metadata: ${error instanceof Error ? error.message : error}`, { field: name });
    }
  }

  page.onSubmit("context-form", async (form) => {
    clearStatus();
    const sent = new Map([...edited].map((name) => [name, page.field(name).value]));
    if (sent.size === 0) return say(status, "hint", "Nothing to save.");
    try {
      const body = Object.fromEntries([...edited].map((name) => [name, change(name)]));
      const query = { correction: String(isCorrection.checked) };
      say(status, "hint", "Saving…");
      const saved = await callContext(user.path, { method: "PATCH", query, body });
      for (const [name, text] of sent) if (page.field(name).value === text) edited.delete(name);
      load(saved);
      await user.refresh();
      say(status, "hint", "Saved.");
    } catch (error) {
      fieldAtFault(error, form)?.setAttribute("aria-invalid", "true");
      say(status, "problem", explain(error, { form }));
    }
  });
  for (const name of FIELDS) {
    page.field(name).oninput = () => {
      if (page.field(name).value === stored[name]) edited.delete(name);
      else edited.add(name);
      if (!edited.has(name)) before[name] = stored[name];
      clearStatus();
      offerCorrection();
    };
  }
  page.byId("context-undo").onclick = () => {
    edited.clear();
    clearStatus();
    load(user.state?.context ?? null);
  };
  fill(page.byId("zones"), ...Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })));
  user.on("change", ({ context }) => load(context));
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
