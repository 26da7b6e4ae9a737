// Keeps what was last pressed under the finger, by scrolling as far as anything above it grows or shrinks.

export function keepPressedInPlace() {
  /** @type {Element[]} From the inside out, since a redraw may take the first away. */
  let pressed = [];
  /** @type {number[]} */
  let tops = [];
  const measure = () => {
    tops = pressed.map((element) => element.getBoundingClientRect().top);
  };

  addEventListener("pointerdown", (event) => {
    pressed = event.composedPath().filter((target) => target instanceof Element);
    measure();
  });
  addEventListener("keydown", () => pressed.splice(0));
  addEventListener("scroll", measure);
  new ResizeObserver(() => {
    const index = pressed.findIndex((element) => element.getClientRects().length > 0);
    const [element, top = -1] = [pressed[index], tops[index]];
    if (element && top >= 0 && top < innerHeight) scrollBy(0, element.getBoundingClientRect().top - top);
  }).observe(document.body);
}
