// Moves that send reminders, and the list of what was sent.

import { button, expect, test } from "./fixtures.js";
import { Receiver } from "./receiver.js";

test.beforeEach(({ user }) => user.startTrial());

test("a move steps through its reminders, and lists them @main", async ({ page, user, receiver }) => {
  await user.open();
  await expect(page.locator("#deliveries .empty")).toContainText("Nothing is on record.");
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

test("a move can send afterwards or not at all", async ({ page, user, receiver }) => {
  await user.open();
  await page.getByText("More", { exact: true }).click();
  await page.getByLabel("Deliveries on the way").selectOption("none");
  await button(page, "Next entry").click();
  await expect(page.locator("#outcome p").last()).toHaveText("Nothing was sent, as chosen under “More”.");
  await expect(page.locator("#history li").first()).toContainText("Nothing on the way was sent, as chosen");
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
  // Too short for a second attempt, so that a delivery fails for good.
  await receiver.set(service, { maxLateSeconds: 4 });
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

test("failures out of view count, and a retry reaches each webhook", async ({
  page,
  service,
  user,
  receiver,
}) => {
  await new Receiver().during(service, user.id, async (other) => {
    await user.startCourse("2040-03-02 12:00");
    for (const each of [receiver, other]) {
      await each.set(service, { maxLateSeconds: 4 });
      each.refused.add("Tips");
    }
    for (const to of ["2040-03-07 12:00", "2040-03-13"]) await user.call("POST", "offset/advance", { to });
    await user.open();
    await expect(button(page, "2 failed")).toBeVisible();
    await expect(page.locator("#deliveries li .badge")).toHaveText(Array(5).fill("Delivered"));
    for (const each of [receiver, other]) each.refused.clear();
    await button(page, "Retry now").click();
    await expect(page.locator("#deliveries-status")).toHaveText("Asked for 2 deliveries to be sent again.");
    await expect(page.locator("#failures")).toBeHidden();
    for (const each of [receiver, other]) expect(each.accepted).toContain("Tips");
  });
});

test("a row says when it was planned and sent, or why not, and the list can be narrowed @main", async ({
  page,
  service,
  user,
  receiver,
}) => {
  const schedule = [{ id: "dose", title: "Dose", everyDays: 1, time: "09:00", openFor: "1h" }];
  await user.startCourse("2040-03-02 12:00", { schedule });
  await user.step("2040-03-03 12:00");
  await user.call("POST", "offset/advance", { to: "2040-03-04 12:00" });
  await user.call("PATCH", "context", { timeZone: "Asia/Tokyo" });
  receiver.refused.add("Dose");
  await user.call("POST", "offset/advance", { to: "2040-03-05 09:30" });
  await user.open();
  const rows = page.locator("#deliveries li");
  const realTime = "\\d+ \\w+ \\d{4}, [\\d:]{8}, real time";
  await expect(rows.locator("p")).toHaveText([
    `Course · day 5 (5 Mar) · to ${receiver.name}`,
    "Planned for 5 Mar 2040, 09:00. Window until 10:00.",
    new RegExp(`^The receiver answered 500.* Next try on ${realTime}`),
    /day 4/,
    "Planned for 4 Mar 2040, 09:00 in Asia/Seoul. Window until 10:00.",
    "Its window closed before it could be delivered.",
    /day 3/,
    /3 Mar 2040/,
    new RegExp(`^Sent on ${realTime}, \\d+ \\w+ after it fell due.$`),
  ]);
  await page.getByLabel("Only those not delivered").check();
  await expect(rows).toHaveText([/day 5/, /day 4/]);
  await page.getByLabel("Planned for").fill("2040-03-04");
  await expect(rows).toHaveText([/^Skipped.*day 4/]);
  await page.getByLabel("Planned for").fill("2040-03-03");
  await expect(page.locator("#deliveries .empty")).toContainText(
    "Nothing that was planned for 3 Mar 2040 is on record as not",
  );

  await user.call("POST", "offset/advance", { by: "PT1H" });
  await service.call("POST", `webhooks/${receiver.name}/retry`);
  await button(page, "1 failed").click();
  await expect(rows.first()).toContainText("The receiver answered 500. Its window closed before");
});

test("an empty list says why", async ({ page, service, user, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/);
  const expectWhy = async (words) => {
    await page.goto("about:blank");
    await user.open();
    await expect(page.locator("#deliveries-list")).toContainText(words);
  };
  await expectWhy("No webhook is set up");
  await new Receiver().during(service, "someone-else", async (receiver) => {
    await expectWhy("No webhook covers this user");
    await receiver.set(service, { users: user.id, timelines: ["plan"] });
    await expectWhy("No webhook covers the timeline “Trial”");
    await page.route("**/deliveries?*", (route) => route.abort());
    await expectWhy("The deliveries could not be read. The service could not be reached.");
  });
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
