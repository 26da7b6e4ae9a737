// For scripts/check-firefox: the tests of the main jobs, in a stock Firefox driven over WebDriver BiDi.

import { defineConfig } from "@playwright/test";
import { findBrowser, SHARED_CONFIG } from "./tests/browser.js";

export default defineConfig({
  ...SHARED_CONFIG,
  grep: /@main/,
  use: {
    browserName: "firefox",
    channel: "moz-firefox",
    launchOptions: { executablePath: findBrowser("FIREFOX", ["firefox", "firefox-esr"]) },
  },
});
