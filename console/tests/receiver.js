// Stands in for an app that gets one user's deliveries.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export class Receiver {
  /** The titles that it has accepted, in order. */
  accepted = [];
  /** The titles that it answers with 500. */
  refused = new Set();
  /** The titles whose calls it leaves unanswered until `release`. */
  held = new Set();
  /** Those calls. */
  waiting = [];
  name = `app-${randomUUID().slice(0, 8)}`;

  release() {
    this.held.clear();
    for (const answer of this.waiting.splice(0)) answer();
  }

  /** Changes some fields of its webhook. */
  async set(service, fields) {
    const path = `webhooks/${this.name}`;
    await service.call("PUT", path, { ...(await service.call("GET", path)), ...fields });
  }

  /** Is the webhook of the users that the patterns name, for the length of `body`. */
  async during(service, users, body) {
    const server = createServer(async (request, response) => {
      const { title } = (await json(request)).data;
      if (this.held.has(title)) await new Promise((answer) => this.waiting.push(answer));
      if (this.refused.has(title)) return response.writeHead(500).end("the mailer is down");
      this.accepted.push(title);
      response.writeHead(204).end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    try {
      await service.call("PUT", `webhooks/${this.name}`, {
        url: `http://127.0.0.1:${server.address().port}/`,
        users,
      });
      await body(this);
    } finally {
      await service.call("DELETE", `webhooks/${this.name}`);
      server.close().closeAllConnections();
    }
  }
}
