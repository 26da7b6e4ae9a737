// Gives each test a user of its own, and fails it on a CSP violation, a console error or an outside request.

import { randomUUID } from "node:crypto";
import { test as base, expect } from "@playwright/test";
import { Receiver } from "./receiver.js";
import { Service } from "./service.js";

export { expect };

class User {
  constructor(page, service, id) {
    Object.assign(this, { page, service, id });
    this.url = `${service.url}/v1/users/${encodeURIComponent(id)}`;
  }

  call(method, path, body) {
    return this.service.call(method, `users/${encodeURIComponent(this.id)}/${path}`, body);
  }

  /** Freezes the clock on day 2 of a trial in Seoul, so that every reading is exact. */
  async startTrial() {
    await this.call("PUT", "context", { timeZone: "Asia/Seoul" });
    await this.call("PUT", "offset", { at: "2040-03-02 12:00", rate: 0 });
    await this.call("PUT", "timelines/trial", {
      title: "Trial",
      startDate: "2040-03-01",
      days: 20,
      pauses: [{ from: "2040-03-12", through: "2040-03-13" }],
      entries: [
        { id: "welcome", at: "2040-03-01 09:00", title: "Welcome" },
        { id: "tips", at: "2040-03-07 10:00", title: "Tips" },
        { id: "last", at: "2040-03-20 09:00", title: "Last call" },
      ],
    });
  }

  /** Freezes the clock in Seoul, on a course that began on 1 March 2040 and has a dose at 09:00 each day. */
  async startCourse(at, changes = {}) {
    await this.call("PUT", "context", { timeZone: "Asia/Seoul" });
    await this.call("PUT", "offset", { at: "2040-02-28", rate: 0 });
    const schedule = [{ id: "dose", title: "Dose", everyDays: 1, time: "09:00" }];
    await this.call("PUT", "timelines/course", {
      title: "Course",
      startDate: "2040-03-01",
      days: 20,
      schedule,
      ...changes,
    });
    await this.call("PUT", "offset", { at, rate: 0 });
  }

  step(to) {
    return this.call("POST", "offset/advance", { to, deliver: "step" });
  }

  async open() {
    await this.page.goto(`${this.service.url}/#user=${encodeURIComponent(this.id)}`);
    await expect(this.page.locator("#live")).toHaveText("Live");
    await expect(this.page.locator("#clock")).toBeVisible();
  }

  /** Both the page and the service must read this wall time. */
  async expectClock(date, time) {
    const words = new Date(date).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
    await expect(this.page.locator("#clock-date")).toContainText(` ${words}`);
    await expect(this.page.locator("#clock-time")).toHaveText(`${time}:00`);
    expect((await this.call("GET", "now")).local).toContain(`${date}T${time}:00.000`);
  }
}

export const test = base.extend({
  settings: [{}, { scope: "worker", option: true }],
  service: [({ settings }, use) => new Service(settings).during(use), { scope: "worker", timeout: 120_000 }],
  userNamed: ({ page, service }, use) => use((id) => new User(page, service, id)),
  user: ({ userNamed }, use) => use(userNamed(`qa-${randomUUID()}`)),
  receiver: ({ service, user }, use) => new Receiver().during(service, `${user.id}*`, use),

  /** Chromium logs each failed request as an error. A test adds a pattern for those that it causes. */
  expectedErrors: [
    async ({ page, service }, use) => {
      const expected = [/status of 404 .*\/(context|day)$/];
      const faults = [];
      page.on("pageerror", (error) => faults.push(String(error)));
      page.on("console", (message) => {
        if (message.type() === "error") faults.push(`${message.text()} ${message.location().url}`);
      });
      page.on("request", (request) => {
        if (new URL(request.url()).origin !== service.url) faults.push(`outside request: ${request.url()}`);
      });
      await page.addInitScript(() =>
        addEventListener("securitypolicyviolation", (event) =>
          console.error(`CSP: ${event.violatedDirective}`),
        ),
      );
      await use(expected);
      expect(faults.filter((fault) => !expected.some((pattern) => pattern.test(fault)))).toEqual([]);
    },
    { auto: true },
  ],
});

export const button = (scope, name) => scope.getByRole("button", { name, exact: typeof name === "string" });
