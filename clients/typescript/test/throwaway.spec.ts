// With no URL set, a run gets one service of its own, which goes however the run ends.
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, type LaunchOptions, test } from "@playwright/test";
import { root } from "./support/commands.js";
import { binary } from "./support/service.js";

function startSuite(launchOptions: LaunchOptions, variables: object, ...args: string[]) {
  const notes = test.info().outputPath("notes");
  mkdirSync(notes);
  const { PATH, LD_LIBRARY_PATH, TIMEMACHINE_POSTGRES_BIN } = process.env;
  const env = {
    ...{ PATH, LD_LIBRARY_PATH, TIMEMACHINE_POSTGRES_BIN, TIMEMACHINE_BIN: binary, NOTES: notes },
    LAUNCH_OPTIONS: JSON.stringify(launchOptions),
    // As before Node 20.19, `require` then cannot load ESM.
    NODE_OPTIONS: process.features.require_module ? "--no-experimental-require-module" : "",
    ...variables,
  };
  const options = ["--timeout=120000", "--output", test.info().outputPath("results"), ...args];
  const suite = spawn(join(root, "node_modules/.bin/playwright"), ["test", ...options], {
    cwd: join(root, "test/commonjs"),
    env,
    detached: true,
  });
  const output = Promise.all([suite.stdout, suite.stderr].map(text)).then(String);
  const noted = () => readdirSync(notes).map((name) => name.split(" "));
  const data = `/tmp/timemachine-${process.geteuid?.()}-${suite.pid}`;
  async function expectNothingLeft() {
    await expect.poll(() => existsSync(data)).toBe(false);
    await expect(fetch(`http://127.0.0.1:${noted()[0][0]}`)).rejects.toThrow();
  }
  return { pid: Number(suite.pid), output, noted, data, expectNothingLeft };
}

test("its workers share it, also one that replaces a failed one", async ({ launchOptions }) => {
  const suite = startSuite(launchOptions, {}, "--workers=2");
  expect(await suite.output).toContain("3 passed");
  expect(suite.noted().length).toBeGreaterThan(1);
  expect(new Set(suite.noted().map(([port]) => port)).size).toBe(1);
  await suite.expectNothingLeft();
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`it goes after ${signal}`, async ({ launchOptions }) => {
    const suite = startSuite(launchOptions, { STAYS: "yes" }, "--grep=second");
    await expect.poll(suite.noted).toHaveLength(1);
    expect(existsSync(suite.data)).toBe(true);
    process.kill(-suite.pid, signal);
    await suite.expectNothingLeft();
  });
}

for (const [variable, advice] of [
  ["TIMEMACHINE_BIN", "Put the server's binary on the PATH"],
  ["TIMEMACHINE_URL", "Check TIMEMACHINE_URL"],
]) {
  test(`a wrong ${variable} is named`, async ({ launchOptions }) => {
    const wrong = `${process.env.TEST_SERVICE_URL}/nothing`;
    const suite = startSuite(launchOptions, { [variable]: wrong }, "--grep=second");
    expect(await suite.output).toContain(advice);
  });
}
