// What the tests share: the running service, new users, and a check of a clock's reading.
import { expect } from "@playwright/test";
import { createClient } from "timemachine-client";
import { KEY } from "./service.js";

export const DAY_MS = 86_400_000;
export const OFFSET = "/v1/users/{userId}/offset";
export const baseUrl = process.env.TEST_SERVICE_URL as string;
export const siteUrl = process.env.TEST_SITE_URL as string;
export const admin = createClient({ baseUrl, credential: KEY });

export function newUser() {
  const userId = `qa-${crypto.randomUUID()}`;
  return { userId, params: { path: { userId } } };
}

/**
 * Checks that a local reading lies between two of the service's. It may lag by the time that a
 * reply took to arrive, so the lower bound is given ten seconds at the clock's rate.
 */
export async function expectOnClock(userId: string, read: () => number | Promise<number>) {
  const ask = () => admin.GET("/v1/users/{userId}/now", { params: { path: { userId } } });
  const { data: before } = await ask();
  const reading = await read();
  const { data: after } = await ask();
  expect(reading).toBeGreaterThanOrEqual(before.epochMs - 10_000 * before.rate);
  expect(reading).toBeLessThanOrEqual(after.epochMs + 5 * after.rate);
}
