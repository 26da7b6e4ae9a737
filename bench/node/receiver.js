// A webhook receiver that only notes when each delivery first arrived, and parses nothing until asked.
// `GET /count` says how many have. `GET /arrivals` lists them as [user, milliseconds] and forgets them.
// `GET /repeats` says how many came again. It notes nothing of users whose id starts with "heavy".
// It answers a POST to /slow after 200 ms, one to /refuse with 500, and one to /hang never.
// After `GET /down-until/MILLISECONDS` it answers 503 until then, and `GET /refused` says how often.

import { createServer } from "node:http";

/** @type {Map<unknown, {body: string, ms: number}>} */
const arrivals = new Map();
let repeats = 0;
let refused = 0;
let downUntil = 0;

const server = createServer((request, response) => {
  if (request.url === "/count") {
    response.end(String(arrivals.size));
  } else if (request.url === "/repeats") {
    response.end(String(repeats));
  } else if (request.url === "/arrivals") {
    const list = Array.from(arrivals.values(), ({ body, ms }) => [JSON.parse(body).data.userId, ms]);
    arrivals.clear();
    response.end(JSON.stringify(list));
  } else if (request.url === "/refused") {
    response.end(String(refused));
  } else if (request.url?.startsWith("/down-until/")) {
    downUntil = Number(request.url.split("/")[2]);
    response.end();
  } else if (downUntil && Date.now() < downUntil) {
    refused += 1;
    response.writeHead(503).end();
  } else {
    let body = "";
    request.on("data", (chunk) => {
      body += chunk;
    });
    request.on("end", () => {
      const id = request.headers["webhook-id"];
      if (arrivals.has(id)) repeats += 1;
      else if (!body.includes('"userId":"heavy')) arrivals.set(id, { body, ms: Date.now() });
      if (request.url === "/slow") setTimeout(() => response.writeHead(204).end(), 200);
      else if (request.url !== "/hang") response.writeHead(request.url === "/refuse" ? 500 : 204).end();
    });
  }
});
server.keepAliveTimeout = 60_000;
server.listen(Number(process.env.PORT), "127.0.0.1", 2048);
