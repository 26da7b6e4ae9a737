// Copies the user to another id.

import { h, say, setText } from "../page/dom.js";
import { explain } from "../page/refusal.js";
import { whyNot } from "../page/rights.js";
import { userLink } from "../page/route.js";
import { call, callForText, Problem, statusOf, userPath } from "../service/api.js";

/** @import { Page } from "../page/dom.js" */
/** @import { User } from "../service/user.js" */

/** A whole user can be 32 MiB. */
const TIMEOUT_MS = 120_000;

/** @param {Page} page @param {User} user */
export function showCopying(page, user) {
  const status = page.byId("copy-status");
  let isCopying = false;

  /** @param {string} id @param {boolean} mayReplace */
  async function copy(id, mayReplace) {
    if (isCopying) return;
    isCopying = true;
    say(status, "hint", "Copying…");
    try {
      if (id === user.id) throw new Problem("That is this user. Type another id");
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      // As text, so that no number in the app's data is rounded on the way.
      const body = await callForText(user.path, { signal });
      const headers = mayReplace ? undefined : { "If-None-Match": "*" };
      /** @type {{offset: Api.Offset | null}} */
      const { offset } = await call(userPath(id), {
        method: "PUT",
        query: { reason: `copy of ${user.id}` },
        headers,
        body,
        signal,
      });
      const end = offset?.expiresAt && user.zone.dateTime(Date.parse(offset.expiresAt));
      say(
        status,
        "hint",
        "Copied to ",
        userLink(id),
        ".",
        end && ` Its clock's expiry starts afresh, and ends on ${end}, real time.`,
      );
    } catch (error) {
      if (statusOf(error) === 412) await askToReplace(id);
      else say(status, "problem", explain(error));
    }
    isCopying = false;
  }

  /** @param {string} id */
  async function askToReplace(id) {
    /** @type {Partial<Api.Offset>} */
    const { clock } = await call(`${userPath(id)}/offset`).catch(() => ({}));
    const warning = clock && `They share the clock “${clock}”, so everyone on it would move too. `;
    const replace = h("button", { className: "quiet", onclick: () => copy(id, true) }, "Replace all of it");
    say(status, "problem", h("bdi", {}, id), " already has data. ", warning, replace);
  }

  page.onSubmit("copy-form", () => copy(page.field("copy-id").value.trim(), false));
  page.byId("copy-form").oninput = () => status.replaceChildren();
  user.on("change", ({ context, offset, timelines, rights, clock }) => {
    const refusal =
      whyNot(rights.writeAll, "copy a user") ||
      (clock.isOffRealTime ? whyNot(rights.travel, "copy a user who is off real time") : "");
    setText(page.byId("copy-refusal"), refusal);
    page.field("copy-controls").disabled = refusal !== "";
    page.byId("copy").hidden = !context && offset.version === 0 && timelines.length === 0;
  });
}
