// Bundles the page into ../static/dist. The same sources always give the same bytes.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { build } from "esbuild";

const outdir = "../static/dist";
const kernels = "../kernels";

/** Provides the module "gallery": the examples' catalogue, and their text by file name. */
const gallery = {
  name: "gallery",
  setup(bundler) {
    bundler.onResolve({ filter: /^gallery$/ }, ({ path }) => ({ path, namespace: "gallery" }));
    bundler.onLoad({ filter: /^/, namespace: "gallery" }, async () => {
      const sections = JSON.parse(await readFile(join(kernels, "gallery.json"), "utf8"));
      const sources = {};
      for (const file of ["host.h", ...sections.flatMap((section) => section.examples.map(({ file }) => file))]) {
        sources[file] = await readFile(join(kernels, file), "utf8");
      }
      return { contents: JSON.stringify({ sections, sources }), loader: "json" };
    });
  },
};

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
  plugins: [gallery],
});

const outputs = Object.keys(metafile.outputs).map((path) => relative(outdir, path));
const template = await readFile("src/index.html", "utf8");
const page = template.replace(/\{(js|css|svg)\}/g, (_, suffix) => outputs.find((path) => path.endsWith(suffix)));
await writeFile(join(outdir, "index.html"), page);
await writeFile(join(outdir, "licenses.txt"), await licences(metafile.inputs));
for (const file of await readdir(join(outdir, "assets"))) {
  if (!outputs.includes(`assets/${file}`)) await rm(join(outdir, "assets", file));
}
