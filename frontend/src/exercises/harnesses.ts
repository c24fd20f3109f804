// What each exercise asks for, and the launches that try it.
import type { DType } from "../api/types";

export interface Parameter {
  name: string;
  /** As the page spells it. */
  type: string;
  dtype: DType;
}

/** One launch, with its data. */
export interface Trial {
  /** How many values go in. */
  size: number;
  grid: number;
  args: (number | number[])[];
  /** How the kernel's result must begin. Its other buffers must stay as they are. */
  wanted: number[];
}

/** Gives a whole number from 0 up to, but not including, the bound. */
export type Random = (bound: number) => number;

export interface Harness {
  task: { en: string; zh: string };
  kernel: string;
  parameters: Parameter[];
  /** The parameter that holds the result. */
  result: string;
  /** Threads in a block. A hybrid kernel has none. */
  block?: number;
  sizes: number[];
  trial(size: number, random: Random): Trial;
  /** All blocks add to one element. */
  sharedResult?: boolean;
  /** A host function that gives the kernel's result for its first argument, and is judged as well. */
  hostFunction?: string;
  /** How the exercise of a program of version 1 differs: the text that it lacks, and the sizes that it can take. */
  earlier?: { lacks: string; sizes: number[] };
}

const parameter = (type: string, name: string): Parameter => ({
  name,
  type,
  dtype: type.includes("float") ? "float32" : "int32",
});

const tabulate = (length: number, element: (i: number) => number) => Array.from({ length }, (_, i) => element(i));

/** Of both signs, and small enough that their squares fit an int and their multiples a float. */
const noise = (length: number, random: Random) => tabulate(length, () => random(20_001) - 10_000);

/** What an output holds before the launch: nothing that a kernel could mean to write. */
export const RUBBISH = -7_777_777;
const rubbish = (length: number) => tabulate(length, () => RUBBISH);

const at = (values: number[], i: number) => values[i] as number;

