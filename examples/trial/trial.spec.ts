// Goes through a whole trial, one day at a time, as a user in New York who gets up at 06:30.
import { expect } from "@playwright/test";
import { test } from "timemachine-client/playwright";

test.use({ timezoneId: "America/New_York" });

// The clocks go forward on day 14, so from then on the same wall time is an hour earlier in UTC.
const emailOfDay: Record<number, { subject: string; sentAt: string }> = {
  3: { subject: "Three tips to get started", sentAt: "2027-03-03T13:30:00.000Z" },
  7: { subject: "Your week", sentAt: "2027-03-07T23:00:00.000Z" },
  14: { subject: "Your week", sentAt: "2027-03-14T22:00:00.000Z" },
  21: { subject: "Your week", sentAt: "2027-03-21T22:00:00.000Z" },
  28: { subject: "Your week", sentAt: "2027-03-28T22:00:00.000Z" },
  29: { subject: "Your trial ends tomorrow", sentAt: "2027-03-29T12:30:00.000Z" },
  31: { subject: "Your trial has ended", sentAt: "2027-03-31T12:30:00.000Z" },
};

test("each e-mail of a trial goes out on its own day", async ({ page, timeMachine }) => {
  await timeMachine.set({ at: "2027-03-01T15:00:00Z", rate: 0 });
  await page.goto("/");
  await page.getByLabel("Name").fill(timeMachine.userId);
  await page.getByLabel("I get up at").fill("06:30");
  await page.getByRole("button", { name: "Start my trial" }).click();
  await expect(page.getByRole("heading")).toHaveText("Day 1 of 30");

  const expected: object[] = [];
  await test.step("30 days and the one after", async () => {
    for (let day = 1; day <= 31; day++) {
      // This resolves once the app has handled all that came due, so there is nothing to poll for.
      await timeMachine.advance({ timeline: "trial", day, time: "23:00" });
      if (emailOfDay[day]) expected.push(emailOfDay[day]);
      const emails = await page.request.get(`/users/${timeMachine.userId}/emails`);
      expect(await emails.json(), `the e-mails by day ${day}`).toMatchObject(expected);
    }
  });

  await page.reload();
  await expect(page.getByRole("heading")).toHaveText("Your trial has ended");
  await expect(page.locator("time")).toHaveText("2027-04-01T03:00:00.000Z");
});

test("the receiver refuses a delivery that is not signed", async ({ request }) => {
  const reply = await request.post("/hooks/time", { data: { type: "entry.due" } });
  expect(reply.status()).toBe(400);
});
