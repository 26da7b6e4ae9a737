// Keeping the page in step with the service.

import { execFileSync } from "node:child_process";
import { button, expect, test } from "./fixtures.js";

test.beforeEach(({ user }) => user.startTrial());

test("changes made with curl show on an open page @main", async ({ page, user }) => {
  const curl = (method, path, body = {}) =>
    execFileSync("curl", [
      "-fsS",
      "--noproxy",
      "*",
      "-X",
      method,
      `${user.url}/${path}`,
      "-d",
      JSON.stringify(body),
    ]);
  await user.open();
  curl("POST", "offset/advance", { by: "P10D", reason: "from a script" });
  await user.expectClock("2040-03-12", "12:00");
  await expect(page.locator("#programmes")).toContainText("Day 11 of 20, paused");
  await expect(page.locator("#history")).toContainText("from a script");
  curl("PUT", "timelines/trial/entries/new", { at: "2040-03-15", title: "Added" });
  await expect(button(page, /^Added/)).toBeVisible();
  curl("DELETE", "timelines/trial");
  await expect(page.getByText("This user has no timelines")).toBeVisible();
});

test("a page that is not visible holds no stream, even if it opens so", async ({ page, user, service }) => {
  const streams = async () =>
    /event_streams (\d+)/.exec(await (await fetch(`${service.url}/metrics`)).text())[1];
  const setHidden = (hidden) =>
    page.evaluate((hidden) => {
      window.isHidden = hidden;
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await page.addInitScript(() =>
    Object.defineProperty(document, "hidden", { get: () => window.isHidden ?? true }),
  );
  await page.goto(`${service.url}/#user=${user.id}`, { waitUntil: "networkidle" });
  await expect.poll(streams).toBe("0");
  await setHidden(false);
  await expect.poll(streams).toBe("1");
  await setHidden(true);
  await expect.poll(streams).toBe("0");
  await user.call("POST", "offset/advance", { by: "PT2H" });
  await setHidden(false);
  await user.expectClock("2040-03-02", "14:00");
});

test("a running clock crosses a DST change and a day's start", async ({ page, user }) => {
  await user.call("PUT", "context", { timeZone: "America/New_York", dayStart: "03:00" });
  await user.call("PUT", "offset", { at: "2040-03-11 01:59:58", rate: 0 });
  await user.open();
  await expect(page.locator("#clock-note")).toContainText("still 10 Mar 2040");
  await button(page, "Unfreeze").click();
  await expect(page.locator("#clock-time")).toHaveText(/^03:00/);
  await expect(page.locator("#clock-zone")).toContainText("UTC-04:00");
  await expect(page.locator("#programmes")).toContainText("Day 11 of 20");
});

test("an expired clock returns to real time", async ({ page, user }) => {
  await user.open();
  await user.call("PATCH", "offset", { expiry: { maxSeconds: 4 } });
  await expect(page.locator("#clock-marks")).toHaveText("On real time");
  await expect(page.locator("#outcome")).toContainText("The clock expired on");
});

test("times are the service's on both sides of a DST change that the browser has wrong", async ({
  page,
  user,
}) => {
  await page.addInitScript(() => {
    const Real = Intl.DateTimeFormat;
    Intl.DateTimeFormat = class extends Real {
      constructor(locale, options) {
        super(
          locale,
          options?.timeZone === "America/New_York" ? { ...options, timeZone: "America/Panama" } : options,
        );
      }
    };
  });
  await user.call("PUT", "context?correction=true", { timeZone: "America/New_York" });
  for (const date of ["2040-03-10", "2040-03-14"]) {
    await user.call("PUT", `timelines/calls/entries/${date}`, { at: `${date} 09:00`, title: "Call" });
  }
  await user.open();
  await expect(button(page, "Call, 10 Mar 2040, 09:00")).toBeVisible();
  await button(page, "Call, 14 Mar 2040, 09:00").click();
  await expect(page.locator("#history li").first()).toContainText("Forward to 14 Mar 2040, 09:00");
});

test("neither the device's clock nor its zone data is trusted", async ({ page, user }) => {
  await page.addInitScript(() => {
    Date.now = () => 0;
    const Real = Intl.DateTimeFormat;
    Intl.DateTimeFormat = class extends Real {
      constructor(locale, options) {
        super(locale, options?.timeZone === "Asia/Seoul" ? { ...options, timeZone: "Asia/Dubai" } : options);
      }
    };
  });
  await user.open();
  await user.expectClock("2040-03-02", "12:00");
  await expect(button(page, "Tips, 7 Mar 2040, 10:00")).toBeVisible();
  await expect(async () => {
    const { local } = await user.call("GET", `now?at=${(await user.call("GET", "now")).realNow}`);
    expect(await page.locator("#real-time").textContent()).toContain(local.slice(11, 16));
  }).toPass();
});
