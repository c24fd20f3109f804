// What the browser keeps and a share link carries. The fields that POST /runs has too are named as there,
// so a share made through the API opens in the page.
import * as v from "valibot";
import { fromVersion1 } from "./migrate";

export const PROGRAM_VERSION = 2;

const texts = v.record(v.string(), v.string());
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export const PATTERNS = ["zeros", "ones", "index", "random", "list", "file"] as const;

const Upload = v.object({ name: v.string(), base64: v.string() });

const ArgumentForm = v.partial(
  v.object({
    /** A scalar, or the numbers of the pattern "list". */
    value: v.string(),
    pattern: v.picklist(PATTERNS),
    length: v.string(),
    dtype: v.string(),
    file: Upload,
    /** What a buffer should hold after the launch. */
    expected: v.object({
      pattern: v.picklist(["list", "file"]),
      value: v.optional(v.string(), ""),
      file: v.optional(Upload),
    }),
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
  /** The tolerances for expected output. An empty one goes by the element type. */
  rtol: v.optional(v.string(), ""),
  atol: v.optional(v.string(), ""),
  /** Untouched counts and lengths go by the threads alone, as a form of version 1 relies on. */
  sizedByThreads: v.optional(v.boolean(), false),
});

const Program = v.object({
  version: v.optional(v.picklist([1, PROGRAM_VERSION]), 1),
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
  /** It began as an exercise of version 1, some of which set another task. */
  earlierExercise: v.optional(v.boolean()),
});

export const PANES = ["threads", "step", "timeline", "profile", "wasm", "launch"] as const;

export const CONSOLE_TABS = ["output", "findings", "settings"] as const;

const blockAddress = { launch: count, block: v.pipe(v.tuple([count, count, count]), v.readonly()) };

/** Where the author of a share link was looking. */
const Viewpoint = v.object({
  mode: v.optional(v.picklist(["run", "check", "profile"])),
  /** Whether the form launched a kernel, rather than main() running. */
  launched: v.optional(v.boolean()),
  file: v.optional(v.string()),
  pane: v.optional(v.picklist(PANES)),
  console: v.optional(v.picklist(CONSOLE_TABS)),
  position: v.optional(v.object({ ...blockAddress, step: v.optional(count), thread: count })),
  /** The finding under study, by the place of its mark. */
  finding: v.optional(v.object({ ...blockAddress, step: count, kind: v.string(), thread: v.number() })),
});

export type Program = v.InferOutput<typeof Program>;
export type LaunchForm = v.InferOutput<typeof LaunchForm>;
export type ArgumentForm = v.InferOutput<typeof ArgumentForm>;
export type Upload = v.InferOutput<typeof Upload>;
export type Viewpoint = v.InferOutput<typeof Viewpoint>;
export type Pane = (typeof PANES)[number];

/** Fills in the defaults, and throws if the content is no program. */
export function toProgram(content: unknown): Program {
  const program = v.parse(Program, content);
  return program.version === 1 ? { ...fromVersion1(program), version: PROGRAM_VERSION } : program;
}

/** What of a program decides the outcome of running its main(), or of launching its form's kernel. */
export function decisive(
  { files, defines, seed, timeout_ms, launch, args, stdin, inputs }: Program,
  launched: boolean,
) {
  return { files, defines, seed, timeout_ms, ...(launched ? { launch } : { args, stdin, inputs }) };
}

export const isProgram = (content: unknown) => v.is(Program, content);

export const toViewpoint = (content: unknown): Viewpoint =>
  v.parse(v.fallback(v.object({ view: Viewpoint }), { view: {} }), content).view;
