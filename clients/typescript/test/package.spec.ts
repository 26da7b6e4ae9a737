// The tarball of `npm pack` works when it is installed somewhere else.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { copyFile, cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, type LaunchOptions, test } from "@playwright/test";
import { root, run, tsc } from "./support/commands.js";
import { binary, KEY } from "./support/service.js";
import { baseUrl, newUser } from "./support/shared.js";

const strict = ["--strict", "--target", "es2022", "--module", "nodenext"];

/** Its workers all get one service, also one that replaces a failed worker, and the run's end stops it. */
async function expectOneThrowawayService(folder: string, launchOptions: LaunchOptions) {
  const { PATH, LD_LIBRARY_PATH, TIMEMACHINE_POSTGRES_BIN } = process.env;
  const env = {
    ...{ PATH, LD_LIBRARY_PATH, TIMEMACHINE_POSTGRES_BIN, TIMEMACHINE_BIN: binary },
    LAUNCH_OPTIONS: JSON.stringify(launchOptions),
    // As before Node 20.19, `require` then cannot load ESM.
    NODE_OPTIONS: process.features.require_module ? "--no-experimental-require-module" : "",
  };
  const args = ["test", "throwaway", "--workers=2", "--timeout=120000"];
  const suite = spawn("node_modules/.bin/playwright", args, { cwd: folder, env });
  expect((await Promise.all([suite.stdout, suite.stderr].map(text))).join()).toContain("3 passed");

  const names = (await readdir(folder)).filter((name) => name.endsWith(".seen"));
  const seen = names.map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
  expect(seen).toEqual(Array(4).fill({ url: seen[0].url, runner: suite.pid }));
  const data = `/tmp/timemachine-${process.geteuid?.()}-${suite.pid}`;
  await expect.poll(() => existsSync(data)).toBe(false);
  await expect(fetch(seen[0].url)).rejects.toThrow();
}

test("the packed package runs and type-checks in another project", async ({ launchOptions }) => {
  const folder = await mkdtemp(join(tmpdir(), "timemachine-consumer-"));
  const install = (...names: string[]) =>
    run(folder, "npm", "install", "--prefer-offline", "--no-audit", ...names);
  try {
    // `prepack` would rebuild dist under the tests that are using it.
    const tarball = await run(
      root,
      "npm",
      "pack",
      "--ignore-scripts",
      "--pack-destination",
      folder,
    );
    await cp(join(root, "test/consumer"), folder, { recursive: true });
    await writeFile(join(folder, "package.json"), '{"type": "module"}');
    await install(`./${tarball}`);
    expect(existsSync(join(folder, "node_modules/@playwright"))).toBe(false);

    await run(folder, "node", tsc, ...strict, "app.ts", "types.ts", "backend.ts");
    const printed = await run(folder, "node", "app.js", baseUrl, KEY, newUser().userId);
    expect(printed).toBe("0 2031-01-01T00:00:00.000Z TimeMachineError");
    expect(await run(folder, "node", "backend.js")).toBe("true");

    const { packages } = JSON.parse(await readFile(join(root, "package-lock.json"), "utf8"));
    const locked = (name: string) => `${name}@${packages[`node_modules/${name}`].version}`;
    await install(locked("@playwright/test"), locked("@types/node"));
    await copyFile(join(folder, "suite.ts"), join(folder, "common.cts"));
    await run(
      folder,
      "node",
      tsc,
      ...strict,
      "--skipLibCheck",
      "--noEmit",
      "suite.ts",
      "common.cts",
    );
    await copyFile(join(folder, "suite.ts"), join(folder, "suite.spec.ts"));
    const listed = await run(folder, "node_modules/.bin/playwright", "test", "suite", "--list");
    expect(listed).toContain("Total: 1 test");
    await expectOneThrowawayService(folder, launchOptions);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
});
