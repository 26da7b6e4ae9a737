// Only type-checked: error codes are known by name, and each reply can be sent back as it is.
import type { Client, Schemas, TimeMachineError } from "timemachine-client";

export function codes(problem: Schemas["Problem"], error: TimeMachineError) {
  const known: (Schemas["ProblemCode"] | undefined)[] = [problem.code, error.code];
  // @ts-expect-error: no such code
  return error.code === "not_fuond" ? [] : known;
}

export async function putBack(client: Client) {
  const params = { path: { userId: "qa-1", refType: "trial", id: "diary", name: "trial" } };
  const user = "/v1/users/{userId}";
  const context = `${user}/context`;
  const offset = `${user}/offset`;
  const timeline = `${user}/timelines/{refType}`;
  const entry = `${timeline}/entries/{id}`;
  const template = "/v1/templates/{name}";
  const webhook = "/v1/webhooks/{name}";
  const clock = "/v1/clocks/{name}";
  await client.PUT(user, { params, body: (await client.GET(user, { params })).data });
  await client.PUT(context, { params, body: (await client.GET(context, { params })).data });
  await client.PUT(offset, { params, body: (await client.GET(offset, { params })).data });
  await client.PUT(timeline, { params, body: (await client.GET(timeline, { params })).data });
  await client.PUT(entry, { params, body: (await client.GET(entry, { params })).data });
  await client.PUT(template, { params, body: (await client.GET(template, { params })).data });
  await client.PUT(webhook, { params, body: (await client.GET(webhook, { params })).data });
  await client.PUT(clock, { params, body: (await client.GET(clock, { params })).data });
}
