// The buttons and fields that move a clock.

import { button, expect, test } from "./fixtures.js";

test.beforeEach(async ({ user }) => {
  await user.startTrial();
  await user.open();
});

test("each step moves the clock, and says what it passed", async ({ page, user }) => {
  for (const [step, date, time, passed] of [
    ["+1 hour", "2040-03-02", "13:00", "Passed no entries."],
    ["+1 day", "2040-03-03", "13:00", "forward 1 day, to 3 Mar 2040, 13:00"],
    ["+1 week", "2040-03-10", "13:00", "Passed 1 entry: Tips"],
    ["−1 hour", "2040-03-10", "12:00", "back 1 hour"],
    ["−1 day", "2040-03-09", "12:00", "back 1 day"],
    ["−1 week", "2040-03-02", "12:00", "Went back over 1 entry: Tips"],
  ]) {
    await button(page, step).click();
    await user.expectClock(date, time);
    await expect(page.locator("#outcome")).toContainText(passed);
  }
});

test("quick clicks all count", async ({ page, user }) => {
  await button(page, "+1 day").click({ clickCount: 3 });
  await user.expectClock("2040-03-05", "12:00");
});

test("the next entry is the nearest of any timeline, until there is none", async ({ page, user }) => {
  await user.call("PUT", "timelines/visits/entries/v", { at: "2040-03-09 08:00" });
  for (const [date, time] of [
    ["2040-03-07", "10:00"],
    ["2040-03-09", "08:00"],
    ["2040-03-20", "09:00"],
  ]) {
    await button(page, "Next entry").click();
    await user.expectClock(date, time);
  }
  await button(page, "Next entry").click();
  await expect(page.locator("#outcome")).toHaveText("No entry lies ahead of this clock.");
});

test("resume, freeze and reset", async ({ page, user }) => {
  const marks = page.locator("#clock-marks");
  await expect(marks).toContainText(/ahead.*Frozen/);
  await button(page, "Resume").click();
  await expect(page.locator("#clock-time")).not.toHaveText("12:00:00");
  await expect(marks).not.toContainText("Frozen");

  await user.call("PATCH", "offset", { rate: 60 });
  await expect(marks).toContainText("Fast ×60");
  await button(page, "Freeze").click();
  await expect(marks).toContainText("Frozen");
  await button(page, "Resume").click();
  await expect(marks).toContainText("Fast ×60");
  await expect(page.locator("#outcome")).toHaveText("The clock is running again, at ×60.");

  await button(page, "Reset to real time").click();
  await expect(marks).toHaveText("On real time");
  expect((await user.call("GET", "offset")).version).toBe(0);
});

test("a date is read in the user's zone, and its reason is in the history", async ({ page, user }) => {
  await page.getByLabel("Reason").fill("checking the paywall");
  await page.getByLabel("Date and time").fill("2041/7/4  18:30 ");
  await button(page, "Go to time").click();
  await user.expectClock("2041-07-04", "18:30");
  await expect(page.locator("#programmes")).toContainText("Ended");
  await expect(page.locator("#history li").first()).toContainText(/4 Jul 2041, 18:30.*checking the paywall/);
  await page.getByLabel("User id").fill("demo");
  await button(page, "Open").click();
  await expect(page.getByLabel("Reason")).toHaveValue("");
});

test("a bad date is refused under its field's label", async ({ page, user, expectedErrors }) => {
  expectedErrors.push(/status of 422/);
  await page.getByLabel("Date and time").fill("soon");
  await button(page, "Go to time").click();
  await expect(page.locator("#outcome")).toContainText("Date and time: “soon” is no such time");
  await user.expectClock("2040-03-02", "12:00");
});

test("a programme day skips the pauses, in the programme chosen", async ({ page, user }) => {
  await page.getByLabel("Programme day").fill("15");
  await button(page, "Go to day").click();
  await user.expectClock("2040-03-17", "00:00");
  await expect(page.locator("#programmes")).toContainText("Day 15 of 20");

  await user.call("PUT", "timelines/course", { startDate: "2040-05-01" });
  await page.locator("#day-timeline").selectOption("course");
  await button(page, "Go to day").click();
  await user.expectClock("2040-05-15", "00:00");
});
