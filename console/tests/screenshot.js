// Retakes docs/console.png, with the demo user on day 23 of their trial.

import { chromium, expect } from "@playwright/test";
import config from "../playwright.config.js";
import { Service } from "./service.js";

await new Service({ TIMEMACHINE_DEMO: "true" }).during(async (service) => {
  await service.call("PATCH", "users/demo/offset", { expiry: { idleSeconds: 86_400 } });
  await service.call("POST", "users/demo/offset/advance", { timeline: "trial", day: 20, deliver: "step" });
  const browser = await chromium.launch(config.use.launchOptions);
  const page = await browser.newPage({ viewport: { width: 1280, height: 1400 } });
  await page.goto(`${service.url}/#user=demo`);
  await page.getByRole("button", { name: /^7 days left/ }).click();
  await expect(page.locator("#outcome")).toContainText("Delivered");
  await expect(page.locator("#deliveries li").first()).toContainText("7 days left");
  await page.locator("#clock-title").click();
  await page.evaluate(() => scrollTo(0, 0));
  const { y, height } = await page.locator("#deliveries li").nth(1).boundingBox();
  const clip = { x: 0, y: 0, width: 1280, height: y + height + 6 };
  await page.screenshot({ path: "../docs/console.png", clip });
  await browser.close();
});
