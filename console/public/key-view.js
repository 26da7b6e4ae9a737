// Asks for a key when the service refuses a request, and keeps it for the life of the tab.

import { credential } from "./api.js";
import { byId, field, onSubmit, setText } from "./dom.js";

const STORED_AS = "timemachine-key";

/** @param {() => void} onKey Called when there is a new key to try. */
export function askForKeys(onKey) {
  const panel = byId("key");
  const input = field("key-value");

  /** @param {string} problem */
  function ask(problem) {
    setText(byId("key-problem"), problem);
    byId("key-change").hidden = true;
    if (!panel.hidden) return;
    panel.hidden = false;
    input.focus();
  }

  /** @param {string} key */
  function use(key) {
    credential.key = key;
    byId("key-change").hidden = !key;
    storage()?.setItem(STORED_AS, key);
  }

  credential.onRefused = (problem) => ask(credential.key ? problem.message : "");
  byId("key-change").onclick = () => {
    use("");
    ask("");
    onKey();
  };
  onSubmit("key-form", () => {
    use(input.value.trim().replace(/^Bearer\s+/i, ""));
    input.value = "";
    panel.hidden = true;
    byId("user-id").focus();
    onKey();
  });
  use(storage()?.getItem(STORED_AS) ?? "");
}

/** A browser that blocks site data throws here; the key then lasts until a reload. */
function storage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}
