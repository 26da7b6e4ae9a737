// Keys, and callers who may not do everything.

import { createHmac } from "node:crypto";
import { button, expect, test } from "./fixtures.js";

const TRAVEL_KEY = "travel-secret-0123456789";
const READ_KEY = "read-secret-0123456789";
const JWT_SECRET = "jwt-secret-0123456789-0123456789-0123456789";

test.use({
  settings: {
    TIMEMACHINE_DEMO: "true",
    TIMEMACHINE_API_KEYS: `qa:travel:${TRAVEL_KEY},viewer:read:${READ_KEY}`,
    TIMEMACHINE_JWT_SECRET: JWT_SECRET,
    TIMEMACHINE_TRAVEL_USERS: "demo",
  },
});

test.beforeEach(async ({ page, service, expectedErrors }) => {
  expectedErrors.push(/status of 40[13]/);
  await page.goto(`${service.url}/#user=demo`);
});

function tokenFor(seconds) {
  const claims = { sub: "demo", exp: Math.floor(Date.now() / 1000) + seconds };
  const signed = [{ alg: "HS256", typ: "JWT" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${createHmac("sha256", JWT_SECRET).update(signed).digest("base64url")}`;
}

async function expectNoUserData(page) {
  await expect(page.getByText("This service needs a key")).toBeVisible();
  await expect(page.locator("#clock-time")).toHaveCount(0);
  expect(await page.content()).not.toMatch(/Free trial|New_York/);
}

async function enter(page, key) {
  await expect(page.getByLabel("Key", { exact: true })).toBeFocused();
  await page.keyboard.insertText(key);
  await page.keyboard.press("Enter");
}

test("a key is asked for, and stays out of URLs and lasting storage @main", async ({ page, context }) => {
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
});

test("a typo in a new key keeps the working one, and forgetting it takes the user's data away", async ({
  page,
}) => {
  await enter(page, TRAVEL_KEY);
  await button(page, "Change key").click();
  await enter(page, `${READ_KEY}x`);
  await expect(page.locator("#key-problem")).toBeVisible();
  await button(page, "Cancel").click();
  await expect(page.locator("#key")).toBeHidden();
  await button(page, "+1 day").click();
  await expect(page.locator("#outcome")).toContainText("Moved forward");

  await button(page, "Change key").click();
  await button(page, "Forget the key").click();
  await expectNoUserData(page);
  await expect(button(page, "Cancel")).toBeHidden();
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain(TRAVEL_KEY);
});

test("a token that expires takes the user's data with it", async ({ page }) => {
  await enter(page, tokenFor(8));
  await expect(page.locator("#programmes")).toContainText("Free trial");
  await expect(page.locator("#key-problem")).toHaveText("The token has expired.");
  await expectNoUserData(page);
});

test("a clock that may not be moved says so, and the rest can be used", async ({ page, service }) => {
  await enter(page, TRAVEL_KEY);
  await expect(page.locator("#live")).toHaveText("Live");
  await page.goto(`${service.url}/#user=customer`);
  await expect(page.locator("#outcome")).toContainText("This user's clock may not be moved");
  await expect(button(page, "+1 day")).toBeDisabled();
  await expect(button(page, "Save")).toBeEnabled();
  await page.goto(`${service.url}/#`);
  await expect(page.locator("#webhooks")).toContainText("it takes a key with the role “admin”");
});

test("what a key that only reads may not do is disabled, and says why @main", async ({ page }) => {
  await enter(page, `Bearer ${READ_KEY} `);
  await expect(page.locator("#travel-refusal")).toHaveText(
    "Your key may not move this clock: it takes a key with the role “travel”.",
  );
  for (const name of ["+1 day", "Freeze", "Go to time", /^Pause/, /^Extend/, "Save", /^Halfway/]) {
    await expect(button(page, name)).toBeDisabled();
  }
  await page.getByText("Copy this user").click();
  await expect(button(page, "Copy")).toBeDisabled();
  for (const what of ["change a programme", "change this", "copy a user"]) {
    await expect(
      page.getByText(`Your key may not ${what}: it takes a key with the role “write”.`),
    ).toBeVisible();
  }
  await button(page, "Change key").click();
  await enter(page, TRAVEL_KEY);
  await expect(page.locator("#outcome")).toContainText("Move the clock");
  await button(page, "+1 day").click();
  await expect(page.locator("#outcome")).toContainText("Moved forward");
});

test("a user's own token shows them, and nobody else", async ({ page }) => {
  await enter(page, tokenFor(3600));
  await expect(page.locator("#programmes")).toContainText("Free trial");
  await expect(page.locator("#travellers")).toContainText(/Your token may not .*time:all-users/);

  await page.getByLabel("User id").fill("someone-else");
  await button(page, "Open").click();
  await expect(page.locator("#problem")).toContainText("time:all-users");
  await expect(page.locator("#clock")).toBeHidden();
});
