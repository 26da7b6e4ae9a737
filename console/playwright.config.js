// Runs the tests in the machine's own Chromium, named by CHROMIUM or found on PATH.

import { defineConfig } from "@playwright/test";
import { findBrowser, SHARED_CONFIG } from "./tests/browser.js";

export default defineConfig({
  ...SHARED_CONFIG,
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
