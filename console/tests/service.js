// Runs the real service on a private Postgres and Redis.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../target", import.meta.url));

export class Service {
  url = "http://127.0.0.1:0";
  #settings;
  #folder;
  #child;

  constructor(settings = {}) {
    this.#settings = settings;
  }

  /** A second start keeps the port and the data. */
  async start() {
    // Directly under /tmp, since root's Postgres runs as another user, who must be able to reach it.
    this.#folder ??= await mkdtemp("/tmp/timemachine-console-");
    const args = ["local", "--listen", new URL(this.url).host, "--data-dir", this.#folder];
    const inherited = Object.entries(process.env).filter(
      ([name]) => !name.startsWith("TIMEMACHINE_") || name === "TIMEMACHINE_POSTGRES_BIN",
    );
    const env = { ...Object.fromEntries(inherited), ...this.#settings };
    const child = spawn(join(TARGET, "debug/timemachine"), args, { env });
    this.#child = child;
    this.url = await new Promise((resolve, reject) => {
      let output = "";
      const collect = (chunk) => {
        output += chunk;
        const ready = /API docs +(http:\S+)\/docs/.exec(output);
        if (ready) resolve(ready[1]);
      };
      child.stdout.on("data", collect);
      child.stderr.on("data", collect);
      child.on("error", (error) => reject(new Error(`run \`cargo build\` first: ${error.message}`)));
      child.on("exit", () => reject(new Error(`the service stopped:\n${output}`)));
    });
  }

  /** Sends a request under `/v1/` that must succeed, and gives its JSON. */
  async call(method, path, body) {
    const response = await fetch(`${this.url}/v1/${path}`, { method, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  }

  /** Halts every process of Postgres for the length of `body`. */
  async withoutPostgres(body) {
    const [pid] = (await readFile(join(this.#folder, "postgres/data/postmaster.pid"), "utf8")).split("\n");
    const signal = (name) => {
      process.kill(Number(pid), `SIG${name}`);
      execFileSync("pkill", [`-${name}`, "-P", pid]);
    };
    signal("STOP");
    try {
      await body();
    } finally {
      signal("CONT");
    }
  }

  async stop() {
    if (this.#child?.kill("SIGTERM")) await once(this.#child, "exit");
  }

  /** Starts the service for the length of `body`. */
  async during(body) {
    try {
      await this.start();
      await body(this);
    } finally {
      await this.stop();
      await rm(this.#folder, { recursive: true, force: true });
    }
  }
}
