// Moves that stop on their way, or get no reply.

import { button, expect, test } from "./fixtures.js";
import { Receiver } from "./receiver.js";

test.beforeEach(({ user, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/, /status of (412|424|503)/);
  return user.startTrial();
});

/** The page gets no reply to its next `times` advances, which the service gets only if they `arrive`. */
const cutOff = (page, { times, arrive }) =>
  page.route(
    "**/offset/advance",
    async (route) => {
      if (arrive) await route.fetch();
      await route.abort();
    },
    { times },
  );

test("a refused step says where and why, outlasts a reload and a freeze, and goes on to its target", async ({
  page,
  user,
  receiver,
}) => {
  await user.call("PUT", "timelines/trial/entries/early", { at: "2040-03-04", title: "Early" });
  receiver.refused.add("Tips");
  await user.open();
  for (const act of [
    () => button(page, "+1 week").click(),
    () => page.reload(),
    () => button(page, "Freeze").click(),
  ]) {
    await act();
    await expect(page.locator("#unfinished p")).toHaveText([
      `The move stopped on 7 Mar 2040, 10:00 at “Tips”, which was not delivered to ${receiver.name}. The receiver answered 500: the mailer is down.`,
      `Delivered 1 to ${receiver.name}: Early`,
      `Failed to deliver 1 to ${receiver.name}: Tips`,
    ]);
  }
  await expect(page.locator("#outcome")).toContainText("The clock is frozen.");
  await user.expectClock("2040-03-07", "10:00");
  receiver.refused.clear();
  // The service's own retry may come first, and change the label.
  await button(page, /go on$/i).click();
  await user.expectClock("2040-03-09", "12:00");
  await expect(page.locator("#outcome")).toContainText(`Delivered 2 to ${receiver.name}: Early, Tips`);
  await expect(page.locator("#unfinished")).toBeEmpty();
});

test("a stop is reworded once a retry succeeds, and goes when someone moves the clock", async ({
  page,
  service,
  user,
  receiver,
}) => {
  await new Receiver().during(service, user.id, async (other) => {
    receiver.refused.add("Tips");
    await user.open();
    await button(page, "+1 week").click();
    await expect(button(page, "Try again and go on")).toBeVisible();
    receiver.refused.clear();
    await service.call("POST", `webhooks/${receiver.name}/retry`);
    await expect(page.locator("#unfinished p")).toHaveText([
      /at “Tips”, which has been delivered since.$/,
      ...[receiver.name, other.name].sort().map((name) => `Delivered 1 to ${name}: Tips`),
    ]);
    await expect(button(page, "Go on")).toBeVisible();
    await user.call("POST", "offset/advance", { by: "PT1H" });
    await expect(page.locator("#unfinished")).toBeEmpty();
  });
});

test("a move that a stop of the service cut short is still there after its start", async ({
  page,
  service,
  user,
  receiver,
}) => {
  receiver.held.add("Tips");
  await user.open();
  await button(page, "+1 week").click();
  await expect.poll(() => receiver.waiting).toHaveLength(1);
  const stopping = service.stop();
  await expect(page.locator("#live")).toHaveText("Not live");
  receiver.release();
  await stopping;
  try {
    await expect(page.locator("#unfinished")).toContainText("The move may have been made, or part of it.");
  } finally {
    await service.start();
  }
  await expect(page.locator("#live")).toHaveText("Live");
  await user.expectClock("2040-03-07", "10:00");
  await button(page, "Try again and go on").click();
  await user.expectClock("2040-03-09", "12:00");
});

test("a move that the page was reloaded in the middle of can be taken up", async ({
  page,
  user,
  receiver,
}) => {
  await user.call("PUT", "timelines/trial/entries/early", { at: "2040-03-04", title: "Early" });
  receiver.held.add("Early");
  receiver.refused.add("Tips");
  await user.open();
  await button(page, "+1 week").click();
  await expect.poll(() => receiver.waiting).toHaveLength(1);
  await page.reload();
  await expect(page.locator("#unfinished")).toContainText("Still to deliver 1");
  receiver.release();
  await expect(page.locator("#unfinished")).toContainText(`Failed to deliver 1 to ${receiver.name}: Tips`);
  receiver.refused.clear();
  await button(page, "Try again and go on").click();
  await user.expectClock("2040-03-09", "12:00");
});

