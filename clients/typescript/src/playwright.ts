// A Playwright fixture that gives a test its own user and keeps its pages on that user's clock.
import {
  type BrowserContext,
  type BrowserContextOptions,
  test as base,
  type Page,
} from "@playwright/test";
import type { Schemas } from "./bodies.js";
import { type Client, type ClientOptions, createClient } from "./client.js";
import { type Match, matching, readLog, usersIn, waitForDelivery } from "./fixture/deliveries.js";
import { createUserIds } from "./fixture/ids.js";
import { oneAtATime } from "./fixture/one-at-a-time.js";
import { timeMachineUrl } from "./fixture/service.js";
import { startUser } from "./fixture/user.js";
import { createWebhooks, type WebhookSettings } from "./fixture/webhooks.js";

export { timeMachineUrl };

export interface TimeMachineOptions extends Pick<ClientOptions, "credential"> {
  /** By default `TIMEMACHINE_URL` with `TIMEMACHINE_CREDENTIAL`, or else a throwaway service. */
  baseUrl?: string | undefined;
  /** What each user's id starts with; `TIMEMACHINE_USER_PREFIX` or `qa-` by default. */
  userPrefix?: string;
  /** Keeps each user's pages in that user's zone. Needs Chromium, and no `timezoneId`. */
  followTimeZone?: boolean;
}

/** Another user on the test's clock, with a browser context of their own. */
export interface AddedUser {
  readonly userId: string;
  readonly context: BrowserContext;
  readonly page: Page;
}

/** Each method, and each write through `client`, resolves once the pages are on the new time. */
export interface TimeMachine {
  /** This test's user, who is erased after it. */
  readonly userId: string;
  readonly client: Client;
  /** Sets the clock, as `PUT offset` does. */
  set(offset: Schemas["OffsetInput"]): Promise<Schemas["Offset"]>;
  /**
   * Moves the clock, as `POST offset/advance` does. `deliver` is `"step"` by default, so it resolves
   * once the app has handled each reminder on the way, or rejects with the one that failed and why.
   */
  advance(move: Schemas["AdvanceInput"]): Promise<Schemas["Advanced"]>;
  /** Freezes the clock with 0, or runs it at that many times real speed. */
  setRate(rate: number): Promise<Schemas["Offset"]>;
  /** Puts a new user on this test's clock. They too are erased after it. */
  addUser(options?: BrowserContextOptions): Promise<AddedUser>;
  /**
   * Sends the reminders of this test's users to `url` until the test ends, and gives the secret. A
   * path is taken from the config's `baseURL`.
   */
  addWebhook(url: string, settings?: WebhookSettings): Promise<string>;
  /** The rows in the log of this test's users that have those values, oldest first. */
  deliveries(match?: Match): Promise<Schemas["Delivery"][]>;
  /**
   * Gives the first such row within `timeout` milliseconds; 10,000 by default. It must be
   * `delivered`, unless a status or a reason is named.
   */
  waitForDelivery(match?: Match, options?: { timeout?: number }): Promise<Schemas["Delivery"]>;
  /** Applies a move made elsewhere now, rather than when its event arrives. */
  sync(): Promise<void>;
}

export const test = base.extend<{
  timeMachineOptions: TimeMachineOptions | undefined;
  timeMachine: TimeMachine;
}>({
  timeMachineOptions: [undefined, { option: true }],

  async timeMachine(
    { baseURL, browser, browserName, context, timezoneId, timeMachineOptions },
    use,
  ) {
    const options = withDefaults(timeMachineOptions);
    const checkZone = (fixedZone: string | undefined) => {
      if (options.followTimeZone && (fixedZone || browserName !== "chromium")) {
        throw new Error("`followTimeZone` needs Chromium, and a context with no `timezoneId`.");
      }
    };
    checkZone(timezoneId);

    const plain = createClient(options);
    const ids = createUserIds(options.userPrefix);
    const webhooks = createWebhooks(plain, ids.pattern);
    const first = await startUser(context, plain, ids.next(), options).catch((cause) => {
      const advice = "Check TIMEMACHINE_URL and TIMEMACHINE_CREDENTIAL, or `timeMachineOptions`.";
      throw new Error(`TimeMachine at ${options.baseUrl} gave: ${cause}. ${advice}`, { cause });
    });
    const { userId } = first;
    const users = [first];
    const userIds = () => users.map((user) => user.userId);
    const addedContexts: BrowserContext[] = [];
    const sharedClock = { params: { path: { name: `test-${crypto.randomUUID()}` } } };
    let isShared = false;

    async function sync() {
      await Promise.all(users.map((user) => user.sync()));
    }

    const client = createClient({
      ...options,
      async fetch(request) {
        const response = await fetch(request);
        // A step that fails has moved the clock as far as the reminder that failed.
        if (request.method !== "GET" && (response.ok || response.status === 424)) await sync();
        return response;
      },
    });

    // One at a time, because each call writes the whole list of members.
    const addUser = oneAtATime(async (contextOptions?: BrowserContextOptions) => {
      checkZone(contextOptions?.timezoneId);
      const context = await browser.newContext(contextOptions);
      addedContexts.push(context);
      const user = await startUser(context, plain, ids.next(), options);
      users.push(user);
      await plain.PUT("/v1/clocks/{name}", { ...sharedClock, body: { userIds: userIds() } });
      isShared = true;
      await user.sync();
      return { userId: user.userId, context, page: await context.newPage() };
    });

    const params = { path: { userId } };
    const offset = "/v1/users/{userId}/offset";
    try {
      await sync();
      await use({
        userId,
        client,
        sync,
        addUser,
        set: async (body) => (await client.PUT(offset, { params, body })).data,
        async advance(move) {
          const body = { ...move, deliver: move.deliver ?? "step" };
          return (await client.POST(`${offset}/advance`, { params, body })).data;
        },
        setRate: async (rate) => (await client.PATCH(offset, { params, body: { rate } })).data,
        async addWebhook(url, settings) {
          if (!baseURL && url.startsWith("/")) {
            throw new TypeError(`${url} is a path, so the config needs a \`baseURL\``);
          }
          return webhooks.add(baseURL ? new URL(url, baseURL).href : url, settings);
        },
        deliveries: async (match = {}) =>
          matching(await readLog(plain, usersIn(match, userIds())), match),
        waitForDelivery: async (match = {}, { timeout = 10_000 } = {}) =>
          waitForDelivery(plain, usersIn(match, userIds()), match, timeout),
      });
    } finally {
      try {
        await webhooks.deleteAll();
        if (isShared) await plain.DELETE("/v1/clocks/{name}", sharedClock);
      } finally {
        await Promise.all(addedContexts.map((added) => added.close()));
        await Promise.all(users.map((user) => user.erase()));
      }
    }
  },
});

function withDefaults(given: TimeMachineOptions = {}) {
  const { TIMEMACHINE_CREDENTIAL, TIMEMACHINE_USER_PREFIX = "qa-" } = process.env;
  // That credential is for that URL, and goes to no other.
  const service = given.baseUrl
    ? { baseUrl: given.baseUrl }
    : { baseUrl: timeMachineUrl(), credential: given.credential ?? TIMEMACHINE_CREDENTIAL?.trim() };
  return { ...given, ...service, userPrefix: given.userPrefix ?? TIMEMACHINE_USER_PREFIX };
}
