// The page as a whole: opening users, untrusted text, the keyboard and phones.

import { button, expect, test } from "./fixtures.js";

test("an unknown user has empty states, and the list leads to a shifted one", async ({
  page,
  service,
  userNamed,
}) => {
  await userNamed("0-shifted").call("PUT", "offset", { offsetMs: -7_200_000 });
  await userNamed("0-frozen").call("PUT", "offset", { at: "2040-03-02 12:00", rate: 0 });
  await page.goto(service.url);
  await expect(page.locator("#travellers")).toContainText("Frozen at 2 Mar 2040, 12:00 UTC");
  await expect(page.getByText("Whose time is it?")).toBeVisible();
  await page.keyboard.type(" new+user/1 ");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/#user=new%2Buser%2F1$/);
  for (const text of [
    "This user has no timelines",
    "None is stored",
    "No webhook is set up",
    "on no programme",
  ]) {
    await expect(page.getByText(text)).toBeVisible();
  }
  await expect(page.locator("#clock-marks")).toHaveText("On real time");
  for (const id of ["copy", "day-form", "sharers"]) await expect(page.locator(`#${id}`)).toBeHidden();
  await page.getByRole("link", { name: "0-shifted" }).click();
  await expect(page.locator("#clock-marks")).toHaveText("2 hours behind");
  await page.goBack();
  await expect(page.locator("#clock-user")).toHaveText("new+user/1");
});

test("an id that cannot be used says why", async ({ page, service, expectedErrors }) => {
  expectedErrors.push(/status of 40[04]/);
  await page.goto(`${service.url}/#user=${"x".repeat(300)}`);
  await expect(page.locator("#problem")).toContainText("256");
  await page.goto(`${service.url}/#user=..`);
  await expect(page.locator("#problem")).toContainText("A browser cannot ask");
});

test("markup in ids, titles and reasons stays text", async ({ page, userNamed }) => {
  const markup = `!<img src=x onerror="alert(1)"><b>'&amp;`;
  const user = userNamed(markup);
  await user.call("PUT", "offset", { at: "2040-03-02", rate: 0, reason: markup });
  const entries = [
    { id: markup, at: "2040-03-05" },
    { id: "titled", at: "2040-03-15", title: markup },
  ];
  await user.call("PUT", "timelines/t", { title: markup, startDate: "2040-03-01", entries });
  await user.open();
  await page.locator(".mark").first().click();
  for (const place of [
    "#clock-user",
    "#programmes",
    "#outcome",
    ".lane h3",
    ".track",
    "#history",
    "#travellers",
  ]) {
    await expect(page.locator(place)).toContainText(markup);
  }
  await page.locator(".lane summary").click();
  await expect(page.locator(".entries bdi")).toHaveText([markup, markup]);
  await expect(page.locator("main img, main b")).toHaveCount(0);
});

test("the keyboard reaches moves and entries, and focus outlives updates", async ({ page, user }) => {
  const tabTo = async (target) => {
    for (let n = 0; n < 60 && !(await target.evaluate((element) => element.matches(":focus"))); n++) {
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
    await expect(target).toHaveCSS("outline-style", "solid");
  };
  await user.startTrial();
  await user.open();
  await tabTo(button(page, "+1 day"));
  await page.keyboard.press("Enter");
  await user.expectClock("2040-03-03", "12:00");
  await expect(button(page, "+1 day")).toBeFocused();

  await tabTo(button(page, /^Welcome/));
  await page.keyboard.press("ArrowRight");
  await user.call("PUT", "timelines/trial/entries/tips", { at: "2040-03-08 10:00", title: "Renamed" });
  await expect(button(page, /^Renamed/)).toBeFocused();
  await page.keyboard.press("Space");
  await user.expectClock("2040-03-08", "10:00");
  await page.keyboard.press("Tab");
  await expect(page.locator(".lane summary")).toBeFocused();
});

test("a long history is shown a part at a time", async ({ page, user }) => {
  for (let n = 0; n < 8; n++) await user.call("POST", "offset/advance", { by: "PT1H" });
  await user.open();
  await expect(page.locator("#history li")).toHaveCount(5);
  await button(page.locator("#history"), "Show more").click();
  await expect(page.locator("#history li")).toHaveCount(8);
});

test("nothing overflows a phone, even with long words", async ({ page, userNamed }) => {
  const long = "0".repeat(200);
  const user = userNamed(long);
  await user.startTrial();
  await user.call("PATCH", "offset", { expiry: { idleSeconds: 9000 }, reason: long });
  const entries = [{ id: long, at: "2040-03-04" }];
  await user.call("PUT", `timelines/${"w".repeat(64)}`, { title: long, startDate: "2040-03-01", entries });
  await page.setViewportSize({ width: 320, height: 640 });
  await user.open();
  await page.locator(".lane summary").last().click();
  await button(page, "Next entry").click();
  await expect(page.locator("#outcome")).toContainText(long);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(320);
});

for (const [start, end] of [
  ["2040-03-02 22:00", "02:00"],
  ["2040-03-03 02:00", "06:00"],
]) {
  test(`on a phone, a step stays under the finger from ${start}, with its result in view`, async ({
    page,
    user,
    receiver,
  }) => {
    const schedule = ["23:30", "03:30"].map((time) => ({
      id: time,
      everyDays: 1,
      time,
      title: "A long name, ".repeat(3),
    }));
    await user.startCourse(start, { schedule });
    await user.call("PATCH", "context?correction=true", { dayStart: "04:00" });
    await page.setViewportSize({ width: 390, height: 740 });
    await user.open();
    const box = await button(page, "+1 hour").boundingBox();
    for (let taps = 1; taps <= 4; taps++) {
      await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
      const hour = String((Number(start.slice(11, 13)) + taps) % 24).padStart(2, "0");
      await expect(page.locator("#outcome")).toContainText(`, ${hour}:00.`);
      await expect(page.locator("#outcome")).toBeInViewport({ ratio: 1 });
      await expect(page.locator("#clock-time")).toBeInViewport({ ratio: 1 });
      expect(await button(page, "+1 hour").boundingBox()).toEqual(box);
    }
    await user.expectClock("2040-03-03", end);
    expect(receiver.accepted).toHaveLength(1);
  });
}

test("a button further down stays under the finger while the result above it grows", async ({
  page,
  user,
}) => {
  await user.startTrial();
  await user.call("PUT", "timelines/trial/entries/long", {
    at: "2040-03-04",
    title: "A long name, ".repeat(9),
  });
  await page.setViewportSize({ width: 390, height: 900 });
  await user.open();
  await page.getByLabel("Date and time").fill("5 Mar");
  const { y } = await button(page, "Go to time").boundingBox();
  await button(page, "Go to time").click();
  await expect(page.locator("#outcome")).toContainText("A long name");
  await expect.poll(async () => (await button(page, "Go to time").boundingBox()).y).toBeCloseTo(y, -0.5);
});

test("opening a user brings their clock into view, and focuses it", async ({ page, user, userNamed }) => {
  await user.startTrial();
  await userNamed("0-far").startTrial();
  await page.setViewportSize({ width: 360, height: 640 });
  await user.open();
  await page.getByRole("link", { name: "0-far" }).click();
  await expect(page.getByRole("heading", { name: "Clock of 0-far" })).toBeFocused();
  await expect(page.locator("#clock-time")).toBeInViewport();
});
