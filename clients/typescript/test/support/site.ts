// Serves a page that can import the built package, on another origin than the service's.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const imports = {
  "timemachine-client": "/dist/index.js",
  "openapi-fetch": "/node_modules/openapi-fetch/dist/index.mjs",
  "eventsource-parser": "/node_modules/eventsource-parser/dist/index.js",
};

const page = `<!doctype html>
<script>window.loadedAt = new Date().toISOString()</script>
<script type="importmap">${JSON.stringify({ imports })}</script>
<script type="module">import * as tm from "timemachine-client"; window.tm = tm</script>`;

export async function startSite() {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    if (!/\.m?js$/.test(pathname)) return response.setHeader("Content-Type", "text/html").end(page);
    const script = await readFile(new URL(`../..${pathname}`, import.meta.url)).catch(() => null);
    response.writeHead(script ? 200 : 404, { "Content-Type": "text/javascript" }).end(script);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { url: `http://localhost:${port}`, close: () => server.close() };
}
