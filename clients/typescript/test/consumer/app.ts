// An app that has installed the package: it must type-check, and exit once its clock is closed.
import { connectClock, createClient, type Schemas, TimeMachineError } from "timemachine-client";

declare const process: { argv: [string, string, string, string, string] };
const [, , baseUrl, credential, userId] = process.argv;
const client = createClient({ baseUrl, credential });
const params = { path: { userId } };

const body = { at: "2031-01-01", rate: 0 };
const { data } = await client.PUT("/v1/users/{userId}/offset", { params, body });
const offset: Schemas["Offset"] = data;
const clock = await connectClock(client, userId);
clock.on("timeline", ({ refType }) => refType.toUpperCase());
console.log(offset.rate, clock.now().toISOString(), TimeMachineError.name);
clock.close();

export async function rewriteCalendar(): Promise<number> {
  const route = "/v1/users/{userId}/timelines/{refType}/calendar.ics";
  const params = { path: { userId, refType: "diary" } };
  const file: string = (await client.GET(route, { params })).data;
  return (await client.PUT(route, { params, body: file })).response.status;
}

export async function mistakes() {
  // @ts-expect-error: no such route
  await client.GET("/v1/nothing");
  // @ts-expect-error: the path needs a user
  await client.GET("/v1/users/{userId}/now");
  // @ts-expect-error: a rate is a number
  await client.PATCH("/v1/users/{userId}/offset", { params, body: { rate: "fast" } });
  // @ts-expect-error: a misspelt field, beside a good one
  await client.PUT("/v1/users/{userId}/offset", { params, body: { at: "2031-01-01", rat: 0 } });
  await client.PUT("/v1/users/{userId}/timelines/{refType}", {
    params: { path: { userId, refType: "diary" } },
    // @ts-expect-error: a misspelt field, deeper down
    body: { entries: [{ at: "2031-01-01", titel: "Write" }] },
  });
  // @ts-expect-error: a misspelt parameter
  await client.GET("/v1/offsets", { params: { query: { limit: 5, cursr: "" } } });
  // @ts-expect-error: text has no fields
  (await client.GET("/readyz", { parseAs: "text" })).data.status;
  // @ts-expect-error: the reply has no such field
  data.nothing;
  const header = { "If-None-Match": '"1"' };
  const maybe = await client.GET("/v1/users/{userId}/offset", { params: { ...params, header } });
  // @ts-expect-error: a 304 has no data
  maybe.data.rate;
  // @ts-expect-error: no such event
  clock.on("tick", () => {});
  return (await client.GET("/readyz")).data.status;
}
