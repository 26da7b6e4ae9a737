// Builds and updates elements. Strings only ever become text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & {key?: string}} properties `key` is for `fill`.
 * @param {Child[]} children
 */
export function h(tag, { key, ...properties } = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  if (key) element.dataset.key = key;
  element.append(...present(children));
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** An input, select or textarea. @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Leaves equal text alone, so that a selection survives and a live region stays quiet.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Replaces the children. Focus goes to the new element with the same `key`, or else to the parent.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && focused !== parent && parent.contains(focused);
  parent.replaceChildren(...present(children));
  if (!hadFocus) return;
  const twin = parent.querySelector(`[data-key="${CSS.escape(focused.dataset.key ?? "")}"]`);
  if (!twin) parent.tabIndex = -1;
  (twin instanceof HTMLElement ? twin : parent).focus({ preventScroll: true });
}

/** @param {string} id @param {() => void} action */
export function onSubmit(id, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));
