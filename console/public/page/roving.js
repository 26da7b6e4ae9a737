// Makes a run of buttons one tab stop, with the arrow keys moving inside it.

import { replace } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** Replaces the children, as `replace` does. @param {HTMLElement} parent @param {Child[]} children */
export function rove(parent, ...children) {
  replace(parent, ...children);
  const buttons = [...parent.querySelectorAll("button")];
  const focused = () => buttons.findIndex((button) => button.matches(":focus"));
  let stop = buttons[focused()] ?? buttons[0];
  for (const button of buttons) {
    button.tabIndex = button === stop ? 0 : -1;
    button.onfocus = () => {
      if (stop) stop.tabIndex = -1;
      stop = button;
      stop.tabIndex = 0;
    };
  }
  parent.onkeydown = (event) => {
    const at = focused();
    /** @type {Record<string, number>} */
    const targets = {
      ArrowLeft: at - 1,
      ArrowUp: at - 1,
      ArrowRight: at + 1,
      ArrowDown: at + 1,
      Home: 0,
      End: buttons.length - 1,
    };
    const target = targets[event.key];
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons[target]?.focus();
  };
}
