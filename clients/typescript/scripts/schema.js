// Writes src/schema.ts from the service's OpenAPI description; with --check, fails if it differs.
import { readFile, writeFile } from "node:fs/promises";
import openapiTS, { astToString } from "openapi-typescript";

const source = new URL("../../../openapi.yaml", import.meta.url);
const target = new URL("../src/schema.ts", import.meta.url);

const ast = await openapiTS(source, {
  // A field with a default may be left out of a request.
  defaultNonNullable: false,
});
const text = `// The API's types, made from openapi.yaml by \`npm run generate\`. Do not edit.\n\n${astToString(ast)}`;

if (!process.argv.includes("--check")) {
  await writeFile(target, text);
} else if ((await readFile(target, "utf8")) !== text) {
  console.error("src/schema.ts does not match openapi.yaml: run `npm run generate` and commit it.");
  process.exitCode = 1;
}
