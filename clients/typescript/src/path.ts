// Refuses an id that would send a request to some other resource than the one that was meant.

/**
 * openapi-fetch leaves `{userId}` in the path when it has no value, which names the user of that
 * name. And a URL drops `.` and `..`, with the segment before.
 */
export function checkPathValue(name: string, value: unknown): void {
  const isText = typeof value === "string" && !["", ".", ".."].includes(value);
  if (isText || typeof value === "bigint" || Number.isSafeInteger(value)) return;
  const shown = typeof value === "string" ? JSON.stringify(value) : String(value);
  throw new TypeError(`${name} cannot be ${shown}`);
}

/** `route` is a path of the OpenAPI description. */
export function checkPath(route: string, values: Record<string, unknown> | undefined): void {
  for (const [, name = ""] of route.matchAll(/\{(\w+)\}/g)) checkPathValue(name, values?.[name]);
}
