// Runs the tests in the machine's own Chromium, named by CHROMIUM or found on PATH.

import { defineConfig } from "@playwright/test";
import { findBrowser } from "./tests/browser.js";

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    // Unlike any user's zone in the tests, so that a time shown in the device's zone fails them.
    timezoneId: "Pacific/Honolulu",
    launchOptions: {
      executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser"]),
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
