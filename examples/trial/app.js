// An app with a free trial. It has no scheduler: TimeMachine calls it when an e-mail is due.
import { once } from "node:events";
import express from "express";
import { createClient } from "timemachine-client";
import { createUserTime, now, verifyDelivery } from "timemachine-client/node";
import { template } from "./template.js";

const client = createClient({
  baseUrl: process.env.TIMEMACHINE_URL ?? "http://127.0.0.1:8080",
  credential: process.env.TIMEMACHINE_CREDENTIAL,
});
const userTime = createUserTime(client);
const TRIAL = "/v1/users/{userId}/timelines/{refType}";

// The name by which TimeMachine reaches the app, if that is not 127.0.0.1. A container on Linux
// cannot reach the machine's loopback, so the app then listens on every address.
const { APP_HOST } = process.env;
const app = express();
const server = app.listen(Number(process.env.PORT ?? 3000), APP_HOST ? "0.0.0.0" : "127.0.0.1");
await once(server, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

// Both writes can be repeated, so the app makes them at every start.
const named = { params: { path: { name: "trial" } } };
await client.PUT("/v1/templates/{name}", { ...named, body: template });
const hook = { url: `http://${APP_HOST || "127.0.0.1"}:${port}/hooks/time`, timelines: ["trial"] };
const { data: registered } = await client.PUT("/v1/webhooks/{name}", { ...named, body: hook });

/**
 * Stands in for a mail service. A delivery may come twice, so each e-mail is kept under its id.
 * @type {Map<string, { to: string, subject: string | null, sentAt: Date }>}
 */
const outbox = new Map();

// The signature is over the bytes as they arrived, so the body is not parsed first.
app.post("/hooks/time", express.raw({ type: "*/*" }), async (request, response) => {
  let event;
  try {
    event = verifyDelivery(request.body, request.headers, registered.secret);
  } catch {
    return response.status(400).send("The signature is wrong.");
  }
  const id = String(request.get("webhook-id"));
  const { userId, title } = event.data;
  if (event.type === "entry.due" && !outbox.has(id)) {
    await userTime.run(userId, () => outbox.set(id, { to: userId, subject: title, sentAt: now() }));
  }
  response.sendStatus(204);
});

app.get("/", (_request, response) => {
  response.send(`<!doctype html><title>Sign up</title>
    <form method="post" action="/users">
      <label>Name <input name="name" required></label>
      <label>I get up at <input type="time" name="wake" value="07:00" required></label>
      <input type="hidden" name="timeZone"><button>Start my trial</button>
    </form>
    <script>document.forms[0].timeZone.value = Intl.DateTimeFormat().resolvedOptions().timeZone</script>`);
});

app.post("/users", express.urlencoded(), async (request, response) => {
  const { name: userId, timeZone, wake } = request.body;
  const params = { path: { userId, refType: "trial" } };
  // The zone comes first, because it decides which date "today" is.
  await client.PUT("/v1/users/{userId}/context", { params, body: { timeZone, times: { wake } } });
  await client.PUT(TRIAL, { params, body: { template: "trial", startDate: "today" } });
  response.redirect(303, `/users/${encodeURIComponent(userId)}`);
});

// A real app would take the user from its login, and not from the path.
const userIdOf = (/** @type {express.Request} */ request) => String(request.params.userId);

app.get("/users/:userId", userTime.middleware(userIdOf), async (request, response) => {
  const params = { path: { userId: userIdOf(request), refType: "trial" } };
  const { data: day } = await client.GET(`${TRIAL}/day`, { params });
  const days = day.dayIndex + (day.remainingDays ?? 0);
  const heading =
    day.status === "ended" ? "Your trial has ended" : `Day ${day.dayIndex} of ${days}`;
  response.send(`<!doctype html><title>Your trial</title>
    <h1>${heading}</h1><p>As of <time>${now().toISOString()}</time></p>`);
});

app.get("/users/:userId/emails", (request, response) => {
  response.json([...outbox.values()].filter(({ to }) => to === userIdOf(request)));
});

console.log(`The trial app is at http://127.0.0.1:${port}`);
