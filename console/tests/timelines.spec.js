// Drawing timelines, and travelling by their entries.

import { button, expect, test } from "./fixtures.js";

test.beforeEach(({ user }) => user.startTrial());

test("clicking an entry travels there and keeps the rate and the expiry @main", async ({ page, user }) => {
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

test("the window pans, zooms and follows the clock @main", async ({ page, user }) => {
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

for (const [timeZone, time] of [
  ["America/New_York", "00:00"],
  ["Asia/Seoul", "09:00"],
]) {
  test(`an all-day event imported in UTC keeps its date in ${timeZone}`, async ({
    page,
    user,
    userNamed,
  }) => {
    const fresh = userNamed(`${user.id}-new`);
    const lines = [
      "BEGIN:VCALENDAR",
      "BEGIN:VEVENT",
      "UID:y",
      "DTSTART;VALUE=DATE:20410101",
      "SUMMARY:New Year",
    ];
    const body = [...lines, "END:VEVENT", "END:VCALENDAR"].join("\r\n");
    await fetch(`${fresh.url}/timelines/holidays/calendar.ics`, { method: "PUT", body });
    await fresh.call("PUT", "context", { timeZone });
    await fresh.open();
    for (const name of ["New Year, 1 Jan 2041 (all day)", "Next entry"]) {
      await fresh.call("PUT", "offset", { at: "2040-12-31 20:00", rate: 0 });
      await fresh.expectClock("2040-12-31", "20:00");
      await button(page, name).click();
      await fresh.expectClock("2041-01-01", time);
    }
  });
}

test("an all-day entry leads to the start of the user's day", async ({ page, user }) => {
  await user.call("PATCH", "context", { dayStart: "04:00" });
  await user.call("PUT", "timelines/trips/entries/fair", { at: "2040-03-05", allDay: true, title: "Fair" });
  await user.open();
  for (const name of [/^Fair/, "Next entry"]) {
    await user.call("PUT", "offset", { at: "2040-03-05 01:00", rate: 0 });
    await user.expectClock("2040-03-05", "01:00");
    await button(page, name).click();
    await user.expectClock("2040-03-05", "04:00");
    expect((await user.call("GET", "now")).date).toBe("2040-03-05");
  }
  await page.getByLabel("Date and time").fill("tomorrow");
  await page.keyboard.press("Enter");
  await user.expectClock("2040-03-06", "04:00");
});

test("a lane draws windows, and marks what was sent, skipped or failed", async ({ page, user, receiver }) => {
  const item = (id, day, fields) => ({ id, title: id, day, time: "09:00", ...fields });
  const schedule = [
    item("sent", 3),
    item("closed", 6, { openFor: "24h" }),
    item("refused", 9),
    item("bill", 12, { everyMonths: 1 }),
  ];
  await user.startCourse("2040-03-02", { schedule });
  receiver.refused.add("refused");
  await user.open();
  await user.call("POST", "offset/advance", { to: "2040-03-10" });
  const lane = page.getByRole("group", { name: "Course" });
  await expect(button(lane, "sent, day 3, 3 Mar 2040, 09:00, delivered")).toContainText("✓");
  await expect(
    button(lane, "closed, day 6, 6 Mar 2040, 09:00, open until 7 Mar 2040, 09:00, skipped"),
  ).toContainText("–");
  await expect(button(lane, "refused, day 9, 9 Mar 2040, 09:00, failed")).toContainText("!");
  await expect(button(lane, "bill, day 12, 12 Mar 2040, 09:00 – 12 Apr 2040, 09:00")).toBeVisible();
  const [window, whole] = await Promise.all(
    ["Window", "Programme"].map((name) => lane.getByTitle(name).boundingBox()),
  );
  expect(whole.width / window.width).toBeCloseTo(20, 0);

  await user.call("PUT", "offset", { at: "2040-03-02", rate: 0 });
  await expect(button(lane, "sent, day 3, 3 Mar 2040, 09:00")).toBeVisible();
});

test("an event that began before the window is there, with its end", async ({ page, user }) => {
  const stay = { at: "2040-02-29 15:00", until: "2040-03-05 11:00", title: "Stay" };
  await user.call("PUT", "timelines/trips/entries/stay", stay);
  await user.call("PUT", "timelines/trips/entries/fair", {
    at: "2040-03-01",
    until: "2040-03-06",
    allDay: true,
  });
  await user.open();
  await page.getByLabel("Span shown").selectOption("2 days");
  const lane = page.getByRole("group", { name: "trips" });
  await expect(lane.locator("summary")).toHaveText("2 entries in view");
  await lane.locator(".mark").click();
  await expect(lane.locator(".entries button")).toHaveText([
    "29 Feb 2040, 15:00 – 5 Mar 2040, 11:00Stay",
    "1 Mar 2040 – 5 Mar 2040 (all day)fair",
  ]);
});

test("an empty lane leads to its nearest entries, and another span keeps that place", async ({
  page,
  user,
}) => {
  await user.call("PUT", "timelines/visits/entries/past", { at: "2039-01-10 08:00", title: "Intake" });
  await user.call("PUT", "timelines/visits/entries/far", { at: "2041-08-20 10:00", title: "Check-up" });
  await user.open();
  await expect(button(page, "Nearest earlier: Intake, 10 Jan 2039, 08:00")).toBeVisible();
  await button(page, "Nearest later: Check-up, 20 Aug 2041, 10:00").click();
  await expect(button(page, /^Check-up/)).toBeFocused();
  for (const span of ["2 years", "2 days", "10 days"]) {
    await page.getByLabel("Span shown").selectOption(span);
    await expect(button(page, /^Check-up/)).toBeVisible();
  }
  await button(page, "Unfreeze").click();
  await expect(page.locator("#outcome")).toContainText("running");
  await expect(page.locator("#window")).toHaveText("15 Aug 2041 – 24 Aug 2041");
});

test("with twelve lanes the dates stay in sight, and a focused mark shows its time", async ({
  page,
  user,
}) => {
  for (let n = 10; n < 21; n++)
    await user.call("PUT", `timelines/z${n}/entries/e${n}`, { at: "2040-03-09 08:15" });
  await user.open();
  const mark = button(page, /^e20,/);
  await expect(mark.locator(".tip")).toBeHidden();
  await mark.focus();
  await expect(mark.getByText("9 Mar 2040, 08:15")).toBeInViewport({ ratio: 1 });
  await expect(page.locator("#timelines-title")).not.toBeInViewport();
  await expect(page.locator("#axis")).toBeInViewport({ ratio: 1 });
});
