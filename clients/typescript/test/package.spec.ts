// The tarball of `npm pack` works when it is installed somewhere else.
import { existsSync } from "node:fs";
import { copyFile, cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { root, run, tsc } from "./support/commands.js";
import { KEY } from "./support/service.js";
import { baseUrl, newUser } from "./support/shared.js";

const strict = ["--strict", "--target", "es2022", "--module", "nodenext"];

test("the packed package runs and type-checks in another project", async () => {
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
    const listed = await run(folder, "node_modules/.bin/playwright", "test", "--list");
    expect(listed).toContain("Total: 1 test");
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
});
