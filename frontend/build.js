// Bundles the page into ../static/dist. The same sources always give the same bytes.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { build } from "esbuild";

const outdir = "../static/dist";
const kernels = "../kernels";
const libraryTable = "../e2e/library/testdata/api.tsv";
const hybridTable = "../e2e/hybrid/names/testdata/names.tsv";

/** A plugin that provides a module whose exports are the fields of what the function gives. */
const provide = (name, fields) => ({
  name,
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^${name}$`) }, ({ path }) => ({ path, namespace: name }));
    bundler.onLoad({ filter: /^/, namespace: name }, async () => ({
      contents: JSON.stringify(await fields()),
      loader: "json",
    }));
  },
});

/** The examples' catalogue, and their text by file name. */
async function gallery() {
  const sections = JSON.parse(await readFile(join(kernels, "gallery.json"), "utf8"));
  const sources = {};
  for (const file of ["host.h", ...sections.flatMap((section) => section.examples.map(({ file }) => file))]) {
    sources[file] = await readFile(join(kernels, file), "utf8");
  }
  return { sections, sources };
}

/** The device library's names, from the tables that its headers are tested against. */
async function library() {
  const declarations = {};
  for (const row of (await readFile(libraryTable, "utf8")).split("\n")) {
    const [header, name, signature, group, , , mode] = row.split("\t");
    if (!/^(simt|both)$/.test(mode) || !/^\w+$/.test(name)) continue;
    const kind = group === "constant" ? "variable" : group.endsWith("type") ? "type" : "function";
    declarations[name] ??= { header, kind, signatures: [] };
    declarations[name].signatures.push(
      kind === "function" ? signature : group === "vector-type" ? `${name} { ${signature}; }` : name,
    );
  }
  const hybridNames = (await readFile(hybridTable, "utf8")).trimEnd().split("\n");
  return { declarations, hybridNames: hybridNames.map((row) => row.split("\t")) };
}

/** The licences of the bundled packages, which ask to be passed on with their code. */
async function licences(inputs) {
  const folders = new Set(Object.keys(inputs).flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/g) ?? []));
  const texts = [...folders].sort().map(async (folder) => {
    const name = (await readdir(folder)).find((file) => /^licen[cs]e/i.test(file));
    return `${relative("node_modules", folder)}\n\n${await readFile(join(folder, name), "utf8")}`;
  });
  return (await Promise.all(texts)).join("\n\n");
}

const { metafile } = await build({
  entryPoints: ["src/main.tsx", "src/icon.svg"],
  entryNames: "assets/[name]-[hash]",
  loader: { ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  charset: "utf8",
  legalComments: "none",
  metafile: true,
  outdir,
  plugins: [provide("gallery", gallery), provide("library", library)],
});

const outputs = Object.keys(metafile.outputs).map((path) => relative(outdir, path));
const template = await readFile("src/index.html", "utf8");
const page = template.replace(/\{(js|css|svg)\}/g, (_, suffix) => outputs.find((path) => path.endsWith(suffix)));
await writeFile(join(outdir, "index.html"), page);
await writeFile(join(outdir, "licenses.txt"), await licences(metafile.inputs));
for (const file of await readdir(join(outdir, "assets"))) {
  if (!outputs.includes(`assets/${file}`)) await rm(join(outdir, "assets", file));
}
