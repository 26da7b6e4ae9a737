// Editing a user's context.

import { button, expect, test } from "./fixtures.js";

test("a bad zone shows the service's advice, and a good one is saved @main", async ({
  page,
  user,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  await user.open();
  const zone = page.getByLabel("Time zone");
  await zone.fill("Seoul");
  await button(page, "Save").click();
  await expect(page.locator("#context .problem")).toContainText("did you mean Asia/Seoul?");
  await expect(zone).toHaveAttribute("aria-invalid", "true");

  await zone.fill("asia/seoul");
  await page.getByLabel("Week starts on").selectOption("Sunday");
  await button(page, "Save").click();
  await expect(zone).toHaveValue("Asia/Seoul");
  await expect(page.locator("#context .problem")).toHaveCount(0);
  await expect(page.locator("#clock-zone")).toHaveText("Asia/Seoul · UTC+09:00");
  expect(await user.call("GET", "context")).toMatchObject({ timeZone: "Asia/Seoul", weekStart: "sunday" });
});

test("a live update fills only the fields that are not edited", async ({ page, user }) => {
  await user.startTrial();
  await user.open();
  const locale = page.getByLabel("Locale");
  await locale.fill("de-DE");
  await user.call("PATCH", "context", { locale: "fr-FR", dayStart: "05:00" });
  await expect(page.getByLabel("Day starts at")).toHaveValue("05:00");
  await expect(locale).toHaveValue("de-DE");
  await expect(locale).toBeFocused();
  await button(page, "Undo edits").click();
  await expect(locale).toHaveValue("fr-FR");
});

test("a day start may be typed with am or pm", async ({ page, user }) => {
  await user.startTrial();
  await user.open();
  await page.getByLabel("Day starts at").fill("5am");
  await button(page, "Save").click();
  await expect(page.getByLabel("Day starts at")).toHaveValue("05:00");
  expect((await user.call("GET", "context")).dayStart).toBe("05:00");
});

test("own times are added, changed and removed, and reminders follow @main", async ({
  page,
  user,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  await user.startCourse("2040-03-02 05:00", {
    schedule: [{ id: "diary", day: 3, time: "07:00", follows: "wake" }],
  });
  await user.call("PATCH", "context", { times: { bed: "23:00", nap: "13:00" } });
  await user.open();
  await button(page, "Remove nap").click();
  await page.getByLabel("Time of bed").fill("10:30 pm");
  await button(page, "Add a time").click();
  await page.keyboard.type("Wake ");
  await user.call("PATCH", "context", { times: { lunch: "12:00" } });
  for (const [time, words] of [
    ["", /^Own times: “wake” needs a time/],
    ["25:00", /^Own times, wake: /],
    ["6.15am", "Saved."],
  ]) {
    await page.getByLabel("Time of day").fill(time);
    await button(page, "Save").click();
    await expect(page.locator("#context-status")).toHaveText(words);
  }
  expect((await user.call("GET", "context")).times).toEqual({ bed: "22:30", lunch: "12:00", wake: "06:15" });
  await expect(page.getByLabel("Time of lunch")).toHaveValue("12:00");
  await expect(button(page, "diary, day 3, 3 Mar 2040, 06:15")).toBeVisible();
});

test("metadata must be JSON, and a key taken out is removed", async ({ page, user }) => {
  await user.call("PUT", "context", {
    timeZone: "UTC",
    metadata: { plan: { tier: 1, seats: 2 }, old: true },
  });
  await user.open();
  await page.getByLabel("Metadata").fill("{");
  await button(page, "Save").click();
  await expect(page.locator("#context .problem")).toContainText("Metadata (JSON):");
  await page.getByLabel("Metadata").fill('{"new": {"n": null}}');
  await button(page, "Save").click();
  await expect(page.locator("#context .problem")).toContainText("Metadata (JSON): null would remove “n”.");
  await page.getByLabel("Metadata").fill('{"plan": {"tier": 3}}');
  await button(page, "Save").click();
  await expect(page.locator("#context-status")).toHaveText("Saved.");
  expect((await user.call("GET", "context")).metadata).toEqual({ plan: { tier: 3 } });
});

test("a 64-bit id in the metadata keeps its digits", async ({ page, user }) => {
  const body = '{"timeZone": "UTC", "metadata": {"id": 1234567890123456789}}';
  await fetch(`${user.url}/context`, { method: "PUT", body });
  await user.open();
  await expect(page.getByLabel("Metadata")).toHaveValue(/1234567890123456789/);
  await page.getByLabel("Metadata").fill('{"id": 1234567890123456788}');
  await button(page, "Save").click();
  await expect(page.locator("#context-status")).toHaveText("Saved.");
  expect(await (await fetch(`${user.url}/context`)).text()).toContain('{"id":1234567890123456788}');
});

for (const [label, name, old, edit, others] of [
  ["Locale", "locale", "en-GB", "de-DE", "fr-FR"],
  ["Metadata", "metadata", { n: 1 }, { n: 2 }, { n: 3 }],
]) {
  test(`typing the old ${name} saves it, if another client has changed it since`, async ({ page, user }) => {
    await user.call("PUT", "context", { timeZone: "UTC", [name]: old });
    await user.open();
    const field = page.getByLabel(label);
    const shown = await field.inputValue();
    await field.fill(JSON.stringify(edit));
    await user.call("PATCH", "context", { [name]: others, dayStart: "05:00" });
    await expect(page.getByLabel("Day starts at")).toHaveValue("05:00");
    await field.fill(shown);
    await button(page, "Save").click();
    await expect(page.locator("#context-status")).toHaveText("Saved.");
    expect((await user.call("GET", "context"))[name]).toEqual(old);
  });
}

test("what comes of a save is brought into view, and goes when it is no longer so", async ({
  page,
  user,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 422/);
  await page.setViewportSize({ width: 360, height: 300 });
  await user.open();
  const status = page.locator("#context-status");
  for (const [zone, words] of [
    ["Nowhere", /^Time zone: “Nowhere”/],
    ["Europe/Berlin", "Saved."],
  ]) {
    await page.getByLabel("Time zone").fill(zone);
    await page.keyboard.press("Enter");
    await expect(status).toHaveText(words);
    await expect(status).toBeFocused();
    await expect(status).toBeInViewport({ ratio: 0.9 });
  }
  await user.call("PATCH", "context", { timeZone: "Asia/Seoul" });
  await expect(status).toBeHidden();
});
