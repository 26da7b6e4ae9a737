// A Playwright fixture that gives a test its own user and keeps its pages on that user's clock.
import { test as base } from "@playwright/test";
import { type Client, type ClientOptions, createClient, type Schemas } from "./client.js";
import { connectClock } from "./clock.js";
import { createSync } from "./fixture/sync.js";

export interface TimeMachineOptions extends Pick<ClientOptions, "baseUrl" | "credential"> {
  /** What each user's id starts with, to fit `TIMEMACHINE_TRAVEL_USERS`; `qa-` by default. */
  userPrefix?: string;
}

/** Each method, and each write through `client`, resolves once the pages are on the new time. */
export interface TimeMachine {
  /** This test's user, who is erased after it. */
  readonly userId: string;
  readonly client: Client;
  /** Sets the clock, as `PUT offset` does. */
  set(offset: Schemas["OffsetInput"]): Promise<Schemas["Offset"]>;
  /** Moves the clock, as `POST offset/advance` does. */
  advance(move: Schemas["AdvanceInput"]): Promise<Schemas["Advanced"]>;
  /** Freezes the clock with 0, or runs it at that many times real speed. */
  setRate(rate: number): Promise<Schemas["Offset"]>;
  /** Applies a move made elsewhere now, rather than when its event arrives. */
  sync(): Promise<void>;
}

export const test = base.extend<{
  timeMachineOptions: TimeMachineOptions | undefined;
  timeMachine: TimeMachine;
}>({
  timeMachineOptions: [undefined, { option: true }],

  async timeMachine({ context, timeMachineOptions: options }, use) {
    if (!options?.baseUrl) {
      throw new Error("Set `use: { timeMachineOptions: { baseUrl } }` in the Playwright config.");
    }
    const userId = `${options.userPrefix ?? "qa-"}${crypto.randomUUID()}`;
    const params = { path: { userId } };
    const plain = createClient(options);
    const sync = createSync(context, plain, userId);
    const client = createClient({
      ...options,
      async fetch(request) {
        const response = await fetch(request);
        if (response.ok && request.method !== "GET") await sync();
        return response;
      },
    });

    // Well under Playwright's test timeout, so that the failure names its cause.
    const clock = await connectClock(plain, userId, { connectTimeoutMs: 10_000 });
    let following = Promise.resolve();
    clock.on("change", () => {
      following = sync().catch((error) => {
        if (context.pages().length > 0) console.warn(`TimeMachine missed a move: ${error}`);
      });
    });

    const offset = "/v1/users/{userId}/offset";
    try {
      await sync();
      await use({
        userId,
        client,
        sync,
        set: async (body) => (await client.PUT(offset, { params, body })).data,
        advance: async (body) => (await client.POST(`${offset}/advance`, { params, body })).data,
        setRate: async (rate) => (await client.PATCH(offset, { params, body: { rate } })).data,
      });
    } finally {
      clock.close();
      await plain.DELETE("/v1/users/{userId}", { params });
      await following;
    }
  },
});
