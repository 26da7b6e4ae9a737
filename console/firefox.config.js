// Runs the tests of the main jobs in a stock Firefox, which Playwright drives over WebDriver BiDi.

import { defineConfig } from "@playwright/test";
import config from "./playwright.config.js";
import { findBrowser } from "./tests/browser.js";

export default defineConfig({
  ...config,
  grep: /@main/,
  use: {
    browserName: "firefox",
    channel: "moz-firefox",
    launchOptions: { executablePath: findBrowser("FIREFOX", ["firefox", "firefox-esr"]) },
  },
});