test("a half-done move is not taken up once the clock has been set elsewhere", async ({
  page,
  user,
  receiver,
}) => {
  receiver.refused.add("Tips");
  await user.open();
  await page.route("**/offset/advance", (route) => route.abort(), { times: 2 });
  await page.route(
    "**/offset/advance",
    async (route) => {
      await route.fetch();
      await user.call("PUT", "offset", { at: "2040-02-01 12:00", rate: 0 });
      await route.abort();
    },
    { times: 1 },
  );
  await button(page, "+1 week").click();
  await expect(button(page, "Try again and go on")).toBeEnabled();
  await button(page, "+1 week").click();
  await user.expectClock("2040-02-08", "12:00");
});

test("another member's reminder that stops a shared clock is named, with a link", async ({
  page,
  service,
  user,
  userNamed,
  receiver,
}) => {
  const carer = userNamed(`${user.id}-carer`);
  await carer.call("PUT", "timelines/visits/entries/v-17", { at: "2040-03-05", title: "Visit" });
  await service.call("PUT", "clocks/home", { userIds: [user.id, carer.id] });
  receiver.refused.add("Visit");
  await user.open();
  await button(page, "+1 week").click();
  await expect(page.locator("#unfinished .problem")).toContainText(
    `at “Visit” of ${carer.id}, which was not`,
  );
  await page.locator("#unfinished").getByRole("link").click();
  await expect(page.locator("#deliveries li")).toHaveText([/Visit.*answered 500/]);
  await page.goBack();
  await button(page, "Dismiss").click();
  await expect(page.locator("#outcome")).toHaveText(/^\s*Move the clock/);
});

test("a move whose reply is lost is asked for again, and made once", async ({ page, user }) => {
  await user.open();
  await cutOff(page, { times: 1, arrive: true });
  await button(page, "+1 week").click();
  await expect(page.locator("#outcome")).toContainText("Moved forward 7 days");
  await user.expectClock("2040-03-09", "12:00");
});

for (const [name, date, time] of [
  ["+1 week", "2040-03-09", "12:00"],
  ["Next entry", "2040-03-07", "10:00"],
]) {
  test(`${name}, pressed again when no reply came at all, is made once`, async ({ page, user }) => {
    await user.open();
    await cutOff(page, { times: 3, arrive: true });
    await button(page, name).click();
    await expect(page.locator("#outcome")).toContainText("The move may have been made");
    await button(page, "Freeze").click();
    await button(page, name).click();
    await expect(page.locator("#outcome")).toContainText("The earlier press had got through");
    await user.expectClock(date, time);
  });
}

for (const arrive of [false, true]) {
  test(`once the clock has changed, a press is a new move; the lost one ${arrive ? "arrived" : "did not arrive"}`, async ({
    page,
    user,
  }) => {
    await user.call("PUT", "timelines/trial/entries/soon", { at: "2039-01-01 08:00" });
    await user.open();
    // Another tester's reset comes before the page has given up, so the page sees no jump afterwards.
    for (const isByAnother of [false, true]) {
      await user.call("PUT", "offset", { at: "2040-03-02 12:00", rate: 0 });
      await user.expectClock("2040-03-02", "12:00");
      await cutOff(page, { times: 3, arrive });
      await page.getByLabel("Reason").fill("an old reason");
      const failed = page.waitForEvent("requestfailed");
      await button(page, "Next entry").click();
      await failed;
      if (isByAnother) await user.call("DELETE", "offset");
      await expect(button(page, "Try again and go on")).toBeEnabled();
      if (!isByAnother) await button(page, "Reset to real time").click();
      await expect(page.locator("#clock-marks")).toHaveText("On real time");
      await button(page, "Next entry").click();
      await expect(page.locator("#outcome")).toContainText(/^\s*Moved forward .*, to 1 Jan 2039, 08:00./);
      expect((await user.call("GET", "history")).items[0]).toMatchObject({ action: "advance", reason: null });
    }
  });
}
