// Timelines with more entries than there is room to draw.

import { button, expect, test } from "./fixtures.js";
import { Receiver } from "./receiver.js";

test.beforeEach(({ user }) => user.startTrial());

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

test("the nearest earlier entry is reached though thousands come just before it", async ({ page, user }) => {
  const last = Date.parse("2039-06-01T00:00Z");
  const entries = Array.from({ length: 3000 }, (_, n) => ({ id: `e${n}`, at: new Date(last - n * 300_000) }));
  await user.call("PUT", "timelines/busy", { entries });
  await user.open();
  await button(page, "Nearest earlier: e0, 1 Jun 2039, 09:00").click();
  await expect(page.locator(".entries button:focus")).toHaveText("1 Jun 2039, 09:00e0");
  await expect(page.locator(".lane summary").first()).toHaveText("The last 1,000 entries in view");
});

test("a move counts every delivery, also when it runs out of time", async ({
  page,
  service,
  user,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 424/);
  const entries = Array.from({ length: 600 }, (_, n) => ({ id: `e${n}`, at: "2040-03-04", title: "Ping" }));
  await user.call("PUT", "timelines/busy", { entries });
  await new Receiver().during(service, user.id, async (other) => {
    const delivered = (n) =>
      [receiver.name, other.name].sort().map((name) => new RegExp(`^Delivered ${n} to ${name}`));
    for (const each of [receiver, other]) each.held.add("Tips");
    await page.route("**/offset/advance", (route) =>
      route.continue({ postData: { ...route.request().postDataJSON(), timeoutSeconds: 3 } }),
    );
    await user.open();
    await button(page, "+1 week").click();
    await expect(page.locator("#unfinished p").first()).toContainText(/ran out/);
    await expect(page.locator("#unfinished p")).toContainText(delivered(600));
    for (const each of [receiver, other]) each.release();
    await button(page, /go on$/i).click();
    await expect(page.locator("#travel-status p")).toContainText(delivered(601));
  });
});

test("a failure counts however many deliveries came after it", async ({ page, user, receiver }) => {
  const entries = Array.from({ length: 1100 }, (_, n) => ({ id: `e${n}`, at: "2040-03-08", title: "Ping" }));
  await user.call("PUT", "timelines/busy", { entries });
  receiver.refused.add("Tips");
  for (const to of ["2040-03-07 12:00", "2040-03-09"]) await user.call("POST", "offset/advance", { to });
  await expect.poll(() => receiver.accepted.length).toBe(1100);
  await user.open();
  await button(page, "1 failed").click();
  await expect(page.locator("#deliveries li")).toHaveText([/Tips/]);
  await button(page, "Read further back").click();
  await expect(page.locator("#deliveries-cut")).toBeHidden();
});

test("a numbered mark picks out its entries in the list, and Escape closes that", async ({ page, user }) => {
  await user.call("PUT", "timelines/trial/entries/more", { at: "2040-03-07 11:00", title: "More tips" });
  await user.open();
  await button(page, /^2 entries/).click();
  await expect(page.locator(".picked bdi")).toHaveText(["Tips", "More tips"]);
  await page.keyboard.press("Escape");
  await expect(page.locator(".entries")).toBeHidden();
  await expect(page.locator(".lane summary")).toBeFocused();
});

test("5,000 entries left alone are not touched, and a write keeps the list's place", async ({
  page,
  user,
}) => {
  const start = Date.parse("2040-03-05T00:00Z");
  const entries = Array.from({ length: 5000 }, (_, n) => ({ id: `e${n}`, at: new Date(start + n * 60_000) }));
  await user.call("PUT", "timelines/busy", { entries });
  await user.open();
  const lane = page.getByRole("group", { name: "busy" });
  for (const loaded of [2, 3, 4, 5]) {
    await button(lane, "Load more").click();
    await expect(lane.locator("summary")).toContainText(`${loaded},000 entries`);
  }
  await expect(lane.locator(".entries button")).toHaveCount(0);
  await lane.locator("summary").click();
  const row = page.locator('.entries [data-key=" e4000"]');
  await row.scrollIntoViewIfNeeded();
  const { y } = await row.boundingBox();

  const changes = await page.evaluateHandle(() => {
    const changes = { chart: 0, seconds: 0 };
    const watch = (id, name) =>
      new MutationObserver(() => changes[name]++).observe(document.getElementById(id), {
        subtree: true,
        childList: true,
        attributes: true,
      });
    watch("chart", "chart");
    watch("real-time", "seconds");
    return changes;
  });
  await page.waitForFunction((changes) => changes.seconds >= 2, changes);
  expect((await changes.jsonValue()).chart).toBe(0);

  await user.call("PUT", "timelines/busy/entries/first", { at: "2040-03-04" });
  await expect(page.locator(".lane summary").first()).toHaveText("The first 5,000 entries in view");
  await expect(row).toBeInViewport();
  expect((await row.boundingBox()).y).toBeLessThan(y + 80);
});
