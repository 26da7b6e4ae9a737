// A client made by @hey-api/openapi-ts follows the events, by the recipe that the clients' page prints.
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { root, run, tsc } from "./support/commands.js";
import { jwt } from "./support/service.js";
import { admin, baseUrl, newUser } from "./support/shared.js";

const APP = `
import { client } from "./generated/client.gen";
import { follow } from "./recipe";

export async function* hear(baseUrl: string, auth: () => string, userId: string, signal: AbortSignal) {
  client.setConfig({ baseUrl, auth });
  for await (const data of follow(userId, signal)) {
    yield "epochMs" in data ? data.timeZone : data.refType.toUpperCase();
  }
}`;

test("its events are typed, and go on after a token expires or cannot be had", async () => {
  const folder = await mkdtemp(join(tmpdir(), "timemachine-generated-"));
  const stop = new AbortController();
  try {
    const generator = join(root, "node_modules/.bin/openapi-ts");
    await run(folder, generator, "-i", join(root, "../../openapi.yaml"), "-o", "generated");
    const page = await readFile(join(root, "../README.md"), "utf8");
    await writeFile(join(folder, "recipe.ts"), /```ts\n(.*?)```/s.exec(page)?.[1] ?? "");
    await writeFile(join(folder, "app.ts"), APP);
    await run(
      folder,
      "node",
      tsc,
      "--strict",
      "--target",
      "es2022",
      "--module",
      "node16",
      "app.ts",
    );

    const { userId } = newUser();
    const tokens = [() => jwt(userId, 3), () => jwt(userId, -60), () => Promise.reject("offline")];
    const auth = () => tokens.shift()?.() ?? jwt(userId);
    const { hear } = createRequire(import.meta.url)(join(folder, "app.js"));
    const heard = hear(baseUrl, auth, userId, stop.signal);
    expect([(await heard.next()).value, (await heard.next()).value]).toEqual(["UTC", "UTC"]);
    expect(tokens).toEqual([]);
    const params = { path: { userId, refType: "diary" } };
    await admin.PUT("/v1/users/{userId}/timelines/{refType}", { params, body: {} });
    expect((await heard.next()).value).toBe("DIARY");
  } finally {
    stop.abort();
    await rm(folder, { recursive: true, force: true });
  }
});
