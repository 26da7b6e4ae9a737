// Compiles the package into dist as ESM, and into dist/cjs for programs that `require` it.
import { execSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
execSync("tsc && tsc --project tsconfig.cjs.json", { stdio: "inherit" });
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
