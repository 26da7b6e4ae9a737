// Many tabs with a clock each, over HTTP/1.1.
import { type BrowserContext, expect, type Page, test } from "@playwright/test";
import type * as Package from "timemachine-client";
import { jwt } from "./support/service.js";
import { admin, baseUrl, newUser, OFFSET, siteUrl } from "./support/shared.js";

declare const tm: typeof Package;
declare const clock: Package.Clock;
declare const heard: string[];

async function openTab(context: BrowserContext, userId: string, credential = jwt(userId)) {
  const page = await context.newPage();
  await page.goto(siteUrl);
  await page.evaluate(
    async ({ userId, ...options }) => {
      const clock = await tm.connectClock(tm.createClient(options), userId);
      const heard: string[] = [];
      clock.on("timeline", ({ refType }) => heard.push(refType));
      clock.on("reconnect", () => heard.push("reconnect"));
      Object.assign(window, { clock, heard });
    },
    { baseUrl, credential, userId },
  );
  return page;
}

/** A headless browser shows every page. */
function setHidden(page: Page, value: boolean) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);
}

function move(userId: string, at: string) {
  return admin.PUT(OFFSET, { params: { path: { userId } }, body: { at, rate: 0 } });
}

async function expectAt(tabs: Page[], at: string) {
  const read = (tab: Page) => tab.evaluate(() => clock.now().toISOString().slice(0, 10));
  await expect.poll(() => Promise.all(tabs.map(read))).toEqual(tabs.map(() => at));
}

test("twenty share a stream, which passes on as tabs are closed or hidden", async ({ context }) => {
  const { userId } = newUser();
  const first = await openTab(context, userId);
  const rest: Page[] = [];
  while (rest.length < 19) rest.push(await openTab(context, userId));
  await move(userId, "2031-01-01");
  await expectAt([first, ...rest], "2031-01-01");
  const params = { path: { userId, refType: "diary" } };
  await admin.PUT("/v1/users/{userId}/timelines/{refType}", { params, body: {} });
  for (const tab of rest) await expect.poll(() => tab.evaluate(() => heard)).toEqual(["diary"]);

  await first.close();
  await setHidden(rest[0], true);
  await rest[1].evaluate(() => clock.close());
  await move(userId, "2032-01-01");
  await expectAt([rest[0], ...rest.slice(2)], "2032-01-01");
  await expect(openTab(context, userId, "a-wrong-credential")).rejects.toThrow("401");
});

test("a tab whose token has expired leaves the stream to one with a good one", async ({
  context,
}) => {
  const { userId } = newUser();
  const tabs = [await openTab(context, userId, jwt(userId, 8)), await openTab(context, userId)];
  await expect.poll(() => tabs[0].evaluate(() => heard)).toContain("reconnect");
  await move(userId, "2031-01-01");
  await expectAt(tabs, "2031-01-01");
});

test("with no locks, hidden tabs give up their streams and catch up when shown", async ({
  context,
}) => {
  // As on a plain http:// page.
  await context.addInitScript("delete Navigator.prototype.locks");
  const { userId } = newUser();
  const tabs: Page[] = [];
  while (tabs.length < 7) {
    tabs.push(await openTab(context, userId));
    await setHidden(tabs[tabs.length - 1], true);
  }
  await move(userId, "2031-01-01");
  await setHidden(tabs[0], false);
  await expectAt([tabs[0]], "2031-01-01");
  expect(await tabs[0].evaluate(() => heard)).toEqual(["reconnect"]);
});
