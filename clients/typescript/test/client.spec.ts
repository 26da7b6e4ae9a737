// The typed client, from Node.
import { expect, test } from "@playwright/test";
import { connectClock, createClient, TimeMachineError } from "timemachine-client";
import { jwt } from "./support/service.js";
import { admin, baseUrl, newUser, OFFSET } from "./support/shared.js";

test("an offset of 28 days, past 32 bits, survives exactly", async () => {
  const { params } = newUser();
  await admin.PUT(OFFSET, { params, body: { offsetMs: 2419200000 } });
  const { data } = await admin.GET("/v1/users/{userId}/now", { params });
  expect(data.offsetMs).toBe(2419200000);
  expect(data.epochMs - Date.parse(data.realNow)).toBe(2419200000);
});

test("a refusal is thrown with its code, detail and field", async () => {
  const { params } = newUser();
  const body = { timeZone: "Seoul" };
  const error = await admin.PUT("/v1/users/{userId}/context", { params, body }).catch((e) => e);
  expect(error).toBeInstanceOf(TimeMachineError);
  expect(error).toMatchObject({ status: 422, code: "invalid_value", field: "timeZone" });
  expect(error.detail).toContain("Asia/Seoul");
  expect(error.message).toBe(`422 invalid_value: ${error.detail}`);
  expect(error.headers.get("X-Request-Id")).toBeTruthy();
});

test("a refusal that is not a problem has a status and no code", async () => {
  const { params } = newUser();
  const fetch = async () => new Response("<h1>Bad Gateway</h1>", { status: 502 });
  const request = createClient({ baseUrl, fetch }).GET(OFFSET, { params });
  await expect(request).rejects.toMatchObject({ status: 502, code: undefined });
});

test("an address with no scheme is refused by name", () => {
  expect(() => createClient({ baseUrl: "localhost:8080" })).toThrow(/http:.*localhost:8080/);
});

test("a credential function is asked for each request", async () => {
  const { userId, params } = newUser();
  const tokens = [jwt(userId, -60), jwt(userId)];
  const client = createClient({ baseUrl, credential: async () => tokens.shift() ?? "" });
  await expect(client.GET(OFFSET, { params })).rejects.toMatchObject({ code: "unauthenticated" });
  expect((await client.GET(OFFSET, { params })).data.userId).toBe(userId);
});

test("a 304 is not an error, and a stale If-Match is", async () => {
  const { params } = newUser();
  const { response } = await admin.PUT(OFFSET, { params, body: { offsetMs: 1 } });
  const header = { "If-None-Match": response.headers.get("ETag") as string };
  const unchanged = await admin.GET(OFFSET, { params: { ...params, header } });
  expect([unchanged.response.status, unchanged.data]).toEqual([304, undefined]);
  const stale = admin.DELETE(OFFSET, { params: { ...params, header: { "If-Match": '"0"' } } });
  await expect(stale).rejects.toMatchObject({ code: "precondition_failed" });
});

test("an id with reserved characters arrives as it is", async () => {
  const userId = "qa-a/b+c?d#e%20 한";
  const { data } = await admin.GET("/v1/users/{userId}/now", { params: { path: { userId } } });
  expect(data.userId).toBe(userId);
});

test("an id that is missing, or would name something else, is refused before sending", async () => {
  const sent: string[] = [];
  const fetch = async (request: Request) => {
    sent.push(request.url);
    return new Response(null, { status: 204 });
  };
  const client = createClient({ baseUrl, fetch });
  const entry = "/v1/users/{userId}/timelines/{refType}/entries/{id}";
  for (const bad of [undefined, null, "", ".", "..", Number.NaN, {}, []] as unknown as string[]) {
    for (const name of ["userId", "refType", "id"]) {
      const params = { path: { userId: "u", refType: "t", id: "e", [name]: bad } };
      await expect(client.DELETE(entry, { params })).rejects.toThrow(`${name} cannot be`);
    }
    const params = { path: { userId: bad } };
    await expect(client.PUT(OFFSET, { params, body: { offsetMs: 1 } })).rejects.toThrow(TypeError);
    await expect(connectClock(client, bad)).rejects.toThrow("userId cannot be");
  }
  await expect(client.GET(OFFSET, undefined as never)).rejects.toThrow(
    "userId cannot be undefined",
  );
  await client.DELETE(OFFSET, { params: { path: { userId: 88 as never } } });
  expect(sent).toEqual([`${baseUrl}/v1/users/88/offset`]);
});
