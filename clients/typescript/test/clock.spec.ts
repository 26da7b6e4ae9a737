// The clock's readings and events, from Node.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@playwright/test";
import { connectClock, createClient } from "timemachine-client";
import { HEARTBEAT_MS, jwt } from "./support/service.js";
import { admin, baseUrl, expectOnClock, newUser, OFFSET } from "./support/shared.js";

for (const rate of [0, 1, 3600]) {
  test(`it ticks at rate ${rate}`, async () => {
    const { userId, params } = newUser();
    await admin.PUT(OFFSET, { params, body: { offsetMs: 2419200000, rate } });
    const clock = await connectClock(admin, userId);
    clock.close();
    const sample = () => [performance.now(), clock.now().getTime(), performance.now()];
    const [beforeFirst, first, afterFirst] = sample();
    await sleep(200);
    const [beforeLast, last, afterLast] = sample();
    expect(last - first).toBeGreaterThanOrEqual(rate * (beforeLast - afterFirst) - 1);
    expect(last - first).toBeLessThanOrEqual(rate * (afterLast - beforeFirst + 1));
    await expectOnClock(userId, () => clock.now().getTime());
  });
}

test("a fast clock stops gaining at 100 years, as the service's does", async () => {
  const { userId, params } = newUser();
  await admin.PUT(OFFSET, { params, body: { offsetMs: 3_155_760_000_000, rate: 86_400 } });
  const clock = await connectClock(admin, userId);
  clock.close();
  await sleep(100);
  expect(clock.now().getTime() - Date.now()).toBeLessThanOrEqual(3_155_760_000_005);
});

test("listeners hear of moves and timelines until they are removed or it is closed", async () => {
  const { userId, params } = newUser();
  const clock = await connectClock(admin, userId);
  const heard: string[] = [];
  const stop = clock.on("change", ({ now }) => heard.push(now));
  clock.on("timeline", ({ refType }) => heard.push(refType));
  const freezeAt = (at: string) => admin.PUT(OFFSET, { params, body: { at, rate: 0 } });

  await freezeAt("2031-01-01");
  await expect.poll(() => heard).toEqual(["2031-01-01T00:00:00.000Z"]);
  stop();
  await freezeAt("2032-01-01");
  const path = { userId, refType: "trial" };
  await admin.PUT("/v1/users/{userId}/timelines/{refType}", { params: { path }, body: {} });
  await expect.poll(() => heard).toEqual(["2031-01-01T00:00:00.000Z", "trial"]);
  await expect.poll(() => clock.latest.date).toBe("2032-01-01");

  clock.close();
  await freezeAt("2033-01-01");
  await sleep(2 * HEARTBEAT_MS);
  expect(clock.now().toISOString()).toBe("2032-01-01T00:00:00.000Z");
});

test("it returns to real time when the offset expires", async () => {
  const { userId, params } = newUser();
  await admin.PUT(OFFSET, { params, body: { at: "2031-01-01", rate: 0 } });
  const clock = await connectClock(admin, userId);
  expect(clock.latest.rate).toBe(0);
  await admin.PATCH(OFFSET, { params, body: { expiry: { maxSeconds: 1 } } });
  await expect.poll(() => clock.latest.rate).toBe(1);
  await expectOnClock(userId, () => clock.now().getTime());
  clock.close();
});

for (const [code, credential] of [
  ["unauthenticated", "not-a-key-of-this-service"],
  ["forbidden", jwt("somebody-else")],
]) {
  test(`a first connection that is ${code} rejects`, async () => {
    const connecting = connectClock(createClient({ baseUrl, credential }), newUser().userId);
    await expect(connecting).rejects.toMatchObject({ name: "TimeMachineError", code });
  });
}

test("a first reading that never comes rejects", async () => {
  const client = createClient({ baseUrl, credential: () => new Promise(() => {}) });
  const connecting = connectClock(client, newUser().userId, { connectTimeoutMs: 200 });
  await expect(connecting).rejects.toThrow("No reading from TimeMachine within 200 ms");
});
