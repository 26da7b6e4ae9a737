// A CommonJS suite with no URL set. Each test notes which service and worker it had.
const { writeFileSync } = require("node:fs");
const { expect } = require("@playwright/test");
const { test } = require("timemachine-client/playwright");

test.describe.configure({ mode: "parallel" });
test.use({ launchOptions: JSON.parse(process.env.LAUNCH_OPTIONS) });

for (const name of ["first", "second", "fails", "after the failure"]) {
  test(name, async ({ timeMachine }) => {
    await timeMachine.advance({ by: "P1D" });
    const seen = { url: process.env.TIMEMACHINE_URL, runner: process.ppid };
    writeFileSync(`${name}.seen`, JSON.stringify(seen));
    expect(name).not.toBe("fails");
  });
}
