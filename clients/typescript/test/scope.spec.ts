// `now()` where a bundler or other middleware gets in its way.
import { createRequire } from "node:module";
import { expect, test } from "@playwright/test";
import multer from "multer";
import { createClient } from "timemachine-client";
import { createUserTime, now, nowOf, requireScope } from "timemachine-client/node";
import { startServer } from "./support/server.js";
import { KEY } from "./support/service.js";
import { admin, baseUrl, newUser, OFFSET } from "./support/shared.js";

const at = "2051-03-01T09:00:00.000Z";
const timeoutMs = 45_000;
// The CommonJS build is a second copy of every module.
const copy = createRequire(import.meta.url)("timemachine-client/node");

async function frozenUser() {
  const { userId, params } = newUser();
  await admin.PUT(OFFSET, { params, body: { at, rate: 0 } });
  return userId;
}

test("two copies of the package have one scope, and know each other's errors", async () => {
  expect(copy.now).not.toBe(now);
  const seen = await createUserTime(admin, { timeoutMs }).run(await frozenUser(), copy.now);
  expect(seen).toEqual(new Date(at));

  const refused = createClient({ baseUrl, credential: "not-a-key-of-this-service" });
  const lenient = copy.createUserTime(refused, { whenUnreachable: "real-time", timeoutMs });
  await expect(lenient.run("qa-1", now)).rejects.toThrow("401");
});

test("an id may be a number, zero too", async () => {
  const paths: string[] = [];
  const client = createClient({
    baseUrl,
    credential: KEY,
    fetch(request) {
      paths.push(new URL(request.url).pathname);
      return fetch(request);
    },
  });
  for (const id of [0, 7n, "", null]) await createUserTime(client, { timeoutMs }).run(id, now);
  expect(paths).toEqual(["/v1/users/0/now", "/v1/users/7/now"]);
});

test("after multer the request has the time, and now() can be made to throw", async () => {
  const userId = await frozenUser();
  const withTime = createUserTime(admin, { timeoutMs }).middleware(() => userId);
  const upload = multer().single("file");
  const attempt = (read: () => Date) => Promise.resolve().then(read).catch(String);
  const app = await startServer((request, response) =>
    withTime(request, response, () =>
      upload(request, response, async () => {
        const lost = await attempt(now);
        withTime(request, response, () =>
          response.end(JSON.stringify({ lost, ofRequest: nowOf(request), again: now() })),
        );
      }),
    ),
  );
  const body = new FormData();
  body.set("file", new Blob([new Uint8Array(1 << 20)]));
  copy.requireScope();
  try {
    const seen = await (await fetch(app.url, { method: "POST", body })).json();
    expect(seen).toEqual({ lost: expect.stringContaining("nowOf"), ofRequest: at, again: at });
    expect(await createUserTime(admin).run(null, now)).toBeInstanceOf(Date);
  } finally {
    requireScope(false);
    app.close();
  }
  expect(() => nowOf({})).toThrow("middleware");
});
