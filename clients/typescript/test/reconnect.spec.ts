// The clock gets its stream back however it was lost.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@playwright/test";
import { type Clock, connectClock, createClient } from "timemachine-client";
import { startRelay } from "./support/relay.js";
import { HEARTBEAT_MS, jwt, KEY, Service } from "./support/service.js";
import { admin, baseUrl, newUser, OFFSET } from "./support/shared.js";

const at = "2031-01-01T00:00:00.000Z";
const body = { at, rate: 0 };

function record(clock: Clock) {
  const events: string[] = [];
  clock.on("disconnect", ({ message }) => events.push(message));
  clock.on("reconnect", () => events.push("reconnect"));
  return events;
}

test("after the service restarts", async () => {
  const { userId, params } = newUser();
  const service = new Service();
  try {
    await service.start();
    const client = createClient({ baseUrl: service.url, credential: KEY });
    const clock = await connectClock(client, userId);
    const events = record(clock);
    await service.stop();
    await expect.poll(() => events).toContain("fetch failed");
    const late = connectClock(client, userId, { connectTimeoutMs: 120_000 });

    await service.start();
    await client.PUT(OFFSET, { params, body });
    for (const each of [clock, await late]) {
      await expect.poll(() => each.now().toISOString()).toBe(at);
      each.close();
    }
    expect([events[0], events.at(-1)]).toEqual(["the event stream ended", "reconnect"]);
  } finally {
    await service.remove();
  }
});

for (const [fault, reason] of [
  ["silence", /nothing arrived/],
  ["cut", /terminated/],
] as const) {
  test(`after a ${fault} on the network`, async () => {
    const { userId, params } = newUser();
    const relay = await startRelay(baseUrl);
    const client = createClient({ baseUrl: relay.url, credential: KEY });
    const clock = await connectClock(client, userId, { heartbeatMs: HEARTBEAT_MS });
    const events = record(clock);
    relay[fault]();
    await admin.PUT(OFFSET, { params, body });
    await expect.poll(() => clock.now().toISOString()).toBe(at);
    expect(events[0]).toMatch(reason);
    clock.close();
    relay.close();
  });
}

test("with a new token after the old one expires, even if a refresh goes wrong", async () => {
  const { userId, params } = newUser();
  const lifetimes = [4, -60];
  const client = createClient({ baseUrl, credential: () => jwt(userId, lifetimes.shift()) });
  const clock = await connectClock(client, userId);
  const events = record(clock);
  await expect
    .poll(() => events)
    .toEqual(["the event stream ended", expect.stringContaining("401"), "reconnect"]);
  await admin.PUT(OFFSET, { params, body });
  await expect.poll(() => clock.now().toISOString()).toBe(at);
  clock.close();
});

test("heartbeats keep a quiet stream connected", async () => {
  const clock = await connectClock(admin, newUser().userId, { heartbeatMs: 3 * HEARTBEAT_MS });
  const events = record(clock);
  await sleep(7 * HEARTBEAT_MS);
  clock.close();
  expect(events).toEqual([]);
});