const HARNESSES: Record<string, Harness> = {
  "exercises/neighbours.asc": {
    task: {
      en: "For n values, write the n − 1 differences of neighbours. There are at least n threads.",
      zh: "对 n 个值，写出相邻元素的 n − 1 个差。线程数不少于 n。",
    },
    kernel: "differences",
    parameters: [parameter("const int*", "in"), parameter("int*", "out"), parameter("int", "n")],
    result: "out",
    block: 64,
    sizes: [100, 2, 64, 1, 257],
    trial(size, random) {
      const values = noise(size, random);
      const wanted = tabulate(size - 1, (i) => at(values, i + 1) - at(values, i));
      return { size, grid: Math.ceil(size / 64), args: [values, rubbish(size), size], wanted };
    },
  },
  "exercises/rotate.asc": {
    task: {
      en: "Each block moves its own 64 values one place to the right, and the last to the front.",
      zh: "每个线程块把自己的 64 个值右移一位，最后一个移到最前面。",
    },
    kernel: "rotate",
    parameters: [parameter("int*", "values")],
    result: "values",
    block: 64,
    sizes: [64, 128, 320, 448],
    trial(size, random) {
      const values = noise(size, random);
      const wanted = tabulate(size, (i) => at(values, i % 64 ? i - 1 : i + 63));
      return { size, grid: size / 64, args: [values], wanted };
    },
    earlier: { lacks: "values += blockIdx.x * kThreads;  //", sizes: [64, 64, 64, 64] },
  },
  "exercises/count_even.asc": {
    task: {
      en: "Count the even values. There is one thread for each, and the count starts at 0.",
      zh: "统计偶数的个数。每个值对应一个线程，计数从 0 开始。",
    },
    kernel: "count_even",
    parameters: [parameter("const int*", "in"), parameter("int*", "count")],
    result: "count",
    block: 64,
    sizes: [256, 64, 448, 1280],
    trial(size, random) {
      // Mostly even, so that the odd ones are never as many. The ends and a zero count too.
      const values = noise(size, random).map((value, i) => 2 * value + (i % (size - 1) && random(4) === 0 ? 1 : 0));
      values[1 + random(size - 2)] = 0;
      return { size, grid: size / 64, args: [values, [0]], wanted: [values.filter((v) => v % 2 === 0).length] };
    },
    sharedResult: true,
  },
  "exercises/row_sums.asc": {
    task: {
      en: "Each block adds up its own 32 rows of 8 values, one sum for each row.",
      zh: "每个线程块对自己的 32 行求和，每行 8 个值，各得一个和。",
    },
    kernel: "row_sums",
    parameters: [parameter("const int*", "in"), parameter("int*", "out")],
    result: "out",
    block: 32,
    sizes: [256, 512, 1280],
    trial(size, random) {
      const values = noise(size, random);
      const wanted = tabulate(size / 8, (row) => values.slice(8 * row, 8 * row + 8).reduce((a, b) => a + b));
      return { size, grid: size / 256, args: [values, rubbish(size / 8)], wanted };
    },
    earlier: { lacks: "in += blockIdx.x * kRows * kColumns;  //", sizes: [256, 256, 256] },
  },
  "exercises/short_reverse.asc": {
    task: {
      en: "One block reverses n values in place, for any n from 1 to 64.",
      zh: "用一个线程块原地反转 n 个值，n 可以是 1 到 64。",
    },
    kernel: "reverse",
    parameters: [parameter("int*", "values"), parameter("int", "n")],
    result: "values",
    block: 64,
    sizes: [50, 64, 33, 7, 1],
    trial(size, random) {
      const values = noise(size, random);
      return { size, grid: 1, args: [values, size], wanted: values.toReversed() };
    },
  },
  "exercises/early_copy.asc": {
    task: {
      en: "The kernel squares n values, with at least n threads. square_all launches it, in a shape of your choice, and returns what it wrote.",
      zh: "核函数求 n 个值的平方，线程数不少于 n。square_all 启动它（启动形状由你决定），并返回它写出的结果。",
    },
    kernel: "squares",
    parameters: [parameter("const int*", "in"), parameter("int*", "out"), parameter("int", "n")],
    result: "out",
    block: 128,
    sizes: [512, 1, 777],
    trial(size, random) {
      const values = noise(size, random);
      const wanted = values.map((value) => value * value);
      return { size, grid: Math.ceil(size / 128), args: [values, rubbish(size), size], wanted };
    },
    hostFunction: "square_all",
    // Its bug is in main(), which no harness can call with other data.
    earlier: { lacks: "square_all", sizes: [] },
  },
  "exercises/one_buffer.asc": {
    task: {
      en: "Each core takes its own run of tiles, of 256 values each, and writes three times x to y.",
      zh: "每个核处理自己的 tiles 个连续分块（每块 256 个值），把 x 的三倍写入 y。",
    },
    kernel: "triple",
    parameters: [parameter("__gm__ float*", "x"), parameter("__gm__ float*", "y"), parameter("int", "tiles")],
    result: "y",
    sizes: [1536, 256, 1280, 2048],
    trial(size, random) {
      const values = noise(size, random);
      const grid = size % 512 ? 1 : 2;
      return { size, grid, args: [values, rubbish(size), size / 256 / grid], wanted: values.map((v) => 3 * v) };
    },
  },
  "exercises/last_tile.asc": {
    task: {
      en: "Write table[keys[i]] to y[i], for n keys. There is one core for every 128 keys or part of them.",
      zh: "对 n 个键，把 table[keys[i]] 写入 y[i]。每 128 个键用一个核，不足 128 个也用一个。",
    },
    kernel: "look_up",
    parameters: [
      parameter("__gm__ float*", "table"),
      parameter("__gm__ int*", "keys"),
      parameter("__gm__ float*", "y"),
      parameter("int", "n"),
    ],
    result: "y",
    sizes: [301, 128, 3, 520],
    trial(size, random) {
      const table = noise(97 + random(100), random);
      const keys = tabulate(size, () => random(table.length));
      const wanted = keys.map((key) => at(table, key));
      return { size, grid: Math.ceil(size / 128), args: [table, keys, rubbish(size), size], wanted };
    },
  },
};

/** A program, as far as it decides a verdict. */
export interface Answer {
  example?: string;
  earlierExercise?: boolean;
  files: Record<string, string>;
  defines: Record<string, string>;
}

/** The harness of the exercise that a program began as. It has no sizes if the program cannot be judged. */
export function harnessOf({ example = "", earlierExercise, files }: Answer): Harness | undefined {
  const harness = Object.hasOwn(HARNESSES, example) ? HARNESSES[example] : undefined;
  const earlier = earlierExercise && harness?.earlier;
  if (!earlier || Object.values(files).some((text) => text.includes(earlier.lacks))) return harness;
  return { ...harness, sizes: earlier.sizes };
}

export const signatureOf = ({ kernel, parameters }: Harness) =>
  `${kernel}(${parameters.map(({ type, name }) => `${type} ${name}`).join(", ")})`;
