// Finds a browser that the machine has, so that Playwright need download none.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function findBrowser(variable, names) {
  const path =
    process.env[variable] ||
    (process.env.PATH ?? "")
      .split(delimiter)
      .flatMap((folder) => names.map((name) => join(folder, name)))
      .find(existsSync);
  if (!path) throw new Error(`${names[0]} is not on PATH; install it or set ${variable}`);
  return path;
}
