// A CommonJS suite with no URL set. Each test notes which service it had.
const { writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { expect } = require("@playwright/test");
const { test } = require("timemachine-client/playwright");

const { LAUNCH_OPTIONS, NOTES, STAYS, TEST_WORKER_INDEX } = process.env;
test.describe.configure({ mode: "parallel" });
test.use({ launchOptions: JSON.parse(LAUNCH_OPTIONS) });

for (const name of ["fails", "second", "third", "fourth"]) {
  test(name, async ({ timeMachine }) => {
    await timeMachine.advance({ by: "P1D" });
    const { port } = new URL(process.env.TIMEMACHINE_URL);
    writeFileSync(join(NOTES, `${port} ${TEST_WORKER_INDEX}`), "");
    if (STAYS) await new Promise(() => {});
    expect(name).not.toBe("fails");
  });
}
