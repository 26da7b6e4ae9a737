// Moves that send reminders, and the list of what was sent.

import { button, expect, test } from "./fixtures.js";
import { Receiver } from "./receiver.js";

test.beforeEach(({ user }) => user.startTrial());

test("a move steps through its reminders, and lists them @main", async ({ page, user, receiver }) => {
  await user.open();
  await expect(page.locator("#deliveries")).toBeHidden();
  await button(page, /^Last call/).click();
  await expect(page.locator("#outcome")).toContainText(`Delivered 2 to ${receiver.name}: Tips, Last call`);
  expect(receiver.accepted).toEqual(["Tips", "Last call"]);
  await expect(page.locator("#deliveries li")).toHaveText([
    /Delivered.*Last call.*20 Mar 2040, 09:00/,
    /Delivered.*Tips/,
  ]);
  await expect(button(page, "Retry now")).toBeHidden();

  await button(page, /^Tips/).click();
  await expect(page.locator("#outcome")).toContainText("Went back over 1 entry");
  await button(page, "Next entry").click();
  await expect(page.locator("#outcome p").last()).toHaveText(`Delivered 1 to ${receiver.name}: Last call`);
});

test("a failed step says where and why, and goes on to its target", async ({
  page,
  user,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 424/);
  await user.call("PUT", "timelines/trial/entries/early", { at: "2040-03-04", title: "Early" });
  receiver.refused.add("Tips");
  await user.open();
  await button(page, "+1 week").click();
  await expect(page.locator("#outcome p")).toHaveText([
    /^“Tips” at .* answered 500: the mailer is down. The clock was left at 7 Mar 2040, 10:00.$/,
    `Delivered 1 to ${receiver.name}: Early`,
    `Not delivered to ${receiver.name}: Tips`,
  ]);
  await user.expectClock("2040-03-07", "10:00");
  receiver.refused.clear();
  // The service's own retry may come first, and change the label.
  await button(page, /go on$/i).click();
  await user.expectClock("2040-03-09", "12:00");
  await expect(page.locator("#outcome")).toContainText(`Delivered 2 to ${receiver.name}: Early, Tips`);
});

test("each webhook has its own line, and a stop is reworded once a retry succeeds", async ({
  page,
  service,
  user,
  receiver,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 424/);
  await new Receiver().during(service, user.id, async (other) => {
    receiver.refused.add("Tips");
    await user.open();
    await button(page, "+1 week").click();
    await expect(page.locator("#outcome")).toContainText(`Not delivered to ${receiver.name}: Tips`);
    receiver.refused.clear();
    await service.call("POST", `webhooks/${receiver.name}/retry`);
    await expect(page.locator("#outcome p")).toHaveText([
      "The move stopped at “Tips”, which has been delivered since.",
      ...[receiver.name, other.name].sort().map((name) => `Delivered 1 to ${name}: Tips`),
    ]);
    await button(page, "Go on").click();
    await user.expectClock("2040-03-09", "12:00");
  });
});

test("a move can send afterwards or not at all", async ({ page, user, receiver }) => {
  await user.open();
  await page.getByText("More", { exact: true }).click();
  await page.getByLabel("Deliveries on the way").selectOption("none");
  await button(page, "Next entry").click();
  await expect(page.locator("#outcome p").last()).toHaveText("Passed 1 entry: Tips");
  await page.getByLabel("Deliveries on the way").selectOption("after");
  await button(page, "Next entry").click();
  await expect(page.locator("#outcome")).toContainText("Queued 1 delivery.");
  await expect(page.locator("#deliveries li")).toHaveText([/Delivered.*Last call/]);
  expect(receiver.accepted).toEqual(["Last call"]);
});

test("a retry sends this user's failed deliveries, and nobody else's", async ({
  page,
  service,
  user,
  userNamed,
  receiver,
}) => {
  const other = userNamed(`${user.id}-other`);
  await other.startTrial();
  const { url, users } = await service.call("GET", `webhooks/${receiver.name}`);
  // Too short for a second attempt, so that a delivery fails for good.
  await service.call("PUT", `webhooks/${receiver.name}`, { url, users, maxLateSeconds: 4 });
  receiver.refused.add("Tips");
  for (const each of [user, other]) {
    await each.call("POST", "offset/advance", { by: "P7D" });
    await expect.poll(async () => (await each.call("GET", "deliveries")).items[0]?.status).toBe("failed");
  }
  await user.open();
  await expect(page.locator("#deliveries li")).toHaveText([/Failed.*Tips.*The receiver answered 500/]);
  receiver.refused.clear();
  await button(page, "Retry now").click();
  await expect(page.locator("#deliveries li")).toHaveText([/Delivered.*Tips.*Tried 2 times/]);
  expect((await other.call("GET", "deliveries")).items[0].status).toBe("failed");
});

test("a shared clock names its members, and a move counts their deliveries", async ({
  page,
  service,
  user,
  userNamed,
  receiver,
}) => {
  const carer = userNamed(`${user.id}-carer`);
  await carer.call("PUT", "timelines/visits/entries/v", { at: "2040-03-05", title: "Visit" });
  await user.open();
  await expect(page.locator("#sharers")).toBeHidden();
  await service.call("PUT", "clocks/ward", { userIds: [user.id, carer.id] });
  await expect(page.locator("#sharers")).toContainText(`Shares the clock “ward” with ${carer.id}.`);
  await expect(page.locator("#history li").first()).toContainText("Joined the clock “ward”");
  await button(page, "+1 week").click();
  await expect(page.locator("#outcome")).toContainText(
    /Delivered 1 to .*: Tips.*2 deliveries in all, on this shared clock/,
  );
  expect(receiver.accepted).toEqual(["Visit", "Tips"]);
  await page.locator("#sharers").getByRole("link").click();
  await carer.expectClock("2040-03-09", "03:00");
});
