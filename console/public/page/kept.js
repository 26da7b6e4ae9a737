// What the page keeps: for the life of the tab, or for when Back returns to it.

const PREFIX = "timemachine-";

/** A browser that blocks site data throws here; what is kept then lasts until a reload. */
function storage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

export const inTab = {
  /** @param {string} name */
  get: (name) => JSON.parse(storage()?.getItem(PREFIX + name) ?? "null") ?? undefined,
  /** @param {string} name @param {unknown} value `undefined` removes it. */
  set(name, value) {
    if (value === undefined) storage()?.removeItem(PREFIX + name);
    else storage()?.setItem(PREFIX + name, JSON.stringify(value));
  },
  clear() {
    for (const name of Object.keys(storage() ?? {})) if (name.startsWith(PREFIX)) storage()?.removeItem(name);
  },
};

/**
 * Gives a field what it held when this page was left, and tells of each change.
 * @param {HTMLInputElement} field
 * @param {() => void} onInput
 */
export function keepForBack(field, onInput) {
  field.value = history.state?.[field.id] ?? field.value;
  field.oninput = () => {
    history.replaceState({ ...history.state, [field.id]: field.value }, "");
    onInput();
  };
}
