// Asks for a key when the service refuses a request, and keeps it for the life of the tab.

import { setText } from "../page/dom.js";
import { explain } from "../page/refusal.js";
import { credential } from "../service/api.js";

/** @import { Page } from "../page/dom.js" */

const STORED_AS = "timemachine-key";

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

  /** @param {string} key */
  function keep(key) {
    credential.key = key;
    storage()?.setItem(STORED_AS, key);
  }

  /** @param {string} key */
  function use(key) {
    keep(key);
    close();
    onKey();
  }

  credential.onRefused = (problem) => {
    if (credential.key) setText(page.byId("key-problem"), explain(problem));
    keep("");
    onRefused();
    ask(false);
  };
  change.onclick = () => ask(true);
  page.byId("key-cancel").onclick = () => {
    close();
    change.focus();
  };
  page.byId("key-forget").onclick = () => use("");
  page.onSubmit("key-form", () => use(input.value.trim().replace(/^Bearer\s+/i, "")));
  keep(storage()?.getItem(STORED_AS) ?? "");
  close();
}

/** A browser that blocks site data throws here; the key then lasts until a reload. */
function storage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}
