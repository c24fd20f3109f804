// Writes src/api/schema.ts from the server's OpenAPI document. With --check, fails if that would change it.
import { readFile, writeFile } from "node:fs/promises";
import openapiTS, { astToString } from "openapi-typescript";
import ts from "typescript";

const input = new URL("../../internal/serve/api/openapi.yaml", import.meta.url);
const output = new URL("../src/api/schema.ts", import.meta.url);

function transform({ type, items, minItems, maxItems }) {
  if (type !== "array") return undefined;
  // The library's own arrayLength gets a range of lengths wrong.
  if (maxItems === 3) return ts.factory.createTypeReferenceNode(minItems === 3 ? "Triple" : "ReadonlyArray<number>");
  // TypeScript lets a member hold a list of itself only by way of an interface.
  return items.$ref?.endsWith("/Argument") ? ts.factory.createTypeReferenceNode("ArgumentList") : undefined;
}

const types = await openapiTS(input, {
  rootTypes: true,
  rootTypesNoSchemaPrefix: true,
  rootTypesKeepCasing: true,
  enumValues: true,
  defaultNonNullable: false,
  transform,
});
const text = `// Generated from openapi.yaml by \`make static\`. Do not edit.
type Triple = readonly [number, number, number];
interface ArgumentList extends Array<Argument> {}
${astToString(types)}`;

if (!process.argv.includes("--check")) {
  await writeFile(output, text);
} else if (text !== (await readFile(output, "utf8"))) {
  console.error("src/api/schema.ts is older than openapi.yaml: run `make static` and commit it.");
  process.exitCode = 1;
}
