// Starts and stops `timemachine local`, and makes the credentials that it accepts.
import { type ChildProcess, spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const KEY = "the-travel-key-of-the-tests";
export const ADMIN_KEY = "the-admin-key-of-the-tests";
export const HEARTBEAT_MS = 1000;
const JWT_SECRET = "the-jwt-secret-of-the-client-tests";

const repo = fileURLToPath(new URL("../../../..", import.meta.url));
export const binary = resolve(repo, process.env.CARGO_TARGET_DIR ?? "target", "debug/timemachine");

export function jwt(sub: string, seconds = 600): string {
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const exp = Math.ceil(Date.now() / 1000) + seconds;
  const signed = `${encode({ alg: "HS256", typ: "JWT" })}.${encode({ sub, exp })}`;
  return `${signed}.${createHmac("sha256", JWT_SECRET).update(signed).digest("base64url")}`;
}

export class Service {
  url = "http://127.0.0.1:0";
  // Directly under /tmp, where Postgres can reach it when root runs it as another user.
  readonly #data = mkdtempSync("/tmp/timemachine-client-");
  #process: ChildProcess | undefined;

  /** A second start keeps the port and the data. */
  async start(): Promise<void> {
    const listen = new URL(this.url).host;
    const child = spawn(binary, ["local", "--listen", listen, "--data-dir", this.#data], {
      env: {
        PATH: process.env.PATH,
        LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
        TIMEMACHINE_POSTGRES_BIN: process.env.TIMEMACHINE_POSTGRES_BIN,
        TIMEMACHINE_API_KEYS: `tests:travel:${KEY},webhooks:admin:${ADMIN_KEY}`,
        TIMEMACHINE_JWT_SECRET: JWT_SECRET,
        TIMEMACHINE_TRAVEL_USERS: "qa-*,e2e-*",
        TIMEMACHINE_HEARTBEAT_SECONDS: String(HEARTBEAT_MS / 1000),
      },
    });
    this.#process = child;
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    this.url = await new Promise((resolve, reject) => {
      createInterface(child.stdout).on("line", (line) => {
        const url = /API docs\s+(\S+)\/docs/.exec(line)?.[1];
        if (url) resolve(url);
      });
      child.on("error", (cause) => reject(new Error(`Run \`cargo build\`: ${cause}`)));
      child.on("close", () => reject(new Error(`The service exited:\n${log}`)));
    });
  }

  async stop(): Promise<void> {
    const child = this.#process;
    if (child?.pid && child.kill("SIGTERM")) await once(child, "exit");
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.#data, { recursive: true, force: true });
  }
}
