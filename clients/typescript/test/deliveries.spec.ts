// A test's own webhook, what it was sent, and checking that it came from the service.
import { buffer } from "node:stream/consumers";
import { expect } from "@playwright/test";
import { createClient } from "timemachine-client";
import { verifyDelivery, WebhookVerificationError } from "timemachine-client/node";
import { test as base, type TimeMachine } from "timemachine-client/playwright";
import { startServer } from "./support/server.js";
import { ADMIN_KEY } from "./support/service.js";
import { baseUrl, newUser, OFFSET } from "./support/shared.js";

const SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
const dose = { id: "dose", time: "08:00", everyDays: 1, openFor: "PT1H", title: "약 💊" };
const client = createClient({ baseUrl, credential: ADMIN_KEY });

type Call = { path?: string; body: Buffer; headers: Record<string, string> };

const test = base.extend<{ app: { url: string; calls: Call[] } }>({
  // `baseURL` needs it, so it starts before `timeMachine` and ends after it.
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
  async app({}, use) {
    const calls: Call[] = [];
    const server = await startServer(async (request, response) => {
      const headers = request.headers as Call["headers"];
      calls.push({ path: request.url, body: await buffer(request), headers });
      response.writeHead(204).end();
    });
    await use({ url: server.url, calls });
    server.close();
    const { data } = await client.GET("/v1/webhooks");
    expect(data.items.filter(({ url }) => url.startsWith(`${server.url}/`))).toEqual([]);
  },
  baseURL: ({ app }, use) => use(app.url),
});
test.use({ timeMachineOptions: { baseUrl, credential: ADMIN_KEY } });

function enrol(userId: string) {
  return client.PUT("/v1/users/{userId}/timelines/{refType}", {
    params: { path: { userId, refType: "plan" } },
    body: { startDate: "today", schedule: [dose] },
  });
}

async function begin(timeMachine: TimeMachine) {
  await timeMachine.set({ at: "2027-03-01", rate: 0 });
  await enrol(timeMachine.userId);
}

test("a webhook covers only its test's users", async ({ app, timeMachine }) => {
  expect(await timeMachine.addWebhook("/hooks/time", { secret: SECRET })).toBe(SECRET);
  await begin(timeMachine);
  const { userId } = await timeMachine.addUser();
  await enrol(userId);
  const stranger = newUser();
  await client.PUT(OFFSET, { params: stranger.params, body: { at: "2027-03-01", rate: 0 } });
  await enrol(stranger.userId);
  const body = { by: "P2D", deliver: "step" } as const;
  await client.POST(`${OFFSET}/advance`, { params: stranger.params, body });
  await timeMachine.advance({ by: "P2D" });

  expect(app.calls.map(({ path }) => path)).toEqual(Array(4).fill("/hooks/time"));
  expect((await timeMachine.deliveries()).map(({ day }) => day)).toEqual([1, 1, 2, 2]);
  const second = await timeMachine.deliveries({ userId, at: "2027-03-02T09:00+01:00" });
  expect(second).toMatchObject([{ day: 2, status: "delivered" }]);

  const [call] = app.calls;
  for (const headers of [call.headers, new Headers(call.headers)]) {
    expect(verifyDelivery(call.body, headers, `${SECRET}\n`).data.title).toBe(dose.title);
  }
  const verifyChanged = () => verifyDelivery(`${call.body} `, call.headers, SECRET);
  expect(() => verifyDelivery(call.body, call.headers, "")).toThrow("secret is missing");
  expect(() => verifyDelivery({} as string, call.headers, SECRET)).toThrow("express.raw");
  expect(verifyChanged).toThrow(WebhookVerificationError);
});

test("a wait gives the row, or says what did happen", async ({ app, timeMachine }) => {
  const soon = { timeout: 100 };
  await expect(timeMachine.waitForDelivery({}, soon)).rejects.toThrow("The log is empty");
  await timeMachine.addWebhook(app.url);
  await begin(timeMachine);
  await timeMachine.advance({ to: "2027-03-30 08:30", deliver: "after" });
  const sent = await timeMachine.waitForDelivery({ entryId: "dose" }, { timeout: 60_000 });
  expect(sent.day).toBe(30);
  expect((await timeMachine.waitForDelivery({ reason: "closed" })).day).toBe(1);
  await expect(timeMachine.waitForDelivery({ day: 2 }, soon)).rejects.toThrow(
    /reads 2027-03-30T08:30:00.000Z, at rate 0. Next due: 2027-03-31T08.*plan\/dose day 2 for \S+: skipped, closed, its window/s,
  );
  const mistakes = { id: "a", at: "2027-03-01 08:00", status: "sent", reason: "late", userId: "b" };
  for (const [name, value] of Object.entries(mistakes)) {
    await expect(timeMachine.deliveries({ [name]: value })).rejects.toThrow(/; use |an offset/);
  }
});
