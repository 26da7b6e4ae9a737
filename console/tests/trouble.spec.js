// What the page says when replies are slow or lost, and when the service or its database is away.

import { button, expect, test } from "./fixtures.js";

// Otherwise a page goes live without Postgres only if it loads before the cache's one-second lease ends.
test.use({ settings: { TIMEMACHINE_SERVE_UNVERIFIED: "true" } });

test.beforeEach(({ user, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/, /status of 503/);
  return user.startTrial();
});

/** Holds the matching requests back until the function that it returns is called. */
async function hold(page, pattern, answer = (route) => route.continue()) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(pattern, (route) => released.then(() => answer(route)));
  return release;
}

test("a move that hangs shows that it waits, and takes no more presses", async ({ page, user }) => {
  await user.open();
  const release = await hold(page, "**/offset/advance");
  await button(page, "+1 day").click();
  await expect(page.locator("#outcome")).toContainText("Waiting for the service…");
  await expect(button(page, "+1 week")).toBeDisabled();
  await button(page, "+1 week").click({ force: true });
  await page.getByText("More", { exact: true }).click();
  await page.getByLabel("Speed, ×").fill("60");
  await page.keyboard.press("Enter");
  release();
  await expect(page.locator("#outcome")).toContainText("Moved forward 1 day");
  await expect(page.getByLabel("Speed, ×")).toHaveValue("60");
  await button(page, "+1 hour").click();
  await user.expectClock("2040-03-03", "13:00");
});

test("typing goes on undisturbed while a save is slow", async ({ page, user }) => {
  await user.open();
  const release = await hold(page, "**/context?*");
  await page.getByLabel("Day starts at").fill("05:00");
  await page.keyboard.press("Enter");
  await page.getByLabel("Locale").pressSequentially("de");
  release();
  await expect(page.locator("#context-status")).toHaveText("Saved, except for what you have typed since.");
  await page.keyboard.type("-DE");
  await expect(page.getByLabel("Locale")).toHaveValue("de-DE");
});

test("presses behind a move that fails are dropped", async ({ page, user, expectedErrors }) => {
  expectedErrors.push(/status of 422/);
  await user.open();
  await page.getByLabel("Date and time").fill("soon");
  await page.evaluate(() => {
    for (const selector of ["#time-form button", "[value=P1W]"]) document.querySelector(selector).click();
  });
  await expect(page.locator("#outcome")).toContainText("cannot be read as a date");
  await button(page, "+1 hour").click();
  await user.expectClock("2040-03-02", "13:00");
});

test("new dates never have the old marks under them", async ({ page, user }) => {
  await user.open();
  await expect(button(page, /^Welcome/)).toBeVisible();
  const release = await hold(page, "**/entries?*");
  await button(page, "Later").click();
  await expect(page.locator(".lane summary")).toHaveText("Loading…");
  await expect(page.locator(".mark")).toHaveCount(0);
  release();
  await expect(page.locator(".mark")).toHaveText([/Last call/]);
});

test("the page says when it is not live, and takes that back", async ({ page, user, service }) => {
  await user.open();
  await service.stop();
  try {
    await expect(page.locator("#live")).toHaveText("Not live");
    await button(page, "+1 day").click();
    await expect(page.locator("#outcome .problem")).toHaveText(
      "A move got no reply. The service could not be reached.",
    );
  } finally {
    await service.start();
  }
  await expect(page.locator("#live")).toHaveText("Live");
  await expect(page.locator("#outcome")).toContainText("The move was not made.");
  await user.call("POST", "offset/advance", { by: "PT2H" });
  await user.expectClock("2040-03-02", "14:00");
  await expect(page.locator(".problem:visible")).toHaveCount(0);
});

test("the history comes back with Postgres", async ({ page, user, service }) => {
  await user.open();
  await page.goto("about:blank");
  await service.withoutPostgres(async () => {
    await user.open();
    await expect(page.locator("#history .problem")).toContainText("The database cannot be reached");
  });
  await expect(page.locator("#history li")).toHaveCount(3);
  await expect(page.locator(".problem:visible")).toHaveCount(0);
});

test("the history goes when the user is erased, even if no event tells of that", async ({ page, user }) => {
  await user.open();
  await expect(page.locator("#history li")).toHaveCount(3);
  await fetch(user.url, { method: "DELETE" });
  await expect(page.locator("#history")).toContainText("Nothing is on record.");

  await user.call("PUT", "offset", { offsetMs: 1000 });
  await user.call("DELETE", "offset");
  await page.reload();
  await expect(page.locator("#live")).toHaveText("Live");
  await expect(page.locator("#history li")).toHaveCount(2);
  await fetch(user.url, { method: "DELETE" });
  await expect(page.locator("#history")).toContainText("Nothing is on record.", { timeout: 40_000 });
});
