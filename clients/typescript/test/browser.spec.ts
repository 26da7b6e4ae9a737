// The client and the clock in a real page, on another origin than the service's.
import { expect, type Page, test } from "@playwright/test";
import type * as Package from "timemachine-client";
import { jwt } from "./support/service.js";
import {
  admin,
  baseUrl,
  DAY_MS,
  expectOnClock,
  newUser,
  OFFSET,
  siteUrl,
} from "./support/shared.js";

declare const tm: typeof Package;
declare const clock: Package.Clock;

async function openClock(page: Page, userId: string) {
  await page.goto(siteUrl);
  await page.evaluate(
    async ({ userId, ...options }) => {
      Object.assign(window, { clock: await tm.connectClock(tm.createClient(options), userId) });
    },
    { baseUrl, credential: jwt(userId), userId },
  );
  return () => page.evaluate(() => clock.now().getTime());
}

function shiftDeviceClock(byMs: number) {
  const Before = Date;
  const { now } = Date;
  globalThis.Date = new Proxy(Before, {
    construct: (_, args) => Reflect.construct(Before, args.length ? args : [now() + byMs]),
    get: (_, name) => (name === "now" ? () => now() + byMs : Reflect.get(Before, name)),
  });
}

test("a page reads replies, their headers and refusals across origins", async ({ page }) => {
  const { userId, params } = newUser();
  const { data } = await admin.PUT(OFFSET, { params, body: { offsetMs: 2419200000 } });
  await page.goto(siteUrl);
  const seen = await page.evaluate(
    async ({ params, ...options }) => {
      const client = tm.createClient(options);
      const { data, response } = await client.GET("/v1/users/{userId}/offset", { params });
      return {
        offsetMs: data.offsetMs,
        etag: response.headers.get("ETag"),
        cacheStatus: response.headers.get("Cache-Status"),
        refusal: await client.DELETE("/v1/users/{userId}/offset", { params }).catch((e) => e.code),
      };
    },
    { baseUrl, credential: jwt(userId), params },
  );
  expect(new URL(page.url()).origin).not.toBe(baseUrl);
  expect(seen).toEqual({
    offsetMs: 2419200000,
    etag: `"${data.version}"`,
    cacheStatus: expect.stringMatching(/^timemachine; /),
    refusal: "forbidden",
  });
});

test("the clock is right when the device's is wrong, and when that is changed", async ({
  page,
}) => {
  const { userId, params } = newUser();
  await admin.PUT(OFFSET, { params, body: { offsetMs: 2419200000 } });
  await page.addInitScript(shiftDeviceClock, -400 * DAY_MS);
  const read = await openClock(page, userId);
  expect(await page.evaluate(() => Date.now())).toBeLessThan(Date.now() - 399 * DAY_MS);
  await expectOnClock(userId, read);

  const resync = page.waitForResponse(/\/now$/);
  await page.evaluate(shiftDeviceClock, 800 * DAY_MS);
  await expectOnClock(userId, read);
  await resync;
  await expectOnClock(userId, read);
});

test("the clock catches up after the device slept", async ({ page }) => {
  const { userId } = newUser();
  const read = await openClock(page, userId);
  // What sleep leaves behind: a monotonic clock that missed an hour which the wall clock counted.
  await page.evaluate(() => {
    const awake = performance.now.bind(performance);
    performance.now = () => awake() - 3_600_000;
  });
  await expect(() => expectOnClock(userId, read)).toPass({ timeout: 45_000 });
});

test("a refused first connection rejects in a page too", async ({ page }) => {
  await page.goto(siteUrl);
  const code = page.evaluate(
    (baseUrl) => tm.connectClock(tm.createClient({ baseUrl }), "qa-1").catch((e) => e.code),
    baseUrl,
  );
  expect(await code).toBe("unauthenticated");
});
