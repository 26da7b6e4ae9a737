// The fixture's `advance` waits for the app's webhook, and says what the app failed at.
import { json } from "node:stream/consumers";
import { expect } from "@playwright/test";
import type { Schemas } from "timemachine-client";
import { test } from "timemachine-client/playwright";
import { startServer } from "./support/server.js";
import { ADMIN_KEY } from "./support/service.js";
import { baseUrl } from "./support/shared.js";

test.use({ timeMachineOptions: { baseUrl, credential: ADMIN_KEY } });

test("advance steps unless told otherwise, and names a failure", async ({ page, timeMachine }) => {
  const { client, userId } = timeMachine;
  const handled: string[] = [];
  const app = await startServer(async (request, response) => {
    const { data } = (await json(request)) as Schemas["WebhookEvent"];
    if (data.id === "invoice") return response.writeHead(500).end("no card on file");
    handled.push(data.id);
    response.writeHead(204).end();
  });
  const entries = ["welcome", "tips", "skipped", "invoice"].map((id, index) => ({
    id,
    at: `2031-03-0${index + 1} 09:00`,
  }));
  try {
    await timeMachine.addWebhook(app.url);
    await timeMachine.set({ at: "2031-03-01", rate: 0 });
    await client.PUT("/v1/users/{userId}/timelines/{refType}", {
      params: { path: { userId, refType: "trial" } },
      body: { entries },
    });
    await timeMachine.advance({ by: "P2D" });
    expect(handled).toEqual(["welcome", "tips"]);
    await timeMachine.advance({ by: "P1D", deliver: "none" });
    await expect(timeMachine.advance({ by: "P9D" })).rejects.toThrow(/invoice.*no card on file/);
    expect(handled).toEqual(["welcome", "tips"]);
    expect(await page.evaluate(() => new Date().toISOString())).toBe("2031-03-04T09:00:00.000Z");
  } finally {
    app.close();
  }
});
