// Asks for a key when the service refuses a request, and keeps it for the life of the tab.

import { setText } from "../page/dom.js";
import { inTab } from "../page/kept.js";
import { explain } from "../page/refusal.js";
import { call, credential, statusOf, userPath } from "../service/api.js";

/** @import { Page } from "../page/dom.js" */

/**
 * @param {Page} page
 * @param {object} listeners
 * @param {() => void} listeners.onKey There is another key to try, or none.
 * @param {() => void} listeners.onRefused The key in use is not, or is no longer, valid.
 */
export function askForKeys(page, { onKey, onRefused }) {
  const [panel, change, input] = [page.byId("key"), page.byId("key-change"), page.field("key-value")];

  /** @param {boolean} hasKey Whether there is a working key to go back to. */
  function ask(hasKey) {
    setText(page.byId("key-title"), hasKey ? "Change the key" : "This service needs a key");
    page.byId("key-choices").hidden = !hasKey;
    change.hidden = true;
    panel.hidden = false;
    input.focus();
  }

  function close() {
    input.value = "";
    setText(page.byId("key-problem"), "");
    panel.hidden = true;
    change.hidden = !credential.key;
  }

  function forget() {
    credential.key = "";
    inTab.clear();
  }

  /** Tries it first, so that a typo does not cost the key that works. @param {string} key */
  async function offer(key) {
    try {
      await call(`${userPath("anyone")}/rights`, { key });
    } catch (error) {
      // A 403 is for a valid key that has few rights.
      if (statusOf(error) !== 403) return setText(page.byId("key-problem"), explain(error));
    }
    credential.key = key;
    inTab.set("credential", key);
    close();
    onKey();
  }

  credential.onRefused = (problem) => {
    if (credential.key) setText(page.byId("key-problem"), explain(problem));
    forget();
    onRefused();
    ask(false);
  };
  change.onclick = () => ask(true);
  page.byId("key-cancel").onclick = () => {
    close();
    change.focus();
  };
  page.byId("key-forget").onclick = () => {
    forget();
    close();
    onKey();
  };
  page.onSubmit("key-form", () => {
    input.select();
    offer(input.value.trim().replace(/^Bearer\s+/i, ""));
  });
  credential.key = inTab.get("credential") ?? "";
  close();
}
