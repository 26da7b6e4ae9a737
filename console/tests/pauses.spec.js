// Pausing and resuming, and what the page asks before it does either.

import { button, expect, test } from "./fixtures.js";

const pausesOf = async (user) => (await user.call("GET", "timelines/course")).pauses;

for (const [choice, through, sent] of [
  ["Resume tomorrow", "2040-03-04", []],
  ["Resume today anyway", "2040-03-03", ["Diary"]],
]) {
  test(`a resume at noon first says what it skips: ${choice}`, async ({ page, user, receiver }) => {
    const schedule = [
      { id: "dose", title: "Dose", everyDays: 1, time: "09:00" },
      { id: "diary", title: "Diary", everyDays: 1, time: "07:00", openUntil: "13:00" },
      { id: "wind", title: "Wind down", everyDays: 1, time: "22:00" },
    ];
    const pauses = [{ from: "2040-03-03", through: null }];
    await user.startCourse("2040-03-04 12:00", { schedule, pauses });
    await user.open();
    await page.getByLabel("Reason").fill("back from hospital");
    await button(page, "Resume Course").click();
    await expect(page.locator("#today-status p")).toHaveText([
      /^Resuming today makes it day 3/,
      "Would be skipped: Dose (09:00).",
      "Still open, and would be sent now: Diary (07:00).",
    ]);
    expect(await pausesOf(user)).toEqual(pauses);
    await button(page, choice).click();
    await expect(page.locator("#history li").first()).toContainText(/Resumed “Course”.*back from hospital/);
    expect(await pausesOf(user)).toEqual([{ from: "2040-03-03", through }]);
    await user.step("2040-03-04 12:01");
    await expect.poll(() => receiver.accepted).toEqual(sent);
  });
}

test("pausing today after its reminder was sent first says that it comes again", async ({
  page,
  user,
  receiver,
}) => {
  await user.startCourse("2040-03-03 08:00");
  await user.step("2040-03-03 12:00");
  await user.open();
  for (const [choice, from] of [
    ["Pause from tomorrow", "2040-03-04"],
    ["Pause today anyway", "2040-03-03"],
  ]) {
    await button(page, "Pause Course").click();
    await button(page, "Pause today too").click();
    await expect(page.locator("#today-status")).toContainText(
      "Sent already today, and would be sent again: Dose (09:00).",
    );
    await button(page, choice).click();
    await expect(page.locator("#today-status")).toContainText("Course is paused from");
    expect(await pausesOf(user)).toEqual([{ from, through: null }]);
  }
  // What was sent is neither skipped nor sent again, so there is nothing to ask.
  await button(page, "Resume Course").click();
  await expect(page.locator("#today-status")).toHaveText("Course is resumed.");
  await user.step("2040-03-03 12:01");
  expect(receiver.accepted).toEqual(["Dose"]);
});

test("what was sent before the clock went back does not count as sent", async ({ page, user, receiver }) => {
  await user.startCourse("2040-03-03 12:00");
  await user.step("2040-03-04 12:00");
  expect(receiver.accepted).toEqual(["Dose"]);
  await user.step("2040-03-03 12:00");
  await user.call("POST", "timelines/course/pause");
  await user.step("2040-03-04 12:00");
  await user.open();
  await button(page, "Resume Course").click();
  await expect(page.locator("#today-status")).toContainText("Would be skipped: Dose (09:00).");
});

test("on a phone, a paused programme stays short, and a paused date says why it has no rows", async ({
  page,
  user,
  receiver,
}) => {
  await user.startCourse("2040-03-02 12:00");
  await page.setViewportSize({ width: 390, height: 740 });
  await user.open();
  await button(page, "Pause Course").click();
  await expect(button(page, /^Call off/)).toBeVisible();
  expect((await page.locator("#programmes").boundingBox()).height).toBeLessThan(130);
  await user.step("2040-03-05");
  await page.getByLabel("Planned for").fill("2040-03-04");
  await expect(page.locator("#deliveries .empty")).toContainText("“Course” is paused on that date.");
  await expect(button(page, "Pause Course")).toHaveCount(0);
  expect(receiver.accepted).toEqual([]);
});

test("a resume ends only the present pause, and a later one has a button of its own", async ({
  page,
  user,
}) => {
  const [later, ended] = [
    { from: "2040-03-15", through: null },
    { from: "2040-03-03", through: "2040-03-03" },
  ];
  await user.startCourse("2040-03-04 08:00", { pauses: [{ ...ended, through: "2040-03-06" }, later] });
  await user.open();
  await expect(button(page, /resume/i)).toHaveCount(1);
  await button(page, "Resume Course").click({ clickCount: 2, delay: 200 });
  await expect(page.locator("#programmes")).toContainText("Day 3 of 20, pauses on 15 Mar");
  expect(await pausesOf(user)).toEqual([ended, later]);
  const planned = { ...later, through: "2040-03-16" };
  await user.call("PATCH", "timelines/course", { pauses: [ended, planned, later] });
  await button(page, /^Call off the pause from 15 Mar/).click();
  await expect(page.locator("#today-status")).toContainText("is called off");
  expect(await pausesOf(user)).toEqual([ended, planned]);
});
