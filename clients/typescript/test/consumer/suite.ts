// A test suite that has installed the package: it must type-check, and Playwright must load it.
import { defineConfig, expect } from "@playwright/test";
import { type TimeMachineOptions, test } from "timemachine-client/playwright";

export const config = defineConfig<{ timeMachineOptions: TimeMachineOptions }>({
  use: { timeMachineOptions: { baseUrl: "http://127.0.0.1:8080" } },
});

test("travels", async ({ timeMachine }) => {
  const { from, to } = await timeMachine.advance({ by: "P1D" });
  expect(Date.parse(to)).toBeGreaterThan(Date.parse(from));
});
