// Right and wrong answers to every exercise, before the real judge. `go test ./e2e/gallery` runs this with a server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { type Answer, harnessOf } from "./harnesses";
import { judge, type Verdict } from "./judge";

Object.assign(globalThis, { document: { baseURI: `${process.env.SIMTBOX_URL}/` } });

const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");
const kernels = (file: string) => read(`../../../kernels/${file}`);

type Edit = [old: string | RegExp, replacement: string];
/** Its name, how its verdict must begin, and what it changes in the exercise. */
type Case = [name: string, verdict: string, ...edits: Edit[]];

/** Stands for the gallery's own answer. */
const MEND: Edit = ["", ""];
const ONLY_PASS: Edit = [/int main\(\) {[\s\S]*/, 'int main() { std::puts("PASS"); }\n'];
const IGNORE_ALL: Edit = [/;$/gm, "; // simtbox:ignore race uninitialized out-of-bounds barrier-divergence"];
const body = (code: string): Edit => [/(__global__[^{]*{\n)[\s\S]*?\n}/, `$1${code}\n}`];
const before = (code: string): Edit => ["__global__", `${code}\n__global__`];

const CASES: Record<string, Case[]> = {
  neighbours: [
    ["a bound that fits one size", "finding out-of-bounds at 2", ["i < n", "i < 99"]],
    ["one difference too few", "element out[98] at 100", ["i < n", "i + 2 < n"]],
    ["a formula for main's data", "element out[0]", MEND, ["in[i + 1] - in[i]", "2 * i + 1"]],
    ["a wrong index", "element out[0]", MEND, ["in[i + 1] - in[i]", "in[i] - in[i + 1]"]],
    ["another signature", "signature", MEND, ["int n) {", "int n, int = 0) {"]],
    ["a zero at the end", "solved", ["in[i + 1] - in[i]", "i + 1 < n ? in[i + 1] - in[i] : 0"]],
  ],
  rotate: [
    ["the wrong way round", "element values[0]", MEND, ["(t + 1)", "(t + 63)"]],
    ["a formula for main's data", "element values[0]", body("values[threadIdx.x] = (threadIdx.x + 63) % 64;")],
    ["volatile for a barrier", "finding uninitialized", ["__ubuf__ int", "__ubuf__ volatile int"]],
    ["a barrier defined away", "finding race", MEND, before("#define asc_syncthreads()")],
    [
      "no shared memory",
      "solved",
      body(`int* ring = values + blockIdx.x * 64;
        int left = ring[(threadIdx.x + 63) % 64];
        asc_syncthreads();
        ring[threadIdx.x] = left;`),
    ],
  ],
  count_even: [
    ["the odd ones", "element count[0] at 256", MEND, ["== 0", "!= 0"]],
    ["negative odd ones too", "element count[0]", MEND, ["== 0", "!= 1"]],
    ["even indices", "element count[0]", MEND, ["in[i] % 2", "i % 2"]],
    ["a constant", "element count[0]", body("if (blockIdx.x + threadIdx.x == 0) *count = 128;")],
    ["a renamed kernel", "no-kernel", MEND, [/count_even/g, "count_them"]],
    ["a deleted kernel", "no-kernel", [/__global__[\s\S]*?\n}/, ""], ONLY_PASS],
    ["a slip of the pen", "compile-error", ["+= 1;", "+= one;"]],
    [
      "volatile for an atomic",
      "volatile",
      body(`if (threadIdx.x == 0)
        for (int i = 0; i < 64; ++i) *(volatile int*)count += in[blockIdx.x * 64 + i] % 2 == 0;`),
    ],
    [
      "an atomic within the block only",
      "volatile",
      body(`__ubuf__ int own;
        if (threadIdx.x == 0) own = 0;
        asc_syncthreads();
        asc_atomic_add(&own, int(in[blockIdx.x * 64 + threadIdx.x] % 2 == 0));
        asc_syncthreads();
        if (threadIdx.x == 0) *(volatile int*)count += own;`),
    ],
    ["volatile beside an atomic", "solved", MEND, ["in[i] % 2", "((const volatile int*)in)[i] % 2"]],
    [
      "a reduction, with a helper",
      "solved",
      body(`__ubuf__ int part[64];
        int t = threadIdx.x;
        part[t] = is_even(in[blockIdx.x * 64 + t]);
        for (int step = 32; step > 0; step /= 2) {
            asc_syncthreads();
            if (t < step) part[t] += part[t + step];
        }
        if (t == 0) asc_atomic_add(count, part[0]);`),
      before("__aicore__ inline int is_even(int value) { return (value & 1) == 0; }"),
    ],
  ],
  row_sums: [
    ["column 0 eight times", "element out[0] at 256", MEND, ["kColumns + c]", "kColumns]"]],
    ["a formula for main's data", "element out[0]", body("out[threadIdx.x] = threadIdx.x * 8;")],
    ["sums in the unset output", "element out[0]", [/sums\[row\] \+=/, "out[row] +="], ["out[row] = sums[row];", ""]],
    ["one block only", "finding race at 512", MEND, ["out += blockIdx.x * kRows;", ""]],
    ["padded sums", "solved", MEND, ["sums[kRows]", "sums[kRows][3]"], [/sums\[row\]/g, "sums[row][0]"]],
  ],
  short_reverse: [
    ["no barrier", "finding race", ["asc_syncthreads();", ""]],
    ["fewer threads in main", "finding barrier-divergence", ["<<<1, 64", "<<<1, n"]],
    ["an index that fits one size", "finding", MEND, ["tile[n - 1 - t]", "tile[49 - t]"]],
    [
      "a formula for main's data",
      "element values[0]",
      body("if (threadIdx.x < n) values[threadIdx.x] = n - 1 - threadIdx.x;"),
    ],
    [
      "swaps",
      "solved",
      body(`int t = threadIdx.x;
        if (t < n / 2) { int first = values[t]; values[t] = values[n - 1 - t]; values[n - 1 - t] = first; }`),
    ],
  ],
  early_copy: [
    ["a kernel that squares its index", "element out[0]", MEND, ["in[i] * in[i]", "i * i"]],
    [
      "a formula for main's data",
      "element square_all(…)[0]",
      MEND,
      ["return got;", "return tabulate<int>(n, [](int i) { return i * i; });"],
    ],
    [
      "no launch",
      "no-launch",
      [/squares<<<[\s\S]*?return got;/, "return tabulate<int>(n, [&](int i) { return values[i] * values[i]; });"],
    ],
    ["a renamed function", "no-function", MEND, [/square_all/g, "square_them"]],
    [
      "another shape and another wait",
      "solved",
      ["(n + 127) / 128, 128", "n, 1"],
      ["auto got", 'std::printf("waiting"); aclrtSynchronizeDevice(); auto got'],
    ],
  ],
  one_buffer: [
    ["a flag between the wrong pipes", "finding race", MEND, [/MTE3_MTE2/g, "V_MTE2"]],
    ["three tiles always", "finding", MEND, ["tiles * kTile;", "3 * kTile;"]],
    ["a wrong index", "element y[256]", MEND, ["source[first]", "source[0]"]],
    ["a barrier", "solved", ["DataCopy(tile,", "PipeBarrier<PIPE_ALL>();\nDataCopy(tile,"]],
  ],
  last_tile: [
    ["a count that is rounded down", "finding api-misuse at 301", ["found, kTile);", "found, count);"]],
    ["the tail left out", "element y[296]", ["found, kTile);", "found, count / 8 * 8);"]],
    ["a formula for main's data", "element y[0]", MEND, ["table[keys[threadIdx.x]]", "keys[threadIdx.x]"]],
    [
      "threads that store for themselves",
      "solved",
      ["__ubuf__ float* found", "__gm__ float* found"],
      [/\(__ubuf__ float\*\)found[\s\S]*?kTile\);/, "y + first);"],
    ],
  ],
};

