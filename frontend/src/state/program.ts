// What the browser keeps and a share link carries. The fields that POST /runs has too are named as there,
// so a share made through the API opens in the page.
import * as v from "valibot";

export const PROGRAM_VERSION = 1;

const texts = v.record(v.string(), v.string());
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export const PATTERNS = ["zeros", "ones", "index", "random", "list", "file"] as const;

const ArgumentForm = v.partial(
  v.object({
    /** A scalar, or the numbers of the pattern "list". */
    value: v.string(),
    pattern: v.picklist(PATTERNS),
    length: v.string(),
    dtype: v.string(),
    file: v.object({ name: v.string(), base64: v.string() }),
  }),
);

const LaunchForm = v.object({
  kernel: v.optional(v.string(), ""),
  /** A template kernel to instantiate, such as "scale<float>". */
  instance: v.optional(v.string(), ""),
  grid: v.optional(v.string(), "4"),
  block: v.optional(v.string(), "256"),
  shared: v.optional(v.string(), "0"),
  /** By parameter name; a struct's field is "parameter.field". */
  args: v.optional(v.record(v.string(), ArgumentForm), {}),
});

const Program = v.object({
  version: v.optional(v.literal(PROGRAM_VERSION), PROGRAM_VERSION),
  files: v.pipe(texts, v.minEntries(1)),
  defines: v.nullish(texts, {}),
  args: v.nullish(v.array(v.string()), []),
  stdin: v.nullish(v.string(), ""),
  inputs: v.nullish(texts, {}),
  seed: v.optional(count),
  timeout_ms: v.optional(count),
  launch: v.optional(LaunchForm, {}),
  /** The gallery's file that this began as. */
  example: v.optional(v.string()),
});

export const PANES = ["threads", "step", "timeline", "profile", "wasm", "launch"] as const;

/** Where the author of a share link was looking. */
const Viewpoint = v.object({
  mode: v.optional(v.picklist(["run", "check", "profile"])),
  /** Whether the form launched a kernel, rather than main() running. */
  launched: v.optional(v.boolean()),
  file: v.optional(v.string()),
  pane: v.optional(v.picklist(PANES)),
  position: v.optional(
    v.object({
      launch: count,
      block: v.pipe(v.tuple([count, count, count]), v.readonly()),
      step: v.optional(count),
      thread: count,
    }),
  ),
});

export type Program = v.InferOutput<typeof Program>;
export type LaunchForm = v.InferOutput<typeof LaunchForm>;
export type ArgumentForm = v.InferOutput<typeof ArgumentForm>;
export type Upload = NonNullable<ArgumentForm["file"]>;
export type Viewpoint = v.InferOutput<typeof Viewpoint>;
export type Pane = (typeof PANES)[number];

/** Fills in the defaults, and throws if the content is no program. */
export const toProgram = (content: unknown): Program => v.parse(Program, content);

export const isProgram = (content: unknown) => v.is(Program, content);

export const toViewpoint = (content: unknown): Viewpoint =>
  v.parse(v.fallback(v.object({ view: Viewpoint }), { view: {} }), content).view;
