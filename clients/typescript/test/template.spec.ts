// Templates and schedule items, through the client.
import { expect, test } from "@playwright/test";
import { admin, newUser } from "./support/shared.js";

const TIMELINE = "/v1/users/{userId}/timelines/{refType}";

test("an enrolled user gets the template's items with their day", async () => {
  await admin.PUT("/v1/templates/{name}", {
    params: { path: { name: "sleep" } },
    body: { days: 14, schedule: [{ id: "lesson", time: "09:00", everyDays: 7 }] },
  });
  const path = { userId: newUser().userId, refType: "sleep" };
  await admin.PUT(TIMELINE, {
    params: { path },
    body: { template: "sleep", startDate: "2027-03-01" },
  });
  const { data } = await admin.GET(`${TIMELINE}/entries`, { params: { path } });
  expect(data.items.map(({ id, day, at }) => [id, day, at])).toEqual([
    ["lesson", 1, "2027-03-01T09:00:00.000Z"],
    ["lesson", 8, "2027-03-08T09:00:00.000Z"],
  ]);
});

test("a template lists whose trial ends soon, and counts whom a rollout would move", async () => {
  const named = { path: { name: "short-trial" } };
  const store = (fromEnd: number) =>
    admin.PUT("/v1/templates/{name}", {
      params: named,
      body: { days: 2, schedule: [{ id: "renew", fromEnd, everyMonths: 1 }] },
    });
  await store(1);
  const { userId } = newUser();
  await admin.PUT(TIMELINE, {
    params: { path: { userId, refType: "plan" } },
    body: { template: "short-trial", startDate: new Date().toISOString() },
  });
  const { data } = await admin.GET("/v1/templates/{name}/users", {
    params: { ...named, query: { status: "active", endsBefore: "now+P3D" } },
  });
  expect(data.items.map((item) => item.userId)).toContain(userId);
  await store(2);
  const body = { users: userId, dryRun: true };
  const tried = await admin.POST("/v1/templates/{name}/rollout", { params: named, body });
  expect(tried.data.remaining).toBe(1);
});
