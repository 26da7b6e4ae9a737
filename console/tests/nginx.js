// Runs a real nginx in front of the service: with TLS and HTTP/2, set up as the docs say.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";

const CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem";

const OPERATIONS = await readFile(new URL("../../docs/operations.md", import.meta.url), "utf8");
const [, LOCATION] = /```nginx\n(.*?)```/s.exec(OPERATIONS);

const configuration = (port, upstream, prefix) => `
  daemon off;
  pid nginx.pid;
  events {}
  http {
    access_log off;
    ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`).join(" ")}
    server {
      listen 127.0.0.1:${port} ssl http2;
      ssl_certificate cert.pem;
      ssl_certificate_key key.pem;
      ${LOCATION.replace("http://127.0.0.1:8080", upstream).replace("^/time(", `^${prefix}(`)}
    }
  }`;

/** Gives `body` the URL at which the service's root is. */
export async function behindNginx(service, body, prefix = "/time") {
  const folder = await mkdtemp(join(tmpdir(), "timemachine-nginx-"));
  // Root's nginx works as another user.
  await chmod(folder, 0o755);
  const port = await freePort();
  execFileSync("openssl", CERTIFICATE.split(" "), { cwd: folder, stdio: "pipe" });
  await writeFile(join(folder, "nginx.conf"), configuration(port, service.url, prefix));
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  await once(nginx, "spawn");
  try {
    await expect(() => once(connect(port, "127.0.0.1").end(), "connect")).toPass();
    await body(`https://127.0.0.1:${port}${prefix}/`);
  } finally {
    if (nginx.kill()) await once(nginx, "exit");
    await rm(folder, { recursive: true });
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
