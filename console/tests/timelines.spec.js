// Drawing timelines, and travelling by their entries.

import { button, expect, test } from "./fixtures.js";

test.beforeEach(({ user }) => user.startTrial());

test("clicking an entry travels there and keeps the rate and the expiry", async ({ page, user }) => {
  const { expiresAt } = await user.call("PATCH", "offset", { expiry: { maxSeconds: 7200 } });
  await user.open();
  await expect(page.locator("#clock-marks")).toContainText("Expires in");
  await button(page, /^Last call/).click();
  await user.expectClock("2040-03-20", "09:00");
  await expect(page.locator("#outcome")).toContainText("Passed 2 entries: Tips, Last call");
  expect(await user.call("GET", "offset")).toMatchObject({ rate: 0, expiresAt });
  await button(page, /^Last call/).click();
  await expect(page.locator("#outcome")).toHaveText("Already at 20 Mar 2040, 09:00.");
});

test("a fast clock does not land short of the entry", async ({ page, user }) => {
  await user.call("PATCH", "offset", { rate: 60 });
  await user.open();
  await button(page, /^Tips/).click();
  await expect(page.locator("#outcome")).toContainText("Passed 1 entry: Tips");
  expect((await user.call("GET", "offset")).rate).toBe(60);
});

test("the programme, its pause and the clock are drawn to one scale", async ({ page, user }) => {
  await user.open();
  const lane = page.getByRole("group", { name: "Trial" });
  const whole = await lane.getByTitle("Programme").boundingBox();
  const pause = await lane.getByTitle("Paused").boundingBox();
  const hand = await lane.locator(".hand:not(.real)").boundingBox();
  const day = whole.width / 22;
  expect((pause.x - whole.x) / day).toBeCloseTo(11, 1);
  expect(pause.width / day).toBeCloseTo(2, 1);
  expect((hand.x + hand.width / 2 - whole.x) / day).toBeCloseTo(1.5, 1);
});

test("each occurrence of an endless entry is a place to go", async ({ page, user }) => {
  const review = { at: "2040-03-03 18:00", title: "Review", rrule: "FREQ=WEEKLY" };
  await user.call("PUT", "timelines/habits/entries/review", review);
  await user.open();
  const third = button(page, "Review, 17 Mar 2040, 18:00");
  await third.click();
  await user.expectClock("2040-03-17", "18:00");
  await expect(page.locator("#outcome")).toContainText("Passed 4 entries: Review ×3, Tips");
  await user.call("PUT", "timelines/habits/entries/other", { at: "2040-03-06", title: "Other" });
  await expect(button(page, /^Other/)).toBeVisible();
  await expect(third).toBeFocused();
  await button(page, "Next entry").click({ clickCount: 2 });
  await user.expectClock("2040-03-24", "18:00");
});

test("the window pans, zooms and follows the clock", async ({ page, user }) => {
  await user.call("PUT", "timelines/trial/entries/far", { at: "2040-04-10", title: "Far" });
  await user.open();
  await expect(button(page, /^Welcome/)).toBeVisible();
  await button(page, "Later").click();
  await expect(button(page, /^Far/)).toBeVisible();
  await expect(button(page, /^Welcome/)).toHaveCount(0);
  await button(page, "Clock").click();
  await expect(button(page, /^Welcome/)).toBeVisible();
  await page.getByLabel("Span shown").selectOption("2 days");
  await expect(page.locator("#window")).toHaveText("2 Mar 2040 – 3 Mar 2040");
  await user.call("PUT", "offset", { at: "2040-04-09 13:00", rate: 0 });
  await expect(button(page, /^Far/)).toBeVisible();
});

test("a crowded window says that it is cut short, and loads the rest", async ({ page, user }) => {
  const start = Date.parse("2040-03-05T00:00Z");
  const entries = Array.from({ length: 1500 }, (_, n) => ({
    id: `e${n}`,
    at: new Date(start + n * 600_000),
  }));
  await user.call("PUT", "timelines/busy", { entries });
  await user.open();
  const lane = page.getByRole("group", { name: "busy" });
  await expect(lane).toContainText("more than 1,000 entries");
  await button(lane, "Load more").click();
  await expect(lane.locator("summary")).toHaveText("1,500 entries in view");
  await expect(lane.getByTitle("Not loaded")).toHaveCount(0);

  await lane.locator(".mark").first().click();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await user.expectClock("2040-03-05", "09:10");
  await button(page, "+1 week").click();
  await expect(page.locator("#outcome")).toContainText("Passed more than 1,000 entries, starting with: e2,");
});

test("a numbered mark picks out its entries in the list, and Escape closes that", async ({ page, user }) => {
  await user.call("PUT", "timelines/trial/entries/more", { at: "2040-03-07 11:00", title: "More tips" });
  await user.open();
  await button(page, /^2 entries/).click();
  await expect(page.locator(".picked bdi")).toHaveText(["Tips", "More tips"]);
  await page.keyboard.press("Escape");
  await expect(page.locator(".entries")).toBeHidden();
  await expect(page.locator("summary")).toBeFocused();
});
