// Handles the JSON that belongs to the user's app, without changing what the tester left alone.

/** @param {unknown} value @returns {value is Record<string, unknown>} */
const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON?.(value);

/** Keeps the digits of numbers that JavaScript would round, such as 64-bit ids. @param {string} text */
export function parseExactly(text) {
  /** @param {string} _key @param {unknown} value @param {{source: string}} [found] */
  const keep = (_key, value, found) =>
    typeof value === "number" && found && found.source !== String(value)
      ? JSON.rawJSON?.(found.source)
      : value;
  return JSON.parse(text, keep);
}

/**
 * The JSON merge patch (RFC 7396) between two values.
 * @param {unknown} before
 * @param {unknown} after
 * @returns {unknown}
 */
export function mergePatch(before, after) {
  if (!isObject(after)) return after;
  const old = isObject(before) ? before : {};
  const removed = Object.keys(old).filter((key) => !Object.hasOwn(after, key));
  const changed = Object.keys(after).filter((key) => JSON.stringify(old[key]) !== JSON.stringify(after[key]));
  const lost = changed.find((key) => after[key] === null);
  if (lost !== undefined) {
    throw new Error(`null would remove \`${lost}\`. Take the key out, or have your app store the null.`);
  }
  return Object.fromEntries([
    ...removed.map((key) => [key, null]),
    ...changed.map((key) => [key, mergePatch(old[key], after[key])]),
  ]);
}
