// Keys, and callers who may not do everything.

import { createHmac } from "node:crypto";
import { button, expect, test } from "./fixtures.js";

const TRAVEL_KEY = "travel-secret-0123456789";
const READ_KEY = "read-secret-0123456789";
const JWT_SECRET = "jwt-secret-0123456789-0123456789-0123456789";

test.use({
  settings: {
    TIMEMACHINE_API_KEYS: `qa:travel:${TRAVEL_KEY},viewer:read:${READ_KEY}`,
    TIMEMACHINE_JWT_SECRET: JWT_SECRET,
  },
});

test.beforeEach(async ({ page, service, expectedErrors }) => {
  expectedErrors.push(/status of 40[13]/);
  await page.goto(`${service.url}/#user=demo`);
});

async function enter(page, key) {
  await expect(page.getByLabel("Key", { exact: true })).toBeFocused();
  await page.keyboard.insertText(key);
  await page.keyboard.press("Enter");
}

test("a key is asked for, and stays out of URLs and lasting storage", async ({ page, context }) => {
  const urls = [];
  page.on("request", (request) => urls.push(request.url()));
  await enter(page, "not-the-right-secret");
  await expect(page.locator("#key-problem")).toBeVisible();
  await enter(page, TRAVEL_KEY);
  await button(page, "+1 day").click();
  await expect(page.locator("#history li").first()).toContainText("qa ·");

  await page.reload();
  await expect(page.locator("#live")).toHaveText("Live");
  expect(JSON.stringify([urls, page.url(), await context.storageState()])).not.toContain(TRAVEL_KEY);
  await button(page, "Change key").click();
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain(TRAVEL_KEY);
});

test("a key that only reads is told why it cannot travel", async ({ page }) => {
  await enter(page, `Bearer ${READ_KEY} `);
  await button(page, "+1 day").click();
  await expect(page.locator("#outcome .problem")).toContainText("travel");
  await button(page, "Change key").click();
  await enter(page, TRAVEL_KEY);
  await button(page, "+1 day").click();
  await expect(page.locator("#outcome")).toContainText("Moved forward");
});

test("a user's own token shows them, and nobody else", async ({ page }) => {
  const claims = { sub: "demo", exp: Math.floor(Date.now() / 1000) + 3600 };
  const signed = [{ alg: "HS256", typ: "JWT" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  await enter(page, `${signed}.${createHmac("sha256", JWT_SECRET).update(signed).digest("base64url")}`);
  await expect(page.locator("#programmes")).toContainText("Free trial");
  await expect(page.locator("#travellers")).toContainText(/Not shown: .*time:all-users/);

  await page.getByLabel("User id").fill("someone-else");
  await button(page, "Open").click();
  await expect(page.locator("#problem")).toContainText("time:all-users");
  await expect(page.locator("#clock")).toBeHidden();
});
