// Edits the user's context. Only edited fields are sent, and live updates fill only the others.

import { fill, h, say } from "../page/dom.js";
import { explain, fieldAtFault, inField } from "../page/refusal.js";
import { callContext } from "../service/api.js";
import { mergePatch, parseExactly } from "../service/json.js";
import { readTypedTimeOfDay } from "../time/typed-time.js";
import { readTimes, TimesField } from "./times-field.js";

/** @import { Page } from "../page/dom.js" */
/** @import { User } from "../service/user.js" */
/** @typedef {keyof ReturnType<typeof textsOf>} Name */

const FIELDS = /** @type {Name[]} */ (Object.keys(textsOf(null)));
/** @type {Name[]} */
const CORRECTABLE = ["timeZone", "dayStart", "times"];

/** @param {Page} page @param {User} user */
export function showContext(page, user) {
  const status = page.byId("context-status");
  const isCorrection = page.field("correction");
  const times = new TimesField(page);
  /** @param {Name} name */
  const field = (name) => (name === "times" ? times : page.field(name));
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
      if (field(name).value !== stored[name]) field(name).value = stored[name];
    }
    page.byId("no-context").hidden = context !== null;
    offerCorrection();
  }

  function offerCorrection() {
    const isOffered = stored.timeZone !== "" && CORRECTABLE.some((name) => edited.has(name));
    page.byId("correction-choice").hidden = !isOffered;
    isCorrection.checked &&= isOffered;
  }

  function clearStatus() {
    status.replaceChildren();
    for (const name of FIELDS) page.byId(name).ariaInvalid = null;
  }

  /** @param {Name} name */
  function change(name) {
    const text = field(name).value;
    if (name === "dayStart") return readTypedTimeOfDay(text) || null;
    if (name !== "metadata" && name !== "times") return text.trim() || null;
    const read =
      name === "times" ? readTimes : (/** @type {string} */ json) => parseExactly(json.trim() || "{}");
    // Patching from what was edited keeps others' changes to other keys, unless the edit is to undo those.
    return mergePatch(read(text === before[name] ? stored[name] : before[name]), read(text));
  }

  page.onSubmit("context-form", async (form) => {
    clearStatus();
    const sent = new Map([...edited].map((name) => [name, field(name).value]));
    if (sent.size === 0) return say(status, "hint", "Nothing to save.");
    try {
      const body = Object.fromEntries([...edited].map((name) => [name, inField(name, () => change(name))]));
      const query = { correction: String(isCorrection.checked) };
      fill(status, h("p", { className: "hint" }, "Saving…"));
      const saved = await callContext(user.path, { method: "PATCH", query, body });
      for (const [name, text] of sent) {
        before[name] = textsOf(saved)[name];
        if (field(name).value === text) edited.delete(name);
        else edited.add(name);
      }
      load(saved);
      await user.refresh();
      say(status, "hint", edited.size > 0 ? "Saved, except for what you have typed since." : "Saved.");
    } catch (error) {
      fieldAtFault(error, form)?.setAttribute("aria-invalid", "true");
      say(status, "problem", explain(error, { form }));
    }
  });
  for (const name of FIELDS) {
    field(name).oninput = () => {
      if (field(name).value === stored[name]) edited.delete(name);
      else edited.add(name);
      if (!edited.has(name)) before[name] = stored[name];
      clearStatus();
      offerCorrection();
    };
  }
  page.byId("context-undo").onclick = () => {
    edited.clear();
    times.value = stored.times;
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
    times: JSON.stringify(Object.entries(context?.times ?? {})),
    metadata: metadata === "{}" ? "" : metadata,
  };
}
