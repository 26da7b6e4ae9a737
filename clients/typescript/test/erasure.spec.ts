// The fixture's users have the configured prefix, and are gone after their test.
import { expect } from "@playwright/test";
import { test as base } from "timemachine-client/playwright";
import { KEY } from "./support/service.js";
import { admin, baseUrl, OFFSET } from "./support/shared.js";

const CONTEXT = "/v1/users/{userId}/context";

const test = base.extend<{ mustBeErased: string[] }>({
  // An automatic fixture is set up before `timeMachine`, so its checks run after that is torn down.
  mustBeErased: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads dependencies from the pattern
    async ({}, use) => {
      const userIds: string[] = [];
      await use(userIds);
      expect(userIds).toHaveLength(1);
      const params = { path: { userId: userIds[0] } };
      expect((await admin.GET(OFFSET, { params })).data.version).toBe(0);
      await expect(admin.GET(CONTEXT, { params })).rejects.toMatchObject({ code: "not_found" });
    },
    { auto: true },
  ],
});

for (const userPrefix of [undefined, "e2e-"]) {
  test.describe(`with ${userPrefix ?? "the default"} as the prefix`, () => {
    test.use({ timeMachineOptions: { baseUrl, credential: async () => KEY, userPrefix } });

    test("the user is erased afterwards", async ({ timeMachine, mustBeErased }) => {
      const { userId, client } = timeMachine;
      expect(userId).toMatch(new RegExp(`^${userPrefix ?? "qa-"}`));
      await client.PUT(CONTEXT, { params: { path: { userId } }, body: { timeZone: "Asia/Seoul" } });
      expect((await timeMachine.set({ offsetMs: 2419200000 })).version).toBeGreaterThan(0);
      mustBeErased.push(userId);
    });
  });
}
