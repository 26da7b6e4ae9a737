// Schedules, pauses, held dates, copies and the history of it all.

import { button, expect, test } from "./fixtures.js";

test.beforeEach(async ({ user }) => {
  await user.startTrial();
  const schedule = [{ id: "lesson", day: 8, time: "09:00", title: "Lesson" }];
  await user.call("PUT", "timelines/trial", { title: "Trial", startDate: "2040-03-01", days: 20, schedule });
  await user.open();
});

test("a schedule item shows its day, and moves with a pause @main", async ({ page, user }) => {
  await expect(button(page, "Lesson, day 8, 8 Mar 2040, 09:00")).toContainText("Day 8: Lesson");
  await button(page, "Pause Trial").dblclick();
  await expect(page.locator("#programmes")).toContainText("Day 2 of 20, pauses on 3 Mar");
  await expect(page.locator("#today-status")).toContainText(
    "Trial is paused from 3 Mar 2040 until it is resumed.",
  );
  await expect(button(page, /^Lesson/)).toHaveCount(0);

  await user.call("POST", "offset/advance", { by: "P3D" });
  await expect(page.locator("#programmes")).toContainText("Day 2 of 20, paused");
  await button(page, "Resume Trial").click();
  await expect(page.locator("#programmes")).toContainText("Day 3 of 20");
  await expect(button(page, "Lesson, day 8, 10 Mar 2040, 09:00")).toBeVisible();
  await expect(button(page, "Resume Trial")).toHaveCount(0);
});

test("a pause can give today back", async ({ page }) => {
  await button(page, "Pause Trial").click();
  await button(page, "Pause today too").click();
  await expect(page.locator("#programmes")).toContainText("Day 1 of 20, paused");
});

test("a programme says how a pause bears on it, before, during and after", async ({ page, user }) => {
  const closed = { from: "2040-03-10", through: "2040-03-12" };
  for (const [at, pauses, words] of [
    ["2040-03-02", [closed], "Day 2 of 20, pauses on 10 Mar"],
    ["2040-03-11", [closed], "Day 9 of 20, paused through 12 Mar"],
    ["2040-03-11", [closed, { from: "2040-03-13", through: null }], "Day 9 of 20, paused"],
    ["2040-02-01", [{ from: "2040-02-01", through: null }], "Due to start on 1 Mar 2040, but paused"],
    ["2040-03-28", [{ from: "2040-03-21", through: null }], "Ended (day 20), paused"],
  ]) {
    await user.call("PUT", "offset", { at, rate: 0 });
    await user.call("PATCH", "timelines/trial", { pauses });
    await expect(page.locator("#programmes strong")).toHaveText(words);
  }
});

test("a held date is explained, and a correction ends it", async ({ page, user }) => {
  await user.call("PATCH", "context", { timeZone: "America/New_York" });
  await expect(page.locator("#clock-note")).toContainText("The date is held at 2 Mar 2040");
  await button(page, /^The earlier setting was a mistake/).click();
  await expect(page.locator("#programmes")).toContainText("Day 1 of 20");
  await expect(page.locator("#clock-note")).toBeHidden();
  await expect(page.locator("#history li").first()).toContainText("Corrected: no earlier zone");
  await expect(button(page, /^The earlier setting/)).toBeHidden();
});

test("correcting a held date sends the reminders of the day that comes back", async ({
  page,
  user,
  receiver,
}) => {
  await user.startCourse("2040-03-03 01:00");
  await page.getByLabel("Time zone").fill("America/Los_Angeles");
  await button(page, "Save").click();
  await button(page, /^The earlier setting was a mistake/).click();
  await expect(page.locator("#today-status")).toContainText("no longer held");
  await button(page, "Next entry").click();
  await user.expectClock("2040-03-02", "09:00");
  await expect(page.locator("#outcome")).toContainText(`Delivered 1 to ${receiver.name}: Dose`);
});

test("a programme shows its end, and a double click extends it once @main", async ({ page, user }) => {
  await expect(page.locator("#programmes")).toContainText("Ends on 20 Mar 2040");
  await button(page, "Extend Trial").click();
  await page.getByLabel("Days to add to Trial").fill("5");
  await button(page, "Add days").dblclick();
  await expect(page.locator("#programmes")).toContainText(/Day 2 of 25.*Ends on 25 Mar 2040/);
  await expect(page.locator("#today-status")).toHaveText("Trial now has 25 days.");

  await button(page, "Extend Trial").click();
  await user.call("POST", "offset/advance", { to: "2040-04-01" });
  await expect(page.locator("#programmes")).toContainText("Ended on 25 Mar 2040");
  await expect(page.locator("#extend-note")).toContainText("It has ended, so any renewals");
});

