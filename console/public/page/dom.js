// Builds and updates elements. Strings only ever become text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & {key?: string}} properties `key` is for `replace`.
 * @param {Child[]} children
 */
export function h(tag, { key, ...properties } = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  if (key) element.dataset.key = key;
  element.append(...present(children));
  return element;
}

/** @param {string} kind Gives it its colour. @param {string} text */
export const badge = (kind, text) => h("span", { className: `badge is-${kind}` }, text);

/**
 * Takes only the first click of a double click, by which time another button may be in the place of the one pressed.
 * @param {() => void} action
 * @returns {(click: MouseEvent) => void}
 */
export const firstClickOnly = (action) => (click) => {
  if (click.detail <= 1) action();
};

/**
 * A plain button, which takes a double click as one.
 * @param {string} label
 * @param {() => void} action
 * @param {{key?: string, ariaLabel?: string, disabled?: boolean}} properties
 */
export const choice = (label, action, properties = {}) =>
  h("button", { className: "quiet", key: label, onclick: firstClickOnly(action), ...properties }, label);

/** Finds elements under one root, so that a late reply cannot reach the cards of the next user. */
export class Page {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  /** @param {HTMLElement} template Holds one element. */
  static from(template) {
    const { content } = /** @type {HTMLTemplateElement} */ (template);
    return new Page(/** @type {HTMLElement} */ (document.importNode(content, true).firstElementChild));
  }

  /** @param {string} id */
  byId(id) {
    const element = this.root.querySelector(`#${id}`);
    if (!(element instanceof HTMLElement)) throw new Error(`the page has no #${id}`);
    return element;
  }

  /** An input, select or textarea. @param {string} id */
  field(id) {
    return /** @type {HTMLInputElement} */ (this.byId(id));
  }

  /** @param {string} id @param {(form: HTMLFormElement) => void} action */
  onSubmit(id, action) {
    const form = /** @type {HTMLFormElement} */ (this.byId(id));
    form.onsubmit = (event) => {
      event.preventDefault();
      action(form);
    };
  }
}

/**
 * Leaves equal text alone, so that a selection survives and a live region stays quiet.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Replaces the children, unless they look the same: a redraw would swallow a click or a selection.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const nodes = present(children).map((child) => (typeof child === "string" ? new Text(child) : child));
  const { childNodes } = parent;
  if (nodes.length === childNodes.length && nodes.every((node, n) => node.isEqualNode(childNodes.item(n))))
    return;
  replace(parent, ...nodes);
}

/**
 * Replaces the children. Focus goes to the new element with the same `key`, or else to the parent.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function replace(parent, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && focused !== parent && parent.contains(focused);
  parent.replaceChildren(...present(children));
  if (!hadFocus) return;
  const twin = parent.querySelector(`[data-key="${CSS.escape(focused.dataset.key ?? "")}"]`);
  if (!twin) parent.tabIndex = -1;
  (twin instanceof HTMLElement ? twin : parent).focus({ preventScroll: true });
}

const FIELDS = "input, select, textarea";
/** Whether the tester has turned to a field since they last asked for something. */
let isTyping = false;
for (const type of ["focusin", "input", "submit"]) {
  addEventListener(
    type,
    () => {
      isTyping = type !== "submit";
    },
    { capture: true },
  );
}

/** Brings an element into view and gives it the focus, unless that would cut the tester's typing short. @param {HTMLElement} element */
export function reveal(element) {
  if (isTyping && document.activeElement?.matches(FIELDS)) return;
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
}

/** Shows what came of a form. @param {HTMLElement} status @param {"hint" | "problem"} className @param {Child[]} words */
export function say(status, className, ...words) {
  replace(status, h("p", { className }, ...words));
  reveal(status);
}

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));
