// What the runs in each browser share. They use the machine's own, so Playwright downloads none.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const SHARED_CONFIG = {
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
};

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