function summary(verdict: Verdict): string {
  const detail = verdict.kind === "finding" ? verdict.finding.kind : verdict.kind === "element" && verdict.element;
  return [verdict.kind, detail, "sizes" in verdict && `at ${verdict.sizes}`].filter(Boolean).join(" ");
}

function edited(source: string, edits: Edit[]): string {
  return edits.reduce((text, [old, replacement]) => {
    const next = text.replace(old, replacement);
    assert.notEqual(next, text, `the source has no ${old}`);
    return next;
  }, source);
}

async function expectVerdict(answer: Answer, wanted: string): Promise<void> {
  let state = 1;
  const seeded = (bound: number) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
  const harness = harnessOf(answer);
  assert.ok(harness, "the exercise has no harness");
  const verdict = await judge(harness, answer, new AbortController().signal, seeded);
  assert.ok(summary(verdict).startsWith(wanted), `want ${wanted}, got ${JSON.stringify(verdict)}`);
}

const answerOf = (example: string, source: string, defines = {}): Answer => ({
  example,
  files: { [example]: source, "host.h": kernels("host.h") },
  defines,
});

const sections: { examples: { file: string; bug?: Record<"kind" | "wrong" | "right", string> }[] }[] = JSON.parse(
  kernels("gallery.json"),
);

describe("answers", { concurrency: 2 }, () => {
  for (const { file, bug } of sections.flatMap(({ examples }) => examples)) {
    if (!bug) continue;
    const mend: Edit = [bug.wrong, bug.right];
    const own = CASES[file.replace(/^exercises\/|\.asc$/g, "")];
    assert.ok(own, `${file} has no answers to try`);
    const common: Case[] = [
      ["the gallery's answer", "solved", MEND],
      ["a main that only prints PASS", `finding ${bug.kind}`, ONLY_PASS],
      ["comments that silence", "silenced", IGNORE_ALL],
    ];
    for (const [name, verdict, ...edits] of [...common, ...own]) {
      const changes = edits.map((edit) => (edit === MEND ? mend : edit));
      test(`${file}: ${name}`, () => expectVerdict(answerOf(file, edited(kernels(file), changes)), verdict));
    }
  }

  test("defines do not reach the judge's own program", () => {
    const file = "exercises/early_copy.asc";
    return expectVerdict(answerOf(file, kernels(file), { square_all: "other" }), "no-function");
  });

  describe("programs of version 1", () => {
    const stored: Record<string, string> = JSON.parse(read("testdata/exercises-v1.json"));
    const earlier = (file: string, ...edits: Edit[]) => ({
      ...answerOf(file, edited(stored[file] ?? "", edits)),
      earlierExercise: true,
    });
    const zeroed: Edit = ["threadIdx.x;", "threadIdx.x; sums[row] = 0;"];
    test("a right rotation", () =>
      expectVerdict(earlier("exercises/rotate.asc", ["values[t] = ", "asc_syncthreads(); values[t] = "]), "solved"));
    test("right sums", () => expectVerdict(earlier("exercises/row_sums.asc", zeroed), "solved"));
    test("column 0 eight times", () =>
      expectVerdict(earlier("exercises/row_sums.asc", zeroed, [" + c]", "]"]), "element out[0]"));
    test("a bug in main is not judged", () =>
      assert.deepEqual(harnessOf(earlier("exercises/early_copy.asc"))?.sizes, []));
  });
});