test("an extension whose reply was lost is not made twice", async ({ page, user, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/);
  await page.route("**/timelines/trial?*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Extend Trial").click();
  await button(page, "Add days").click();
  await expect(page.locator("#programmes")).toContainText("Day 2 of 27");
  await button(page, "Add days").click();
  await expect(page.locator("#today-status")).toHaveText("Trial now has 27 days.");
  expect((await user.call("GET", "timelines/trial")).days).toBe(27);
});

test("a zone saved as a correction holds no date", async ({ page, user }) => {
  const correction = page.getByLabel("This corrects a mistake");
  await expect(correction).toBeHidden();
  await page.getByLabel("Time zone").fill("America/New_York");
  await correction.check();
  await button(page, "Save").click();
  await expect(page.locator("#history li").first()).toContainText("Time zone corrected to America/New_York");
  expect((await user.call("GET", "now")).date).toBe("2040-03-01");
});

test("a copy reads the same, and replaces a user only when told to @main", async ({
  page,
  service,
  user,
  userNamed,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 412/);
  const twin = userNamed(`${user.id}/twin`);
  await twin.call("PUT", "context", { timeZone: "Europe/Berlin" });
  await service.call("PUT", "clocks/twins", { userIds: [twin.id, `${user.id}/carer`] });
  const body = '{"metadata": {"id": 1234567890123456789}}';
  await fetch(`${user.url}/context`, { method: "PATCH", body });
  await user.call("PATCH", "offset", { expiry: { maxSeconds: 9000 } });
  await page.getByText("Copy this user").click();
  await page.getByLabel("Id of the copy").fill(` ${twin.id} `);
  await button(page, "Copy").click();
  await expect(page.locator("#copy-status")).toContainText("already has data. They share the clock “twins”");
  expect((await twin.call("GET", "context")).timeZone).toBe("Europe/Berlin");
  await button(page, "Replace all of it").click();
  await expect(page.locator("#copy-status")).toContainText("Its clock's expiry starts afresh, and ends on");
  await page.locator("#copy-status").getByRole("link").click();
  await expect(page.locator("#clock-user")).toHaveText(twin.id);
  await twin.expectClock("2040-03-02", "12:00");
  await expect(page.locator("#programmes")).toContainText("Day 2 of 20");
  await expect(page.getByLabel("Metadata")).toHaveValue(/1234567890123456789/);
});

test("the history has every kind of write, in a tester's words", async ({ page, user }) => {
  const writes = [
    ["PATCH", "offset", { rate: 1 }, "Unfrozen"],
    ["PATCH", "offset", { rate: 60 }, "Running at ×60"],
    ["PATCH", "offset", { expiry: { idleSeconds: 9000 } }, /^Set to expire on /],
    ["PATCH", "offset", { rate: 0 }, "Frozen"],
    ["POST", "offset/touch", {}, "Kept from expiring"],
    ["PATCH", "offset", { expiry: null }, "Expiry removed"],
    ["POST", "offset/advance", { to: "2040-03-01 10:00" }, "Back to 1 Mar 2040, 10:00"],
    [
      "PATCH",
      "context",
      { locale: "ko-KR", dayStart: "04:00" },
      "Locale changed to ko-KR. Day start changed to 04:00",
    ],
    ["PATCH", "context", { times: { wake: "06:30" } }, "The time “wake” changed to 06:30"],
    ["PATCH", "timelines/trial", { days: 27 }, "Edited the timeline “Trial”, from 20 to 27 days"],
    ["POST", "timelines/trial/pause", {}, "Paused “Trial” from 2 Mar 2040"],
    ["POST", "timelines/trial/resume", {}, "Resumed “Trial”"],
    ["PUT", "timelines/trial/entries/a%2Fb", { at: "2040-03-05", title: "Call" }, "Added “Call” in trial"],
    ["POST", "timelines/trial/entries/a%2Fb/shift", { by: "PT1H" }, "Moved “Call” to 5 Mar 2040, 01:00"],
    ["DELETE", "timelines/trial/entries/a%2Fb", undefined, "Deleted “Call” from trial"],
    ["DELETE", "timelines/trial", undefined, "Deleted the timeline “Trial”"],
    ["DELETE", "offset", undefined, "Reset to real time"],
  ];
  for (const [method, path, body] of writes) await user.call(method, path, body);
  await button(page.locator("#history"), "Show more").click();
  await expect(page.locator("#history li > p:first-child")).toHaveText([
    ...writes.map((write) => write[3]).reverse(),
    "Replaced the timeline “Trial”",
    "Added the timeline “Trial”",
    "Set to 2 Mar 2040, 12:00, frozen",
    "Time zone set to Asia/Seoul",
  ]);
});
