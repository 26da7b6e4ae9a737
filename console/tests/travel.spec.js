// The buttons and fields that move a clock.

import { button, expect, test } from "./fixtures.js";

test.beforeEach(async ({ user }) => {
  await user.startTrial();
  await user.open();
});

test("each step moves the clock, and says what it passed @main", async ({ page, user }) => {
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

test("resume, freeze and reset @main", async ({ page, user }) => {
  const marks = page.locator("#clock-marks");
  await expect(marks).toContainText(/ahead.*Frozen/);
  await button(page, "Unfreeze").click();
  await expect(page.locator("#clock-time")).not.toHaveText("12:00:00");
  await expect(marks).not.toContainText("Frozen");

  await user.call("PATCH", "offset", { rate: 60 });
  await expect(marks).toContainText("Fast ×60");
  await button(page, "Freeze").click();
  await expect(marks).toContainText("Frozen");
  await button(page, "Unfreeze").click();
  await expect(marks).toContainText("Fast ×60");
  await expect(page.locator("#outcome")).toHaveText("The clock is running, at ×60.");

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
  await page.getByLabel("Date and time").fill("31 Feb 2040");
  await button(page, "Go to time").click();
  await expect(page.locator("#outcome")).toContainText(
    "Date and time in Asia/Seoul: “31 Feb 2040” cannot be read as a date. Type one like",
  );
  await expect(page.locator("#travel-status")).toBeFocused();
  await user.expectClock("2040-03-02", "12:00");
});

test("a programme day skips the pauses, in the programme chosen", async ({ page, user }) => {
  await page.getByLabel("Programme day").fill("15");
  await button(page, "Go to day").click();
  await user.expectClock("2040-03-17", "00:00");
  await expect(page.locator("#programmes")).toContainText("Day 15 of 20");

  await user.call("PUT", "timelines/course", { startDate: "2040-05-01" });
  await page.locator("#day-timeline").selectOption("course");
  for (const [typed, time] of [
    ["9:30", "09:30"],
    [" 9pm", "21:00"],
  ]) {
    await page.getByLabel("Time", { exact: true }).fill(typed);
    await button(page, "Go to day").click();
    await user.expectClock("2040-05-15", time);
  }
});

test("Freeze freezes, pressed twice or just after someone else", async ({ page, user }) => {
  for (const press of [
    () => button(page, "Freeze").dblclick({ delay: 150 }),
    async () => {
      const { x, y } = await button(page, "Freeze").boundingBox();
      await user.call("PATCH", "offset", { rate: 0 });
      await expect(page.locator("#clock-marks")).toContainText("Frozen");
      await page.mouse.click(x + 20, y + 10);
    },
  ]) {
    await user.call("PATCH", "offset", { rate: 1 });
    await expect(page.locator("#clock-marks")).not.toContainText("Frozen");
    await press();
    await expect(page.locator("#outcome")).toHaveText("The clock is frozen.");
    expect((await user.call("GET", "offset")).rate).toBe(0);
  }
});

test("the last message goes when someone else changes the clock", async ({ page, user }) => {
  await button(page, "Freeze").click();
  await expect(page.locator("#outcome")).toHaveText("The clock is frozen.");
  await user.call("PATCH", "offset", { rate: 1 });
  await expect(page.locator("#outcome")).toContainText("Move the clock");
});

test("a reason goes with one move, and is kept for another try if that is refused", async ({
  page,
  user,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  await page.getByLabel("Reason").fill("paywall");
  await page.getByLabel("Date and time").fill("1 Jan 1800");
  await button(page, "Go to time").click();
  await expect(page.locator("#outcome .problem")).toContainText("100 years");
  await button(page, "+1 day").click();
  await expect(page.locator("#outcome")).toContainText("Moved forward");
  await button(page, "Reset to real time").click();
  await expect(page.locator("#outcome")).toHaveText("Back on real time.");
  expect((await user.call("GET", "history")).items.slice(0, 2)).toMatchObject([
    { action: "reset", reason: null },
    { action: "advance", reason: "paywall" },
  ]);
});

test("the date field takes what the page prints @main", async ({ page, user }) => {
  for (const [typed, date, time] of [
    ["13 Sept 2040, 09:00", "2040-09-13", "09:00"],
    ["10:30:00 Wednesday, 14 March 2040", "2040-03-14", "10:30"],
    ["1 Jan 2041 (all day)", "2041-01-01", "00:00"],
    ["28 Dec", "2040-12-28", "00:00"],
    ["7:05", "2040-12-28", "07:05"],
    ["12am", "2040-12-28", "00:00"],
    ["30 Dec at 9 pm", "2040-12-30", "21:00"],
    ["March 5, 2041 2:30 PM", "2041-03-05", "14:30"],
    ["Jun 2042", "2042-06-01", "00:00"],
    ["2 Mar 2040, 12:00 UTC", "2040-03-02", "21:00"],
    ["may 5 2040\u00a018:00", "2040-05-05", "18:00"],
    ["2040-03-02T12:00+01:00", "2040-03-02", "20:00"],
    ["tomorrow 9am", "2040-03-03", "09:00"],
    ["Friday 9am", "2040-03-09", "09:00"],
    ["9:30 p.m.", "2040-03-09", "21:30"],
    ["fri at noon", "2040-03-09", "12:00"],
    ["2027-03-01 9pm", "2027-03-01", "21:00"],
    ["Tue 2nd March 8.15pm", "2027-03-02", "20:15"],
  ]) {
    await page.getByLabel("Date and time in Asia/Seoul").fill(typed);
    await button(page, "Go to time").click();
    await expect(page.locator("#outcome")).toContainText(`, ${time}.`);
    await user.expectClock(date, time);
  }
});

test("a time that contradicts itself is refused, in each field that takes one", async ({ page, user }) => {
  await page.getByLabel("Programme day").fill("5");
  for (const [field, typed, words] of [
    ["#time-value", "Friday 7 Mar 2040, 9am", "has the wrong weekday: that date is Wednesday"],
    ["#time-value", "13am", "Date and time in Asia/Seoul: “13am” is not a time of day"],
    ["#day-time", "0pm", "Time: “0pm” is not a time of day"],
    ["#dayStart", "13am", "Day starts at: “13am” is not a time of day"],
  ]) {
    await page.locator(field).fill(typed);
    await page.keyboard.press("Enter");
    await expect(page.locator(".problem", { hasText: words })).toBeVisible();
  }
  await user.expectClock("2040-03-02", "12:00");
  expect((await user.call("GET", "context")).dayStart).toBe("00:00");
});

test("a speed and an expiry are set, and the expiry removed", async ({ page, user }) => {
  const marks = page.locator("#clock-marks");
  await page.getByText("More", { exact: true }).click();
  await page.getByLabel("Speed, ×").fill("0.5");
  await button(page, "Set speed").click();
  await expect(marks).toContainText("Slow ×0.5");
  await user.call("PATCH", "offset", { expiry: { idleSeconds: 600 } });
  await page.getByLabel("Return to real time").selectOption("In a week");
  await button(page, "Set expiry").click();
  await expect(marks).toContainText("Expires in 7 days");
  await expect(page.getByLabel("Return to real time")).toHaveValue("");
  await page.getByLabel("Return to real time").selectOption("Never");
  await button(page, "Set expiry").click();
  await expect(page.locator("#outcome")).toHaveText("The clock stays until it is reset.");
  expect(await user.call("GET", "offset")).toMatchObject({ rate: 0.5, expiry: null });
});
