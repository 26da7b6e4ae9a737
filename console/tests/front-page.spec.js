// What the page shows across users: who is where on a template, and how the webhooks are doing.

import { button, expect, test } from "./fixtures.js";

test("a template lists who is on which day, and keeps its filters for Back", async ({
  page,
  service,
  userNamed,
}) => {
  for (const name of ["other", "sleep"]) await service.call("PUT", `templates/${name}`, { days: 42 });
  for (const [id, startDate] of [
    ["ada", "2040-03-01"],
    ["bo", "2040-03-09"],
    ["cy", "2040-04-01"],
  ]) {
    await userNamed(id).call("PUT", "offset", { at: "2040-03-11 12:00", rate: 0 });
    await userNamed(id).call("PUT", "timelines/night", { template: "sleep", startDate });
  }
  await userNamed("bo").open();
  await page.locator("#programmes").getByRole("link", { name: "sleep" }).click();
  const rows = page.locator("#templates li");
  await expect(rows).toHaveText([
    /^adaDay 11 of 42 · Ends on 11 Apr 2040/,
    /^boDay 3 of 42/,
    /^cyNot started/,
  ]);
  await page.getByLabel("Status").selectOption("Active");
  await expect(rows).toHaveCount(2);
  await page.getByLabel("On day").fill("11");
  await expect(rows).toHaveCount(1);
  await rows.getByRole("link").click();
  await expect(page.locator("#clock-user")).toHaveText("ada");
  await page.goBack();
  await expect(rows).toHaveText([/^ada/]);
  await page.locator("#template").selectOption("other");
  await expect(page.locator("#templates .empty")).toHaveText("Nobody on this template matches.");
});

test("a webhook's health leads to the users whose reminders failed", async ({
  page,
  service,
  user,
  userNamed,
  receiver,
}) => {
  const fine = userNamed(`${user.id}-fine`);
  await fine.startCourse("2040-03-02 08:00");
  await fine.step("2040-03-03 12:00");
  await user.startTrial();
  receiver.refused.add("Tips");
  await user.call("POST", "offset/advance", { by: "P7D" });
  await expect
    .poll(async () => (await service.call("GET", `webhooks/${receiver.name}/health`)).lastError)
    .not.toBeNull();
  await page.goto(service.url);
  await expect(page.locator("#webhooks li")).toHaveText([
    /^Failing.*2 delivered.*1 waiting.*the receiver answered 500/,
  ]);
  await expect(page.locator("#failed li")).toHaveText([
    /“Tips”.*The receiver answered 500: the mailer is down/,
  ]);
  await page.locator("#failed").getByRole("link", { name: user.id }).click();
  await expect(button(page, "1 failed")).toBeVisible();
});
