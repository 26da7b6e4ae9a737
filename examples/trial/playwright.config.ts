// Starts the app on a free port, on the same TimeMachine as the fixture.
import { defineConfig } from "@playwright/test";
import { timeMachineUrl } from "timemachine-client/playwright";

export default defineConfig({
  reporter: [["list", { printSteps: true }]],
  timeout: 120_000,
  webServer: {
    command: "node app.js",
    env: { PORT: "0", TIMEMACHINE_URL: timeMachineUrl() },
    // Playwright hands the named group to the tests as APP_URL.
    wait: { stdout: /is at (?<app_url>\S+)/ },
  },
  use: {
    baseURL: process.env.APP_URL,
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
