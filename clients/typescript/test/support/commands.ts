// Runs other programs, as a project that uses the package would.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const tsc = join(root, "node_modules/typescript/bin/tsc");

/** Gives what it printed, or fails with that. */
export async function run(cwd: string, command: string, ...args: string[]) {
  const env = { ...process.env, FORCE_COLOR: "0" };
  const { stdout } = await promisify(execFile)(command, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout.trim();
}
