// Runs every test on two workers, against one real service and the machine's own Chromium.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const executablePath =
  process.env.CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
if (!executablePath) throw new Error("Install chromium, or set CHROMIUM to its path.");

export default defineConfig({
  testDir: "test",
  // throwaway.spec.ts runs that suite by itself.
  testIgnore: "commonjs/**",
  globalSetup: "./test/support/setup.ts",
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Generous, since no test is about speed.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: {
    launchOptions: {
      executablePath,
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--no-first-run",
      ],
    },
  },
});
