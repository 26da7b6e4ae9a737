// What a newcomer to `--demo` meets: the first page, the API's reference, and both behind a proxy.

import { button, expect, test } from "./fixtures.js";
import { behindNginx } from "./nginx.js";

test.use({ settings: { TIMEMACHINE_DEMO: "true" }, ignoreHTTPSErrors: true });

test("the first page offers the users, with a search of each list @main", async ({
  page,
  service,
  userNamed,
}) => {
  for (let n = 0; n < 12; n++) await userNamed(`qa-${n}`).call("PUT", "offset", { offsetMs: -7_200_000 });
  await page.goto(service.url);
  const [users, travellers] = [page.locator("#users"), page.locator("#travellers")];
  await expect(users.getByRole("link").first()).toHaveText("demo");
  await expect(travellers.getByRole("link", { name: "qa-9" })).toHaveCount(0);
  await page.getByLabel("Search those off real time").fill("qa-9 ");
  await expect(travellers.locator("li")).toHaveText([/^qa-9.*2 hours behind/]);
  await page.getByLabel("Search the users").fill("QA");
  await expect(users).toContainText("No id here starts with “QA”");
  await page.getByLabel("Search the users").fill("de");
  await expect(users.getByRole("link")).toHaveText(["demo"]);
  await users.getByRole("link").click();
  await expect(page.locator("#programmes")).toContainText("Free trial");
  await expect(users).toBeHidden();
  // Playwright would wait for a load, which Firefox does not report within one page.
  await page.evaluate(() => history.back());
  await expect(page.getByLabel("Search the users")).toHaveValue("de");
  await expect(users.getByRole("link")).toHaveText(["demo"]);
});

test("events and moves pass through nginx with TLS and a path prefix @main", async ({
  page,
  service,
  userNamed,
  expectedErrors,
}) => {
  await behindNginx(service, async (base) => {
    expectedErrors.push(new RegExp(`^outside request: ${base}`));
    await page.goto(`${base}#user=demo`);
    await expect(page.locator("#live")).toHaveText("Live");
    await button(page, /^Halfway check-in/).click();
    await expect(page.locator("#outcome")).toContainText(
      /Delivered \d+ to timemachine-demo: .*Halfway check-in/,
    );

    // A stream of the test's own, since the page would also learn of the move by reading again.
    const arrived = await page.evaluateHandle(async () => {
      const reader = (await fetch("v1/users/demo/events")).body
        .pipeThrough(new TextDecoderStream())
        .getReader();
      await reader.read();
      return reader;
    });
    await userNamed("demo").call("POST", "offset/advance", { to: "2040-03-02T00:00Z", deliver: "none" });
    expect(await arrived.evaluate(async (reader) => (await reader.read()).value)).toContain("2040-03-02T");
    await expect(page.locator("#clock-date")).toContainText("2040");

    await page.getByRole("link", { name: "API docs" }).click();
    await expect(page.getByText("Move a user's clock")).toBeVisible();
    await page.close();
  });
});

test("nginx passes each id on as it was sent, and keeps the metrics back", async ({ request, service }) => {
  await service.call("PUT", "users/bob/context", { timeZone: "UTC" });
  const climbing = [4, 6, 7].map((levels) => `${"../".repeat(levels)}bob`);
  const ids = [
    ...climbing,
    "../../../../../../../metrics",
    "a/b",
    "a//b/./",
    "a%2Fb",
    "?a=1#b+c d;\\",
    "한 $1",
  ];
  await behindNginx(service, async (base) => {
    for (const id of ids) {
      const url = `${base}v1/users/alice/timelines/t/entries/${encodeURIComponent(id)}?reason=a%26b`;
      const stored = await request.put(url, { data: { at: "2027-03-01" } });
      expect((await stored.json()).id).toBe(id);
      expect((await request.delete(url)).status()).toBe(204);
    }
    const { items } = await (await request.get(`${base}v1/users/alice/history?limit=1`)).json();
    expect(items.map((write) => write.reason)).toEqual(["a&b"]);
    for (const path of ["metrics", "metrics?a", "/metrics", "%6Detrics", "v1/..%2Fmetrics"]) {
      expect((await request.get(base + path)).status(), path).toBe(404);
    }
  });
  expect((await service.call("GET", "users/alice/timelines/t")).entries).toEqual([]);
  expect((await service.call("GET", "users/bob/context")).timeZone).toBe("UTC");
});

test("nginx does the same with no path prefix", async ({ request, service }) => {
  const check = async (base) => {
    expect((await (await request.get(`${base}v1/users/..%2Fa/now`)).json()).userId).toBe("../a");
    expect((await request.get(`${base}metrics`)).status()).toBe(404);
  };
  await behindNginx(service, check, "");
});

async function openOperation(page, id) {
  const operation = page.locator(`.opblock[id$="-${id}"]`);
  await operation.locator(".opblock-summary-control").click();
  await expect(operation.locator(".responses-table")).toBeVisible();
  return operation;
}

test("each error status in the reference has an example of its own", async ({ page, service }) => {
  await page.goto(`${service.url}/docs`);
  const operation = await openOperation(page, "advanceOffset");
  for (const status of [400, 401, 403, 408, 409, 412, 413, 422, 424, 429, 500, 503]) {
    await expect(operation.locator(`tr[data-code="${status}"] pre`)).toContainText(`"status": ${status}`);
  }
});

test("“Try it out” works untouched", async ({ page, service }) => {
  await page.goto(`${service.url}/docs`);
  for (const id of [
    "getNow",
    "listEntries",
    "getEntry",
    "putEntry",
    "getNowForUsers",
    "putTemplate",
    "streamEvents",
  ]) {
    const operation = await openOperation(page, id);
    await button(operation, "Try it out").click();
    await button(operation, "Execute").click();
    await expect(operation.locator(".live-responses-table tbody .response-col_status"), id).toHaveText("200");
    if (id === "listEntries") await expect(operation.locator(".request-url")).toContainText("from=now-P7D");
    if (id === "streamEvents")
      await expect(operation.locator(".live-responses-table")).toContainText('"userId":"demo"');
    await operation.locator(".opblock-summary-control").click();
  }
});

test("an example enrols a user on the example template", async ({ page, service }) => {
  await page.goto(`${service.url}/docs`);
  const operation = await openOperation(page, "putTimeline");
  await operation.locator(".examples-select select").first().selectOption("template");
  await button(operation, "Try it out").click();
  await operation.getByPlaceholder("userId").fill("qa-enrolled");
  await button(operation, "Execute").click();
  await expect(operation.locator(".live-responses-table tbody .response-col_status")).toHaveText("200");
  expect((await service.call("GET", "templates/cbti/users")).items).toMatchObject([
    { userId: "qa-enrolled" },
  ]);
});

test("the reference fits a phone", async ({ browser, service }) => {
  const page = await browser.newPage({ viewport: { width: 360, height: 740 }, isMobile: true });
  await page.goto(`${service.url}/docs`);
  const operation = await openOperation(page, "listEntries");
  await button(operation, "Try it out").click();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect((await operation.locator(".opblock-summary-path").boundingBox()).height).toBeLessThan(45);
  await page.close();
});
